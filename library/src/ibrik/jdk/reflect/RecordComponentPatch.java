package ibrik.jdk.reflect;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Shadow;
import ibrik.vm.reflect.Members;
import java.lang.reflect.Method;

@Patch("java.lang.reflect.RecordComponent")
public final class RecordComponentPatch {
    @Shadow private Class<?> clazz;
    @Shadow private String name;
    @Shadow private Class<?> type;
    @Shadow private Method accessor;
    @Shadow private String signature;
    @Shadow private byte[] annotations;
    @Shadow private byte[] typeAnnotations;

    @Add
    public RecordComponentPatch(Class<?> record, String name, Class<?> type, String signature,
            byte[] annotations, byte[] typeAnnotations) {
        this.clazz = record;
        this.name = name;
        this.type = type;
        this.signature = signature;
        this.annotations = annotations;
        this.typeAnnotations = typeAnnotations;
        for (Method method : Members.declaredMethods(record)) {
            if (method.getName().equals(name) && method.getParameterCount() == 0
                    && method.getReturnType() == type) {
                accessor = MethodPatch.of(method).copy();
            }
        }
    }
}
