package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Formula;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** A machine that cannot run native code says so once, and its reports tell what a server would do. */
class NoBackEndTest {
    @Test
    void thereIsOneNoticeAndReportsLookAhead() throws Exception {
        String output = OwnJvm.run(Mac.class, "-Dos.name=Mac OS X");
        assertEquals(2, output.split("All kernels run as plain Java: there is no back end for Mac", -1).length, output);
        assertFalse(output.contains("WARNING"), output);
        assertTrue(output.contains("all reports are right"), output);
    }

    static final class Mac {
        static volatile int rate = 2;

        private Mac() {}

        static final class Table {
            static final double SCALE = Double.parseDouble("0.5");
        }

        public static void main(String[] arguments) {
            double[] out = new double[100];
            List<Report> reports = Jit.observe(() -> {
                Jit.range(100).forEach(i -> out[i] = i * Table.SCALE);
                Jit.range(100).count(i -> i > rate);
                Formula.parse("2 * x").evaluate(Map.of("x", out), new double[100]);
            });
            assert out[99] == 49.5;
            for (Report report : reports) assert !report.isNative() && report.lanes() == 1 : report;
            Report vector = reports.get(0);
            assert vector.reason().contains("would compile it, in 8 lanes") : vector;
            assert vector.assembly().contains("vmulpd")
                    && vector.html().contains("vmulpd")
                    && vector.ir().contains("f64x8");
            assert reports.get(1).reason().contains("would refuse it")
                            && reports.get(1).reason().contains("volatile")
                    : reports;
            assert reports.get(2).reason().contains("would compile it") : reports;

            IntUnaryOperator square = Jit.wrap(x -> x * x);
            assert Jit.explain(square).toString().contains("as scalar code");
            assert square.applyAsInt(3) == 9;
            System.out.println("all reports are right");
        }
    }
}
