/**
 * What lies under {@link ibrik.hal}: the board's drivers, models of devices, or a wrapper of either.
 *
 * <p>All that a device does goes through one method, {@link ibrik.hal.provider.Channel#call}, whose
 * arguments are numbers and bytes. So a call can be logged or sent elsewhere with no knowledge of
 * what it means. Applications do not need this package.
 */
package ibrik.hal.provider;
