package dev.culebra.formula;

import static java.lang.foreign.ValueLayout.*;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Formula;
import dev.culebra.Formula.Column;
import dev.culebra.FormulaException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns of every primitive type, in and out, and {@code filter} and {@code parallel}. */
class TypedColumnsTest {
    /** This is more than one block, and no whole number of trips. */
    private static final int ROWS = 4133;

    private static final int[] INDICES = IntStream.range(0, ROWS).toArray();

    @Test
    void readsEveryType() {
        boolean[] flags = new boolean[ROWS];
        byte[] bytes = new byte[ROWS];
        short[] shorts = new short[ROWS];
        char[] chars = new char[ROWS];
        MemorySegment bigEndian = Arena.ofAuto().allocate(JAVA_INT, ROWS + 1).asSlice(1);
        double[] expected = new double[ROWS];
        for (int i = 0; i < ROWS; i++) {
            flags[i] = i % 3 == 0;
            bytes[i] = (byte) i;
            shorts[i] = (short) (i * 31);
            chars[i] = (char) (i * 17);
            bigEndian.setAtIndex(JAVA_INT_UNALIGNED.withOrder(BIG_ENDIAN), i, -i);
            expected[i] =
                    (flags[i] ? 0.5 : 0) + bytes[i] + shorts[i] + chars[i] + (bytes[i] != 0 ? 0.25 : 0) - 3 * i + 1;
        }
        Map<String, Object> columns = Map.of(
                "flag",
                flags,
                "b",
                bytes,
                "s",
                MemorySegment.ofArray(shorts),
                "c",
                chars,
                "set",
                new Column(MemorySegment.ofArray(bytes), JAVA_BOOLEAN),
                "big",
                new Column(bigEndian, JAVA_INT.withOrder(BIG_ENDIAN)),
                "i",
                MemorySegment.ofArray(INDICES),
                "yes",
                true);
        Tiers.each("flag/2 + b + s + c + set/4 + big - 2*i + yes", formula -> {
            double[] out = new double[ROWS];
            formula.evaluate(columns, out);
            assertArrayEquals(expected, out);
        });
    }

    @Test
    void writesFloatsAndBooleans() {
        Tiers.each("i / 3", formula -> {
            float[] out = new float[ROWS];
            formula.evaluate(Map.of("i", INDICES), out);
            for (int i = 0; i < ROWS; i++) assertEquals((float) (i / 3.0), out[i]);
        });
        Tiers.each(
                "i % 3 ? i/4096 : -0",
                formula -> {
                    boolean[] out = new boolean[ROWS];
                    formula.evaluate(Map.of("i", INDICES), out);
                    for (int i = 0; i < ROWS; i++) assertEquals(i % 3 != 0, out[i]);
                });
    }

    @Test
    void writesWholeNumbersUpToTheFirstThatDoesNotFit() {
        List<ValueLayout> layouts =
                List.of(JAVA_BYTE, JAVA_SHORT, JAVA_CHAR, JAVA_INT.withOrder(BIG_ENDIAN), JAVA_LONG);
        double[] beyond = {128, -32769, -1, 0x1p31, 0x1p63};
        for (int k = 0; k < beyond.length; k++) {
            ValueLayout layout = layouts.get(k);
            double first = beyond[k];
            Tiers.each("x * 1", formula -> {
                for (double bad : new double[] {first, 0.5, Double.NaN}) {
                    double[] x =
                            Arrays.stream(INDICES).mapToDouble(i -> i % 100).toArray();
                    x[4100] = bad;
                    x[4120] = bad;
                    Column out = new Column(Arena.ofAuto().allocate(layout, ROWS), layout);
                    String message = assertThrows(FormulaException.class, () -> formula.evaluate(Map.of("x", x), out))
                            .getMessage();
                    assertTrue(
                            message.contains("row 4100 is " + bad + ", which an output of " + layout.carrier()),
                            message);
                    Object last = layout.varHandle().get(out.segment(), 4099 * layout.byteSize());
                    assertEquals(99, last instanceof Character c ? (int) c : ((Number) last).intValue());
                }
            });
        }
    }

    @Test
    void writesAllTheBitsOfALong() {
        long[] ids = new Random(1).longs(200).toArray();
        System.arraycopy(new long[] {Long.MAX_VALUE - 1, Long.MIN_VALUE + 1, (1L << 53) + 1, -5}, 0, ids, 0, 4);
        Tiers.each("id + step", formula -> {
            for (int step : new int[] {1, -1}) {
                long[] out = ids.clone();
                formula.evaluate(Map.of("id", out, "step", step), out);
                assertArrayEquals(Arrays.stream(ids).map(id -> id + step).toArray(), out);
            }
            for (int step : new int[] {2, -2}) {
                FormulaException e = assertThrows(
                        FormulaException.class,
                        () -> formula.evaluate(Map.of("id", ids, "step", step), new long[ids.length]));
                assertTrue(e.getMessage().contains(step > 0 ? "row 0" : "row 1"), e.getMessage());
            }
        });
    }

    @Test
    void refusesAConstantThatNoRowCanHold() {
        Tiers.each(
                "0.5", formula -> assertThrows(FormulaException.class, () -> formula.evaluate(Map.of(), new int[40])));
    }

    @ParameterizedTest
    @ValueSource(ints = {-24, -4, 0, 8})
    void readsAllOfAColumnBeforeWritingOverIt(int shift) {
        Tiers.each("x + 1", formula -> {
            MemorySegment memory = Arena.ofAuto().allocate(JAVA_LONG, ROWS + 8);
            MemorySegment x = memory.asSlice(32, ROWS * 4L).copyFrom(MemorySegment.ofArray(INDICES));
            MemorySegment out = memory.asSlice(32 + shift, ROWS * 8L);
            formula.evaluate(Map.of("x", new Column(x, JAVA_INT)), out);
            for (int i = 0; i < ROWS; i++) assertEquals(i + 1, out.getAtIndex(JAVA_DOUBLE_UNALIGNED, i));
        });
    }

    @Test
    void fillsAFileThatItAlsoReadsThroughAnotherMapping(@TempDir Path folder) throws IOException {
        try (Arena arena = Arena.ofConfined();
                FileChannel file = FileChannel.open(
                        folder.resolve("x"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE)) {
            MemorySegment x = file.map(FileChannel.MapMode.READ_WRITE, 0, ROWS * 4L, arena);
            MemorySegment out = file.map(FileChannel.MapMode.READ_WRITE, 0, ROWS * 8L, arena);
            x.copyFrom(MemorySegment.ofArray(INDICES));
            Modes.BEST.formula("2*x").evaluate(Map.of("x", new Column(x, JAVA_INT)), out);
            for (int i = 0; i < ROWS; i++) assertEquals(2 * i, out.getAtIndex(JAVA_DOUBLE, i));
        }
    }

    @Test
    void refusesAnOutputThatItCannotFill() {
        Formula formula = Modes.BEST.formula("1");
        Map<String, MemorySegment> outputs = Map.of(
                "read-only",
                Arena.ofAuto().allocate(16).asReadOnly(),
                "no whole number of doubles",
                Arena.ofAuto().allocate(12));
        outputs.forEach((words, out) -> {
            String message = assertThrows(FormulaException.class, () -> formula.evaluate(Map.of(), out))
                    .getMessage();
            assertTrue(message.contains(words), message);
        });
        assertThrows(IllegalArgumentException.class, () -> new Column(MemorySegment.NULL, ADDRESS));
        assertThrows(IllegalArgumentException.class, () -> formula.filter(Map.of(), -1));
    }

    @Test
    void filtersRows() {
        Tiers.each(
                "i % 7 < 2 or i == 4132",
                formula -> {
                    for (int rows : new int[] {0, 5, ROWS}) {
                        int[] expected = IntStream.range(0, rows)
                                .filter(i -> i % 7 < 2 || i == 4132)
                                .toArray();
                        assertArrayEquals(expected, formula.filter(Map.of("i", INDICES), rows));
                    }
                });
    }

    @Test
    void endsAnyLoopOverMoreColumnsThanACallCanPass() {
        Map<String, int[]> columns = new HashMap<>();
        for (int k = 0; k < 90; k++) columns.put("c" + k, INDICES);
        String sum = String.join(" + ", columns.keySet());
        assertArrayEquals(new int[] {0, 1}, Modes.BEST.formula(sum + " < 180").filter(columns, ROWS));
    }

    @Test
    void sharesRowsBetweenThreadsWithTheSameOutcome() {
        int rows = 70_001;
        try (Arena arena = Arena.ofConfined()) {
            double[] values = new Random(1).doubles(rows, 0, 9).toArray();
            Map<String, Object> columns = Map.of("x", arena.allocateFrom(JAVA_DOUBLE, values));
            Formula formula = Modes.BEST.formula("sin(x) > mean(cos(x)) ? x : 0");
            double[] expected = new double[rows];
            formula.evaluate(columns, expected);
            MemorySegment out = arena.allocate(JAVA_DOUBLE, rows);
            formula.parallel().evaluate(columns, out);
            assertArrayEquals(expected, out.toArray(JAVA_DOUBLE));
            assertArrayEquals(formula.filter(columns, rows), formula.parallel().filter(columns, rows));

            values[30_000] = -1;
            values[60_000] = -1;
            Formula failing = Modes.BEST.formula("floor(log(x + 0.5))").parallel();
            FormulaException e =
                    assertThrows(FormulaException.class, () -> failing.evaluate(Map.of("x", values), new int[rows]));
            assertTrue(e.getMessage().contains("row 30000 is NaN"), e.getMessage());
        }
    }
}
