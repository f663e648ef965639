package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.Random;

/** Fractal gradient noise into a float[][] height map, then a biome for each cell by height and slope. */
public class Terrain implements Workload {
    private static final int SIZE = 120;
    private static final int[][] GRADIENTS = {{1, 1}, {-1, 1}, {1, -1}, {-1, -1}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};

    enum Biome {
        WATER,
        BEACH,
        GRASS,
        CLIFF,
        SNOW
    }

    static final class Noise {
        private final int[] permutation = new int[512];

        Noise(Random r) {
            for (int i = 0; i < 256; i++) {
                int j = r.nextInt(i + 1);
                permutation[i] = permutation[j];
                permutation[j] = i;
            }
            System.arraycopy(permutation, 0, permutation, 256, 256);
        }

        private static float fade(float t) {
            return t * t * t * (t * (t * 6 - 15) + 10);
        }

        private static float lerp(float t, float a, float b) {
            return a + t * (b - a);
        }

        private float corner(int x, int y, float dx, float dy) {
            int[] gradient = GRADIENTS[permutation[permutation[x & 255] + (y & 255)] % GRADIENTS.length];
            return gradient[0] * dx + gradient[1] * dy;
        }

        float at(float x, float y) {
            int cx = (int) Math.floor(x), cy = (int) Math.floor(y);
            float dx = x - cx, dy = y - cy, u = fade(dx);
            return lerp(
                    fade(dy),
                    lerp(u, corner(cx, cy, dx, dy), corner(cx + 1, cy, dx - 1, dy)),
                    lerp(u, corner(cx, cy + 1, dx, dy - 1), corner(cx + 1, cy + 1, dx - 1, dy - 1)));
        }
    }

    private Noise noise;
    private int octaves = 4;
    private float scale = 0.031f, persistence = 0.5f;
    private final float[][] heights = new float[SIZE][SIZE];
    private final byte[] biomes = new byte[SIZE * SIZE];

    @Override
    public void setUp(long seed) {
        noise = new Noise(new Random(seed));
    }

    private void raise() {
        for (int y = 0; y < SIZE; y++)
            for (int x = 0; x < SIZE; x++) {
                float total = 0, amplitude = 1, frequency = scale;
                for (int octave = 0; octave < octaves; octave++) {
                    total += amplitude * noise.at(x * frequency, y * frequency);
                    amplitude *= persistence;
                    frequency *= 2;
                }
                heights[y][x] = total;
            }
    }

    private static Biome biome(float height, float slope) {
        if (height < -0.1f) return Biome.WATER;
        if (height < 0) return Biome.BEACH;
        if (slope > 0.12f) return Biome.CLIFF;
        return height > 0.45f ? Biome.SNOW : Biome.GRASS;
    }

    private void classify() {
        for (int y = 1; y < SIZE - 1; y++)
            for (int x = 1; x < SIZE - 1; x++) {
                float dx = heights[y][x + 1] - heights[y][x - 1], dy = heights[y + 1][x] - heights[y - 1][x];
                biomes[y * SIZE + x] = (byte) biome(heights[y][x], (float) Math.sqrt(dx * dx + dy * dy))
                        .ordinal();
            }
    }

    @Override
    public Object plain() {
        raise();
        classify();
        return biomes;
    }

    @Override
    public Object jitted() {
        Jit.run(this::raise);
        Jit.run(this::classify);
        return biomes;
    }
}
