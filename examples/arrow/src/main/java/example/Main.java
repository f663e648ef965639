package example;

import dev.culebra.Jit;
import dev.culebra.Report;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.compare.VectorEqualsVisitor;

/** Runs both queries both ways, and fails unless the results are the same and Culebra's code was native. */
public final class Main {
    /** Not a multiple of eight, so the last byte of each bitmap is partly used. */
    private static final int ROWS = 1_000_003;

    private static final long MORNING = 6 * 3_600_000;

    private Main() {}

    public static void main(String[] args) {
        try (BufferAllocator allocator = new RootAllocator();
                Orders orders = Orders.random(allocator, ROWS);
                Float8Vector expected = new Float8Vector("total", allocator);
                Float8Vector actual = new Float8Vector("total", allocator)) {
            int[] expectedRows = new int[ROWS], actualRows = new int[ROWS];
            compare(
                    "filter",
                    () -> orders.filterInJava(MORNING, expectedRows),
                    () -> orders.filter(MORNING, actualRows));
            int wanted = orders.filterInJava(MORNING, expectedRows), selected = orders.filter(MORNING, actualRows);
            check(Arrays.equals(expectedRows, 0, wanted, actualRows, 0, selected), "the filters differ");
            System.out.printf("  the same %,d of %,d rows%n", selected, ROWS);

            expected.allocateNew(ROWS);
            actual.allocateNew(ROWS);
            compare("projection", () -> orders.projectInJava(expected), () -> orders.project(actual));
            check(VectorEqualsVisitor.vectorEquals(expected, actual), "the projections differ");
            System.out.printf("  the same values, and the same %,d nulls%n", actual.getNullCount());
        }
    }

    private static void compare(String query, Runnable java, Runnable culebra) {
        List<Report> reports = Jit.observe(culebra);
        check(!reports.isEmpty(), "no kernel was called");
        for (Report report : reports) check(report.isNative(), "not native: " + report.reason());
        System.out.printf(
                "%s: Arrow's accessors %.2f ms, Culebra %.2f ms, native with lanes %s%n",
                query,
                bestMillis(java),
                bestMillis(culebra),
                reports.stream().map(Report::lanes).toList());
    }

    private static double bestMillis(Runnable query) {
        long best = Long.MAX_VALUE;
        for (int run = 0; run < 50; run++) {
            long start = System.nanoTime();
            query.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        return best / 1e6;
    }

    private static void check(boolean holds, String otherwise) {
        if (!holds) throw new AssertionError(otherwise);
    }
}
