package ibrik.jdk.internal;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import java.security.AccessControlContext;
import java.security.AccessControlException;
import java.security.Permission;
import java.security.PrivilegedAction;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;

/** With no security manager, nothing depends on who asks for privileges. */
@Patch("java.security.AccessController")
@SuppressWarnings("removal")
final class PrivilegesPatch {
    @Replace
    public static AccessControlContext getContext() {
        return null;
    }

    /** The default policy grants the class path nothing, and libraries ask in order to know. */
    @Replace
    public static void checkPermission(Permission permission) {
        throw new AccessControlException("access denied " + permission.toString(), permission);
    }

    @Replace
    static Object executePrivileged(
            PrivilegedAction<?> action, AccessControlContext context, Class<?> caller) {
        return action.run();
    }

    @Replace
    static Object executePrivileged(
            PrivilegedExceptionAction<?> action, AccessControlContext context, Class<?> caller)
            throws Exception {
        return action.run();
    }

    @Replace
    private static AccessControlContext checkContext(
            AccessControlContext context, Class<?> caller) {
        return null;
    }

    @Replace
    public static Object doPrivileged(PrivilegedAction<?> action) {
        return action.run();
    }

    @Replace
    public static Object doPrivileged(
            PrivilegedAction<?> action, AccessControlContext context) {
        return action.run();
    }

    @Replace
    public static Object doPrivileged(
            PrivilegedAction<?> action, AccessControlContext context, Permission... limits) {
        return action.run();
    }

    @Replace
    public static Object doPrivileged(PrivilegedExceptionAction<?> action)
            throws PrivilegedActionException {
        try {
            return action.run();
        } catch (RuntimeException unchecked) {
            throw unchecked;
        } catch (Exception checked) {
            throw new PrivilegedActionException(checked);
        }
    }

    @Replace
    public static Object doPrivileged(
            PrivilegedExceptionAction<?> action, AccessControlContext context)
            throws PrivilegedActionException {
        return doPrivileged(action);
    }

    @Replace
    public static Object doPrivileged(PrivilegedExceptionAction<?> action,
            AccessControlContext context, Permission... limits)
            throws PrivilegedActionException {
        return doPrivileged(action);
    }
}
