package dev.culebra;

import java.lang.invoke.MethodHandle;
import java.time.Duration;

/**
 * What became of one kernel. Its {@code toString()} is a summary for people.
 *
 * <p>A report follows its kernel: one that was waiting to be compiled, or that is later given up for speed, reports
 * its present state. The text of a stage that the kernel did not reach is empty.
 */
public interface Report {
    /** {@return whether the kernel runs as machine code} */
    boolean isNative();

    /** {@return the lanes of the widest vector loop, or 1 where there is none} */
    int lanes();

    /** {@return why the kernel is not native, or why a loop is not vectorised or parallel; empty otherwise} */
    String reason();

    /** {@return how long the kernel took to compile} */
    Duration compileTime();

    /** {@return a listing of the bytecode that was compiled} */
    String bytecode();

    /** {@return the IR after the last pass} */
    String ir();

    /** {@return the machine code: address, bytes and Intel syntax} */
    String assembly();

    /**
     * {@return a wrapped function's compiled code with its checks, typed as the lambda}
     *
     * @throws JitException if the kernel is not compiled, or is not a wrapped function
     */
    MethodHandle handle();

    /** {@return a self-contained page that shows each stage of the compilation} */
    String html();
}
