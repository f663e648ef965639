package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.culebra.Engine;
import dev.culebra.Jit;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The collector can stop a thread that is in native code. Each kernel here runs until the collections are over, so a
 * JVM that ends well has stopped it. To see how long that took, run {@link Program} with {@code -Xlog:safepoint}.
 */
class SafepointTest {
    @ParameterizedTest
    @ValueSource(strings = {"G1", "Z", "Parallel"})
    void collectionsHappenDuringKernelsAndResultsStayRight(String collector) throws Exception {
        assumeFalse(collector.equals("Z") && Boolean.getBoolean("wine"), "Wine cannot start ZGC");
        String output = OwnJvm.run(Program.class, OwnJvm.NATIVE_ACCESS, "-Xmx64m", "-XX:+Use" + collector + "GC");
        assertTrue(output.contains("collected during every kernel"), output);
    }

    static final class Program {
        private static final Engine JIT = Jit.engine().strict();
        private static final LongBinaryOperator LEAF = JIT.wrap((a, b) -> a * a - b * b);
        private static final int COLLECTIONS = 4;

        /** Written by the main thread to end a kernel: native code reads the array itself, wherever it has moved. */
        private static final int[] STOP = new int[1];

        static volatile long sink;

        private Program() {}

        public static void main(String[] arguments) throws InterruptedException {
            // Only C2 leaves polls out, so it must have compiled the loop before the long call.
            for (int k = 0; k < 20_000; k++) callLeaf(1000);
            sumWhileArraysMove();
            for (Runnable kernel :
                    List.<Runnable>of(Program::loop, Program::recursion, Program::leafCalls, Program::rangeCalls)) {
                collectDuring(kernel).join();
            }
            collectDuring(Program::divergentLoop);
            System.out.println("collected during every kernel");
        }

        private static void sumWhileArraysMove() throws InterruptedException {
            AtomicBoolean isDone = new AtomicBoolean();
            Thread collector = Thread.ofPlatform().start(() -> {
                for (int k = 0; k < 3 * COLLECTIONS; k++) collect();
                isDone.set(true);
            });
            while (!isDone.get()) {
                long[] cells = new long[1024];
                long[] steps = new long[1024];
                Arrays.setAll(steps, i -> i);
                JIT.run(() -> {
                    for (int round = 0; round < 100_000; round++) for (int i = 0; i < 1024; i++) cells[i] += steps[i];
                });
                for (int i = 0; i < cells.length; i++)
                    assert cells[i] == 100_000L * i : "cell " + i + " is " + cells[i];
            }
            collector.join();
        }

        private static void collect() {
            try {
                Thread.sleep(15);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            System.gc();
        }

        private static Thread collectDuring(Runnable kernel) throws InterruptedException {
            STOP[0] = 0;
            Thread thread = Thread.ofPlatform().daemon().start(kernel);
            Thread.sleep(250);
            for (int k = 0; k < COLLECTIONS; k++) collect();
            assert thread.isAlive() : "a kernel ended early";
            STOP[0] = 1;
            return thread;
        }

        /** The store keeps the compiler from reading the flag only once. */
        private static boolean goesOn(int[] stop, int[] scratch) {
            scratch[0]++;
            return stop[0] == 0;
        }

        private static void loop() {
            int[] scratch = new int[1];
            JIT.run(() -> {
                while (goesOn(STOP, scratch)) scratch[0] *= 3;
            });
        }

        private static long branch(long depth, int[] scratch) {
            return depth == 0 || !goesOn(STOP, scratch) ? 1 : branch(depth - 1, scratch) + branch(depth - 1, scratch);
        }

        private static void recursion() {
            int[] scratch = new int[1];
            LongUnaryOperator tree = JIT.wrap(depth -> branch(depth, scratch));
            sink = tree.applyAsLong(5000);
        }

        /** It never ends: a shift register does not reach zero. */
        private static void divergentLoop() {
            sink = JIT.range(64).sumLong(i -> {
                long steps = 0;
                for (long x = i + 1L; x != 0; steps++) {
                    x ^= x << 7;
                    x ^= x >>> 9;
                }
                return steps;
            });
        }

        private static void leafCalls() {
            callLeaf(Integer.MAX_VALUE);
        }

        private static void callLeaf(int times) {
            long total = 0;
            for (int i = 0; i < times && STOP[0] == 0; i++) total += LEAF.applyAsLong(i, total);
            sink = total;
        }

        private static void rangeCalls() {
            long total = 0;
            for (int i = 0; i < Integer.MAX_VALUE && STOP[0] == 0; i++)
                total += JIT.range(20_000).sumLong(k -> k * k % 7);
            sink = total;
        }
    }
}
