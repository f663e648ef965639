package dev.culebra.engine;

import static dev.culebra.engine.Kernels.assertNative;
import static dev.culebra.engine.Kernels.only;
import static dev.culebra.engine.Kernels.warnings;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What plain Java finishes, a kernel finishes too, and the JVM lives on. */
class SurvivalTest {
    private static long walk(int[] data, int[] visits, int depth) {
        if (depth == 0) return 0;
        visits[0]++;
        long[] counts = new long[1024];
        for (int v : data) counts[(v + depth) & 1023]++;
        return walk(data, visits, depth - 1) + counts[data[depth % data.length] & 1023];
    }

    @Test
    void aRecursionWithLargeFramesGoesAsDeepAsJavas() {
        int[] data = new Random(1).ints(64, 0, 1024).toArray();
        int[] visits = new int[1];
        assertNative(() -> Jit.run(() -> visits[0] += (int) walk(data, visits, 2000)));
        assertEquals(walk(data, new int[1], 2000), visits[0]);
    }

    private static int size(int[] sizes, int node) {
        return sizes[node] = 1 + (node + 1 < sizes.length ? size(sizes, node + 1) : 0);
    }

    @Test
    void aThreadWithALargeStackRecursesDeeper() throws Exception {
        int[] sizes = new int[2_000_000];
        FutureTask<?> task = new FutureTask<>(() -> assertNative(() -> Jit.run(() -> size(sizes, 0))));
        new Thread(null, task, "deep", 512 << 20).start();
        task.get();
        assertEquals(sizes.length, sizes[0]);
    }

    private long passes;

    private void work(MemorySegment segment) {
        Jit.run(() -> {
            for (int round = 0; round < 3; round++, passes++) {
                for (long i = 0; i < segment.byteSize() / 4; i++) segment.setAtIndex(JAVA_INT, i, round);
            }
        });
    }

    @Test
    void aKernelThatWouldLoseItsFieldsIfAnArenaWereClosedRunsAsJava() {
        try (Arena shared = Arena.ofShared();
                Arena confined = Arena.ofConfined()) {
            assertNative(() -> work(confined.allocate(400, 4)));
            assertNative(() -> work(Arena.ofAuto().allocate(400, 4)));
            for (int k = 0; k < Kernels.CALLS; k++) work(confined.allocate(400, 4));
            warnings(() -> assertFalse(only(() -> work(shared.allocate(400, 4))).isNative()));
        }
        assertEquals(3 * (3 + Kernels.CALLS), passes);
    }

    @Test
    void threadsDoNotShareViewsThatOverlapBeyondTheLargestAddress() {
        int n = 200_000;
        MemorySegment block = Arena.ofAuto().allocate(8L * n + 8, 8);
        MemorySegment from = block.reinterpret(Long.MAX_VALUE);
        MemorySegment to = block.asSlice(8).reinterpret(Long.MAX_VALUE);
        Report report = only(() ->
                Jit.range(n).parallel().forEach(i -> to.setAtIndex(JAVA_LONG, i, from.getAtIndex(JAVA_LONG, i) + 1)));
        assertTrue(report.isNative() && report.reason().contains("in order"), report::toString);
        assertEquals(n, block.getAtIndex(JAVA_LONG, n));
    }

    @Test
    void hotSpotCompilesTheLargestBinder() throws Exception {
        assertTrue(OwnJvm.run(Trees.class, OwnJvm.NATIVE_ACCESS, "-Xbatch", "-XX:TieredStopAtLevel=3")
                .contains("survived"));
    }

    static final class Trees {
        private Trees() {}

        static final class Node {
            Node left;
            Node right;
            int value = 1;

            int sum() {
                return value + (left == null ? 0 : left.sum()) + (right == null ? 0 : right.sum());
            }
        }

        private static Node tree(int size) {
            if (size == 0) return null;
            Node node = new Node();
            node.left = tree(size / 2);
            node.right = tree(size - 1 - size / 2);
            return node;
        }

        public static void main(String[] arguments) {
            for (int size : new int[] {66, 85, 150}) {
                ToIntFunction<Node> sum = Jit.engine().strict().wrap(t -> t.sum());
                Node root = tree(size);
                for (int k = 0; k < 1500; k++) if (sum.applyAsInt(root) != size) throw new AssertionError();
            }
            long[][] rows = new long[36][1];
            MemorySegment[] segments =
                    Stream.of(rows).map(MemorySegment::ofArray).toArray(MemorySegment[]::new);
            Engine strict = Jit.engine().strict();
            for (int k = 0; k < 1500; k++) {
                strict.run(() -> {
                    for (long[] row : Jit.constant(rows)) row[0]++;
                });
                strict.run(() -> {
                    for (MemorySegment each : segments) each.set(JAVA_LONG, 0, each.get(JAVA_LONG, 0) + 1);
                });
            }
            if (rows[35][0] != 3000) throw new AssertionError();
            System.out.println("survived");
        }
    }
}
