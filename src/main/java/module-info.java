/** Compiles Java lambdas and formulas to SIMD machine code at run time. Start at {@link dev.culebra.Jit}. */
module dev.culebra {
    requires org.objectweb.asm;
    // Its ReflectionFactory reads a serializable lambda of a module that is not open.
    requires jdk.unsupported;
    requires static info.picocli;
    requires static jdk.jfr;
    requires static org.jspecify;

    exports dev.culebra;
}
