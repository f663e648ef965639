package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class SteadyAllocationTest {
    /** The segments vanish only once C2 has compiled the binder, so the JVM is one that waits for it. */
    @Test
    void aCallThatStagesAndFetchesAllocatesNothing() throws Exception {
        String output = OwnJvm.run(
                Steady.class,
                OwnJvm.NATIVE_ACCESS,
                "-XX:CompileCommand=BackgroundCompilation,*Binder*::*,false",
                "-XX:CompileCommand=BackgroundCompilation,*Resume*::*,false");
        assertTrue(output.contains("It takes 0 bytes a call, with fetches"), output);
    }

    static final class Steady {
        record Weight(double value) {}

        private Steady() {}

        public static void main(String[] arguments) {
            Weight[] weights = new Weight[40];
            Arrays.setAll(weights, Weight::new);
            double[][] rows = new double[5][300];
            Jit.Task task = () -> {
                for (double[] row : rows) {
                    for (int j = 0; j < weights.length; j++) row[j] = weights[j].value();
                }
            };
            Engine engine = Jit.engine().strict();
            Report report = Jit.observe(() -> engine.run(task)).getFirst();
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long bytes = Long.MAX_VALUE;
            for (int round = 0; round < 200 && bytes > 0; round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int call = 0; call < 5000; call++) engine.run(task);
                bytes = (threads.getCurrentThreadAllocatedBytes() - before) / 5000;
            }
            assert report.isNative() && rows[4][39] == 39 : report;
            System.out.println(
                    "It takes " + bytes + " bytes a call" + (report.ir().contains("fetch") ? ", with fetches" : ""));
        }
    }
}
