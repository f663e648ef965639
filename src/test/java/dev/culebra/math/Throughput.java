package dev.culebra.math;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** Prints the speed table in the docs: the best nanoseconds for each element of arrays that stay in the cache. */
public final class Throughput {
    private static final int LENGTH = 2048;
    private static final int CALLS = 8;
    private static final long NANOS = 20_000_000_000L;
    private static final List<Engine> ENGINES = List.of(
            Jit.engine().isa(Isa.JAVA),
            Jit.engine().strict().isa(Isa.AVX2),
            Jit.engine().strict().isa(Isa.AVX512));

    private final Routine routine;
    private final int from;
    private final int to;
    private final Range.Body body;
    private final long[] best = new long[ENGINES.size()];

    private Throughput(Routine routine) {
        this.routine = routine;
        from = switch (routine) {
            case LOG, LOG10, LOG1P, POW -> 0;
            case ASIN, ACOS -> -1;
            default -> -10;
        };
        to = from == -1 ? 1 : 10;
        SplittableRandom random = new SplittableRandom(1);
        double[] a = random.doubles(LENGTH, from, to).toArray();
        double[] b = random.doubles(LENGTH, from, to).toArray();
        body = Loops.of(routine, a, b, new double[LENGTH]);
        Arrays.fill(best, Long.MAX_VALUE);
    }

    /** Takes turns among all the loops, so that other work on the machine disturbs them alike. */
    public static void main(String[] args) {
        List<Throughput> rows =
                Arrays.stream(Routine.values()).map(Throughput::new).toList();
        for (long start = System.nanoTime(); System.nanoTime() - start < NANOS; ) rows.forEach(Throughput::time);
        System.out.println("| Function | Arguments | Plain Java | AVX2 | AVX-512 |");
        System.out.println("|---|---|--:|--:|--:|");
        rows.forEach(Throughput::print);
    }

    private void time() {
        for (int k = 0; k < best.length; k++) {
            for (int repeat = 0; repeat < 3; repeat++) {
                long start = System.nanoTime();
                for (int i = 0; i < CALLS; i++) ENGINES.get(k).range(LENGTH).forEach(body);
                best[k] = Math.min(best[k], System.nanoTime() - start);
            }
        }
    }

    private void print() {
        System.out.printf(Locale.ROOT, "| %s | %d to %d |", routine.method(), from, to);
        for (long nanos : best) System.out.printf(Locale.ROOT, " %.2f |", (double) nanos / (CALLS * LENGTH));
        System.out.println();
    }
}
