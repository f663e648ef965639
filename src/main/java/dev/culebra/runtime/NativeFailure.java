package dev.culebra.runtime;

/** The operating system or the JVM denied something that native code needs. Java can still do the work. */
public final class NativeFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    NativeFailure(String message) {
        super(message);
    }
}
