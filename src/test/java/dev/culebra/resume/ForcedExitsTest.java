package dev.culebra.resume;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Isa;
import dev.culebra.Jit;
import java.io.Serializable;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.LongPredicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Forces an exit at each instruction of a kernel in turn, and compares what Java then makes of it with plain Java. */
class ForcedExitsTest {
    interface Sample extends Serializable {
        Object run(int n, long[] cells);
    }

    record Pair(double left, long right) {
        Pair plus(Pair other) {
            return new Pair(left + other.left, right + other.right);
        }
    }

    private static final class Counter {
        int count;

        Counter(int start) {
            count = start * 2;
        }
    }

    private static long nested(long[] cells, int depth) {
        return depth == 0 ? cells[0] : cells[depth] + 2 * nested(cells, depth - 1);
    }

    @SuppressWarnings("ImmutableEnumChecker")
    enum Samples {
        WIDE_VALUES_ON_THE_STACK((n, cells) -> {
            double sum = 0.5;
            for (int i = 0; i < n; i++) sum += (cells[i] += i) * (i % 2 == 0 ? 1.5f : sum > 9 ? -1 : 2);
            return sum;
        }),
        OBJECTS_UNDER_CONSTRUCTION((n, cells) -> {
            Pair pair = new Pair(0, 1);
            Counter counter = new Counter(n > 2 ? n : 1);
            for (int i = 0; i < n; i++) pair = pair.plus(new Pair(cells[i]++, new Counter(counter.count++).count));
            return pair;
        }),
        LOCAL_ARRAYS_AND_LAMBDAS((n, cells) -> {
            byte[] bytes = new byte[40];
            IntUnaryOperator next = k -> bytes[k * 7 % 40] += (byte) 100;
            for (int i = 0; i < n; i++) cells[i] = next.applyAsInt(i) + next.applyAsInt(i + 40);
            return "last " + bytes[7];
        }),
        HANDLERS_AND_RECURSION((n, cells) -> {
            int caught = 0;
            for (int i = 0; i < n; i++) {
                cells[i] = nested(cells, i);
                try {
                    cells[i] /= Math.floorMod(i, 3);
                } catch (ArithmeticException e) {
                    caught++;
                }
            }
            return caught;
        }),
        A_RANGE_INSIDE((n, cells) -> Jit.range(n).sumLong(i -> cells[i] = Math.max(i, 2) * 3L) + cells[1]);

        final Sample sample;

        Samples(Sample sample) {
            this.sample = sample;
        }
    }

    private static String outcome(Sample sample) {
        long[] cells = {3, 1, 4, 1, 5, 9};
        return sample.run(cells.length, cells) + Arrays.toString(cells);
    }

    /** Loops are entered again at their first pass. */
    private static Sample leavingAt(Isa isa, LongPredicate places, Sample sample) {
        Engine engine = Engines.tuned(Jit.engine().strict().isa(isa), 1, System::nanoTime);
        return Engines.forcingExits(engine, places).wrap(sample);
    }

    @ParameterizedTest
    @EnumSource
    void javaCanTakeOverAtEveryInstruction(Samples kind) {
        String expected = outcome(kind.sample);
        Set<Long> places = new LinkedHashSet<>();
        assertEquals(
                expected,
                outcome(leavingAt(Isa.INTERPRETER, place -> !places.add(place) && places.isEmpty(), kind.sample)));

        int taken = 0;
        for (long chosen : places) {
            Sample compiled =
                    leavingAt(chosen % 8 < 4 ? Isa.INTERPRETER : Isa.AVX2, place -> place == chosen, kind.sample);
            assertEquals(expected, outcome(compiled), Jit.explain(compiled)::toString);
            if (Jit.explain(compiled).toString().contains("leaves for a test")) taken++;
        }
        assertTrue(taken > 30, taken + " of " + places.size());
    }
}
