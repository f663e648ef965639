package dev.culebra.programs;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Range;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a program's lambda through an engine or, with none, as Range defines it, without the library. */
public final class Runner {
    public interface IntCall extends Serializable {
        int call(int i, int a, float b, byte c, boolean d);
    }

    public interface LongCall extends Serializable {
        long call(int i, long a, long b, int c, short d, char e, int f, double g);
    }

    public interface DoubleCall extends Serializable {
        double call(int i, double a, double b, float c, int d);
    }

    public interface ObjectCall extends Serializable {
        Object call(int i, int a, int b);
    }

    private final @Nullable Engine engine;
    private final Inputs in;
    private final Values values;
    private @Nullable Object function;
    private boolean isRange;

    Runner(@Nullable Engine engine, Inputs in) {
        this.engine = engine;
        this.in = in;
        values = new Values(in.random("arguments"));
    }

    boolean isLongRange() {
        return isRange && in.isLong;
    }

    boolean isParallel() {
        return isLongRange() && in.n % 2 == 0;
    }

    /** What the engine was given to run, or what it gave for a wrapped function. */
    @Nullable
    Object function() {
        return function;
    }

    private Range range(Object lambda) {
        function = lambda;
        Range range = engine.range(in.from, in.to);
        isRange = true;
        return isParallel() ? range.parallel() : range;
    }

    private IntStream indices() {
        isRange = true;
        return IntStream.range(in.from, in.to);
    }

    public Object forEach(Range.Body body) {
        if (engine == null) indices().forEach(body);
        else range(body).forEach(body);
        return "void";
    }

    public Object count(Range.Condition condition) {
        return engine == null
                ? indices().filter(condition).toArray().length
                : range(condition).count(condition);
    }

    public Object filter(Range.Condition condition) {
        return engine == null
                ? indices().filter(condition).toArray()
                : range(condition).filter(condition);
    }

    public Object filterInto(Range.Condition condition) {
        int[] out = in.get("selection");
        if (engine != null) return range(condition).filter(condition, out);
        int count = 0;
        isRange = true;
        for (int i = in.from; i < in.to; i++) if (condition.test(i)) out[count++] = i;
        return count;
    }

    public Object sumLong(Range.LongTerm term) {
        return engine == null ? indices().mapToLong(term).sum() : range(term).sumLong(term);
    }

    public Object minLong(Range.LongTerm term) {
        return engine == null
                ? indices().mapToLong(term).reduce(Long.MAX_VALUE, Math::min)
                : range(term).minLong(term);
    }

    public Object maxLong(Range.LongTerm term) {
        return engine == null
                ? indices().mapToLong(term).reduce(Long.MIN_VALUE, Math::max)
                : range(term).maxLong(term);
    }

    public Object minDouble(Range.DoubleTerm term) {
        if (engine != null) return range(term).minDouble(term);
        return indices().mapToDouble(term).reduce(Double.POSITIVE_INFINITY, Math::min);
    }

    public Object maxDouble(Range.DoubleTerm term) {
        if (engine != null) return range(term).maxDouble(term);
        return indices().mapToDouble(term).reduce(Double.NEGATIVE_INFINITY, Math::max);
    }

    public Object sumDouble(Range.DoubleTerm term) {
        if (engine != null) return range(term).sumDouble(term);
        double[] terms = indices().mapToDouble(term).toArray();
        double total = 0;
        for (int block = 0; block < terms.length; block += 4096) {
            double[] sums = new double[32];
            for (int k = block; k < Math.min(block + 4096, terms.length); k++) sums[k % 32] += terms[k];
            for (int half = 16; half > 0; half /= 2) for (int k = 0; k < half; k++) sums[k] += sums[k + half];
            total += sums[0];
        }
        return total;
    }

    public Object run(Jit.Task task) {
        function = task;
        if (engine == null) task.run();
        else engine.run(task);
        return "void";
    }

    public Object intCalls(int times, IntCall lambda) {
        IntCall f = wrap(lambda);
        return calls(times, i -> f.call(i, nextInt(), (float) values.nextDouble(), (byte) nextInt(), nextInt() > 0));
    }

    public Object longCalls(int times, LongCall lambda) {
        LongCall f = wrap(lambda);
        return calls(
                times,
                i -> f.call(
                        i,
                        values.nextLong(),
                        values.nextLong(),
                        nextInt(),
                        (short) nextInt(),
                        (char) nextInt(),
                        nextInt(),
                        values.nextDouble()));
    }

    public Object doubleCalls(int times, DoubleCall lambda) {
        DoubleCall f = wrap(lambda);
        return calls(
                times,
                i -> f.call(i, values.nextDouble(), values.nextDouble(), (float) values.nextDouble(), nextInt()));
    }

    public Object objectCalls(int times, ObjectCall lambda) {
        ObjectCall f = wrap(lambda);
        return calls(times, i -> f.call(i, nextInt(), nextInt()));
    }

    private <F extends Serializable> F wrap(F lambda) {
        F wrapped = engine == null ? lambda : engine.wrap(lambda);
        function = wrapped;
        return wrapped;
    }

    private int nextInt() {
        return (int) values.nextLong();
    }

    /** Goes on after an exception, as the function must still work. */
    private Object[] calls(int times, IntFunction<Object> call) {
        List<Object> results = new ArrayList<>();
        for (int k = 0; k < times; k++) {
            try {
                results.add(call.apply(k * in.n / times));
            } catch (RuntimeException | AssertionError | LinkageError e) {
                if (e instanceof JitException || Thrown.isCompilerFault(e)) throw e;
                results.add(new Thrown(e));
            }
        }
        return results.toArray();
    }
}
