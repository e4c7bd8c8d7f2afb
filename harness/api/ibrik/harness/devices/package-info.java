/**
 * Models of common parts. They use only the public methods of {@link ibrik.harness}, so each is also a
 * pattern for one of your own.
 */
package ibrik.harness.devices;
