import java.util.BitSet;

/** Each argument is a class and a member of it, which the builder cannot know. */
class Curious {
    public static void main(String[] names) throws Exception {
        System.out.println(Known.class.getMethod("named").invoke(null) + " " + new BitSet());
        for (String name : names) {
            String[] parts = name.split("#");
            try {
                Class<?> type = Class.forName(parts[0]);
                System.out.println(type.getMethod(parts[1]).invoke(type.getConstructor().newInstance()));
            } catch (ReflectiveOperationException | LinkageError absent) {
                System.out.println(absent);
            } catch (Error leftOut) {
                System.out.println(leftOut.getMessage());
            }
        }
    }

    public static class Known {
        public static String named() { return "named"; }
        public String other() { return "other"; }
    }

    public static class Unknown {
        public String hello() { return "hello"; }
    }

    public static class Gone {}

    public static class Orphan extends Gone {}

    /** Reads fields, and nothing else. */
    public static class Reader {
        int size = 3;

        int neverCalled() { return size; }

        public static void main(String[] names) throws Exception {
            Object any = names.length == 0 ? new Reader() : new Known();
            System.out.println(any.getClass().getDeclaredFields()[0].get(any) + " " + any.getClass().getDeclaredMethods().length);
        }
    }
}
