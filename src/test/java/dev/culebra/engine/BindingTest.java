package dev.culebra.engine;

import static dev.culebra.engine.Kernels.coldAndHot;
import static dev.culebra.engine.Kernels.only;
import static dev.culebra.engine.Kernels.warnings;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.staging.StagingPlan;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Java does around native code, by the slow binder and by the generated one. Strict, so nothing is given up. */
class BindingTest {
    private static final Engine JIT = Jit.engine().strict();

    record Point(int x, double y) {}

    interface Shape {
        int sides();
    }

    record Triangle() implements Shape {
        @Override
        public int sides() {
            return 3;
        }
    }

    record Polygon(int sides) implements Shape {}

    private static float scale;
    private int count;
    private byte last;
    private boolean seen;

    @Test
    void readsFieldsAfresh() {
        IntUnaryOperator f = JIT.wrap(x -> (int) (x * scale) + count);
        coldAndHot(() -> {
            scale = ++count;
            assertEquals(3 * count, f.applyAsInt(2));
        });
    }

    @Test
    void writesFieldsBackOnReturnAndOnThrow() {
        int[] data = {1, -2, 3};
        IntUnaryOperator f = JIT.wrap(n -> {
            for (int i = 0; i < n; i++) {
                count++;
                last = (byte) (data[i] * 100);
                seen = data[i] < 0;
                scale += 1;
            }
            return count;
        });
        coldAndHot(() -> {
            scale = count = 0;
            assertEquals(2, f.applyAsInt(2));
            assertEquals(List.of(2, (byte) -200, true, 2f), List.of(count, last, seen, scale));
            assertThrows(ArrayIndexOutOfBoundsException.class, () -> f.applyAsInt(4));
            assertEquals(List.of(6, (byte) 300, false, 5f), List.of(count, last, seen, scale));
        });
    }

    @Test
    void passesEveryKindOfArray() {
        boolean[] z = {false, true};
        byte[] b = {0, -1};
        short[] s = {0, -2};
        char[] c = {0, 65535};
        int[] i = {0, 4};
        long[] l = {0, 5};
        float[] f = {0, 6};
        double[] d = {0, 7};
        coldAndHot(() -> assertEquals(
                65554, JIT.range(2).sumDouble(k -> z[k] ? b[k] + s[k] + c[k] + i[k] + l[k] + f[k] + d[k] : 0)));
    }

    @Test
    void hasAVersionForEachClassAndForNull() {
        coldAndHot(() -> {
            assertEquals(6, perimeter(new Triangle()));
            assertEquals(10, perimeter(new Polygon(5)));
            assertEquals(0, perimeter(null));
        });
    }

    private static long perimeter(Shape shape) {
        return JIT.range(2).sumLong(i -> shape == null ? 0 : shape.sides());
    }

    @Test
    void constantsAreNeverStale() {
        int[] program = {2, 3};
        double[] weight = {0.0};
        IntUnaryOperator f = JIT.wrap(x -> x * Jit.constant(program)[0] + (1 / Jit.constant(weight[0]) > 0 ? 1 : 0));
        coldAndHot(() -> {
            program[0] = 2;
            assertEquals(21, f.applyAsInt(10));
            program[0] = 5;
            assertEquals(51, f.applyAsInt(10));
            weight[0] = -0.0;
            assertEquals(50, f.applyAsInt(10));
            weight[0] = 0.0;
        });
    }

    @Test
    void fetchesRows() {
        // Too large to be copied whole.
        int[][] rows = {{1, 2}, {}, {3, 4, 5}, null, new int[(StagingPlan.MAX_BYTES >> 2) + 1]};
        IntUnaryOperator sum = JIT.wrap(n -> {
            int total = 0;
            for (int r = 0; r < n; r++) for (int cell : rows[r]) total += cell;
            return total;
        });
        coldAndHot(() -> {
            assertEquals(15, sum.applyAsInt(3));
            assertThrows(NullPointerException.class, () -> sum.applyAsInt(4));
        });
        assertTrue(Jit.explain(sum).ir().contains("fetch"));
    }

    @Test
    void buildsAReturnedObject() {
        IntFunction<Point> f = JIT.wrap(x -> new Point(x + 1, x / 2.0));
        coldAndHot(() -> assertEquals(new Point(4, 1.5), f.apply(3)));
    }

    @Test
    void redoesAnIterationInJavaAndBindsTheRestAfresh() {
        List<Integer> log = Collections.synchronizedList(new ArrayList<>());
        int[] out = new int[100];
        coldAndHot(() -> {
            log.clear();
            count = 0;
            long sum = JIT.range(100).sumLong(i -> {
                if (i % 40 == 39) note(log, i);
                out[i] = count;
                return i;
            });
            assertEquals(4950, sum);
            assertEquals(List.of(39, 79), log);
            assertArrayEquals(new int[] {0, 1, 1, 2}, new int[] {out[38], out[39], out[78], out[79]});
        });
    }

    private void note(List<Integer> log, int i) {
        synchronized (log) {
            log.add(i);
            count++;
        }
    }

    @Test
    void aRedoDoesNotChangeTheOrderOfASum() {
        List<Integer> log = Collections.synchronizedList(new ArrayList<>());
        double expected = JIT.range(-5, 10_000).sumDouble(i -> 1.0 / (i + 6.5));
        coldAndHot(() -> assertEquals(expected, JIT.range(-5, 10_000).sumDouble(i -> {
            if (i == 4100 || i == 9990) note(log, i);
            return 1.0 / (i + 6.5);
        })));
    }

    @Test
    void pollsAndGoesOn() {
        long[] data = new long[1000];
        Arrays.setAll(data, i -> i);
        IntUnaryOperator f = JIT.wrap(n -> {
            long total = 0;
            for (int i = 0; i < n; i++) total = total * 31 % 1_000_003 + data[i % 1000];
            return (int) total;
        });
        long expected = 0;
        for (int i = 0; i < 3_000_000; i++) expected = expected * 31 % 1_000_003 + i % 1000;
        assertEquals(expected, f.applyAsInt(3_000_000));
        coldAndHot(() -> assertEquals(1, f.applyAsInt(2)));
        assertEquals(expected, f.applyAsInt(3_000_000));
    }

    @Test
    void aClosedSegmentThrowsAsInJava() {
        coldAndHot(() -> {
            MemorySegment cells;
            try (Arena arena = Arena.ofConfined()) {
                cells = arena.allocateFrom(JAVA_INT, 1, 2, 3);
                assertEquals(6, sum(JIT, cells));
            }
        });
        MemorySegment closed;
        try (Arena arena = Arena.ofConfined()) {
            closed = arena.allocateFrom(JAVA_INT, 1, 2, 3);
        }
        assertThrows(IllegalStateException.class, () -> sum(Jit.engine(), closed));
    }

    private static long sum(Engine engine, MemorySegment cells) {
        return engine.range(3).sumLong(i -> cells.getAtIndex(JAVA_INT, i));
    }

    @Test
    void touchesAMappedFileOnlyIfItIsTrusted(@TempDir Path folder) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment heap = MemorySegment.ofArray(new int[] {1, 2, 3});
            MemorySegment mapped = map(folder.resolve("a"), arena).copyFrom(heap);
            coldAndHot(() -> assertEquals(6, sum(Jit.engine(), heap)));
            List<String> warnings = warnings(() -> assertEquals(6, sum(Jit.engine(), mapped)));
            assertTrue(warnings.toString().contains("trustMappedFiles"), warnings::toString);
            assertFalse(only(() -> sum(Jit.engine(), mapped)).isNative());
            coldAndHot(() -> assertEquals(6, sum(Jit.engine().trustMappedFiles(), mapped)));
        }
    }

    @Test
    void twoMappingsOfOneFileKeepJavasOrder(@TempDir Path folder) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment in = map(folder.resolve("a"), arena);
            MemorySegment other = map(folder.resolve("b"), arena);
            MemorySegment alias = map(folder.resolve("a"), arena);
            coldAndHot(() -> shift(in, other));
            assertEquals(1, other.getAtIndex(JAVA_INT, 200));
            assertEquals(1, warnings(() -> shift(in, alias)).size());
            assertEquals(200, in.getAtIndex(JAVA_INT, 200));
        }
    }

    @Test
    void absoluteReadsIgnoreAnotherThreadsPosition() throws InterruptedException {
        ByteBuffer buffer = ByteBuffer.allocate(256).put(5, (byte) 1);
        Thread mover = Thread.ofPlatform().start(() -> {
            for (int k = 0; !Thread.interrupted(); k++) buffer.position(k % 2 * 128);
        });
        try {
            for (int k = 0; k < 50_000; k++)
                assertEquals(1, Jit.engine().strict().range(100).sumLong(i -> buffer.get(i)));
        } finally {
            mover.interrupt();
            mover.join();
        }
    }

    @Test
    void aTypedViewOfAMappedFileCountsAsMapped(@TempDir Path folder) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            IntBuffer plain = arena.allocate(4096).asByteBuffer().asIntBuffer();
            IntBuffer in = map(folder.resolve("a"), arena).asByteBuffer().asIntBuffer();
            IntBuffer alias = map(folder.resolve("a"), arena).asByteBuffer().asIntBuffer();
            Engine strict = Jit.engine().strict();
            coldAndHot(() -> shift(strict, plain, plain));
            assertThrows(JitException.class, () -> shift(strict, in, plain));
            coldAndHot(() -> shift(strict.trustMappedFiles(), in, plain));
            assertThrows(JitException.class, () -> shift(strict.trustMappedFiles(), in, alias));
        }
    }

    private static void shift(Engine engine, IntBuffer in, IntBuffer out) {
        engine.range(200).forEach(i -> out.put(i + 1, in.get(i) + 1));
    }

    private static void shift(MemorySegment in, MemorySegment out) {
        Jit.engine().trustMappedFiles().range(200).forEach(i -> {
            out.setAtIndex(JAVA_INT, i + 1, in.getAtIndex(JAVA_INT, i) + 1);
        });
    }

    private static MemorySegment map(Path file, Arena arena) throws IOException {
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, 4096, arena);
        }
    }
}
