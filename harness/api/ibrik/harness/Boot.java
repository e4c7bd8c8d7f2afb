package ibrik.harness;

import ibrik.vm.agent.Message;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One run of the program, from power to its end, and the conversation with its agent.
 *
 * <p>The two sides take turns. In {@link #run} the program has the turn, and what it sends is answered
 * until it is idle. At all other times it stands still, and what is sent to it waits.
 */
final class Boot {
    /** A port needs it for the upload, whatever the limit on computing is. */
    private static final Duration START_TIME = Duration.ofMinutes(5);
    private static final Duration STOP_TIME = Duration.ofSeconds(30);
    private static final Pattern OWN_FRAME = Pattern.compile("\tat (?!java\\.|jdk\\.|ibrik\\.)");

    private final Harness harness;
    private final Session session;
    private final List<Routed> devices;
    /** The harness's time at which the program's was 0. */
    private final long start;

    private boolean hasSpoken;
    private boolean isOver;
    private boolean hasMail = true;
    private long nextAlarm = Message.NEVER;

    Boot(Harness harness, Session session, List<Routed> devices, List<String> launch) {
        this.harness = harness;
        this.session = session;
        this.devices = devices;
        start = harness.time();
        session.send(Session.POWER_ON, bytes(start + "\0" + String.join("\0", launch)));
        for (Routed device : devices) {
            Message route = new Message(Message.ROUTE, 0, device.channel, device.kind.ordinal(), device.atBoot(), bytes(device.name()));
            session.send(Session.TO_AGENT, route.encode());
        }
    }

    /** When the program next has something to do, if it is left alone. */
    long nextWork() {
        return hasMail ? harness.time() : nextAlarm;
    }

    void send(byte kind, int channel, long value, byte[] data) {
        session.send(Session.TO_AGENT, new Message(kind, harness.time() - start, channel, 0, value, data).encode());
        hasMail |= kind == Message.LEVEL || kind == Message.RECEIVE;
    }

    /** Lets the program run until it has done something visible, or has nothing to do by {@code horizon}. */
    void run(long horizon, Duration patience) {
        send(Message.RUN, 0, horizon - start, Message.NO_BYTES);
        hasMail = false;
        long since = System.nanoTime();
        while (!isOver) {
            Duration left = (hasSpoken ? patience : patience.plus(START_TIME)).minusNanos(System.nanoTime() - since);
            Session.Packet packet = left.isNegative() ? null : session.receive(left);
            if (packet == null) {
                throw harness.hasHung(dumpThreads());
            } else if (packet.kind() == Session.EXITED) {
                harness.hasExited(Integer.parseInt(packet.text()));
            } else if (packet.kind() == Session.LOG) {
                harness.console().append(Message.STANDARD_ERROR, packet.payload());
            } else {
                since = hasSpoken ? since : System.nanoTime();
                hasSpoken = true;
                if (!answer(packet.message())) {
                    return;
                }
            }
        }
    }

    /** Returns false when the turn is the harness's again. */
    private boolean answer(Message message) {
        harness.moveTo(start + message.time);
        switch (message.kind) {
            case Message.IDLE -> {
                nextAlarm = message.value < Message.NEVER - start ? start + message.value : Message.NEVER;
                return false;
            }
            case Message.OUTPUT -> harness.console().append(message.channel, message.data);
            case Message.POST -> device(message).serve(message);
            case Message.CLOSE -> device(message).close();
            case Message.CALL -> reply(device(message).serve(message), message.data);
            case Message.SYNCHRONIZE -> reply(0, Message.NO_BYTES);
            case Message.STARTED -> { }
            default -> throw new IllegalStateException("the agent sent a message of kind " + message.kind);
        }
        return true;
    }

    /** A model may have cut the power. */
    private void reply(long result, byte[] data) {
        if (!isOver) {
            send(Message.REPLY, 0, result, data);
        }
    }

    private Routed device(Message message) {
        return devices.get(message.channel - Message.FIRST_DEVICE);
    }

    /** Leaves out the threads that run nothing of the program's, unless that is all of them. */
    private String dumpThreads() {
        String dump = request(Session.DUMP_THREADS);
        String own = Arrays.stream(dump.split("\n(?=[\"\n])"))
                .filter(thread -> OWN_FRAME.matcher(thread).find())
                .map(String::strip)
                .collect(Collectors.joining("\n"));
        return own.isEmpty() ? dump : own;
    }

    void stop() {
        isOver = true;
        if (session.isAlive()) {
            request(Session.POWER_OFF);
        }
    }

    /** Drops what the program sends meanwhile, and gives what its kernel or JVM does. */
    private String request(byte kind) {
        session.send(kind, Message.NO_BYTES);
        StringBuilder log = new StringBuilder();
        for (Session.Packet packet; (packet = session.receive(STOP_TIME)) != null; ) {
            if (packet.kind() == Session.DONE) {
                return log.toString();
            }
            log.append(packet.kind() == Session.LOG ? packet.text() : "");
        }
        throw session.lost();
    }

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
