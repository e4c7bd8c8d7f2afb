package ibrik.vm.agent;

import ibrik.hal.DeviceKind;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;
import ibrik.hal.provider.Provider;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Sends the devices that a test has chosen to the harness, and leaves the others to the board.
 *
 * <p>The harness sends inputs as they change and they are read from a copy here, so a program that polls
 * a pin all day costs the link nothing.
 */
final class Router implements Provider {
    private static final long MILLISECOND = 1_000_000;

    private final Agent agent;
    private final Provider own;
    private final ArrayList<Route> routes = new ArrayList<>();

    Router(Agent agent, Provider own) {
        this.agent = agent;
        this.own = own;
    }

    /** Routes come in the order of their channels. */
    void add(Message message) {
        DeviceKind kind = DeviceKind.values()[message.code];
        routes.add(new Route(message.channel, kind, new String(message.data, StandardCharsets.UTF_8)));
        if (kind == DeviceKind.CLOCK) {
            Timeline.setWall(message.value * MILLISECOND);
        }
    }

    void receive(Message message) {
        routes.get(message.channel - Message.FIRST_DEVICE).receive(message);
    }

    @Override
    public List<String> names(DeviceKind kind) {
        ArrayList<String> names = new ArrayList<>();
        for (Route route : routes) {
            if (route.kind == kind) {
                names.add(route.name);
            }
        }
        for (String name : own.names(kind)) {
            if (!names.contains(name)) {
                names.add(name);
            }
        }
        return names;
    }

    @Override
    public Channel open(DeviceKind kind, String name) {
        for (Route route : routes) {
            if (route.kind == kind && route.name.equals(name)) {
                route.inbox = new Inbox();
                return route;
            }
        }
        return own.open(kind, name);
    }

    private final class Route implements Channel {
        final int channel;
        final DeviceKind kind;
        final String name;
        volatile Inbox inbox = new Inbox();
        private volatile long level;
        /** Bit 0 for rising edges, and bit 1 for falling ones. */
        private volatile long watched;

        Route(int channel, DeviceKind kind, String name) {
            this.channel = channel;
            this.kind = kind;
            this.name = name;
        }

        void receive(Message message) {
            if (message.kind == Message.RECEIVE) {
                inbox.receive(message);
                return;
            }
            level = message.value;
            if ((watched & (level != 0 ? 1 : 2)) != 0) {
                inbox.add(message.time << 1 | level);
            }
        }

        @Override
        public long call(Operation operation, long argument, byte[] data, int offset, int length)
                throws InterruptedException {
            Timeline.step();
            switch (operation) {
                case PIN_READ:
                    agent.synchronize();
                    return level;
                case PIN_WATCH:
                    agent.synchronize();
                    inbox.clear();
                    watched = argument;
                    return 0;
                case PIN_AWAIT_EDGE:
                    return afterModels(argument).take(argument);
                case UART_READ:
                    return afterModels(argument).take(argument, data, offset, length);
                case UART_AVAILABLE:
                    return afterModels(0).available();
                case UART_DRAIN:
                    return 0;
                case PIN_WRITE:
                case PIN_OUTPUT:
                    level = argument;
                    return post(operation, argument, Message.NO_BYTES);
                case UART_WRITE:
                    return post(operation, 0, Arrays.copyOfRange(data, offset, offset + length));
                case PWM_SET:
                case WATCHDOG_FEED:
                    return post(operation, argument, Message.NO_BYTES);
                case CLOCK_SET:
                    Timeline.setWall(argument * MILLISECOND);
                    return post(operation, argument, Message.NO_BYTES);
                default:
                    return ask(operation, argument, data, offset, length);
            }
        }

        /** A thread that blocks gives the models their turn anyway. */
        private Inbox afterModels(long timeout) {
            if (timeout == 0) {
                agent.synchronize();
            }
            return inbox;
        }

        private long post(Operation operation, long argument, byte[] data) {
            agent.send(Message.POST, channel, operation.ordinal(), argument, data);
            return data.length;
        }

        private long ask(Operation operation, long argument, byte[] data, int offset, int length) {
            byte[] sent = Arrays.copyOfRange(data, offset, offset + length);
            Message reply = agent.call(Message.CALL, channel, operation.ordinal(), argument, sent);
            System.arraycopy(reply.data, 0, data, offset, reply.data.length);
            return reply.value;
        }

        @Override
        public void close() {
            watched = 0;
            inbox.close();
            agent.send(Message.CLOSE, channel, 0, 0, Message.NO_BYTES);
        }
    }
}
