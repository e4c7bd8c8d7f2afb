/**
 * Tests that run on the host and drive a whole program from outside: on a board under QEMU, on a board at
 * a serial port, or on a desktop JVM.
 *
 * <pre>{@code
 * @FirmwareTest(Blink.class)
 * class BlinkTest {
 *     @Test
 *     void theButtonLightsTheLed(Harness harness) {
 *         Led led = new Led(harness.pin("led"));
 *         Button button = new Button(harness.pin("button"));
 *         harness.powerOn();
 *         button.press();
 *         assertTrue(led.isOn());
 *     }
 * }
 * }</pre>
 *
 * <p>Start at {@link ibrik.harness.FirmwareTest} and {@link ibrik.harness.Harness}.
 */
package ibrik.harness;
