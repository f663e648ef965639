package dev.culebra.bench;

import static dev.culebra.bench.Contender.CULEBRA;
import static dev.culebra.bench.Contender.JAVA;
import static dev.culebra.bench.Data.N;

import dev.culebra.Jit;
import dev.culebra.bench.Catalog.Entry;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;

/** Ordinary loops over bytes and shorts, which run in narrow lanes. */
final class ByteKernels {
    private final Data data = new Data(4 * N);
    private final byte[] a = data.bytes(), b = data.bytes(), out = new byte[4 * N];
    private final int[] total = new int[1];

    private ByteKernels() {}

    static List<Entry> all() {
        return List.of(
                entry("saturating-bytes", () -> new ByteKernels().saturatingAdd()),
                entry("alpha-blend", () -> new ByteKernels().alphaBlend()),
                entry("grey", () -> new ByteKernels().grey()),
                entry("upper-case", () -> new ByteKernels().upperCase()),
                entry("translate", () -> new ByteKernels().translate()),
                entry("encode-base64", () -> new ByteKernels().base64()),
                entry("count-byte", () -> new ByteKernels().count()),
                entry("sum-of-distances", () -> new ByteKernels().distance()),
                entry("byte-dot", () -> new ByteKernels().dot()),
                entry("mix-audio", () -> new ByteKernels().mixAudio()));
    }

    private static Entry entry(String name, Supplier<Job> job) {
        return new Entry(Group.BYTES, name, job);
    }

    private static Job job(String function, Object first, Object second, Object result, Jit.Task loop) {
        return new Job()
                .way(JAVA, () -> {
                    loop.run();
                    return result;
                })
                .way(CULEBRA, () -> {
                    Jit.run(loop);
                    return result;
                })
                .peers(function, N, first, second, result);
    }

    private Job saturatingAdd() {
        return job("saturating_add", a, b, out, () -> {
            for (int i = 0; i < N; i++) out[i] = (byte) Math.min(255, (a[i] & 255) + (b[i] & 255));
        });
    }

    private Job alphaBlend() {
        return job("alpha_blend", a, b, out, () -> {
            int alpha = b[0] & 255;
            for (int i = 0; i < N; i++) out[i] = (byte) (((a[i] & 255) * alpha + (b[i] & 255) * (255 - alpha)) / 255);
        });
    }

    private Job grey() {
        return job("grey", a, b, out, () -> {
            for (int i = 0; i < N; i++) {
                out[i] = (byte) ((77 * (a[3 * i] & 255) + 150 * (a[3 * i + 1] & 255) + 29 * (a[3 * i + 2] & 255)) >> 8);
            }
        });
    }

    private Job upperCase() {
        return job("upper_case", a, b, out, () -> {
            for (int i = 0; i < N; i++) out[i] = a[i] >= 'a' && a[i] <= 'z' ? (byte) (a[i] - 32) : a[i];
        });
    }

    private Job translate() {
        return job("translate", a, b, out, () -> {
            for (int i = 0; i < N; i++) out[i] = b[a[i] & 255];
        });
    }

    private Job base64() {
        return job("base64", a, b, out, () -> {
            for (int i = 0; i < N; i++) {
                int v = (a[3 * i] & 255) << 16 | (a[3 * i + 1] & 255) << 8 | (a[3 * i + 2] & 255);
                for (int k = 0; k < 4; k++) out[4 * i + k] = b[v >> (18 - 6 * k) & 63];
            }
        });
    }

    private Job count() {
        return job("count_byte", a, b, total, () -> {
            int count = 0;
            byte key = b[0];
            for (int i = 0; i < N; i++) if (a[i] == key) count++;
            total[0] = count;
        });
    }

    private Job distance() {
        return job("byte_distance", a, b, total, () -> {
            int sum = 0;
            for (int i = 0; i < N; i++) sum += Math.abs((a[i] & 255) - (b[i] & 255));
            total[0] = sum;
        });
    }

    private Job dot() {
        return job("byte_dot", a, b, total, () -> {
            int sum = 0;
            for (int i = 0; i < N; i++) sum += a[i] * b[i];
            total[0] = sum;
        });
    }

    private Job mixAudio() {
        short[] left = new short[N], right = new short[N], mixed = new short[N];
        ByteBuffer.wrap(a).asShortBuffer().get(left).get(right);
        return job("mix_audio", left, right, mixed, () -> {
            for (int i = 0; i < N; i++)
                mixed[i] = (short) Math.clamp(left[i] + right[i], Short.MIN_VALUE, Short.MAX_VALUE);
        });
    }
}
