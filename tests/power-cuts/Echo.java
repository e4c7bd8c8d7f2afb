/** Prints its argument, which is what tells one firmware from another. */
public class Echo {
    public static void main(String[] args) {
        System.out.print(args[0]);
    }
}
