package dev.culebra.formula;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Formula;
import dev.culebra.FormulaException;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Report;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Evaluation over columns: their types, their number, and memory that they share. */
class ColumnsTest {
    private static final String ENGINES = "dev.culebra.formula.Modes#ALL";
    private static final int ROWS = 1100;

    private record Column(Object data, IntToDoubleFunction value) {}

    @ParameterizedTest
    @FieldSource(ENGINES)
    void writesExactlyTheRowsOfTheOutput(Engine engine) {
        Formula tuned = engine.formula("a*a - b*b");
        Jit.explain(tuned);
        Formula patched = engine.formula("a*a - b*b");
        for (int n = 0; n <= 300; n++) {
            for (Formula formula : List.of(patched, tuned)) {
                double[] out = new double[n];
                formula.evaluate(Map.of("a", rows(n + n % 3, i -> i), "b", rows(n, _ -> 2)), out);
                assertArrayEquals(rows(n, i -> i * i - 4), out);
            }
        }
    }

    /** There are more mixes here than one formula keeps loops for. */
    @ParameterizedTest
    @FieldSource(ENGINES)
    void takesEveryMixOfTypes(Engine engine) {
        float[] floats = new float[ROWS];
        for (int i = 0; i < ROWS; i++) floats[i] = i * 0.1f;
        long[] longs = IntStream.range(0, ROWS)
                .mapToLong(i -> Long.MAX_VALUE / (i + 1))
                .toArray();
        List<Column> columns = List.of(
                new Column(rows(ROWS, i -> i * 0.1), i -> i * 0.1),
                new Column(floats, i -> floats[i]),
                new Column(IntStream.range(0, ROWS).map(i -> -i).toArray(), i -> -i),
                new Column(longs, i -> (double) longs[i]),
                new Column(
                        Arena.ofAuto()
                                .allocateFrom(JAVA_DOUBLE, rows(ROWS, i -> i + 0.5))
                                .asReadOnly(),
                        i -> i + 0.5),
                new Column(new BigDecimal("2.5"), _ -> 2.5));
        Formula reused = engine.formula("a/3 - b");
        for (Column a : columns) {
            for (Column b : columns) {
                for (Formula formula : List.of(reused, engine.formula("a/3 - b"))) {
                    double[] out = new double[ROWS];
                    formula.evaluate(Map.of("a", a.data, "b", b.data), out);
                    assertArrayEquals(rows(ROWS, i -> a.value.applyAsDouble(i) / 3 - b.value.applyAsDouble(i)), out);
                }
            }
        }
    }

    @ParameterizedTest
    @FieldSource(ENGINES)
    void treatsAnIntegerColumnAsDoubles(Engine engine) {
        double[] out = new double[1];
        engine.formula("pow(k, -2)").evaluate(Map.of("k", new int[] {4}), out);
        assertEquals(0.0625, out[0]);
    }

    @ParameterizedTest
    @FieldSource(ENGINES)
    void readsColumnsBeforeOverwritingThem(Engine engine) {
        double[] both = rows(ROWS, i -> i);
        engine.formula("x*x + y")
                .evaluate(Map.of("x", both, "y", MemorySegment.ofArray(both).asReadOnly()), both);
        assertArrayEquals(rows(ROWS, i -> i * i + i), both);
    }

    @ParameterizedTest
    @FieldSource(ENGINES)
    void readsASliceAtAnyAlignment(Engine engine) {
        MemorySegment slice =
                MemorySegment.ofArray(new byte[ROWS * Double.BYTES + 3]).asSlice(3);
        slice.copyFrom(MemorySegment.ofArray(rows(ROWS, i -> i)));
        double[] out = new double[ROWS];
        engine.formula("x + 1").evaluate(Map.of("x", slice), out);
        assertArrayEquals(rows(ROWS, i -> i + 1), out);
    }

    @Test
    void runsNativelyOverAMappedFile(@TempDir Path folder) throws IOException {
        try (Arena arena = Arena.ofConfined();
                FileChannel file = FileChannel.open(folder.resolve("x"), CREATE, READ, WRITE)) {
            MemorySegment mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, ROWS * Double.BYTES, arena);
            mapped.copyFrom(MemorySegment.ofArray(rows(ROWS, i -> i)));
            for (Engine engine : List.of(Modes.BEST, Modes.BEST.trustMappedFiles())) {
                double[] out = new double[ROWS];
                assertVectorised(() -> engine.formula("2*x").evaluate(Map.of("x", mapped), out));
                assertArrayEquals(rows(ROWS, i -> 2 * i), out);
            }
        }
    }

    @ParameterizedTest
    @FieldSource(ENGINES)
    void takesMoreColumnsThanACallCanPass(Engine engine) {
        for (int count : new int[] {9, 79, 80, 300}) {
            List<String> names =
                    IntStream.range(0, count).mapToObj(k -> "c" + k).toList();
            Formula sum = engine.formula(String.join(" + ", names));
            Map<String, Object> columns = new HashMap<>();
            for (int k = 0; k < count; k++) {
                int first = k;
                columns.put(names.get(k), rows(300, i -> first + i));
            }
            double[] out = (double[]) columns.get("c1");
            sum.evaluate(columns, out);
            assertArrayEquals(rows(300, i -> count * (count - 1) / 2.0 + count * i), out);
            assertEquals(count * (count - 1) / 2.0, sum.evaluate(rows(count, k -> k)));
        }
    }

    @Test
    void sumsTenThousandTerms() {
        for (Engine engine : List.of(Modes.JAVA, Modes.BEST)) {
            double[] x = rows(40, i -> i);
            engine.formula(String.join(" + ", Collections.nCopies(10_000, "x"))).evaluate(Map.of("x", x), x);
            assertArrayEquals(rows(40, i -> 10_000 * i), x);
        }
    }

    @Test
    void evaluatesInJavaWhatIsTooLargeToCompile() {
        String text = String.join(" + ", Collections.nCopies(3000, "exp(x)"));
        assertEquals(3000, Formula.parse(text).evaluate(0));
        JitException refusal =
                assertThrows(JitException.class, () -> Modes.BEST.formula(text).evaluate(0));
        assertTrue(refusal.getMessage().contains("the limit is 65536"), refusal.getMessage());
    }

    @Test
    void tunesALoopOnceItHasDoneEnoughWork() {
        Formula formula = Modes.BEST.formula("exp(x) + 1");
        Map<String, double[]> columns = Map.of("x", rows(ROWS, i -> i * 0.01));
        double[] first = new double[ROWS];
        double[] out = new double[ROWS];
        formula.evaluate(columns, first);
        List<Report> reports = Jit.observe(() -> {
            for (int k = 0; k < 1300; k++) formula.evaluate(columns, out);
        });
        assertEquals(
                List.of(true, false),
                reports.stream()
                        .map(report -> report.toString().contains("(stencils)"))
                        .toList());
        assertArrayEquals(first, out);
    }

    @Test
    void definesNoClassForAFormula() {
        double[] x = new double[16];
        Modes.BEST.formula("x + 0.5").evaluate(Map.of("x", x), x);
        long before = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
        for (int k = 0; k < 400; k++) Modes.BEST.formula("x + " + k).evaluate(Map.of("x", x), x);
        long loaded = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount() - before;
        // The JDK spins a few for its method handles as they get hot.
        assertTrue(loaded < 200, loaded + " classes");
        assertEquals(0.5 + 399 * 400 / 2, x[15]);
    }

    @Test
    void servesManyThreadsAtOnce() throws Exception {
        Formula formula = Modes.BEST.formula("x*2 + t");
        List<Callable<double[]>> jobs = IntStream.range(0, 8)
                .<Callable<double[]>>mapToObj(t -> () -> {
                    double[] out = new double[ROWS];
                    for (int k = 0; k < 100; k++) formula.evaluate(Map.of("x", rows(ROWS, i -> i), "t", t), out);
                    return out;
                })
                .toList();
        try (ExecutorService threads = Executors.newFixedThreadPool(jobs.size())) {
            var results = threads.invokeAll(jobs);
            for (int t = 0; t < jobs.size(); t++) {
                int added = t;
                assertArrayEquals(rows(ROWS, i -> 2 * i + added), results.get(t).get());
            }
        }
    }

    @Test
    @SuppressWarnings("MustBeClosedChecker") // One arena must outlive the only thread that could close it.
    void namesABadColumnBeforeWritingAnything() {
        Arena closed = Arena.ofShared();
        MemorySegment freed = closed.allocate(JAVA_DOUBLE, 3);
        closed.close();
        MemorySegment foreign = CompletableFuture.supplyAsync(
                        () -> Arena.ofConfined().allocate(JAVA_DOUBLE, 3), job -> new Thread(job).start())
                .join();
        assertRefused("Cost", new double[3], "there is no column 'cost'; did you mean 'Cost'?");
        assertRefused("cost", new int[2], "column 'cost' has 2 rows, but the output has 3");
        assertRefused("cost", MemorySegment.ofArray(new byte[23]), "column 'cost' has 2 rows");
        assertRefused(
                "cost", new Double[3], "column 'cost' is a java.lang.Double[]; it must be an array of primitives");
        assertRefused("cost", MemorySegment.ofArray(new byte[6]), "as a Formula.Column");
        assertRefused("cost", freed, "whose arena is closed");
        assertRefused("cost", foreign, "confined to another thread");
    }

    @Test
    void needsNoColumnForAVariableThatTheTextNeverNames() {
        double[] out = new double[2];
        Formula.parse("b + 1", "a", "b").evaluate(Map.of("b", 2), out);
        assertArrayEquals(new double[] {3, 3}, out);
    }

    @Test
    void countsTheValuesOfARow() {
        Formula formula = Formula.parse("a + b");
        String tooFew =
                assertThrows(FormulaException.class, () -> formula.evaluate(1)).getMessage();
        assertTrue(tooFew.contains("expected 2 values but got 1, with none for 'b'"), tooFew);
        assertThrows(FormulaException.class, () -> formula.evaluate(1, 2, 3));
    }

    @Test
    void runsAsVectors() {
        Formula formula = Modes.BEST.formula("x > 0 ? log(x) + k^2.5 : sin(x) % 2");
        assertTrue(Jit.explain(formula).lanes() >= 4, Jit.explain(formula).toString());
        assertVectorised(() -> formula.evaluate(Map.of("x", new float[ROWS], "k", new int[ROWS]), new double[ROWS]));
    }

    private static void assertVectorised(Runnable evaluation) {
        List<Report> reports = Jit.observe(evaluation);
        assertEquals(1, reports.size());
        assertTrue(reports.get(0).isNative() && reports.get(0).lanes() >= 4, reports.toString());
    }

    private static void assertRefused(String name, Object column, String words) {
        double[] out = {7, 7, 7};
        FormulaException e = assertThrows(
                FormulaException.class, () -> Formula.parse("1 + cost").evaluate(Map.of(name, column), out));
        assertTrue(e.getMessage().contains(words), e.getMessage());
        assertEquals(5, e.column());
        assertArrayEquals(new double[] {7, 7, 7}, out);
    }

    private static double[] rows(int count, IntToDoubleFunction value) {
        double[] column = new double[count];
        Arrays.setAll(column, value);
        return column;
    }
}
