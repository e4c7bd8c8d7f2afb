package ibrik.vm.agent;

import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Providers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * The harness's counterpart inside a program, on a board or on a desktop JVM.
 *
 * <p>Any thread may send. Only the agent's own thread receives, one message at a time, and only while
 * every thread of the program is blocked. So the moment at which a reply arrives decides nothing.
 */
public abstract class Agent implements Runnable {
    /** After this many alarms in silence the harness is told, so that it can tell work from a hang. */
    private static final int QUIET_ALARMS = 2_000;
    private static final int FAULT = 134;

    private static Agent instance;

    private final InputStream in;
    private final OutputStream out;
    private final Inbox input = new Inbox();
    private final ArrayDeque<Call> calls = new ArrayDeque<>();
    private Router router;

    /** The harness has not had the chance to react to all that was sent. */
    private volatile boolean isAhead;
    /** It has news since the last {@link Message#IDLE}, and may want time to stop here. */
    private volatile boolean hasNews = true;
    /** How far time may go, or -1 while the harness has the turn. */
    private long horizon;
    private int quietAlarms;

    private static final class Call extends Latch {
        Message reply;
    }

    protected Agent(InputStream in, OutputStream out) {
        this.in = in;
        this.out = out;
    }

    /** Returns once no thread of the program can run. */
    protected abstract void awaitIdle() throws InterruptedException;

    /** Says why on the real standard error, and ends the program. */
    protected abstract void abort(String message, int status);

    /** Call it on the main thread, before the program runs. */
    public final void start() throws IOException {
        instance = this;
        router = new Router(this, Providers.current());
        for (Message it = Message.read(in); it.kind == Message.ROUTE; it = Message.read(in)) {
            router.add(it);
        }
        Providers.install(router);
        send(Message.STARTED, 0, 0, 0, Message.NO_BYTES);

        ThreadGroup outsideProgram = Thread.currentThread().getThreadGroup().getParent();
        Thread thread = new Thread(outsideProgram, this, "ibrik agent", 32 << 10);
        thread.setDaemon(true);
        thread.setPriority(Thread.MIN_PRIORITY);
        thread.start();
    }

    @Override
    public final void run() {
        try {
            while (true) {
                awaitIdle();
                proceed();
            }
        } catch (Throwable failure) {
            abort("ibrik: the test agent has failed: " + failure + "\n", FAULT);
        }
    }

    private void proceed() throws IOException {
        if (horizon < 0 || hasCalls()) {
            receive(Message.read(in));
            return;
        }
        long next = Timeline.nextDeadline();
        boolean isDue = next <= Timeline.now();
        if (quietAlarms++ < QUIET_ALARMS && (isDue || !hasNews && next <= horizon)) {
            Timeline.ringNext();
            return;
        }
        send(Message.IDLE, 0, 0, next, Message.NO_BYTES);
        horizon = -1;
        quietAlarms = 0;
        hasNews = false;
        isAhead = false;
    }

    private void receive(Message message) {
        Timeline.moveTo(message.time);
        if (message.kind == Message.RUN) {
            horizon = message.value;
        } else if (message.kind == Message.REPLY) {
            Call call = takeCall();
            call.reply = message;
            call.ring();
        } else if (message.channel != Message.STANDARD_INPUT) {
            router.receive(message);
        } else if (message.value == 0) {
            input.receive(message);
        } else {
            input.close();
        }
    }

    private synchronized boolean hasCalls() {
        return !calls.isEmpty();
    }

    private synchronized Call takeCall() {
        return calls.remove();
    }

    synchronized void send(byte kind, int channel, int code, long value, byte[] data) {
        try {
            out.write(new Message(kind, Timeline.now(), channel, code, value, data).encode());
        } catch (IOException gone) {
            abort("ibrik: the harness has gone\n", FAULT);
        }
        hasNews |= kind != Message.TRACE;
        isAhead |= kind == Message.POST;
    }

    Message call(byte kind, int channel, int code, long value, byte[] data) {
        Call call = new Call();
        synchronized (this) {
            send(kind, channel, code, value, data);
            calls.add(call);
        }
        call.await();
        return call.reply;
    }

    /** Lets the models react to what was posted, before an input is read from its copy here. */
    void synchronize() {
        if (isAhead) {
            isAhead = false;
            call(Message.SYNCHRONIZE, 0, 0, 0, Message.NO_BYTES);
        }
    }

    public static void print(int channel, byte[] bytes, int offset, int length) {
        instance.send(Message.OUTPUT, channel, 0, 0, Arrays.copyOfRange(bytes, offset, offset + length));
    }

    static void trace(String line) {
        instance.send(Message.TRACE, 0, 0, 0, line.getBytes(StandardCharsets.UTF_8));
    }

    /** As on any JVM, an interrupt does not end it. */
    public static int readInput(byte[] bytes, int offset, int length) {
        boolean wasInterrupted = false;
        while (true) {
            try {
                long count = instance.input.take(Channel.FOR_EVER, bytes, offset, length);
                if (wasInterrupted) {
                    Thread.currentThread().interrupt();
                }
                return (int) Math.max(count, -1);
            } catch (InterruptedException interrupt) {
                wasInterrupted = true;
            }
        }
    }

    public static int availableInput() {
        Timeline.step();
        return instance.input.available();
    }
}
