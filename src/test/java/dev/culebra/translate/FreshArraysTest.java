package dev.culebra.translate;

import static dev.culebra.translate.Oracle.agrees;
import static dev.culebra.translate.Oracle.agreesWithExits;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.culebra.Jit;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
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
        agreesWithExits(d -> {}, (n, d) -> {
            int[] made = new int[n];
            made[0] = n;
            if (n == 3) made[1] = Integer.toString(n).length();
            return made;
        });
    }

    @Test
    void eachRowOfANestedOneIsItsOwn() {
        agrees((n, d) -> {
            int[][] split = new int[2][n];
            for (int i = 0; i < n; i++) split[d.ints[i] & 1][i] = i + 1;
            return split;
        });
        agrees((n, d) -> {
            boolean[][][] cube = new boolean[2][2][n];
            for (int i = 0; i < n; i++) cube[d.ints[i] & 1][1][i] = true;
            return cube;
        });
        agrees((n, d) -> {
            long[][] sums = new long[3][5000 + n];
            for (int x : d.ints) for (int k = 0; k < 3; k++) sums[k][x & 3] += k * x;
            return sums[0][3] + 10 * sums[1][3] + 100 * sums[2][3];
        });
    }

    private static int[] filled(int length, int value) {
        int[] made = new int[length];
        Arrays.fill(made, value);
        return made;
    }

    @Test
    void eachAllocationIsItsOwn() {
        agrees((n, d) -> new int[][] {filled(n, 1), filled(n, 2)});
        agrees((n, d) -> {
            int[] first = filled(n + 40, 1);
            int[][] all = {first, first.clone(), Arrays.copyOf(first, n + 41), Arrays.copyOfRange(first, 1, n + 40)};
            for (int k = 0; k < all.length; k++) all[k][k] = 7;
            return all;
        });
    }

    @Test
    @SuppressWarnings("ArrayEquals")
    void theyKeepTheirIdentity() {
        agrees((n, d) -> {
            boolean[] now = new boolean[n];
            boolean[] next = new boolean[n];
            boolean[] first = now;
            for (int i = 0; i < n; i++) {
                next[i] = !now[i / 2];
                boolean[] spare = now;
                now = next;
                next = spare;
            }
            return new Object[] {now, new IdentityTest.Both(first, now), first == now, now == d.flags};
        });
    }

    private static int queens(boolean[] taken, int[] columns, int row) {
        if (row == columns.length) return 1;
        int count = 0;
        for (int column = 0; column < taken.length; column++) {
            if (taken[column] || (row > 0 && Math.abs(columns[row - 1] - column) < 2)) continue;
            taken[column] = true;
            columns[row] = column;
            count += queens(taken, columns, row + 1);
            taken[column] = false;
        }
        return count;
    }

    @Test
    void recursionMayWriteThem() {
        agrees((n, d) -> {
            int[] columns = new int[Math.min(n, 5)];
            d.count = queens(new boolean[columns.length], columns, 0);
            return columns;
        });
    }

    @Test
    void theLengthMayBeComputed() {
        agrees((n, d) -> {
            int count = 0;
            for (int x : d.ints) if (x > n) count++;
            int[] larger = new int[count];
            for (int x : d.ints) if (x > n) larger[--count] = x;
            return larger;
        });
    }

    @Test
    void oneIsMadeOnlyWhereJavaWouldMakeIt() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int[] keys = {1, -1};
        IntUnaryOperator lookUp = Jit.engine().strict().wrap(k -> keys[k] >= 0 ? keys[k] : filled(1 << 20, 5)[k]);
        assertEquals(5, lookUp.applyAsInt(1));
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int call = 0; call < 100; call++) assertEquals(1, lookUp.applyAsInt(0));
        assertTrue(threads.getCurrentThreadAllocatedBytes() - before < 4 << 20);
        assertTrue(Jit.explain(lookUp).isNative());
    }

    @Test
    void oneThatDoesNotFitThrowsAfterTheStoresBeforeIt() {
        int[] out = {0};
        IntFunction<long[]> maker = Jit.engine().strict().wrap(n -> new long[out[0] = n]);
        assertEquals(3, maker.apply(3).length);
        assertThrows(OutOfMemoryError.class, () -> maker.apply(Integer.MAX_VALUE));
        assertEquals(Integer.MAX_VALUE, out[0]);
    }

    @Test
    void badArgumentsOnAPathThatIsNotTakenAreNoFault() {
        agrees((n, d) -> d.flags.length + d.longs.length > 8 ? Arrays.copyOfRange(d.longs, 6, 8)[1] : n);
        agreesWithExits(d -> {}, (n, d) -> {
            int[] small = {n, n};
            d.out[0] = 1;
            return switch (n) {
                case -1 -> Arrays.copyOfRange(d.ints, 9, 11)[0];
                case 0 -> Arrays.copyOfRange(small, 3, 4)[0];
                case 1 -> Arrays.copyOfRange(small, -1, 1)[0];
                case 2 -> Arrays.copyOf(small, -1)[0];
                case 3 -> new int[2][-1].length;
                case 4 -> new int[0][3][1].length + small[2];
                case 5 -> "abc".substring(2, 1).length();
                case 7 -> Character.digit('a', -n) + Character.digit(n, 99) + Character.toUpperCase(-5);
                case 8 -> Integer.parseInt("x");
                default -> {
                    System.arraycopy(small, 1, d.out, 0, -2);
                    yield 0;
                }
            };
        });
    }

    @Test
    void oneThatALoopMakesIsCopiedOut() {
        agrees((n, d) -> {
            for (int i = 0; i < n; i++) {
                int[] made = new int[n];
                made[i] = n;
                if (i == 2) return made;
            }
            return null;
        });
    }
}
