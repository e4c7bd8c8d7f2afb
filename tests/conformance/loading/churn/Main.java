import java.util.function.IntUnaryOperator;

/** Loads, runs and drops classes. `kernel_heap_used_bytes` in --stats does not grow with the rounds. */
public class Main {
    public static void main(String[] args) throws Exception {
        Loader.receive();
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 1_000;
        long sum = 0;
        for (int round = 0; round < rounds; round++) {
            sum += new Loader().create("Plugin", IntUnaryOperator.class).applyAsInt(round);
        }
        System.gc();
        System.out.println(sum);
    }
}
