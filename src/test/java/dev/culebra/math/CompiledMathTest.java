package dev.culebra.math;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Range;
import dev.culebra.Report;
import dev.culebra.math.Routine.Point;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The interpreter, scalar code, AVX2 and AVX-512 all give the bits of the Java source. */
class CompiledMathTest {
    private static final List<Isa> MODES = List.of(Isa.INTERPRETER, Isa.AVX2, Isa.AVX512);

    private double[] a = {};
    private double[] b = {};

    @ParameterizedTest
    @EnumSource
    void loopsGiveTheSourceBits(Routine routine) {
        double[] expected = prepare(routine);
        for (Isa isa : MODES) {
            double[] out = new double[a.length];
            runVectorised(isa, Loops.of(routine, a, b, out));
            assertArrayEquals(expected, out, isa.name());
        }
    }

    @ParameterizedTest
    @EnumSource
    void scalarCodeGivesTheSourceBits(Routine routine) throws Throwable {
        double[] expected = prepare(routine);
        Class<?>[] types = new Class<?>[routine.isBinary() ? 2 : 1];
        Arrays.fill(types, double.class);
        for (Isa isa : List.of(Isa.AVX2, Isa.AVX512)) {
            MethodHandle code = Jit.engine().isa(isa).compile(Math.class.getMethod(routine.method(), types));
            for (int i = 0; i < a.length; i++) {
                double actual = routine.isBinary() ? (double) code.invoke(a[i], b[i]) : (double) code.invoke(a[i]);
                assertEquals(expected[i], actual, isa + " at " + a[i] + ", " + b[i]);
            }
        }
    }

    @Test
    void remaindersAreJavas() {
        prepare(Routine.ATAN2);
        double[] x = a;
        double[] y = b;
        for (Isa isa : MODES) {
            double[] doubles = new double[x.length];
            float[] floats = new float[x.length];
            runVectorised(isa, i -> {
                doubles[i] = x[i] % y[i];
                floats[i] = (float) x[i] % (float) y[i];
            });
            for (int i = 0; i < x.length; i++) {
                assertEquals(x[i] % y[i], doubles[i], isa + ": " + x[i] + " % " + y[i]);
                assertEquals((float) x[i] % (float) y[i], floats[i], isa + ": " + x[i] + " % " + y[i]);
            }
        }
    }

    /** Ordinary arguments, then a mixture in which special ones share vectors with them. Returns the results. */
    private double[] prepare(Routine routine) {
        Random random = new Random(routine.ordinal());
        List<Point> points = new ArrayList<>();
        for (int i = 0; i < 2000; i++) points.add(routine.sample(random));
        double[] edges = PortableMathTest.EDGES;
        for (double edge : edges) {
            for (int i = 0; i < 8; i++) points.add(new Point(edge, edges[random.nextInt(edges.length)]));
        }
        Collections.shuffle(points.subList(1000, points.size()), random);
        a = points.stream().mapToDouble(Point::a).toArray();
        b = points.stream().mapToDouble(Point::b).toArray();
        return points.stream()
                .mapToDouble(p -> routine.ours.applyAsDouble(p.a(), p.b()))
                .toArray();
    }

    private void runVectorised(Isa isa, Range.Body body) {
        Engine engine = Jit.engine().strict().isa(isa);
        Report report = Jit.observe(() -> engine.range(a.length).forEach(body)).getFirst();
        if (isa != Isa.INTERPRETER) assertTrue(report.isNative() && report.lanes() >= 4, report::toString);
    }
}
