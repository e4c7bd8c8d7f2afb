package ibrik.harness;

import ibrik.vm.agent.Message;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * The pipes to one {@code ibrik harness}, which has built one program and owns QEMU, the port or the
 * desktop JVM. It ends when its input does, so nothing outlives this JVM.
 */
final class Session {
    static final int VERSION = Message.VERSION;

    static final byte BEGIN = 'N';
    static final byte POWER_ON = 'P';
    static final byte POWER_OFF = 'O';
    static final byte DUMP_THREADS = 'T';
    static final byte TO_AGENT = 'A';

    static final byte READY = 'r';
    static final byte FROM_AGENT = 'a';
    static final byte LOG = 'l';
    static final byte EXITED = 'x';
    static final byte DONE = 'd';

    private static final Packet GONE = new Packet((byte) 0, Message.NO_BYTES);

    /** The last one is kept, so that the classes which test one program share its build. */
    private static Session current;

    private final List<String> command;
    private final BlockingQueue<Packet> packets = new LinkedBlockingQueue<>();
    private final ByteArrayOutputStream complaints = new ByteArrayOutputStream();
    private Process process;
    private Thread complaintReader;
    private DataOutputStream requests;
    private String board;
    /** A build that has failed is not tried again. */
    private String failure;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Session::closeCurrent));
    }

    record Packet(byte kind, byte[] payload) {
        String text() {
            return new String(payload, StandardCharsets.UTF_8);
        }

        Message message() {
            try {
                return Message.read(new ByteArrayInputStream(payload));
            } catch (IOException damage) {
                throw new UncheckedIOException(damage.getMessage(), damage);
            }
        }
    }

    private Session(List<String> command) {
        this.command = command;
    }

    static synchronized Session of(List<String> command) {
        if (current == null || !current.command.equals(command) || current.board != null && current.failure != null) {
            closeCurrent();
            current = new Session(command);
        }
        return current;
    }

    private static synchronized void closeCurrent() {
        if (current != null) {
            current.close();
        }
    }

    /** Waits for the build, which has no time limit. */
    String board() {
        if (board == null) {
            start();
            board = receive(Duration.ofDays(1)).text();
        }
        return board;
    }

    private void start() {
        if (failure != null) {
            throw new IllegalStateException(failure);
        }
        try {
            process = new ProcessBuilder(command).start();
        } catch (IOException cause) {
            throw new IllegalStateException("cannot run " + command.get(0) + "\n  help: put ibrik on the PATH,"
                    + " or give its path in the system property ibrik.command", cause);
        }
        requests = new DataOutputStream(process.getOutputStream());
        complaintReader = spawn(() -> copyComplaints(process.getErrorStream()));
        spawn(() -> readPackets(new DataInputStream(process.getInputStream())));
    }

    /** It is sent with the next {@link #receive}. */
    void send(byte kind, byte[] payload) {
        board();
        try {
            requests.writeInt(Integer.reverseBytes(1 + payload.length));
            requests.write(kind);
            requests.write(payload);
        } catch (IOException gone) {
            throw lost();
        }
    }

    /** Null if nothing comes in time. */
    Packet receive(Duration patience) {
        try {
            requests.flush();
            Packet packet = packets.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
            if (packet == GONE) {
                throw lost();
            }
            return packet;
        } catch (IOException gone) {
            throw lost();
        } catch (InterruptedException interrupt) {
            // What is still in the pipes would confuse the next test.
            failure = "the test was interrupted";
            close();
            Thread.currentThread().interrupt();
            throw new IllegalStateException(failure, interrupt);
        }
    }

    boolean isAlive() {
        return board != null && failure == null;
    }

    IllegalStateException lost() {
        if (failure == null) {
            close();
            failure = "ibrik has stopped\n" + complaints.toString(StandardCharsets.UTF_8).strip();
        }
        return new IllegalStateException(failure);
    }

    /** Waits until the port is free again. */
    private void close() {
        if (process == null) {
            return;
        }
        try {
            requests.close();
        } catch (IOException gone) {
            // It has ended by itself.
        }
        try {
            if (!process.waitFor(2, TimeUnit.SECONDS)) {
                process.destroy();
                process.waitFor(10, TimeUnit.SECONDS);
            }
            complaintReader.join(1000);
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    private void readPackets(DataInputStream in) {
        try {
            while (true) {
                byte[] payload = new byte[Integer.reverseBytes(in.readInt()) - 1];
                byte kind = in.readByte();
                in.readFully(payload);
                packets.add(new Packet(kind, payload));
            }
        } catch (IOException end) {
            packets.add(GONE);
        }
    }

    /** Warnings and traces are shown as they come, and the last few are kept to explain an end. */
    private void copyComplaints(InputStream in) {
        byte[] buffer = new byte[4096];
        try {
            for (int count; (count = in.read(buffer)) > 0; ) {
                System.err.write(buffer, 0, count);
                if (complaints.size() > 1 << 16) {
                    complaints.reset();
                }
                complaints.write(buffer, 0, count);
            }
        } catch (IOException end) {
            // The other pipe reports it.
        }
    }

    private static Thread spawn(Runnable work) {
        Thread thread = new Thread(work, "ibrik harness");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
