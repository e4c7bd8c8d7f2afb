package ibrik;

import ibrik.vm.Kernel;

/**
 * The trial of a firmware that has just been flashed.
 *
 * <p>The board goes back to the old firmware at the next reset, unless the new one has confirmed
 * itself. It does that unasked when {@code main} has run for three seconds, or when the program ends
 * with status 0. A program with a test of its own takes the decision over:
 *
 * <pre>{@code
 * Firmware.deferConfirmation();
 * if (Firmware.isOnTrial() && !sensorAnswers()) {
 *     System.exit(1); // resets the board, which starts the old firmware
 * }
 * Firmware.confirm();
 * }</pre>
 *
 * <p>A program that is not on trial may call all of this, to no effect.
 */
public final class Firmware {
    private Firmware() {}

    /** Whether this firmware was started from a slot, and has not confirmed itself yet. */
    public static boolean isOnTrial() {
        return Kernel.isOnTrial();
    }

    /** From now on only {@link #confirm} confirms. Call it first thing in {@code main}. */
    public static void deferConfirmation() {
        Kernel.deferConfirmation();
    }

    /**
     * Makes this the firmware that the board keeps. It is stored when this returns.
     *
     * @throws IllegalStateException if the flash or the card cannot be written; the trial goes on
     */
    public static void confirm() {
        if (!Kernel.confirm()) {
            throw new IllegalStateException("the board's flash or card cannot be written");
        }
    }
}
