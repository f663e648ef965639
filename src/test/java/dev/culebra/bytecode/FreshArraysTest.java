package dev.culebra.bytecode;

import static dev.culebra.bytecode.Oracle.agrees;
import static dev.culebra.bytecode.Oracle.agreesWithRedo;
import static dev.culebra.bytecode.Oracle.refuses;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** Arrays that a kernel makes and that cannot stay on the native stack. */
class FreshArraysTest {
    private static boolean[] composites(int limit) {
        boolean[] isComposite = new boolean[limit];
        for (int i = 2; i * i < limit; i++) {
            for (int k = i * i; k < limit; k += i) isComposite[k] = true;
        }
        return isComposite;
    }

    @Test
    void theyMayBeReturned() {
        agrees((n, d) -> {
            double[] scaled = new double[n];
            for (int i = 0; i < n; i++) scaled[i] = d.ints[i] * 0.5;
            return scaled;
        });
        agrees((n, d) -> composites(n * 3));
        agrees((n, d) -> {
            boolean[] made = composites(n);
            return n > 3 ? made : d.flags;
        });
        agrees((n, d) -> {
            long[] powers = new long[200];
            for (int i = 0; i < 200; i++) powers[i] = (long) n << i;
            return powers;
        });
    }

    @Test
    void theyMayBeLarge() {
        IntUnaryOperator primes = Jit.engine().strict().wrap(limit -> {
            int count = -2;
            for (boolean isComposite : composites(limit)) if (!isComposite) count++;
            return count;
        });
        assertEquals(25, primes.applyAsInt(100));
        assertEquals(78_498, primes.applyAsInt(1_000_000));
        assertTrue(Jit.explain(primes).isNative());
    }

    @Test
    void everyCallHasItsOwn() {
        IntFunction<int[]> counted = Jit.engine().strict().wrap(n -> {
            int[] counts = new int[n];
            for (int i = 0; i < n; i++) counts[i / 2]++;
            return counts;
        });
        int[] first = counted.apply(3);
        for (int call = 0; call < 20_000; call++) assertArrayEquals(new int[] {2, 2, 0, 0}, counted.apply(4));
        assertArrayEquals(new int[] {2, 1, 0}, first);
    }

    @Test
    void aStoreIntoOneStillAllowsARedo() {
        agreesWithRedo(d -> {}, (n, d) -> {
            int[] made = new int[n];
            made[0] = n;
            if (n == 3) made[1] = Integer.toString(n).length();
            return made;
        });
    }

    @Test
    void oneThatALoopMakesIsNotHandedOut() {
        refuses("a local int[]", (n, d) -> {
            for (int i = 0; i < n; i++) {
                int[] made = new int[n];
                if (d.ints[i] == 0) return made;
            }
            return null;
        });
    }
}
