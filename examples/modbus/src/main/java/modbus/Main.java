package modbus;

import ibrik.hal.Board;
import ibrik.hal.DeviceKind;
import ibrik.hal.Uart;

/** Puts the machine on the line. With a pin {@code transmit}, that is RS-485. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        int address = setting("modbus.address", 1);
        Uart.Settings settings = Uart.Settings.of(setting("modbus.baud", 19_200)).withParity(Uart.Parity.EVEN);
        if (Board.has(DeviceKind.PIN, "transmit")) {
            settings = settings.withDirectionPin("transmit");
        }
        Line line = new Line(Uart.open("serial", settings), setting("modbus.silence-ms", 0));
        Server server = new Server(new Machine());
        System.out.println("device " + address + " at " + settings);

        byte[] frame = new byte[Line.LONGEST_FRAME];
        while (true) {
            int length = line.receive(frame);
            int addressee = frame[0] & 0xff;
            if (addressee == address) {
                line.send(frame, server.answer(frame, length));
            } else if (addressee == Line.BROADCAST) {
                server.answer(frame, length);
            }
        }
    }

    private static int setting(String name, int otherwise) {
        String text = System.getProperty(name);
        return text == null ? otherwise : Integer.parseInt(text);
    }
}
