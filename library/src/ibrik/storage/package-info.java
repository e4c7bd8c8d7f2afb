/**
 * Settings and counters that outlast power loss and new firmware. Start with {@link
 * ibrik.storage.Store}.
 */
package ibrik.storage;
