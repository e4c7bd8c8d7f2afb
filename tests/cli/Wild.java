/** Makes a call, some frames deep, that has too many targets to be inlined. */
class Wild {
    static final Runnable[] STEPS = {new A(), new B(), new C(), new D(), new E()};

    public static void main(String[] arguments) {
        System.out.println("before");
        System.out.println(descend(2 + arguments.length, STEPS[arguments.length]));
    }

    static int descend(int depth, Runnable step) {
        if (depth > 0) return 1 + descend(depth - 1, step);
        step.run();
        return 0;
    }

    static class A implements Runnable { public void run() { System.out.println("a"); } }
    static class B implements Runnable { public void run() { System.out.println("b"); } }
    static class C implements Runnable { public void run() { System.out.println("c"); } }
    static class D implements Runnable { public void run() { System.out.println("d"); } }
    static class E implements Runnable { public void run() { System.out.println("e"); } }
}
