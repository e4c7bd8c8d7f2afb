/**
 * Pins, buses, timers and clocks.
 *
 * <pre>{@code
 * try (DigitalOutput led = DigitalOutput.open("led");
 *         DigitalInput button = DigitalInput.open("button", Pull.UP)) {
 *     button.watch(Edge.FALLING);
 *     while (true) {
 *         button.awaitEdge();
 *         led.toggle();
 *     }
 * }
 * }</pre>
 *
 * <p>A device is opened by a name from the board's description, which {@code ibrik boards NAME} and
 * {@link ibrik.hal.Board} list. It has one owner until it is closed, and the owner may share it
 * among threads. Whatever goes wrong with hardware is a {@link ibrik.hal.HardwareException} that
 * names the device.
 *
 * <p>A method that waits for the outside world can be interrupted and has a form with a time-out. A
 * bus transfer cannot be interrupted, but always ends. Neither holds up a more urgent thread.
 *
 * <p>The same classes run on a desktop JVM, given a {@link ibrik.hal.provider.Provider}.
 */
package ibrik.hal;
