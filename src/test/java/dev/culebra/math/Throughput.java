package dev.culebra.math;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Range;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Prints the speed table in the docs: nanoseconds for each element of arrays that stay in the cache. */
public final class Throughput {
    private static final int LENGTH = 2048;
    private static final long NANOS_PER_CELL = 400_000_000;

    private Throughput() {}

    /** Takes no arguments. */
    public static void main(String[] args) {
        System.out.println("| Function | Arguments | Plain Java | AVX2 | AVX-512 |");
        System.out.println("|---|---|--:|--:|--:|");
        SplittableRandom random = new SplittableRandom(1);
        for (Routine routine : Routine.values()) {
            int from = switch (routine) {
                case LOG, LOG10, LOG1P, POW -> 0;
                case ASIN, ACOS -> -1;
                default -> -10;
            };
            int to = from == -1 ? 1 : 10;
            double[] a = random.doubles(LENGTH, from, to).toArray();
            double[] b = random.doubles(LENGTH, from, to).toArray();
            Range.Body body = Loops.of(routine, a, b, new double[LENGTH]);
            System.out.printf(Locale.ROOT, "| %s | %d to %d |", routine.method(), from, to);
            Stream.of(Isa.JAVA, Isa.AVX2, Isa.AVX512)
                    .forEach(isa -> System.out.printf(
                            Locale.ROOT, " %.2f |", best(Jit.engine().isa(isa), body)));
            System.out.println();
        }
    }

    private static double best(Engine engine, Range.Body body) {
        engine.range(LENGTH).forEach(body);
        long best = Long.MAX_VALUE;
        for (long end = System.nanoTime() + NANOS_PER_CELL; System.nanoTime() < end; ) {
            long start = System.nanoTime();
            for (int i = 0; i < 8; i++) engine.range(LENGTH).forEach(body);
            best = Math.min(best, System.nanoTime() - start);
        }
        return best / (8.0 * LENGTH);
    }
}
