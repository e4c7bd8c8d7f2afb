package ibrik.vm;

import ibrik.app.AppException;
import ibrik.vm.app.Commands;
import ibrik.vm.app.Registry;
import ibrik.vm.app.Swaps;

/**
 * Carries out the host's requests, which {@code kernel/src/open/requests.rs} gathers. The kernel starts
 * the thread for that when the first has come.
 *
 * <p>A request starts with its kind. An answer starts with {@link #DONE}, or is {@link #REFUSED} and
 * a message.
 */
public final class Requests {
    private static final int TAKE = 100;
    private static final int ANSWER = 102;

    private static final byte DONE = 0;
    private static final byte REFUSED = 1;

    /** Also the answer which says that the heap is full. */
    private static final byte[] NOTHING = {};

    private Requests() {}

    /** Its message goes to the host. */
    public static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        public Refusal(String message) {
            super(message);
        }
    }

    private static byte[] handle(byte[] request) {
        Items items = new Items(request, 1, request.length);
        return switch (request[0]) {
            case 'I' -> Commands.install(items);
            case 'L' -> Commands.list();
            case 'S' -> Commands.start(items);
            case 'T' -> Commands.stop(items);
            case 'W' -> Swaps.swap(items);
            case 'X' -> Commands.remove(items);
            default -> throw new Refusal(
                    "the firmware does not know this request; use the ibrik that built it");
        };
    }

    /** The whole life of the thread, which has no {@code Thread} yet. */
    static void serve() {
        Registry.awaitBoot();
        while (true) {
            int length = (int) Kernel.device(0, TAKE, 0, NOTHING, 0, 0);
            if (length == 0) {
                Kernel.park(Waits.FOR_EVER);
            } else {
                byte[] answer = answerIfRoom(length);
                Kernel.device(0, ANSWER, 0, answer, 0, answer.length);
            }
        }
    }

    private static byte[] answerIfRoom(int length) {
        try {
            if (Threads.current() == null) {
                Threads.adoptAsDaemon("Host requests");
            }
            byte[] request = new byte[length];
            Kernel.device(0, TAKE, 0, request, 0, length);
            return answer(request);
        } catch (OutOfMemoryError full) {
            return NOTHING;
        }
    }

    private static byte[] answer(byte[] request) {
        try {
            return prefixed(DONE, handle(request));
        } catch (Refusal | AppException refusal) {
            return prefixed(REFUSED, Utf8.encode(refusal.getMessage(), false));
        } catch (OutOfMemoryError full) {
            throw full;
        } catch (Throwable failure) {
            return prefixed(REFUSED, Utf8.encode(failure.toString(), false));
        }
    }

    private static byte[] prefixed(byte first, byte[] rest) {
        byte[] bytes = new byte[1 + rest.length];
        bytes[0] = first;
        System.arraycopy(rest, 0, bytes, 1, rest.length);
        return bytes;
    }
}
