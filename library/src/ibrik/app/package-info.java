/**
 * Programs that are installed, started, stopped and replaced while a firmware runs. Start with
 * {@link ibrik.app.Apps}.
 */
package ibrik.app;
