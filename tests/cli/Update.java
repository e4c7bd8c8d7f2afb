import ibrik.Firmware;

/** Prints its first argument, and then does what the second says. */
public class Update {
    public static void main(String[] args) throws Exception {
        String behaviour = args[1];
        if (behaviour.equals("passes") || behaviour.equals("hangs")) {
            Firmware.deferConfirmation();
        }
        System.out.print(args[0]);
        System.out.println(Firmware.isOnTrial() ? " on trial" : "");
        switch (behaviour) {
            case "dies" -> System.exit(3);
            case "passes" -> Firmware.confirm();
            case "echoes" -> System.exit(System.in.read());
            default -> { }
        }
        while (!behaviour.equals("ends")) {
            Thread.sleep(60_000);
        }
    }
}
