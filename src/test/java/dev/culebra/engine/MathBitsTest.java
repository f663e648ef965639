package dev.culebra.engine;

import static dev.culebra.engine.Kernels.assertNative;
import static dev.culebra.engine.Kernels.only;
import static dev.culebra.engine.Kernels.warnings;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Jit;
import dev.culebra.math.PortableMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** On the default engine a site gives the same bits for the same inputs, whatever the clock says. */
class MathBitsTest {
    /** Only inputs for which native code and the JVM differ, so that any change of sides shows. */
    private static final double[] X = new Random(1)
            .doubles(-5, 5)
            .filter(x -> PortableMath.exp(x) != Math.exp(x))
            .limit(200)
            .toArray();

    private final Random random = new Random(2);
    private long now;
    private final Engine engine = Engines.tuned(Jit.engine(), 3, () -> now += random.nextInt(20_000_000));

    private static double[] steady(Consumer<double[]> kernel) {
        double[] first = new double[X.length];
        warnings(() -> {
            kernel.accept(first);
            for (int call = 0; call < 300; call++) {
                double[] out = new double[X.length];
                kernel.accept(out);
                assertArrayEquals(first, out);
            }
        });
        return first;
    }

    private static void assertNativeBits(double[] out) {
        assertArrayEquals(Arrays.stream(X).map(PortableMath::exp).toArray(), out);
    }

    @Test
    void aKernelThatCopiesFarMoreThanItUsesIsLeftToJavaFromTheStart() {
        boolean[] on = new boolean[2_000_000];
        Arrays.fill(on, true);
        Consumer<double[]> kernel =
                out -> engine.range(out.length).forEach(i -> out[i] = on[i * 7] ? Math.exp(X[i]) : 0);
        warnings(() ->
                assertTrue(only(() -> kernel.accept(new double[1])).reason().contains("boolean[]")));
        assertEquals(Math.exp(X[0]), steady(kernel)[0]);
    }

    @Test
    void aKernelThatOftenLeavesKeepsItsBitsOnEitherSide() {
        List<Integer> log = Collections.synchronizedList(new ArrayList<>());
        assertNativeBits(steady(out -> engine.range(out.length).forEach(i -> {
            if (i % 3 == 0) log.add(i);
            out[i] = Math.exp(X[i]);
        })));
        assertEquals(301 * 67, log.size());
    }

    private void scaled(int k, double[] out) {
        engine.range(out.length).forEach(i -> out[i] = Math.exp(X[i]) * Jit.constant(k) / k);
    }

    @Test
    void aConstantThatWaitsAsJavaHasTheSameBits() {
        Engine still = Engines.tuned(Jit.engine(), 3, () -> now += 1000);
        Map<Integer, Double> seen = new HashMap<>();
        warnings(() -> {
            for (int call = 0; call < 20_000; call++) {
                int k = call % 40;
                double sum = still.range(1).sumDouble(i -> Math.exp(X[i]) * (Jit.constant(k) < 0 ? 2 : 1));
                assertEquals(seen.computeIfAbsent(k, key -> sum), sum);
            }
        });
        assertEquals(Set.of(PortableMath.exp(X[0])), Set.copyOf(seen.values()));
    }

    @Test
    void aSecondConstantIsNativeFromItsFirstCall() {
        scaled(2, new double[1]);
        assertNativeBits(steady(out -> scaled(1, out)));
    }

    private static final class First {
        static final double GAIN = Double.parseDouble("1");
    }

    private static final class InLoop {
        static final double[] GAINS = {1};

        static double of(double x) {
            return Math.exp(x) * GAINS[0];
        }
    }

    private static final class AfterStore {
        static final double GAIN = Double.parseDouble("1");
    }

    @Test
    void aClassThatIsNeededBeforeAnyEffectLeavesTheKernelNative() {
        assertNativeBits(steady(out -> engine.range(out.length).forEach(i -> out[i] = Math.exp(X[i]) * First.GAIN)));
        Consumer<double[]> loop = out -> engine.run(() -> {
            for (int i = 0; i < out.length; i++) out[i] = InLoop.of(X[i]);
        });
        assertNativeBits(steady(loop));
        assertNative(() -> loop.accept(new double[1]));
    }

    @Test
    void aClassThatIsNeededAfterAStoreChangesNoBits() {
        double[] out = steady(to -> engine.range(to.length).forEach(i -> {
            to[i] = Math.exp(X[i]);
            to[i] *= AfterStore.GAIN;
        }));
        assertNativeBits(out);
    }

    private record Grown(double value) {
        Grown {
            value = Math.exp(value);
        }
    }

    @Test
    void mathInAConstructorHasTheSameBitsWithAndWithoutAnExit() {
        assertEquals(1, new Grown(0).value);
        List<Integer> log = Collections.synchronizedList(new ArrayList<>());
        steady(out -> {
            int noisy = log.size() % out.length;
            engine.range(out.length).forEach(i -> {
                if (i == noisy) log.add(i);
                out[i] = new Grown(X[i]).value;
            });
        });
        assertEquals(301, log.size());
    }
}
