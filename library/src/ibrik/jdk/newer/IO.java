package ibrik.jdk.newer;

import ibrik.patch.Name;
import java.io.BufferedReader;
import java.io.IOError;
import java.io.IOException;
import java.io.InputStreamReader;

/** The console of Java 25's compact programs. */
@Name("java.lang.IO")
public final class IO {
    private static BufferedReader input;

    private IO() {}

    public static void println(Object value) {
        System.out.println(value);
    }

    public static void println() {
        System.out.println();
    }

    public static void print(Object value) {
        System.out.print(value);
        System.out.flush();
    }

    public static synchronized String readln() {
        if (input == null) {
            input = new BufferedReader(new InputStreamReader(System.in));
        }
        try {
            return input.readLine();
        } catch (IOException cause) {
            throw new IOError(cause);
        }
    }

    public static String readln(String prompt) {
        print(prompt);
        return readln();
    }
}
