package dev.culebra.bench.everyday;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Loops over flat arrays that stay scalar, or gain little, for the way that they are written. */
public final class Forms extends Everyday {
    static final byte[] DIGITS =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".getBytes(StandardCharsets.US_ASCII);
    int stride = 1, width = 11;

    public Forms() {
        int n = 8192;
        double[] x = doubles(n, -1, 1, 1), y = doubles(n, -1, 1, 2), out = new double[n], slope = new double[n];
        int[] indices = new int[n];

        int[] weight = ints(100, 20, 200, 1), value = ints(100, 1, 500, 2), best = new int[5001];
        add("knapsack", best, () -> {
            for (int i = 0; i < weight.length; i++)
                for (int room = best.length - 1; room >= weight[i]; room--)
                    best[room] = Math.max(best[room], best[room - weight[i]] + value[i]);
        });
        add("low-else-high", () -> {
            double low = x[0], high = x[0];
            for (double v : x)
                if (v < low) low = v;
                else if (v > high) high = v;
            answer[0] = high - low;
        });
        boolean[] missing = new boolean[n];
        for (int i = 0; i < n; i++) missing[i] = y[i] > 0.3;
        add("spread", out, () -> {
            for (int i = 0, k = 0; i < n; i++) out[i] = missing[i] ? 0 : x[k++];
        });
        add("select-by-adding", () -> clear(indices), () -> Arrays.copyOf(indices, (int) answer[0]), () -> {
            int k = 0;
            for (int i = 0; i < n; i++) {
                indices[k] = i;
                k += x[i] > y[i] ? 1 : 0;
            }
            answer[0] = k;
        });
        long[] bitmap = new long[n / 64];
        add("bitmap", bitmap, () -> {
            for (int i = 0; i < n; i++) if (x[i] > y[i]) bitmap[i >>> 6] |= 1L << i;
        });
        float[] f = floats(n, 3), g = new float[n];
        add("unrolled-by-hand", g, () -> {
            for (int i = 0; i < n; i += 5) {
                if (i + 5 > n) break;
                g[i] += 3 * f[i];
                g[i + 1] += 3 * f[i + 1];
                g[i + 2] += 3 * f[i + 2];
                g[i + 3] += 3 * f[i + 3];
                g[i + 4] += 3 * f[i + 4];
            }
        });
        add("stride-of-one", g, () -> {
            for (int i = 0, count = n / stride; i < count; i++) g[i * stride] += 2 * f[i];
        });
        add(
                "two-statements",
                () -> {
                    clear(out);
                    clear(slope);
                },
                () -> List.of(out, slope),
                () -> {
                    for (int i = 1; i < n - 1; i++) {
                        slope[i] = out[i - 1] / (1 + x[i] * x[i]);
                        out[i] = Math.sqrt(out[i + 1] + 2 + y[i]);
                    }
                });
        int[] counts = ints(n, 0, 100, 4), offsets = new int[n + 1];
        add("prefix-sum", offsets, () -> {
            for (int i = 0; i < n; i++) offsets[i + 1] = offsets[i] + counts[i];
        });

        byte[] raw = bytes(30_000, 5), text = new byte[40_000], other = bytes(30_000, 6), blend = new byte[30_000];
        add("base64", text, () -> {
            for (int i = 0, j = 0; i + 2 < raw.length; i += 3) {
                int v = (raw[i] & 255) << 16 | (raw[i + 1] & 255) << 8 | raw[i + 2] & 255;
                text[j++] = DIGITS[v >>> 18];
                text[j++] = DIGITS[v >>> 12 & 63];
                text[j++] = DIGITS[v >>> 6 & 63];
                text[j++] = DIGITS[v & 63];
            }
        });
        add("saturating-add", blend, () -> {
            for (int i = 0; i < raw.length; i++) blend[i] = (byte) Math.min(255, (raw[i] & 255) + (other[i] & 255));
        });
        add("byte-distance", () -> {
            int sum = 0;
            for (int i = 0; i < raw.length; i++) sum += Math.abs((raw[i] & 255) - (other[i] & 255));
            answer[0] = sum;
        });
        add("polynomial-hash", () -> {
            int hash = 1;
            for (byte b : raw) hash = 31 * hash + b;
            answer[0] = hash;
        });
        long[] packed = new SplittableRandom(7).longs(2000).toArray();
        add("unpack-bits", indices, () -> {
            for (int i = 0; i < n; i++) {
                int bit = i * width, shift = bit & 63;
                long v = packed[bit >>> 6] >>> shift;
                if (shift + width > 64) v |= packed[(bit >>> 6) + 1] << (64 - shift);
                indices[i] = (int) (v & (1L << width) - 1);
            }
        });
    }
}
