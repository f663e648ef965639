package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.Random;

/** ARGB to 8-bit luma, a 3x3 convolution with edge handling, then a gamma table blended back over the original. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public class ImageFilter implements Workload {
    enum Edge {
        CLAMP,
        WRAP,
        ZERO
    }

    record Kernel(int radius, float[] weights) {
        Kernel {
            if (weights.length != (2 * radius + 1) * (2 * radius + 1))
                throw new IllegalArgumentException("kernel is not square");
        }
    }

    static final class Gray {
        final int width, height;
        final byte[] pixels;

        Gray(int width, int height) {
            this.width = width;
            this.height = height;
            this.pixels = new byte[width * height];
        }

        int get(int x, int y, Edge edge) {
            if (x >= 0 && x < width && y >= 0 && y < height) return pixels[y * width + x] & 0xff;
            return switch (edge) {
                case CLAMP -> pixels[Math.clamp(y, 0, height - 1) * width + Math.clamp(x, 0, width - 1)] & 0xff;
                case WRAP -> pixels[Math.floorMod(y, height) * width + Math.floorMod(x, width)] & 0xff;
                case ZERO -> 0;
            };
        }

        void set(int x, int y, int value) {
            pixels[y * width + x] = (byte) (value < 0 ? 0 : value > 255 ? 255 : value);
        }
    }

    private static final byte[] GAMMA = new byte[256];

    static {
        for (int i = 0; i < 256; i++) GAMMA[i] = (byte) Math.round(255 * StrictMath.pow(i / 255.0, 1 / 2.2));
    }

    private int width = 250, height = 160, opacity = 96;
    private Edge edge = Edge.CLAMP;
    private Kernel kernel;
    private int[] argb, plainOut, jitOut;
    private Gray luma, sharp;

    @Override
    public void setUp(long seed) {
        argb = new Random(seed).ints((long) width * height).toArray();
        kernel = new Kernel(1, new float[] {-0.1f, -0.3f, -0.1f, -0.3f, 2.6f, -0.3f, -0.1f, -0.3f, -0.1f});
        luma = new Gray(width, height);
        sharp = new Gray(width, height);
        plainOut = new int[argb.length];
        jitOut = new int[argb.length];
    }

    private static int luminance(int p) {
        return (77 * (p >> 16 & 0xff) + 150 * (p >> 8 & 0xff) + 29 * (p & 0xff) + 128) >> 8;
    }

    private int convolve(Gray src, int x, int y) {
        float acc = 0;
        int k = 0, r = kernel.radius();
        for (int dy = -r; dy <= r; dy++)
            for (int dx = -r; dx <= r; dx++) acc += kernel.weights()[k++] * src.get(x + dx, y + dy, edge);
        return Math.round(acc);
    }

    private int blend(int p, int gray) {
        if (p >>> 24 == 0) return 0;
        int result = p & 0xff000000;
        for (int shift = 0; shift < 24; shift += 8)
            result |= ((p >> shift & 0xff) * (255 - opacity) + gray * opacity) / 255 << shift;
        return result;
    }

    @Override
    public Object plain() {
        for (int i = 0; i < argb.length; i++) luma.pixels[i] = (byte) luminance(argb[i]);
        for (int y = 0; y < height; y++) for (int x = 0; x < width; x++) sharp.set(x, y, convolve(luma, x, y));
        for (int i = 0; i < argb.length; i++) plainOut[i] = blend(argb[i], GAMMA[sharp.pixels[i] & 0xff] & 0xff);
        return plainOut;
    }

    @Override
    public Object jitted() {
        Jit.range(argb.length).forEach(i -> luma.pixels[i] = (byte) luminance(argb[i]));
        Jit.range(width * height).forEach(i -> {
            int x = i % width, y = i / width;
            sharp.set(x, y, convolve(luma, x, y));
        });
        Jit.range(argb.length).forEach(i -> jitOut[i] = blend(argb[i], GAMMA[sharp.pixels[i] & 0xff] & 0xff));
        return jitOut;
    }
}
