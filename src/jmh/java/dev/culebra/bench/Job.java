package dev.culebra.bench;

import dev.culebra.workloads.Checks;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** A benchmark's data, and each contender's way of working on it. A way returns its result as a primitive array, or a matrix. */
final class Job {
    /** Native compilers fuse and reorder arithmetic, and call other math libraries. */
    private static final double PREBUILT_TOLERANCE = 1e-5;

    private final Map<Contender, Supplier<Object>> ways = new EnumMap<>(Contender.class);
    private double tolerance;
    private Runnable proof;
    private Runnable reset = () -> {};
    private Supplier<Object> result;
    private boolean mayRunAsJava;

    Job way(Contender contender, Supplier<Object> way) {
        ways.put(contender, way);
        return this;
    }

    Supplier<Object> way(Contender contender) {
        return ways.get(contender);
    }

    /** Adds each installed compiler's version of the function, which takes a count and arrays, the last its result. */
    Job peers(String function, int count, Object... arrays) {
        ways.putAll(NativePeers.bind(function, count, arrays));
        return this;
    }

    /** Allows a relative error; by default results must have plain Java's bits. */
    Job within(double relativeError) {
        tolerance = relativeError;
        return this;
    }

    /** For work outside this JVM, which cannot be observed: an action that throws unless the work runs natively. */
    Job provedNativeBy(Runnable action) {
        proof = action;
        return this;
    }

    /** For ways that change their data: what restores it before each run, and what reads the result after one. */
    Job inPlace(Runnable restore, Supplier<Object> read) {
        reset = restore;
        result = read;
        return this;
    }

    /** Lets Culebra leave the work to Java, as the default engine does where that is faster. */
    Job onDefaultEngine() {
        mayRunAsJava = true;
        return this;
    }

    void reset() {
        reset.run();
    }

    /** Runs a way once, and gives its result. */
    Object outcome(Contender contender) {
        reset();
        Object returned = way(contender).get();
        return result == null ? returned : result.get();
    }

    Set<Contender> contenders() {
        return ways.keySet();
    }

    /** Throws unless the contender gives the expected result and, if it is Culebra, does so in native code. */
    void check(Contender contender, Object expected) {
        double allowed = contender.isPrebuilt() || contender == Contender.FAST_MATH ? PREBUILT_TOLERANCE : tolerance;
        Runnable comparison = () -> Checks.same(flat(expected), flat(outcome(contender)), allowed);
        if (!contender.isCulebra() || mayRunAsJava) {
            comparison.run();
        } else if (proof == null) {
            Checks.runsNatively(comparison);
        } else {
            comparison.run();
            proof.run();
        }
    }

    private static Object flat(Object result) {
        return result instanceof double[][] matrix ? NestJobs.flat(matrix) : result;
    }
}
