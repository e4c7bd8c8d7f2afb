import com.google.common.collect.testing.TestsForSetsInJavaUtil;

public class Main {
    public static void main(String[] args) {
        Sample.runAll(TestsForSetsInJavaUtil.suite());
    }
}
