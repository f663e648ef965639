package dev.culebra.endtoend;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Vector loops of every length up to twice the widest unrolled one, on memory with a guard page against it. */
class EveryLengthTest {
    private static final int LONGEST = 260;

    interface Loop {
        Object run(Engine jit, int n, MemorySegment in, MemorySegment out);
    }

    /** The loop touches all of its segments, which have so many bytes for each index. */
    record Case(String name, int inBytes, int outBytes, Loop loop) {
        @Override
        public String toString() {
            return name;
        }
    }

    private interface Element extends Serializable {
        void at(int i, int n, MemorySegment in, MemorySegment out);
    }

    private static Case each(String name, int inBytes, int outBytes, Element element) {
        return new Case(name, inBytes, outBytes, (jit, n, in, out) -> {
            jit.range(n).forEach(i -> element.at(i, n, in, out));
            return "";
        });
    }

    private static final List<Case> CASES = List.of(
            each("bytes", 1, 1, (i, _, in, out) -> out.set(JAVA_BYTE, i, (byte) (in.get(JAVA_BYTE, i) * 3))),
            each(
                    "shorts",
                    2,
                    2,
                    (i, _, in, out) -> out.setAtIndex(JAVA_SHORT, i, (short) ~in.getAtIndex(JAVA_SHORT, i))),
            each("ints", 4, 4, (i, _, in, out) -> out.setAtIndex(JAVA_INT, i, in.getAtIndex(JAVA_INT, i) * 7 + i)),
            each("longs", 8, 8, (i, _, in, out) -> out.setAtIndex(JAVA_LONG, i, in.getAtIndex(JAVA_LONG, i) >>> 3)),
            each(
                    "bytes to doubles",
                    1,
                    8,
                    (i, _, in, out) -> out.setAtIndex(JAVA_DOUBLE, i, in.get(JAVA_BYTE, i) / 3.0)),
            each(
                    "shorts to floats",
                    2,
                    4,
                    (i, _, in, out) -> out.setAtIndex(JAVA_FLOAT, i, in.getAtIndex(JAVA_SHORT, i) / 3f)),
            each(
                    "longs to bytes",
                    8,
                    1,
                    (i, _, in, out) -> out.set(JAVA_BYTE, i, (byte) (in.getAtIndex(JAVA_LONG, i) >> 9))),
            each(
                    "reversed",
                    4,
                    4,
                    (i, n, in, out) -> out.setAtIndex(JAVA_INT, i, mix(in.getAtIndex(JAVA_INT, n - 1 - i)))),
            each(
                    "odd elements",
                    8,
                    4,
                    (i, _, in, out) -> out.setAtIndex(JAVA_INT, i, mix(in.getAtIndex(JAVA_INT, 2 * i + 1)))),
            each(
                    "gathered bytes",
                    1,
                    4,
                    (i, n, in, out) -> out.setAtIndex(JAVA_INT, i, mix(in.get(JAVA_BYTE, Math.min(n - 1, i ^ 5))))),
            each("masked gather of bytes", 1, 4, (i, n, in, out) -> {
                int wild = mix(i) >> 22;
                out.setAtIndex(JAVA_INT, i, mix(wild >= 0 && wild < n ? in.get(JAVA_BYTE, wild) : i));
            }),
            each("masked run of shorts", 2, 4, (i, n, in, out) -> {
                int at = (i + 3) % (n + 9) - 6;
                out.setAtIndex(JAVA_INT, i, mix(at >= 0 && at < n ? in.getAtIndex(JAVA_SHORT, at) : i));
            }),
            each("store in runs", 1, 1, (i, n, in, out) -> {
                if ((i + n) % 150 < 70) out.set(JAVA_BYTE, i, (byte) mix(in.get(JAVA_BYTE, i)));
            }),
            each("guarded neighbours", 4, 4, (i, n, in, out) -> {
                int left = i > 0 ? in.getAtIndex(JAVA_INT, i - 1) : 0;
                out.setAtIndex(JAVA_INT, i, mix(left + (i + 1 < n ? in.getAtIndex(JAVA_INT, i + 1) : 0)));
            }),
            each("masked store", 4, 2, (i, _, in, out) -> {
                int x = mix(in.getAtIndex(JAVA_INT, i));
                if (x > 0) out.setAtIndex(JAVA_SHORT, i, (short) x);
            }),
            each("inner loop", 1, 4, (i, _, in, out) -> {
                int steps = 0;
                for (int x = in.get(JAVA_BYTE, i) & 7 | 1; x != 1; steps++) x = (x & 1) == 0 ? x >> 1 : 3 * x + 1;
                out.setAtIndex(JAVA_INT, i, steps);
            }),
            new Case("count", 1, 0, (jit, n, in, _) -> jit.range(n).count(i -> in.get(JAVA_BYTE, i) > 9)),
            new Case("filter", 2, 0, (jit, n, in, _) -> jit.range(n).filter(i -> in.getAtIndex(JAVA_SHORT, i) < 0)),
            new Case("minLong", 8, 0, (jit, n, in, _) -> jit.range(n).minLong(i -> in.getAtIndex(JAVA_LONG, i))),
            new Case(
                    "sumDouble",
                    4,
                    0,
                    (jit, n, in, _) -> jit.range(n).sumDouble(i -> in.getAtIndex(JAVA_INT, i) * 0.1)),
            new Case("search", 4, 0, (jit, n, in, _) -> {
                LongSupplier search = jit.wrap(() -> {
                    for (int i = 0; i < n; i++) if ((in.getAtIndex(JAVA_INT, i) & 511) == 0) return i;
                    return -1;
                });
                return search.getAsLong();
            }));

    /** Enough work that the loop pays as a vector, whatever its loads cost. */
    private static int mix(int x) {
        x = (x ^ x >>> 16) * 0x45d9f3b;
        x = (x ^ x >>> 16) * 0x45d9f3b;
        return x ^ x >>> 16;
    }

    static List<Arguments> cases() {
        List<Arguments> cases = new ArrayList<>();
        for (Mode mode : Mode.available()) {
            if (mode != Mode.INTERPRETER) for (Case loop : CASES) cases.add(Arguments.of(loop, mode));
        }
        return cases;
    }

    @ParameterizedTest
    @MethodSource("cases")
    void staysInsideItsMemory(Case loop, Mode mode) {
        try (GuardedMemory inputs = new GuardedMemory();
                GuardedMemory outputs = new GuardedMemory()) {
            for (int n = 0; n <= LONGEST; n++) {
                for (boolean atEnd : new boolean[] {false, true}) {
                    MemorySegment in = inputs.segment((long) n * loop.inBytes, atEnd);
                    MemorySegment out = outputs.segment((long) n * loop.outBytes, atEnd);
                    compare(loop.loop, mode, n, in, out);
                }
            }
        }
    }

    private static void compare(Loop loop, Mode mode, int n, MemorySegment in, MemorySegment out) {
        byte[] bytes = new byte[(int) in.byteSize()];
        new SplittableRandom(n).nextBytes(bytes);
        in.copyFrom(MemorySegment.ofArray(bytes));
        Object[] expected = {loop.run(Jit.engine().isa(Isa.JAVA), n, in, out.fill((byte) 1)), out.toArray(JAVA_BYTE)};
        Object[] actual = {loop.run(mode.engine(), n, in, out.fill((byte) 1)), out.toArray(JAVA_BYTE)};
        assertArrayEquals(expected, actual, "n = " + n);
        if (n == LONGEST) mode.runVectorised(jit -> loop.run(jit, n, in, out));
    }
}
