package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;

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
    void aKernelThatLeavesForJavaHasItsBitsFromTheFirstCall() {
        List<Integer> seen = new ArrayList<>();
        ToDoubleFunction<double[]> sum = Jit.engine().fastMath().wrap(terms -> {
            double total = 0;
            for (int i = 0; i < terms.length; i++) {
                total += terms[i] * terms[i];
                if (i == 100) seen.addFirst(System.identityHashCode(terms));
            }
            return total;
        });
        double first = sum.applyAsDouble(TERMS);
        for (int call = 0; call < 600; call++) assertEquals(first, sum.applyAsDouble(TERMS));
        assertEquals(601, seen.size());
        assertTrue(Jit.explain(sum).isNative());
    }
}
