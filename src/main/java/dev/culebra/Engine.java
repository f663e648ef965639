package dev.culebra;

import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.wrap.DirectCalls;
import dev.culebra.engine.wrap.Wrappers;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Objects;

/**
 * The compiler with a choice of options: {@code Jit.engine().strict().isa(Isa.AVX2).range(n).forEach(...)}. An engine
 * is immutable and cheap to make; engines with equal options share their code.
 */
public final class Engine {
    private final Options options;

    Engine(Options options) {
        this.options = options;
    }

    Options options() {
        return options;
    }

    /**
     * {@return an engine that never falls back} A call that it cannot compile throws {@link JitException} before it
     * has any effect, and no kernel waits to be compiled or is given up for speed. The system property
     * {@code culebra.strict=true} makes this the default.
     */
    public Engine strict() {
        return new Engine(options.withStrict());
    }

    /**
     * {@return an engine that may reorder floating-point sums, and fuse multiplies with adds} A sum in an ordinary loop
     * can then be vectorised. Results differ from Java's by rounding; NaN and the infinities keep their meaning, and one
     * kernel on one machine always gives the same bits. The system property {@code culebra.fastmath=true} makes this the
     * default.
     */
    public Engine fastMath() {
        return new Engine(options.withFastMath(true));
    }

    /** {@return an engine without {@link #fastMath}} It keeps Java's bits where that is the default. */
    public Engine exactMath() {
        return new Engine(options.withFastMath(false));
    }

    /**
     * {@return an engine whose calls never wait for the compiler} They run as Java while another thread compiles. The
     * last place of {@code Math.exp} and its kin, and a sum under {@link #fastMath}, may change when native code takes over. A strict engine
     * still compiles at once. The system property {@code culebra.background=true} makes this the default.
     */
    public Engine background() {
        return new Engine(options.withBackground());
    }

    /**
     * {@return an engine that uses nothing above an instruction set} The system property {@code culebra.isa} sets the
     * default, which is otherwise the best that the CPU has.
     *
     * @param ceiling the best that may be used
     */
    public Engine isa(Isa ceiling) {
        return new Engine(options.withCeiling(InstructionSet.valueOf(
                Objects.requireNonNull(ceiling, "ceiling").name())));
    }

    /**
     * {@return an engine that can reach the fields and interfaces of a module that is not open to this one}
     *
     * @param lookup {@code MethodHandles.lookup()}, called in that module
     */
    public Engine lookup(MethodHandles.Lookup lookup) {
        return new Engine(options.withLookup(Objects.requireNonNull(lookup, "lookup")));
    }

    /**
     * {@return an engine that lets native code touch file-mapped memory} Other engines run such a call as Java, because
     * a file that is truncated under native code kills the JVM.
     */
    public Engine trustMappedFiles() {
        return new Engine(options.withMappedFiles());
    }

    /**
     * As {@link Jit#wrap(Serializable)}.
     *
     * @param <F> any functional interface
     * @param lambda the function
     * @return a function with the same meaning
     */
    @SuppressWarnings("unchecked") // The wrapper has all of the lambda's interfaces.
    public <F extends Serializable> F wrap(F lambda) {
        return (F) wrap((Object) lambda);
    }

    /**
     * As {@link Jit#wrap(Object)}.
     *
     * @param <F> any functional interface
     * @param lambda the function
     * @return a function with the same meaning
     */
    @SuppressWarnings("unchecked") // The wrapper has all of the lambda's interfaces.
    public <F> F wrap(F lambda) {
        return (F) Wrappers.wrap(Objects.requireNonNull(lambda, "lambda"), options);
    }

    /**
     * As {@link Jit#run}.
     *
     * @param task the code
     */
    public void run(Jit.Task task) {
        DirectCalls.run(Objects.requireNonNull(task, "task"), options);
    }

    /**
     * {@return the indices {@code 0 <= i < n}}
     *
     * @param n the end, which is left out
     */
    public Range range(int n) {
        return range(0, n);
    }

    /**
     * {@return the indices {@code from <= i < to}, or none if {@code to <= from}}
     *
     * @param from the first index
     * @param to the end, which is left out
     */
    public Range range(int from, int to) {
        return new Range(options, from, Math.max(from, to), false);
    }

    /**
     * As {@link Jit#compile}.
     *
     * @param method a static method
     * @return a handle of the method's type
     * @throws JitException if it cannot be compiled
     */
    public MethodHandle compile(Method method) {
        return DirectCalls.compile(method, options);
    }

    /**
     * As {@link Formula#parse(String)}, with this engine's options.
     *
     * @param text the formula
     * @return a formula whose variables are in order of first use
     * @throws FormulaException at the first mistake in the text
     */
    public Formula formula(String text) {
        return new Formula(options, text, null);
    }

    /**
     * As {@link Formula#parse(String, String...)}, with this engine's options.
     *
     * @param text the formula
     * @param variables the names that it may use, in order
     * @return a formula with those variables
     * @throws FormulaException at the first mistake in the text
     */
    public Formula formula(String text, String... variables) {
        return new Formula(options, text, Objects.requireNonNull(variables, "variables"));
    }

    @Override
    public String toString() {
        return "Engine[" + options + "]";
    }
}
