package ibrik.jdk.security;

import ibrik.patch.Add;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.Inputs;
import ibrik.security.Catalog.Maker;
import ibrik.security.OwnServices;
import ibrik.vm.Build;
import java.security.Provider;
import java.util.List;
import java.util.Map;

@Patch("java.security.Provider$Service")
public class ServicePatch {
    @Shadow private String type;
    @Shadow private String algorithm;
    @Shadow private String className;
    @Shadow private Provider provider;
    @Shadow private List<String> aliases;
    @Shadow private Map<?, ?> attributes;

    /** Null unless it is one of the JDK's, and included. */
    @Add public Maker maker;
    @Add ServicePatch next;
    @Add private String[] names;

    @Shadow
    ServicePatch(Provider provider, String type, String algorithm, String className,
            List<String> aliases, Map<String, String> attributes) {}

    @Shadow
    public final native String getType();

    @Shadow
    public final native String getAlgorithm();

    @Shadow
    public final native String getClassName();

    @Shadow
    public final native Provider getProvider();

    @Shadow
    public final native String getAttribute(String name);

    @Shadow
    public native Object newInstance(Object parameter) throws java.security.NoSuchAlgorithmException;

    @Shadow
    private native boolean hasKeyAttributes();

    /** A subclass would make its instances by a switch, and so hold every class of its provider. */
    @Add
    final ServicePatch plainCopy() {
        ServicePatch copy = new ServicePatch(provider, type, algorithm, className, null, null);
        copy.aliases = aliases;
        copy.attributes = attributes;
        copy.names = aliases.toArray(new String[aliases.size() + 1]);
        copy.names[aliases.size()] = algorithm;
        return copy;
    }

    /** Null matches any. */
    @Add
    public final boolean answersTo(String wantedType, String wantedName) {
        if (wantedType != null && !isSame(type, 0, type.length(), wantedType)) {
            return false;
        }
        for (int index = 0; wantedName != null && index < names.length; index++) {
            if (isSame(names[index], 0, names[index].length(), wantedName)) {
                return true;
            }
        }
        return wantedName == null;
    }

    /** Compares a part of a text without regard to case. The names are ASCII, so it needs no tables. */
    @Add
    static boolean isSame(String text, int start, int end, String wanted) {
        boolean isSame = end - start == wanted.length();
        for (int at = start; isSame && at < end; at++) {
            char own = text.charAt(at);
            int difference = own ^ wanted.charAt(at - start);
            isSame = difference == 0 || difference == ' ' && (own | ' ') >= 'a' && (own | ' ') <= 'z';
        }
        return isSame;
    }

    @Add
    final void prepare(Maker ownMaker, ServicePatch following) {
        maker = ownMaker;
        next = following;
        hasKeyAttributes();
    }

    @Original("getKeyClass")
    private native Class<?> loadKeyClass(String name);

    @Replace
    private Class<?> getKeyClass(String name) {
        return Build.isInitializingPlatform() ? Inputs.findClass(name) : loadKeyClass(name);
    }

    @Original("newInstanceUtil")
    private native Object newInstanceByReflection(Class<?> parameterType, Object parameter) throws Exception;

    @Replace
    private Object newInstanceUtil(Class<?> parameterType, Object parameter) throws Exception {
        if (maker != null) {
            return maker.make(parameter);
        }
        Maker own = parameter == null ? OwnServices.find(className) : null;
        return own != null ? own.make(null) : newInstanceByReflection(parameterType, parameter);
    }
}
