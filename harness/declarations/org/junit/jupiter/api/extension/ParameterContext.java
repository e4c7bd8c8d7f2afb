package org.junit.jupiter.api.extension;

public interface ParameterContext {
    java.lang.reflect.Parameter getParameter();
}
