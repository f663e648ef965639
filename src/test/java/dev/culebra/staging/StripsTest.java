package dev.culebra.staging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Range;
import dev.culebra.Report;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Long loops are staged a strip at a time, so that their work and memory stay in proportion however often they leave. */
class StripsTest {
    private static final int SIZE = 150_000;
    private static final Engine JIT = Jit.engine().strict();

    static final class Cell {
        long value;

        Cell(long value) {
            this.value = value;
        }
    }

    private static List<Cell> cells() {
        List<Cell> cells = new ArrayList<>();
        for (int k = 0; k < SIZE; k++) cells.add(new Cell(k));
        return cells;
    }

    private static void assertDoubled(List<Cell> cells, List<Cell> log) {
        for (int k = 0; k < SIZE; k++) assertEquals(2L * k, cells.get(k).value);
        assertEquals(SIZE / 1000, log.size());
        for (int k = 0; k < log.size(); k++) assertSame(cells.get(1000 * k + 999), log.get(k));
    }

    /** Gives how many times native code left for Java to add to a list, which shows that it came back as often. */
    private static long exitsOf(Runnable task) {
        Report report = Jit.observe(task).getFirst();
        assertTrue(report.isNative(), report::toString);
        Matcher counts = Pattern.compile("(\\d+) times").matcher(report.toString());
        long total = 0;
        while (counts.find()) total += Long.parseLong(counts.group(1));
        return total;
    }

    @Test
    void aLoopThatLeavesGoesOnNatively() {
        List<Cell> first = cells();
        List<Cell> log = Collections.synchronizedList(new ArrayList<>());
        long byIndex = exitsOf(() -> JIT.run(() -> {
            for (int i = 0; i < first.size(); i++) if ((first.get(i).value *= 2) % 2000 == 1998) log.add(first.get(i));
        }));
        assertDoubled(first, log);

        List<Cell> second = cells();
        log.clear();
        long byIterator = exitsOf(() -> JIT.run(() -> {
            for (Cell cell : second) if ((cell.value *= 2) % 2000 == 1998) log.add(cell);
        }));
        assertDoubled(second, log);

        List<Cell> third = cells();
        log.clear();
        long byRange = exitsOf(() -> JIT.range(SIZE).forEach(i -> {
            if ((third.get(i).value *= 2) % 2000 == 1998) log.add(third.get(i));
        }));
        assertDoubled(third, log);
        assertTrue(Math.min(byIndex, Math.min(byIterator, byRange)) > 140, byIndex + " " + byIterator + " " + byRange);
    }

    @Test
    void stripsFollowTheDistanceBetweenStarts() {
        StripSizer sizer = new StripSizer();
        assertEquals(1 << 16, sizer.endOf(0, 1 << 30, 1 << 16, 1));
        long staged = 0;
        for (int start = 1000; start < 1_000_000; start += 1000)
            staged += sizer.endOf(start, 1 << 30, 1 << 16, 1) - start;
        assertTrue(staged < 2_000_000);
        int strips = 0;
        for (int start = 0; start < 1_000_000; start = sizer.endOf(start, 1_000_000, 1 << 16, 4096)) {
            assertEquals(0, start % 4096);
            strips++;
        }
        assertTrue(strips < 25);
    }

    @Test
    void aListThatTheLoopChangesFailsFast() {
        List<Cell> cells = cells();
        List<Cell> log = Collections.synchronizedList(new ArrayList<>());
        assertThrows(
                ConcurrentModificationException.class,
                () -> JIT.run(() -> {
                    for (Cell cell : cells) {
                        if (++cell.value % 5000 == 0) log.add(cell);
                        if (cell.value == 90_001) cells.add(cells.remove(3));
                    }
                }));
        assertEquals(90_001, cells.get(89_999).value);
        assertEquals(90_001, cells.get(90_000).value);
    }

    @Test
    void aSumIsTheSameInStripsAndOnManyThreads() {
        Double[] terms = new Double[SIZE];
        Arrays.setAll(terms, k -> 1.0 / (k + 1));
        double expected = Jit.engine().isa(Isa.JAVA).range(7, SIZE).sumDouble(i -> terms[i] - terms[i - 1] / 3);
        for (Range range : List.of(JIT.range(7, SIZE), JIT.range(7, SIZE).parallel())) {
            for (int round = 0; round < 3; round++)
                assertEquals(expected, range.sumDouble(i -> terms[i] - terms[i - 1] / 3));
        }
    }

    @Test
    void anObjectMayComeAgainInAnotherStrip() {
        Cell[] cells = cells().toArray(new Cell[0]);
        cells[SIZE - 1] = cells[0];
        JIT.range(SIZE).parallel().forEach(i -> cells[i].value += i + 1);
        assertEquals(SIZE + 1, cells[0].value);
        assertEquals(2L * 70_000 + 1, cells[70_000].value);
    }
}
