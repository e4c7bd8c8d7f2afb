/** A main with parameters is preferred, even an inherited one that is not static. */
class Inherited implements Starter {
    static { System.out.println("initialized"); }

    protected Inherited() { System.out.println("constructed"); }

    static void main() { System.out.println("the wrong main"); }
}

interface Starter {
    default void main(String[] args) { System.out.println(getClass().getName() + " " + args.length); }
}
