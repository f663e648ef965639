package dev.culebra.engine;

import static dev.culebra.engine.Kernels.only;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.engine.site.Site;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A site that has run for a while is compiled again for the paths that its data takes. */
class HistoryTest {
    private static final int N = 1000;

    private long now;
    /** Every call seems to take 10 ms, on either route. */
    private final Engine engine = Engines.tuned(Jit.engine(), 5, () -> now += 10_000_000);

    private final int[] in = IntStream.range(0, N).toArray();
    private final int[] out = new int[N];

    private static int slowly(int value) {
        int steps = 0;
        for (int rest = value; rest != 0; rest /= 3) steps++;
        return steps;
    }

    private static int step(int value) {
        if (value == -1) return slowly(value - 100);
        return value < -1 ? slowly(value) : value * 3;
    }

    private Site siteOf(Jit.Task task) {
        return Objects.requireNonNull(Engines.siteOf(task, engine));
    }

    private void runAndCheck(Jit.Task task) {
        engine.run(task);
        assertArrayEquals(Arrays.stream(in).map(HistoryTest::step).toArray(), out);
    }

    @Test
    void aPathThatHasNotRunIsAnExitUntilItTurnsHot() {
        Jit.Task task = () -> {
            for (int i = 0; i < N; i++) out[i] = step(in[i]);
        };
        Report first = only(() -> runAndCheck(task));
        assertTrue(first.isNative() && first.toString().contains("The loop at HistoryTest"), first::toString);
        Kernels.until(siteOf(task).java::isTuned, () -> runAndCheck(task));
        Report tuned = only(() -> runAndCheck(task));
        assertTrue(tuned.lanes() > 1 && !tuned.ir().contains("div"), tuned::ir);

        in[17] = -50;
        Report left = only(() -> runAndCheck(task));
        assertTrue(
                left.toString().matches("(?s).*HistoryTest.java:\\d+: takes a path .*\\(taken once\\).*"),
                left::toString);
        int compiles = siteOf(task).selector.compiles();
        for (int call = 0; call < 300; call++) runAndCheck(task);
        Report again = only(() -> runAndCheck(task));
        assertTrue(again.isNative() && !again.toString().contains("takes a path"), again::toString);
        assertEquals(compiles + 1, siteOf(task).selector.compiles());
    }

    private static double large(double x) {
        double[] terms = new double[30];
        for (int i = 0; i < terms.length; i++) {
            terms[i] = x + i;
            for (int j = 0; j < i; j++) terms[i] += terms[j] / (i + j);
        }
        return terms[terms.length - 1];
    }

    private static double fourTimes(double x) {
        return large(x) + large(x + 1) + large(x + 2) + large(x + 3);
    }

    private static double mostlySmall(double x) {
        if (x >= 0) return x * x;
        return fourTimes(x)
                + fourTimes(2 * x)
                + fourTimes(3 * x)
                + fourTimes(4 * x)
                + fourTimes(5 * x)
                + fourTimes(6 * x);
    }

    @Test
    void aKernelThatIsTooLongAsAWholeIsCompiledForThePathsThatRun() {
        double[] y = new double[N];
        Jit.Task task = () -> {
            for (int i = 0; i < N; i++) y[i] = mostlySmall(in[i]);
        };
        Report report = only(() -> engine.run(task));
        assertTrue(report.reason().contains("cannot compile a kernel"), report::toString);
        for (int call = 0; call < 3; call++) engine.run(task);
        assertTrue(report.isNative() && report.lanes() > 1, report::toString);
        in[5] = -1;
        engine.run(task);
        assertArrayEquals(
                Arrays.stream(in).mapToDouble(HistoryTest::mostlySmall).toArray(), y);
    }

    @Test
    void withNoHistoryALargeMethodThatIsRepeatedIsCalled() {
        DoubleUnaryOperator f = Jit.engine().strict().wrap(x -> mostlySmall(x));
        assertEquals(mostlySmall(-0.5), f.applyAsDouble(-0.5));
        assertTrue(Jit.explain(f).isNative() && Jit.explain(f).ir().contains("large."), Jit.explain(f)::toString);
    }

    @Test
    void aLongCallThatKeepsLeavingIsFinishedByJava() {
        Engine hurried = Engines.tuned(Jit.engine(), 5, () -> now++);
        int[] seen = new int[1];
        List<Integer> log = Collections.synchronizedList(new ArrayList<>());
        Runnable call = () -> hurried.run(() -> {
            for (int i = 0; i < 200_000; i++) {
                seen[0]++;
                if (i % 2 == 0) log.add(i);
            }
        });
        Report[] report = new Report[1];
        Kernels.warnings(() -> report[0] = only(call));
        assertEquals(List.of(200_000, 100_000), List.of(seen[0], log.size()));
        assertTrue(!report[0].isNative() && report[0].reason().contains("List.add"), report[0]::toString);
    }
}
