/** An LM75 and an alarm light. Each method is a function in {@code board/src/main.rs}. */
final class Sensor {
    private Sensor() {}

    static native float celsius(int address);

    /** Fills the array with whole degrees. Other threads run during the pauses. */
    static native void sample(int address, byte[] degrees, int pauseMillis);

    static native void setAlarm(boolean isOn);
}
