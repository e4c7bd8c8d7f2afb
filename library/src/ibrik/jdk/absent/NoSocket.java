package ibrik.jdk.absent;

import static ibrik.jdk.absent.NetworkPatches.refusal;

import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;

/** What is behind every socket. It can be made and closed, since those may not fail. */
final class NoSocket extends SocketImpl implements NetworkPatches.PlatformSocket {
    @Override
    protected void close() {}

    @Override
    protected void create(boolean isStream) throws SocketException {
        throw refusal();
    }

    @Override
    protected void connect(String host, int port) throws SocketException {
        throw refusal();
    }

    @Override
    protected void connect(InetAddress address, int port) throws SocketException {
        throw refusal();
    }

    @Override
    protected void connect(SocketAddress address, int timeout) throws SocketException {
        throw refusal();
    }

    @Override
    protected void bind(InetAddress address, int port) throws SocketException {
        throw refusal();
    }

    @Override
    protected void listen(int backlog) throws SocketException {
        throw refusal();
    }

    @Override
    protected void accept(SocketImpl socket) throws SocketException {
        throw refusal();
    }

    @Override
    protected InputStream getInputStream() throws SocketException {
        throw refusal();
    }

    @Override
    protected OutputStream getOutputStream() throws SocketException {
        throw refusal();
    }

    @Override
    protected int available() throws SocketException {
        throw refusal();
    }

    @Override
    protected void sendUrgentData(int data) throws SocketException {
        throw refusal();
    }

    @Override
    public void setOption(int option, Object value) throws SocketException {
        throw refusal();
    }

    @Override
    public Object getOption(int option) throws SocketException {
        throw refusal();
    }
}
