package dev.culebra.bench;

import static dev.culebra.bench.Contender.CULEBRA;
import static dev.culebra.bench.Contender.JAVA;
import static dev.culebra.bench.Data.N;

import dev.culebra.Jit;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.ToIntFunction;

/** Algorithms in which each step needs the one before. They compare code generators, not vectorisers. */
final class ScalarKernels {
    private ScalarKernels() {}

    static Job fibonacci() {
        long[] in = {27}, out = new long[1];
        LongUnaryOperator fib = Jit.wrap(ScalarKernels::fib);
        return new Job()
                .way(JAVA, () -> {
                    out[0] = fib(in[0]);
                    return out;
                })
                .way(CULEBRA, () -> {
                    out[0] = fib.applyAsLong(in[0]);
                    return out;
                })
                .peers("fibonacci", 1, in, out);
    }

    private static long fib(long n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    static Job editDistance() {
        int n = 512;
        int[] text = new Data(2 * n).ints(0, 4), row = new int[n + 1], out = new int[1];
        IntUnaryOperator edits = Jit.wrap(half -> edits(text, row, half));
        return new Job()
                .way(JAVA, () -> {
                    out[0] = edits(text, row, n);
                    return out;
                })
                .way(CULEBRA, () -> {
                    out[0] = edits.applyAsInt(n);
                    return out;
                })
                .peers("edits", n, text, row, out);
    }

    /** Levenshtein distance between the two halves of {@code text}, each {@code n} long. */
    private static int edits(int[] text, int[] row, int n) {
        for (int j = 0; j <= n; j++) row[j] = j;
        for (int i = 1; i <= n; i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= n; j++) {
                int change = diagonal + (text[i - 1] == text[n + j - 1] ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(change, Math.min(diagonal, row[j - 1]) + 1);
            }
        }
        return row[n];
    }

    static Job quicksort() {
        int[] values = new Data().ints(0, 1 << 30), out = new int[N];
        return new Job()
                .way(JAVA, () -> {
                    System.arraycopy(values, 0, out, 0, N);
                    sort(out, 0, N - 1);
                    return out;
                })
                .way(CULEBRA, () -> {
                    System.arraycopy(values, 0, out, 0, N);
                    Jit.run(() -> sort(out, 0, N - 1));
                    return out;
                })
                .peers("quicksort", N, values, out);
    }

    private static void sort(int[] a, int low, int high) {
        if (low >= high) return;
        int pivot = a[(low + high) >>> 1], i = low, j = high;
        while (i <= j) {
            while (a[i] < pivot) i++;
            while (a[j] > pivot) j--;
            if (i <= j) {
                int swapped = a[i];
                a[i++] = a[j];
                a[j--] = swapped;
            }
        }
        sort(a, low, j);
        sort(a, i, high);
    }

    static Job crc32() {
        byte[] message = new Data().bytes();
        int[] table = new int[256], out = new int[1];
        for (int value = 0; value < 256; value++) {
            int crc = value;
            for (int bit = 0; bit < 8; bit++) crc = (crc & 1) == 0 ? crc >>> 1 : (crc >>> 1) ^ 0xedb88320;
            table[value] = crc;
        }
        ToIntFunction<byte[]> crc = Jit.wrap(bytes -> crc(bytes, table));
        return new Job()
                .way(JAVA, () -> {
                    out[0] = crc(message, table);
                    return out;
                })
                .way(CULEBRA, () -> {
                    out[0] = crc.applyAsInt(message);
                    return out;
                })
                .peers("crc32_table", N, message, table, out);
    }

    private static int crc(byte[] message, int[] table) {
        int crc = -1;
        for (byte b : message) crc = table[(crc ^ b) & 255] ^ (crc >>> 8);
        return ~crc;
    }
}
