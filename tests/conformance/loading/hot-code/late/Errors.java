import java.util.*;
import java.util.function.*;

/** What has never gone wrong goes wrong in compiled code. */
public class Errors implements Runnable {
    static class Absent { static int value() { return 1; } }
    static class Late { static int value = announce(); }
    static class Cell { int value = 1; Cell next = this; }

    static int announce() {
        System.out.println("Late is initialized");
        return 7;
    }

    static int read(Cell cell) { return cell.next.value; }

    static int attempt(int kind, Cell cell, IntSupplier supplier, Object[] array, ArrayList<Integer> list) {
        int sum = read(cell) + supplier.getAsInt() + list.get(kind == 1 ? 5 : 0);
        array[kind == 2 ? 1 : 0] = kind == 3 ? cell : "text";
        if (kind == 4) sum += Absent.value();
        if (kind == 5) sum += Late.value;
        return sum / (kind - 6) + ((String) (kind == 7 ? cell : array[0])).length();
    }

    static int descend(int depth) { return depth < 0 ? 0 : descend(depth + 1) + 1; }

    public void run() {
        IntSupplier[] suppliers = {() -> 1, () -> 2, () -> 3, null};
        ArrayList<Integer> list = new ArrayList<>(List.of(1000));
        Cell cell = new Cell(), loose = new Cell();
        loose.next = null;
        int sum = 0;
        for (int i = 0; i < 3000; i++) sum += attempt(0, cell, suppliers[i % 3], new String[1], list);
        for (int kind = 1; kind <= 10; kind++) {
            try {
                sum += attempt(kind, kind == 8 ? null : kind == 9 ? loose : cell, suppliers[kind == 10 ? 3 : 0], new String[1], list);
            } catch (RuntimeException | LinkageError e) {
                StringBuilder own = new StringBuilder();
                for (StackTraceElement frame : e.getStackTrace()) {
                    if (frame.getClassName().equals("Errors")) own.append(" " + frame.getMethodName() + ":" + frame.getLineNumber());
                    else if (frame.getClassName().equals("java.util.ArrayList")) own.append(" " + frame.getMethodName());
                }
                System.out.println(kind + " " + e.getClass().getSimpleName() + own);
            }
        }
        try {
            descend(0);
        } catch (StackOverflowError e) {
            System.out.println("overflow after " + sum);
        }
    }
}
