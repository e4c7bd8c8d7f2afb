package other;

public class Guarded {
    protected int level = 3;
    protected String secret() { return "secret"; }
    protected static String shared() { return "shared"; }
    String local() { return "local"; }
}
