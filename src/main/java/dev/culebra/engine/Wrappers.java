package dev.culebra.engine;

import dev.culebra.Report;

/** Makes the objects that {@code Jit.wrap} returns. */
public final class Wrappers {
    private Wrappers() {}

    public static Object wrap(Object lambda, Options options) {
        return lambda;
    }

    public static Report explain(Object wrapped) {
        return new KernelReport();
    }
}
