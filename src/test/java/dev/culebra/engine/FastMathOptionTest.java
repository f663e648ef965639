package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.engine.site.VersionCache;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the engine does to keep the bits of a kernel whose arithmetic is relaxed. */
class FastMathOptionTest {
    private static final double[] TERMS =
            new SplittableRandom(1).doubles(1000, -1, 1).toArray();

    private static ToDoubleFunction<double[]> sum(Engine engine) {
        return engine.wrap(terms -> {
            double sum = 0;
            for (double term : terms) sum += term;
            return sum;
        });
    }

    @Test
    @SuppressWarnings("unchecked")
    void theOptionTravelsWithAFunction() throws Exception {
        for (Engine engine : List.of(Jit.engine(), Jit.engine().fastMath())) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(sum(engine));
            }
            var copy = (ToDoubleFunction<double[]>)
                    new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
            assertEquals(sum(engine).applyAsDouble(TERMS), copy.applyAsDouble(TERMS));
            Report report = Jit.explain(copy);
            assertTrue(report.isNative(), report::toString);
            assertEquals(engine != Jit.engine(), report.lanes() > 1, report::toString);
        }
    }

    @Test
    void aRelaxedKernelNeverChangesSidesHoweverLongItSeemsToTake() {
        AtomicLong clock = new AtomicLong();
        Engine engine = Engines.tuned(Jit.engine().fastMath(), 10, () -> clock.addAndGet(1_000_000));
        ToDoubleFunction<double[]> sum = sum(engine);
        double first = sum.applyAsDouble(TERMS);
        assertNotEquals(sum(Jit.engine().isa(Isa.JAVA)).applyAsDouble(TERMS), first);
        for (int call = 0; call < 5000; call++) assertEquals(first, sum.applyAsDouble(TERMS));
    }

    @Test
    void anExitAfterTheLoopLeavesItRelaxed() {
        List<Double> seen = Collections.synchronizedList(new ArrayList<>());
        Report report = Jit.observe(() -> Jit.engine().fastMath().run(() -> {
                    double total = 0;
                    for (double term : TERMS) total += term;
                    seen.add(total);
                }))
                .getFirst();
        assertTrue(report.isNative() && report.lanes() > 1, report::toString);
        assertEquals(Arrays.stream(TERMS).sum(), seen.getFirst(), 1e-12);
    }

    @Test
    void anInputKeepsItsVersionWhenAMoreGeneralOneBecomesHot() {
        ToDoubleFunction<double[][]> total = Engines.tuned(Jit.engine().fastMath(), 5, () -> 0)
                .wrap(rows -> {
                    double sum = 0;
                    for (double[] row : rows) for (int k = 0; k < row.length; k++) sum += row[k] * TERMS[k];
                    return sum;
                });
        double[][] narrow = new double[60][];
        double[][] wide = new double[60][];
        Arrays.setAll(narrow, i -> Arrays.copyOfRange(TERMS, i, i + 8));
        Arrays.setAll(wide, i -> Arrays.copyOfRange(TERMS, i, i + 40));
        double first = total.applyAsDouble(narrow);
        double other = total.applyAsDouble(wide);
        for (int call = 0; call < 20; call++) assertEquals(other, total.applyAsDouble(wide));
        for (int call = 0; call < 20; call++) assertEquals(first, total.applyAsDouble(narrow));
        assertTrue(Jit.explain(total).isNative());
    }

    @Test
    void constantsPastTheLastVersionStayWithJava() {
        Engine engine = Engines.tuned(Jit.engine().fastMath(), 500, System::nanoTime);
        IntToDoubleFunction term = engine.wrap(k -> TERMS[0] * TERMS[1] + Jit.constant(k));
        double[] first = new double[VersionCache.CAPACITY + 4];
        Arrays.setAll(first, term);
        for (int call = 0; call < 5 * first.length; call++)
            assertEquals(first[call % first.length], term.applyAsDouble(call % first.length));
        assertEquals(
                VersionCache.CAPACITY, Engines.siteOf(term, engine).selector.compiles());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKernelThatLeavesForJavaHasItsBitsFromTheFirstCall(boolean isStrict) {
        Engine engine = Engines.tuned(
                isStrict ? Jit.engine().fastMath().strict() : Jit.engine().fastMath(), 500, () -> 0);
        List<Integer> seen = Collections.synchronizedList(new ArrayList<>());
        ToDoubleFunction<double[]> sum = engine.wrap(terms -> {
            double total = 0;
            for (int i = 0; i < terms.length; i++) {
                total += terms[i] * terms[i];
                if (i == 100) seen.add(System.identityHashCode(terms));
            }
            return total;
        });
        double first = sum.applyAsDouble(TERMS);
        for (int call = 0; call < 600; call++) assertEquals(first, sum.applyAsDouble(TERMS));
        assertEquals(601, seen.size());
        assertEquals(!isStrict, Jit.explain(sum).reason().contains("fastMath() is not applied"));
        assertTrue(Jit.explain(sum).isNative());
    }
}
