package dev.culebra.engine;

import static dev.culebra.engine.Kernels.assertNative;
import static dev.culebra.engine.Kernels.coldAndHot;
import static dev.culebra.engine.Kernels.only;
import static dev.culebra.engine.Kernels.warnings;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Report;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;

/** {@code wrap}, {@code compile} and {@code explain}, and what happens when they cannot compile. */
class WrapTest {
    interface Narrow {
        short mix(boolean z, byte b, char c, short s, float f);
    }

    interface Wide {
        double sum(int a, long b, int c, long d, int e, long f, int g, long h, double x, float y);
    }

    interface Checked {
        int half(int x) throws IOException;
    }

    interface Counter extends Function<Integer, Integer> {
        @Override
        Integer apply(Integer x);

        default int twice(int x) {
            return apply(apply(x));
        }
    }

    private static volatile int shared = 7;

    @Test
    void compilesAtTheFirstCall() throws Throwable {
        LongBinaryOperator f = Jit.wrap((a, b) -> a * a - b * b);
        coldAndHot(() -> {
            assertEquals(-5, f.applyAsLong(2, 3));
            assertEquals(-7, f.applyAsLong(3, 4));
        });
        Report report = Jit.explain(f);
        assertEquals("", report.reason());
        assertTrue(report.bytecode().contains("lmul") && report.ir().contains("mul"), report::bytecode);
        assertTrue(report.assembly().contains("imul"), report::assembly);
        assertEquals(-9, (long) report.handle().invokeExact(4L, 5L));
    }

    @Test
    void passesEveryTypeInRegistersAndBeyondThem() {
        Narrow narrow = Jit.wrap((z, b, c, s, f) -> (short) (z ? b * c + s : f));
        Wide wide = Jit.wrap((a, b, c, d, e, f, g, h, x, y) -> a - b + 2L * c - d + 3L * e - f + 4L * g - h + x / y);
        BiFunction<Long, Double, Boolean> boxed = Jit.wrap((a, b) -> a < b);
        IntSupplier nothing = Jit.wrap(() -> 42);
        coldAndHot(() -> {
            assertEquals((short) (-3 * 65535 - 2), narrow.mix(true, (byte) -3, (char) 65535, (short) -2, 0));
            assertEquals((short) -1, narrow.mix(false, (byte) 0, 'a', (short) 0, -1.5f));
            assertEquals(1 - 2 + 6 - 4 + 15 - 6 + 28 - 8 + 4.5, wide.sum(1, 2, 3, 4, 5, 6, 7, 8, 9, 2));
            assertEquals(List.of(true, false), List.of(boxed.apply(1L, 1.5), boxed.apply(2L, 1.5)));
            assertEquals(42, nothing.getAsInt());
        });
    }

    @Test
    void sharesCodeAmongCapturedValues() {
        List<Report> reports = assertNative(() -> {
            for (int k = 0; k < 100; k++) assertEquals(3 * k, times(k).applyAsInt(3));
        });
        assertEquals(1, reports.size());
    }

    private static IntUnaryOperator times(int k) {
        return Jit.wrap(x -> k * x);
    }

    @Test
    void keepsInterfacesBridgesAndDefaultMethods() {
        Counter counter = Jit.wrap((Counter & RandomAccess & Serializable) x -> x + 1);
        Function<Integer, Integer> general = counter;
        assertInstanceOf(RandomAccess.class, counter);
        coldAndHot(() -> assertEquals(List.of(3, 2), List.of(counter.twice(1), general.apply(1))));
    }

    @Test
    void throwsCheckedExceptionsAsTheyAre() {
        Checked f = Jit.wrap(x -> {
            if (x % 2 != 0) throw new IOException("odd: " + x);
            return x / 2;
        });
        assertNative(() -> assertEquals(
                "odd: 3", assertThrows(IOException.class, () -> f.half(3)).getMessage()));
    }

    @Test
    void isInlinedByAKernelThatCallsIt() {
        DoubleUnaryOperator square = Jit.wrap(x -> x * x);
        coldAndHot(() -> assertEquals(14, Jit.range(4).sumDouble(i -> square.applyAsDouble(i))));
        assertEquals(
                1,
                Jit.observe(() -> Jit.range(4).sumDouble(i -> square.applyAsDouble(i)))
                        .size());
    }

    @Test
    void wrappingAgainChangesTheOptions() {
        IntUnaryOperator inner = Jit.wrap(x -> x + 1);
        IntUnaryOperator outer =
                (IntUnaryOperator) Jit.engine().isa(Isa.INTERPRETER).wrap((Serializable) inner);
        Report report = only(() -> assertEquals(2, outer.applyAsInt(1)));
        assertTrue(!report.isNative() && report.ir().contains("add"), report::toString);
    }

    @Test
    void isWrappedAgainWhenItIsDeserialized() throws Exception {
        long k = 5;
        LongUnaryOperator f = Jit.engine().isa(Isa.AVX2).wrap(x -> x * k);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(f);
        var copy =
                (LongUnaryOperator) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        assertNative(() -> assertEquals(15, copy.applyAsLong(3)));
        assertTrue(Jit.explain(copy).toString().contains("AVX2"));
    }

    @Test
    void explainsBeforeAnyCallAndCompilesOnlyOnce() {
        ToIntFunction<int[]> f = Jit.wrap(a -> a[0] + a.length);
        Report before = Jit.explain(f);
        assertTrue(before.isNative(), before::toString);
        assertEquals(
                before.assembly(),
                only(() -> assertEquals(7, f.applyAsInt(new int[] {5, 6}))).assembly());
        assertEquals(before.assembly(), Jit.explain(f).assembly());
        assertThrows(IllegalArgumentException.class, () -> Jit.explain("text"));
    }

    @Test
    void fallsBackWithOneWarning() {
        IntUnaryOperator f = Jit.wrap(x -> x + shared);
        List<String> warnings = warnings(() -> {
            for (int k = 0; k < Kernels.CALLS; k++) assertEquals(k + 7, f.applyAsInt(k));
        });
        assertEquals(1, warnings.size());
        assertTrue(warnings.get(0).matches("(?s).*WrapTest.java:\\d+.*volatile.*"), warnings::toString);
        Report report = only(() -> assertEquals(7, f.applyAsInt(0)));
        assertTrue(!report.isNative() && report.reason().contains("volatile"), report::toString);
        assertThrows(JitException.class, report::handle);
    }

    @Test
    void aStrictEngineThrowsBeforeAnyEffect() {
        int[] out = new int[1];
        for (int k = 0; k < Kernels.CALLS; k++) {
            assertThrows(
                    JitException.class,
                    () -> Jit.engine().strict().run(() -> {
                        out[0] = 1;
                        shared = 7;
                    }));
        }
        assertEquals(0, out[0]);
    }

    @Test
    void turnedOffItIsSilentEvenIfStrict() {
        IntBinaryOperator f = Jit.engine().strict().isa(Isa.JAVA).wrap((a, b) -> a - b);
        assertEquals(List.of(), warnings(() -> {
            for (int k = 0; k < Kernels.CALLS; k++) assertEquals(k - 1, f.applyAsInt(k, 1));
        }));
        assertFalse(only(() -> assertEquals(0, f.applyAsInt(0, 0))).isNative());
    }

    @Test
    void handsBackWhatIsNotALambda() {
        final class Plain implements IntSupplier, Serializable {
            private static final long serialVersionUID = 1;

            @Override
            public int getAsInt() {
                return 1;
            }
        }
        Plain plain = new Plain();
        assertEquals(1, warnings(() -> assertSame(plain, Jit.wrap(plain))).size());
        assertTrue(Jit.explain(plain).reason().contains("not a lambda"));
        assertThrows(JitException.class, () -> Jit.engine().strict().wrap(plain));
    }

    @Test
    void compilesAStaticMethodOrThrows() throws Throwable {
        MethodHandle floorMod = Jit.compile(Math.class.getMethod("floorMod", long.class, int.class));
        for (int k = 0; k < Kernels.CALLS; k++)
            assertEquals(Math.floorMod(-k, 7), (int) floorMod.invokeExact((long) -k, 7));
        assertNative(() -> assertThrows(ArithmeticException.class, () -> floorMod.invoke(1L, 0)));
        assertThrows(JitException.class, () -> Jit.compile(System.class.getMethod("nanoTime")));
        assertThrows(JitException.class, () -> Jit.compile(Object.class.getMethod("hashCode")));
    }

    private static final class Late {
        static final int[] TABLE = {3, 1, 4};
        static int offset = TABLE.length;
    }

    static int lookUp(int k) {
        return Late.TABLE[k] + Late.offset;
    }

    private static final class Broken {
        static int value = Integer.parseInt("five") + shared;
    }

    @Test
    void aStrictEngineShowsWhyAClassFailedToInitialise() {
        int[] out = new int[1];
        // After a store, the rare path cannot be left to Java.
        IntUnaryOperator f = Jit.engine().strict().wrap(x -> {
            out[0] = x;
            return x < 0 ? Broken.value : x;
        });
        assertNative(() -> assertEquals(1, f.applyAsInt(1)));
        Error thrown = assertThrows(ExceptionInInitializerError.class, () -> f.applyAsInt(-1));
        assertInstanceOf(NumberFormatException.class, thrown.getCause());
    }

    @Test
    void compileInitialisesTheClassesThatItNeeds() throws Throwable {
        assertEquals(7, (int) Jit.compile(WrapTest.class.getDeclaredMethod("lookUp", int.class))
                .invokeExact(2));
    }
}
