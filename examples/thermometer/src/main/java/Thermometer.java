public class Thermometer {
    private static final int ADDRESS = 0x48;
    private static final float HOT = 60;

    public static void main(String[] arguments) throws InterruptedException {
        while (true) {
            report(ADDRESS);
            Thread.sleep(1000);
        }
    }

    static void report(int address) {
        float celsius = Sensor.celsius(address);
        Sensor.setAlarm(celsius >= HOT);
        System.out.println(celsius + " C" + (celsius >= HOT ? ", too hot" : ""));
    }
}
