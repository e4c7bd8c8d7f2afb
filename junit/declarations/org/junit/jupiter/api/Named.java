package org.junit.jupiter.api;

public interface Named<T> {
    String getName();

    T getPayload();
}
