package ibrik.jdk.absent;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.UnknownHostException;
import java.nio.channels.spi.AsynchronousChannelProvider;
import java.nio.channels.spi.SelectorProvider;

/** There is no network. Addresses are only data, and the one name that is known is the board's own. */
final class NetworkPatches {
    private static final String REFUSAL = "ibrik has no network";
    private static final String OWN_NAME = "localhost";

    private NetworkPatches() {}

    static SocketException refusal() {
        return new SocketException(REFUSAL);
    }

    @Patch("java.net.InetAddressImpl")
    interface AnyResolver {}

    @Patch("java.net.Inet4AddressImpl")
    static final class Resolver implements AnyResolver {
        @Replace
        public String getLocalHostName() {
            return OWN_NAME;
        }

        @Replace
        public String getHostByAddr(byte[] address) throws UnknownHostException {
            if (!InetAddress.getByAddress(address).isLoopbackAddress()) {
                throw new UnknownHostException(REFUSAL);
            }
            return OWN_NAME;
        }
    }

    @Patch("java.net.InetAddressImplFactory")
    static final class Resolvers {
        @Replace
        static AnyResolver create() {
            return new Resolver();
        }
    }

    @Patch("java.net.InetAddress")
    static final class Address {
        @Replace
        private static void init() {}

        @Shadow
        public native boolean isLoopbackAddress();

        @Replace
        private static InetAddress[] getAllByName0(String name, InetAddress preferred, boolean checks, boolean caches)
                throws UnknownHostException {
            if (!name.equalsIgnoreCase(OWN_NAME)) {
                throw new UnknownHostException(name + ": " + REFUSAL);
            }
            return new InetAddress[] {InetAddress.getLoopbackAddress()};
        }

        @Replace
        public static InetAddress getLocalHost() {
            return InetAddress.getLoopbackAddress();
        }

        @Replace
        public boolean isReachable(NetworkInterface through, int hops, int timeout) {
            return isLoopbackAddress();
        }
    }

    @Patch("java.net.Inet4Address")
    static final class Version4 {
        @Replace
        private static void init() {}
    }

    @Patch("java.net.Inet6Address")
    static final class Version6 {
        @Replace
        private static void init() {}
    }

    @Patch("java.net.DatagramPacket")
    static final class Packet {
        @Replace
        private static void init() {}
    }

    @Patch("java.net.NetworkInterface")
    static final class Interfaces {
        @Replace
        private static void init() {}

        @Replace
        private static NetworkInterface[] getAll() throws SocketException {
            throw refusal();
        }

        @Replace
        private static NetworkInterface getByName0(String name) {
            return null;
        }

        @Replace
        private static NetworkInterface getByIndex0(int index) {
            return null;
        }

        @Replace
        private static NetworkInterface getByInetAddress0(InetAddress address) {
            return null;
        }
    }

    @Patch("sun.net.PlatformSocketImpl")
    interface PlatformSocket {}

    @Patch("java.net.SocketImpl")
    abstract static class Sockets {
        @Replace
        static SocketImpl createPlatformSocketImpl(boolean isServer) {
            return new NoSocket();
        }
    }

    /** It stands before every client's socket, to look for a proxy. */
    @Patch("java.net.SocksSocketImpl")
    static final class Socks {
        @Replace
        protected void connect(SocketAddress address, int timeout) throws SocketException {
            throw refusal();
        }
    }

    @Patch("java.net.DatagramSocket")
    static final class Datagrams {
        @Replace
        static DatagramSocket createDelegate(SocketAddress address, Class<?> type) throws SocketException {
            throw refusal();
        }
    }

    @Patch("java.nio.channels.spi.SelectorProvider")
    abstract static class Selectors {
        @Replace
        public static SelectorProvider provider() {
            return NoChannels.SELECTABLE;
        }
    }

    @Patch("java.nio.channels.spi.AsynchronousChannelProvider")
    abstract static class Completions {
        @Replace
        public static AsynchronousChannelProvider provider() {
            return NoChannels.ASYNCHRONOUS;
        }
    }
}
