package org.junit.jupiter.api.extension;

import java.util.Optional;

public interface ExtensionContext {
    Class<?> getRequiredTestClass();

    java.lang.reflect.Method getRequiredTestMethod();

    Optional<Throwable> getExecutionException();

    Optional<String> getConfigurationParameter(String key);

    Store getStore(Namespace namespace);

    interface Store {
        Object get(Object key);

        void put(Object key, Object value);

        Object remove(Object key);
    }

    class Namespace {
        public static native Namespace create(Object... parts);
    }
}
