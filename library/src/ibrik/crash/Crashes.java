package ibrik.crash;

import ibrik.storage.StorageException;
import ibrik.storage.Store;
import ibrik.vm.Recorder;
import java.util.Objects;
import java.util.Optional;

/**
 * Records uncaught exceptions, kernel faults and resets by a watchdog.
 *
 * <pre>{@code
 * Crashes.record(Crashes.Then.RESTART);
 * Crashes.last().ifPresent(crash -> {
 *     send(crash.toText());
 *     Crashes.clear();
 * });
 * }</pre>
 *
 * <p>A record is made in RAM that outlasts a reset. If the board has a {@link Store}, it is then kept
 * there, as {@code ibrik.crash}: that of an exception at once, and the others when the next boot first
 * calls this class. On another JVM these methods do nothing, and there is never a record.
 */
public final class Crashes {
    /** What the board does once an exception or a fault is recorded. A watchdog always restarts it. */
    public enum Then {
        /** It resets. A firmware that is on trial gives way to the old one. */
        RESTART,
        /** The program ends, with status 1 after an exception and 134 after a fault. */
        HALT
    }

    private static final String KEY = "ibrik.crash";
    private static final int MOST_CAUSES = 4;

    private static boolean isRecording;
    private static boolean hasLooked;
    private static CrashRecord last;

    private Crashes() {}

    /**
     * Starts recording, or changes what follows a crash. Call it first thing in {@code main}.
     *
     * <p>It sets the default handler of uncaught exceptions, so one in <em>any</em> thread that has no
     * handler of its own is a crash. An earlier default handler is still called. Shutdown hooks are not.
     *
     * @param then what follows a crash
     */
    public static synchronized void record(Then then) {
        Objects.requireNonNull(then, "then");
        last();
        Recorder.start(then == Then.RESTART);
        if (Recorder.isPresent() && !isRecording) {
            isRecording = true;
            Thread.setDefaultUncaughtExceptionHandler(new Handler());
        }
    }

    /** {@return the latest crash, unless it was cleared} It may be another firmware's. */
    public static synchronized Optional<CrashRecord> last() {
        if (Recorder.isPresent() && !hasLooked) {
            byte[] bytes = Recorder.export();
            if (bytes == null) {
                bytes = load();
            } else if (keep(bytes)) {
                Recorder.forget();
            }
            last = bytes != null && CrashRecord.problem(bytes) == null ? CrashRecord.of(bytes) : null;
            hasLooked = true;
        }
        return Optional.ofNullable(last);
    }

    /**
     * Forgets the latest crash.
     *
     * @throws StorageException if it is in the store, and cannot be removed
     */
    public static synchronized void clear() {
        if (Recorder.isPresent()) {
            Recorder.forget();
            if (load() != null) {
                Store.open().remove(KEY);
            }
            last = null;
            hasLooked = true;
        }
    }

    /** A store that is missing, full or broken must not cause a crash of its own. */
    private static boolean keep(byte[] record) {
        try {
            Store.open().put(KEY, record);
            return true;
        } catch (StorageException unusable) {
            return false;
        }
    }

    private static byte[] load() {
        try {
            return Store.open().get(KEY);
        } catch (StorageException unusable) {
            return null;
        }
    }

    private static final class Handler implements Thread.UncaughtExceptionHandler {
        private final Thread.UncaughtExceptionHandler earlier = Thread.getDefaultUncaughtExceptionHandler();

        /** The record comes first, so that its log is what led to the crash and not the report of it. */
        @Override
        public synchronized void uncaughtException(Thread thread, Throwable uncaught) {
            try {
                Recorder.record(uncaught, describe(thread, uncaught));
                byte[] record = Recorder.export();
                if (record != null) {
                    keep(record);
                }
                if (earlier != null) {
                    earlier.uncaughtException(thread, uncaught);
                } else {
                    System.err.print("Exception in thread \"" + thread.getName() + "\" ");
                    uncaught.printStackTrace();
                }
            } finally {
                Recorder.restartIfWanted();
                Runtime.getRuntime().halt(1);
            }
        }

        /** Null if the heap is full, or the exception's own methods throw. */
        private static String describe(Thread thread, Throwable uncaught) {
            try {
                String text = "in thread \"" + thread.getName() + "\" " + uncaught;
                Throwable cause = uncaught.getCause();
                for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++) {
                    text += "\nCaused by: " + cause;
                    cause = cause.getCause();
                }
                return text;
            } catch (Throwable second) {
                return null;
            }
        }
    }
}
