package ibrik.jdk.reflect;

import ibrik.patch.Add;
import ibrik.patch.Inline;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.reflect.Invoker;
import ibrik.vm.reflect.Uses;
import java.lang.reflect.Executable;
import java.lang.reflect.Parameter;

/** What the JDK would ask a JVM about a method is in the original, from which the others are copied. */
@Patch("java.lang.reflect.Executable")
public abstract class ExecutablePatch extends AccessPatches.Accessible {
    /** Null if the code was left out. */
    @Add public Invoker invoker;
    @Add public byte[] typeAnnotations;
    /** Null unless the class file has them. */
    @Add public String[] parameterNames;
    @Add public int[] parameterModifiers;

    @Add
    @Inline
    public static ExecutablePatch of(Executable executable) {
        return (ExecutablePatch) (Object) executable;
    }

    @Add
    public final ExecutablePatch original() {
        AccessPatches.Accessible root = getRoot();
        return root == null ? this : (ExecutablePatch) root;
    }

    @Shadow
    public native Class<?>[] getSharedParameterTypes();

    @Shadow
    native void printModifiersIfNonzero(StringBuilder text, int mask, boolean isDefault);

    @Shadow
    native void specificToStringHeader(StringBuilder text);

    @Replace
    byte[] getTypeAnnotationBytes0() {
        return original().typeAnnotations;
    }

    @Replace
    private Parameter[] getParameters0() {
        Uses.listsParameters();
        ExecutablePatch original = original();
        if (original.parameterNames == null) {
            return null;
        }
        Parameter[] parameters = new Parameter[original.parameterNames.length];
        for (int index = 0; index < parameters.length; index++) {
            parameters[index] = (Parameter) (Object) new OneParameter(
                    original.parameterNames[index], original.parameterModifiers[index], this, index);
        }
        return parameters;
    }

    /** The same text without streams. */
    @Replace
    String sharedToString(
            int mask, boolean isDefault, Class<?>[] parameters, Class<?>[] exceptions) {
        StringBuilder text = new StringBuilder();
        printModifiersIfNonzero(text, mask, isDefault);
        specificToStringHeader(text);
        appendTypes(text.append('('), parameters).append(')');
        return appendTypes(text.append(exceptions.length > 0 ? " throws " : ""), exceptions)
                .toString();
    }

    @Add
    private static StringBuilder appendTypes(StringBuilder text, Class<?>[] types) {
        for (int index = 0; index < types.length; index++) {
            text.append(index == 0 ? "" : ",").append(types[index].getTypeName());
        }
        return text;
    }

    @Patch("java.lang.reflect.Parameter")
    static final class OneParameter {
        @Shadow
        OneParameter(String name, int modifiers, ExecutablePatch executable, int index) {}
    }
}
