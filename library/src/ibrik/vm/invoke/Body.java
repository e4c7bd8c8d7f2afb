package ibrik.vm.invoke;

/**
 * What a method handle does. A combinator's body holds those of its parts, so no code is generated.
 *
 * <p>Each argument and the result is of the type that the handle declares, or the very box of that
 * type; {@code void} gives null. A body neither changes nor keeps the array.
 */
interface Body {
    Object run(Object[] arguments) throws Throwable;
}
