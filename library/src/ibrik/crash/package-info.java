/** What a boot can learn of the crash before it. Start with {@link ibrik.crash.Crashes}. */
package ibrik.crash;
