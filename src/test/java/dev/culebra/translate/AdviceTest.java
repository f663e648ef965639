package dev.culebra.translate;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.classfile.Refusal;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A remedy fits its construct, and for code of the JDK it fits the method that the user has called. */
class AdviceTest {
    private static void advises(String remedy, Oracle.Code code) {
        Refusal refusal = assertThrows(Refusal.class, () -> Oracle.translate(code, d -> {}));
        assertTrue(refusal.advice().contains(remedy), refusal::getMessage);
    }

    @Test
    void eachKindOfJdkCallHasItsOwnRemedy() {
        Map<Integer, Integer> map = new HashMap<>();
        Deque<Integer> queue = new ArrayDeque<>();
        AtomicLong counter = new AtomicLong();
        Random random = new Random(1);
        ByteBuffer buffer = ByteBuffer.allocate(8);
        List<Integer> locked = Collections.synchronizedList(new ArrayList<>());
        advises("ArrayList", (n, d) -> locked.add(n));
        advises("StringBuilder", (n, d) -> {
            String text = "";
            for (int i = 0; i < n; i++) text += d.ints[i];
            return text;
        });
        advises("inside it", (n, d) -> {
            IntStream stream = Arrays.stream(d.ints);
            for (int i = 0; i < n; i++) stream = stream.map(x -> x + 1);
            return stream.sum();
        });
        advises("number the keys", (n, d) -> map.put(n, n));
        advises("an index for each end", (n, d) -> queue.add(n));
        advises("Count in a local variable", (n, d) -> counter.incrementAndGet());
        advises("SplittableRandom", (n, d) -> random.nextInt());
        advises("ThreadLocalRandom", (n, d) -> Math.random());
        advises("single values", (n, d) -> buffer.compact());
        advises("append the parts", (n, d) -> String.format("%d", n));
        advises("charAt", (n, d) -> Pattern.matches("a", "b"));
        Set<Integer> set = new HashSet<>();
        advises("Start the stream from", (n, d) -> set.stream());
    }

    @Test
    void aProxyRunsThroughAnExitAndTheReportSaysHowToAvoidThat() {
        IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {IntUnaryOperator.class}, (self, method, x) -> -(int) x[0]);
        int[] out = new int[3000];
        Report report = Jit.observe(() -> Jit.engine().strict().run(() -> {
                    for (int i = 0; i < out.length; i++) out[i] = i % 1000 == 7 ? proxy.applyAsInt(i) : i;
                }))
                .getFirst();
        assertArrayEquals(
                IntStream.range(0, 3000).map(i -> i % 1000 == 7 ? -i : i).toArray(), out);
        assertTrue(
                report.isNative() && report.toString().matches("(?s).*through a proxy.*getSingletonTarget.*"),
                report::toString);
    }
}
