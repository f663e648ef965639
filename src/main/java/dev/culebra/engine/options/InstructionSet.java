package dev.culebra.engine.options;

/** The ways to run a kernel, slowest first. The API's {@code Isa} has the same names. */
public enum InstructionSet {
    JAVA,
    INTERPRETER,
    AVX2,
    AVX512;

    public boolean isNative() {
        return compareTo(AVX2) >= 0;
    }
}
