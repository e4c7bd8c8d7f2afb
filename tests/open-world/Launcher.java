import java.io.*;
import java.lang.reflect.*;
import java.util.*;

/**
 * Runs a program that no build has seen. Standard input starts with how many classes it has, and the
 * name, the length and the bytes of each. The rest is the program's own.
 */
public class Launcher extends ClassLoader {
    private final Map<String, byte[]> files = new HashMap<>();

    @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] file = files.get(name);
        if (file == null) throw new ClassNotFoundException(name);
        return defineClass(name, file, 0, file.length);
    }

    public static void main(String[] args) throws Throwable {
        if (Boolean.getBoolean("launcher.idle")) return;
        Launcher loader = new Launcher();
        DataInputStream in = new DataInputStream(System.in);
        for (int left = in.readInt(); left > 0; left--) {
            String name = in.readUTF();
            byte[] file = new byte[in.readInt()];
            in.readFully(file);
            loader.files.put(name, file);
        }
        Method main = loader.loadClass("Main").getMethod("main", String[].class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) args);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
