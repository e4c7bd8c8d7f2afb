import com.google.common.collect.testing.TestsForListsInJavaUtil;

public class Main {
    public static void main(String[] args) {
        Sample.runAll(TestsForListsInJavaUtil.suite());
    }
}
