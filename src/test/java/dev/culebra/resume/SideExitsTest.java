package dev.culebra.resume;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Report;
import dev.culebra.math.PortableMath;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Kernels that need Java now and then give Java's results and effects, and stay native in between. */
class SideExitsTest {
    private static final int N = 20_000;
    private static final int RARE = 500;

    private final Engine strict = Jit.engine().strict();

    /** All that a kernel may touch. */
    static final class Books {
        final int[] in = IntStream.range(0, N).map(i -> i * 31 % RARE).toArray();
        /** Each add to this is an exit, which one to a plain list is not. */
        final List<Object> log = Collections.synchronizedList(new ArrayList<>());

        int[] out = new int[N];
        int limit = N;
        long total;
        volatile int signal;

        synchronized void add(int value) {
            total += value;
        }

        @Override
        public String toString() {
            return Arrays.deepToString(log.toArray()) + Arrays.hashCode(out) + " " + total + " " + signal;
        }
    }

    /** Runs a kernel as Java and natively, and checks that native code took the loop back after nearly every exit. */
    private Report agrees(Function<Books, Jit.Task> kernel) {
        Books expected = new Books();
        kernel.apply(expected).run();
        Books actual = new Books();
        Report report = Jit.observe(() -> strict.run(kernel.apply(actual))).getLast();
        assertEquals(expected.toString(), actual.toString());
        assertTrue(report.isNative(), report::toString);
        assertTrue(
                report.reason().matches("(?s).*SideExitsTest.java:\\d+: .*\\(taken [1-9]\\d+ times\\).*"),
                report::toString);
        return report;
    }

    @Test
    void aLoopThatLogsAfterAStoreRunsInLanes() {
        Report report = agrees(b -> () -> {
            for (int i = 0; i < N; i++) {
                b.out[i] = b.in[i] * 3;
                if (b.in[i] == 7) b.log.add("row " + i + " after " + b.out[i - 1] + " before " + b.out[i + 1]);
            }
        });
        assertTrue(report.lanes() > 1, report::toString);
    }

    private static int checked(int value) throws IOException {
        if (value == 3) throw new IOException("bad " + value);
        return 1000 / (value - 4);
    }

    @Test
    void handlersRunInJavasOrder() {
        agrees(b -> () -> {
            int failures = 0;
            for (int i = 0; i < N; i++) {
                try {
                    b.out[i] = -1;
                    b.out[i] = checked(b.in[i]);
                } catch (IOException | ArithmeticException e) {
                    b.log.add(e.getClass() + " " + ++failures + " " + b.total);
                } finally {
                    b.total += b.out[i];
                }
            }
        });
    }

    @Test
    void aKernelMayLockAndUseAVolatile() {
        agrees(b -> () -> {
            for (int i = 0; i < N; i++) {
                b.out[i] = i;
                if (b.in[i] == 1) b.add(i);
                if (b.in[i] == 2) b.signal = b.signal * 3 + i;
                if (b.in[i] != 3) continue;
                synchronized (b.log) {
                    b.log.add(Thread.holdsLock(b.log));
                }
            }
            b.log.add(Thread.holdsLock(b.log));
        });
    }

    @Test
    void whatJavaChangesIsSeenAfterwards() {
        agrees(b -> () -> {
            for (int i = 0; i < b.limit; i++) {
                b.out[i] += b.in[i];
                if (b.in[i] != 9) continue;
                b.log.add(b.out);
                b.out = new int[N];
                b.limit -= 3;
                b.in[i + 1] = 77;
            }
        });
    }

    private static final class Tally {
        long sum;

        @Override
        public String toString() {
            return "sum " + sum;
        }
    }

    @Test
    void objectsAndArraysThatEscapeKeepTheirIdentity() {
        agrees(b -> () -> {
            Tally tally = new Tally();
            int[] counts = new int[100];
            IntSupplier first = () -> counts[0];
            for (int i = 0; i < N; i++) {
                tally.sum += b.in[i];
                counts[b.in[i] % 100]++;
                if (b.in[i] == 11) Collections.addAll(b.log, tally, counts, String.valueOf(first.getAsInt()));
            }
        });
    }

    private static int innerSum(Books b, int row) {
        int sum = 0;
        for (int j = 0; j < 1000; j++) {
            sum += b.in[row * 1000 + j];
            if (b.in[row * 1000 + j] == 5) b.log.add(sum);
        }
        return sum;
    }

    @Test
    void anExitFromAnInnerLoopOfACalleeComesBackToBothLoops() {
        agrees(b -> () -> {
            for (int row = 0; row < N / 1000; row++) b.out[row] = row + innerSum(b, row) * 2;
        });
    }

    private static int depthOf(Books b, int value) {
        if (value == -3) b.log.add("deep");
        return value <= 0 ? 0 : 1 + depthOf(b, value == 13 ? -3 : value / 4);
    }

    @Test
    void aRecursionThatNeedsJavaIsMadeAgainByJava() {
        agrees(b -> () -> {
            for (int i = 0; i < N; i++) b.out[i] = depthOf(b, b.in[i]);
        });
    }

    @Test
    void everyOperationOfARangeFinishesItsIndexInJava() {
        Books b = new Books();
        int[] in = b.in;
        int[] out = b.out;
        List<Object> log = b.log;
        IntUnaryOperator body = Jit.wrap(i -> (out[i] += in[i]) > 0 && in[i] == 7 && log.add(i) ? -i : in[i]);
        int[] values = IntStream.range(0, N).map(i -> in[i] == 7 ? -i : in[i]).toArray();
        List<Report> reports = Jit.observe(() -> {
            assertEquals(Arrays.stream(values).sum(), strict.range(N).sumLong(i -> body.applyAsInt(i)));
            assertEquals(
                    Arrays.stream(values).min().orElseThrow(), strict.range(N).minDouble(i -> body.applyAsInt(i)));
            assertEquals(N / RARE, strict.range(N).parallel().count(i -> body.applyAsInt(i) < 0));
            assertArrayEquals(
                    IntStream.range(0, N).filter(i -> values[i] < 2).toArray(),
                    strict.range(N).filter(i -> body.applyAsInt(i) < 2));
            assertEquals(
                    strict.range(N).sumDouble(i -> values[i] / 7.0),
                    strict.range(N).sumDouble(i -> body.applyAsInt(i) / 7.0));
        });
        assertTrue(reports.stream().allMatch(Report::isNative), reports::toString);
        assertArrayEquals(Arrays.stream(in).map(value -> 5 * value).toArray(), out);
        assertEquals(5 * N / RARE, log.size());
    }

    private static int failing(int[] values, int index) {
        if (index == 5) throw new IllegalStateException("at " + index);
        return values[index];
    }

    private static int calling(int[] values, int index) {
        values[0] = 1;
        return failing(values, index);
    }

    private static List<String> topFrames(IntSupplier action) {
        StackTraceElement[] trace =
                assertThrows(RuntimeException.class, action::getAsInt).getStackTrace();
        return Arrays.stream(trace, 0, 2)
                .map(frame -> frame.getClassName() + "." + frame.getMethodName() + " " + frame.getFileName()
                        + frame.getLineNumber())
                .toList();
    }

    @Test
    void anExceptionAfterAStoreHasTheProgramsFrames() {
        int[] values = new int[3];
        IntUnaryOperator compiled = strict.wrap(index -> calling(values, index));
        for (int index : new int[] {4, 5}) {
            assertEquals(topFrames(() -> calling(values, index)), topFrames(() -> compiled.applyAsInt(index)));
        }
        assertTrue(Jit.explain(compiled).isNative());
    }

    @Test
    void aFailedCopyThrowsItsOwnExceptionOnceJavaIsCompiled() {
        int[] to = new int[4];
        IntUnaryOperator copy = strict.wrap(count -> {
            to[0]++;
            try {
                System.arraycopy(to, 1, to, 2, count);
                return 0;
            } catch (IndexOutOfBoundsException e) {
                return 1;
            }
        });
        for (int call = 0; call < 20_000; call++) assertEquals(call & 1, copy.applyAsInt(call % 2 * 9));
        assertTrue(Jit.explain(copy).toString().contains("(taken 10000 times)"), Jit.explain(copy)::toString);
    }

    private static final int[] BEFORE_LAZY = new int[N];

    private static final class Lazy {
        static final int SEEN = Arrays.stream(BEFORE_LAZY).sum();
    }

    @Test
    void aClassIsInitialisedWhereJavaWouldDoIt() {
        Report report = Jit.observe(() -> strict.run(() -> {
                    for (int i = 0; i < N; i++) BEFORE_LAZY[i] = i < 100 ? 1 : Lazy.SEEN;
                }))
                .getFirst();
        assertEquals(100, BEFORE_LAZY[N - 1]);
        assertTrue(report.isNative(), report::toString);
    }

    @Test
    void aLoopAfterAnExitIsNativeInTheFirstCall() {
        Books b = new Books();
        Report report = Jit.observe(() -> strict.run(() -> {
                    b.log.add("start");
                    for (int i = 0; i < N; i++) b.out[i] = b.in[i] * 3;
                }))
                .getFirst();
        assertEquals(List.of("start"), b.log);
        assertArrayEquals(Arrays.stream(b.in).map(value -> 3 * value).toArray(), b.out);
        assertTrue(report.isNative() && report.lanes() > 1, report::toString);
    }

    @Test
    void javaGivesMathNativeCodesBits() {
        double[] x = new Random(1)
                .doubles(-5, 5)
                .filter(v -> PortableMath.exp(v) != Math.exp(v))
                .limit(50)
                .toArray();
        double[] y = new double[x.length];
        List<Integer> log = new ArrayList<>();
        strict.run(() -> {
            for (int i = 0; i < x.length; i++) {
                if (i % 3 == 1) log.add(i);
                y[i] = Math.exp(x[i]);
            }
        });
        assertArrayEquals(Arrays.stream(x).map(PortableMath::exp).toArray(), y);
    }

    @Test
    void aStrictEngineRefusesAKernelThatAlwaysNeedsJava() {
        List<Integer> log = Collections.synchronizedList(new ArrayList<>());
        assertThrows(JitException.class, () -> strict.range(N).forEach(i -> log.add(i)));
        JitException refusal = assertThrows(
                JitException.class,
                () -> strict.run(() -> {
                    StringBuilder text = new StringBuilder();
                    for (int i = 0; i < N; i++) text.insert(0, i);
                    log.add(text.length());
                }));
        assertTrue(refusal.getMessage().contains("StringBuilder"), refusal::getMessage);
        assertEquals(List.of(), log);
    }

    private static int readBack(byte[] stream) {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(stream))) {
            int sum = 0;
            for (int k = 0; k < 2; k++) sum += ((Stored) in.readObject()).value();
            return sum;
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    private record Stored(int value) implements Serializable {}

    @Test
    void deserializationFindsTheProgramsClasses() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new Stored(3));
            out.writeObject(new Stored(4));
        }
        byte[] stream = bytes.toByteArray();
        agrees(b -> () -> {
            for (int i = 0; i < N; i++) {
                b.out[i] = i;
                if (b.in[i] == 1) b.total += readBack(stream);
            }
        });
    }
}
