package dev.culebra;

import dev.culebra.engine.compare.Trial;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.wrap.Wrappers;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs lambdas as SIMD machine code.
 *
 * {@snippet :
 * LongBinaryOperator f = Jit.wrap((a, b) -> a * a - b * b);
 * Jit.range(n).forEach(i -> price[i] = blackScholes(spot[i], strike[i], years[i]));
 * double dot = Jit.range(n).parallel().sumDouble(i -> x[i] * y[i]);
 * }
 *
 * <p>A compiled function gives what the JVM gives: the same bits, the same stores, and the same exception after the
 * same stores. {@code Math.exp}, {@code sin} and their kin stay within the error that their Javadoc allows. What cannot
 * be compiled runs as plain Java, with one warning that names the line and the cause.
 *
 * <p>The methods that compile use the default {@link #engine()}.
 */
public final class Jit {
    private static final Engine DEFAULT = new Engine(Options.fromSettings(new PublicObjects()));

    /** A {@link Runnable} whose bytecode can be found. */
    @FunctionalInterface
    public interface Task extends Runnable, Serializable {}

    private Jit() {}

    /** {@return the default engine, as system properties and the environment set it} */
    public static Engine engine() {
        return DEFAULT;
    }

    /**
     * Decorates a lambda or method reference, which is compiled at its first call. The result is thread-safe, has the
     * lambda's interfaces, can be serialized if the lambda can, and is inlined by a kernel that calls it.
     *
     * @param <F> any functional interface, chosen by the target type; {@code var} and casts give none
     * @param lambda the function
     * @return a function with the same meaning
     */
    public static <F extends Serializable> F wrap(F lambda) {
        return DEFAULT.wrap(lambda);
    }

    /**
     * Decorates a lambda whose type is not serializable: one in a variable, or one from Kotlin or Scala. A Java lambda
     * that is written in the call takes the other form.
     *
     * @param <F> any functional interface
     * @param lambda the function
     * @return a function with the same meaning
     */
    public static <F> F wrap(F lambda) {
        return DEFAULT.wrap(lambda);
    }

    /**
     * Runs a block of code once. Its machine code is kept for the next time that this place in the source is reached.
     *
     * @param task the code
     */
    public static void run(Task task) {
        DEFAULT.run(task);
    }

    /**
     * {@return the indices {@code 0 <= i < n}}
     *
     * @param n the end, which is left out
     */
    public static Range range(int n) {
        return DEFAULT.range(n);
    }

    /**
     * {@return the indices {@code from <= i < to}, or none if {@code to <= from}}
     *
     * @param from the first index
     * @param to the end, which is left out
     */
    public static Range range(int from, int to) {
        return DEFAULT.range(from, to);
    }

    /**
     * Compiles a static method now.
     *
     * @param method the method
     * @return a handle of the method's type
     * @throws JitException if it cannot be compiled
     */
    public static MethodHandle compile(Method method) {
        return DEFAULT.compile(method);
    }

    /**
     * Compiles a function if need be, and reports on it. Before any call it assumes the declared argument types.
     *
     * @param wrapped a result of {@code wrap}, or a {@code Formula}
     * @return the report
     * @throws IllegalArgumentException if it is neither
     */
    public static Report explain(Object wrapped) {
        return new PublicReport(wrapped instanceof Formula formula ? formula.explain() : Wrappers.explain(wrapped));
    }

    /**
     * Runs an action and watches it.
     *
     * @param action the code to watch
     * @return one report for each distinct kernel that it called on this thread, in order of first call
     */
    public static List<Report> observe(Runnable action) {
        List<Report> reports = new ArrayList<>();
        for (KernelReport report : Observation.of(action)) reports.add(new PublicReport(report));
        return List.copyOf(reports);
    }

    /**
     * Finds out whether the library pays. It runs an action over and over for about four seconds, and at least ten times,
     * in turn as plain Java and with the library. Only the calls that this thread makes run as plain Java, and a
     * parallel range then runs in order.
     *
     * @param action code that calls kernels, and that can be repeated
     * @return the times of both sides once they are warm, with the report of each kernel
     */
    public static Comparison compare(Runnable action) {
        return new Comparison(Trial.of(Objects.requireNonNull(action, "action"), System::nanoTime));
    }

    /**
     * Asks a kernel to specialise on an object, on what final fields reach from it, and on the contents of the arrays
     * among those that it does not write. All of that is checked at each call, so code is never stale.
     *
     * @param <T> any type
     * @param value the object
     * @return {@code value}
     */
    public static <T extends @Nullable Object> T constant(T value) {
        return value;
    }

    /**
     * Asks a kernel to specialise on a value. On a loop's variable, as in {@code pc = Jit.constant(pc)}, it asks for
     * one copy of the loop's body for each value that the variable takes.
     *
     * @param value the value
     * @return {@code value}
     */
    public static int constant(int value) {
        return value;
    }

    /**
     * As {@link #constant(int)}.
     *
     * @param value the value
     * @return {@code value}
     */
    public static boolean constant(boolean value) {
        return value;
    }

    /**
     * As {@link #constant(int)}.
     *
     * @param value the value
     * @return {@code value}
     */
    public static long constant(long value) {
        return value;
    }

    /**
     * As {@link #constant(int)}.
     *
     * @param value the value
     * @return {@code value}
     */
    public static float constant(float value) {
        return value;
    }

    /**
     * As {@link #constant(int)}.
     *
     * @param value the value
     * @return {@code value}
     */
    public static double constant(double value) {
        return value;
    }
}
