package dev.culebra;

/** The ways to run a kernel, from the slowest to the fastest. All give the results that {@link Jit} promises. */
public enum Isa {
    /** The plain lambda. The library is off, and says nothing. */
    JAVA,
    /** The compiler's reference interpreter, which is slow. It needs no native access and runs on any CPU. */
    INTERPRETER,
    /** x86-64-v3: 256-bit vectors, with FMA and BMI2. */
    AVX2,
    /** x86-64-v4: 512-bit vectors and mask registers. */
    AVX512
}
