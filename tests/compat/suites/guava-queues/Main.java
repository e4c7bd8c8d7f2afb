import com.google.common.collect.testing.TestsForQueuesInJavaUtil;

public class Main {
    public static void main(String[] args) {
        Sample.runAll(TestsForQueuesInJavaUtil.suite());
    }
}
