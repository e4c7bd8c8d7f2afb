package ibrik.jdk.absent;

import static ibrik.jdk.absent.NetworkPatches.refusal;

import java.net.ProtocolFamily;
import java.net.SocketException;
import java.nio.channels.*;
import java.nio.channels.spi.*;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;

/** The providers of network channels, which open none. */
final class NoChannels {
    static final SelectorProvider SELECTABLE = new SelectorProvider() {
        @Override
        public DatagramChannel openDatagramChannel() throws SocketException {
            throw refusal();
        }

        @Override
        public DatagramChannel openDatagramChannel(ProtocolFamily family) throws SocketException {
            throw refusal();
        }

        @Override
        public Pipe openPipe() throws SocketException {
            throw refusal();
        }

        @Override
        public AbstractSelector openSelector() throws SocketException {
            throw refusal();
        }

        @Override
        public ServerSocketChannel openServerSocketChannel() throws SocketException {
            throw refusal();
        }

        @Override
        public SocketChannel openSocketChannel() throws SocketException {
            throw refusal();
        }
    };

    static final AsynchronousChannelProvider ASYNCHRONOUS = new AsynchronousChannelProvider() {
        @Override
        public AsynchronousChannelGroup openAsynchronousChannelGroup(int threads, ThreadFactory factory)
                throws SocketException {
            throw refusal();
        }

        @Override
        public AsynchronousChannelGroup openAsynchronousChannelGroup(ExecutorService executor, int threads)
                throws SocketException {
            throw refusal();
        }

        @Override
        public AsynchronousServerSocketChannel openAsynchronousServerSocketChannel(AsynchronousChannelGroup group)
                throws SocketException {
            throw refusal();
        }

        @Override
        public AsynchronousSocketChannel openAsynchronousSocketChannel(AsynchronousChannelGroup group)
                throws SocketException {
            throw refusal();
        }
    };

    private NoChannels() {}
}
