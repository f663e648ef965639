package dev.culebra.classfile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Report;
import java.io.Serializable;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Lambdas that are not serializable, as Kotlin's are and most of Java's. A strict engine proves that they compile. */
class PlainLambdasTest {
    private static final Engine STRICT = Jit.engine().strict();

    private record Point(long x) {
        double half() {
            return x / 2.0;
        }
    }

    private interface Wide {
        double of(long a, double b, byte c, Object d, char e, float f, boolean g, Integer h);
    }

    private interface Narrowed extends Function<Integer, Integer> {
        @Override
        Integer apply(Integer x);
    }

    private int scale = 3;

    private long scaled(long x) {
        return x * scale;
    }

    private static void agrees(IntToLongFunction plain) {
        assertFalse(plain instanceof Serializable);
        long expected = IntStream.range(-5, 40).mapToLong(plain).sum();
        assertEquals(expected, STRICT.range(-5, 40).sumLong(i -> plain.applyAsLong(i)));
        assertEquals(plain.applyAsLong(7), STRICT.wrap(plain).applyAsLong(7));
    }

    @Test
    void capturesOfEveryWidthArrive() {
        long wide = System.nanoTime();
        double real = wide % 7;
        byte narrow = (byte) wide;
        int[] table = {3, 5};
        agrees(i -> wide + (long) (real * i) + narrow + table[i & 1] * scale);
    }

    @Test
    void everyKindOfMethodReferenceIsFollowed() {
        IntUnaryOperator other = x -> x * x;
        IntFunction<Point> make = Point::new;
        ToDoubleFunction<Point> half = Point::half;
        ToIntFunction<Long> unbox = Long::intValue;
        agrees(Long::reverse);
        agrees(i -> unbox.applyAsInt(i + (5L << 32)));
        agrees(this::scaled);
        agrees(other::applyAsInt);
        agrees(i -> (long) (4 * half.applyAsDouble(make.apply(i))));
    }

    @Test
    void argumentsAndResultsAreConvertedAsJavaDoes() {
        Function<Integer, Long> boxed = this::scaled;
        Narrowed bridged = x -> x + 1;
        Function<Integer, Integer> erased = bridged;
        Wide wide = (a, b, c, d, e, f, g, h) -> a + 2 * b + 3 * c + (Integer) d + 5 * e + 6 * f + (g ? 7 : 8) * h;
        agrees(i -> boxed.apply(i) + erased.apply(i) * bridged.apply(-i));
        agrees(i -> (long) wide.of(i, i + 1, (byte) 2, i * 3, 'a', i / 2f, i > 3, i - 9));
    }

    @Test
    @SuppressWarnings({"unchecked", "rawtypes"})
    void anArgumentOfTheWrongClassThrows() {
        Function<Integer, Long> typed = this::scaled;
        Function raw = STRICT.wrap(typed);
        assertEquals(6L, raw.apply(2));
        assertThrows(ClassCastException.class, () -> raw.apply(2L));
        assertThrows(NullPointerException.class, () -> raw.apply(null));
    }

    @Test
    void aLoopThatCallsOneRunsInLanesAndIsReportedAtItsLine() {
        double[] x = new double[100];
        DoubleUnaryOperator f = v -> v < 1 ? v + 2 : v;
        Report report = Jit.observe(() -> STRICT.range(x.length).forEach(i -> x[i] = f.applyAsDouble(x[i])))
                .getFirst();
        assertTrue(report.isNative() && report.lanes() > 1, report::toString);
        assertTrue(Jit.explain(STRICT.wrap(f)).toString().startsWith("applyAsDouble at PlainLambdasTest.java:"));
    }

    @Test
    void aLambdaWrittenInTheCallIsStillSerializable() {
        LongBinaryOperator written = Jit.wrap((a, b) -> a + b);
        LongBinaryOperator plain = (a, b) -> a + b;
        assertInstanceOf(Serializable.class, written);
        assertFalse(Jit.wrap(plain) instanceof Serializable);
    }

    @Test
    void oneThatCannotBeReadRunsAsJava() {
        Function<Long, Integer> unboxing = Long::intValue;
        IntUnaryOperator composed = IntUnaryOperator.identity().andThen(x -> x + 1);
        assertEquals(5, Jit.wrap(unboxing).apply(5L));
        assertEquals(10, Jit.range(4).sumLong(i -> composed.applyAsInt(i)));
        JitException refusal =
                assertThrows(JitException.class, () -> STRICT.range(4).sumLong(i -> composed.applyAsInt(i)));
        assertTrue(refusal.getMessage().contains("Write one lambda"), refusal::getMessage);
    }
}
