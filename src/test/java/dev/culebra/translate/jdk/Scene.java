package dev.culebra.translate.jdk;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** What the kernels that test stand-ins read and write. A seed gives the same scene each time. */
final class Scene {
    record Reading(int sensor, double value) {}

    private static final double[] ODD = {
        Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0, Double.MAX_VALUE, 1e100, -1e100
    };

    final long seed;
    /** These two numbers are mostly small, and now and then negative or past the end of the arrays. */
    final int n;

    final int k;
    final int[] ints;
    final long[] longs;
    final double[] doubles;
    final byte[] bytes;
    final int[] out;
    final String text;
    final String[] words;
    final Reading[] readings;
    final List<Reading> fixed;
    final List<Reading> growing;
    final List<Object> results = new ArrayList<>();
    final StringBuilder builder = new StringBuilder("<");
    final BitSet bits;
    final BitSet otherBits;
    final ByteBuffer buffer;
    final SplittableRandom splittable;
    final Random shared;

    /** This is a hash of the calls of {@link #note}, in their order. */
    long trace;

    Scene(long seed) {
        this.seed = seed;
        SplittableRandom random = new SplittableRandom(seed);
        int size = random.nextInt(5) == 0 ? random.nextInt(3) : random.nextInt(40, 90);
        n = random.nextInt(-1, size + 3);
        k = random.nextInt(-1, 9);
        ints = random.ints(size, -20, 100).toArray();
        longs = random.longs(size).toArray();
        doubles = random.doubles(size, -1, 1)
                .map(x -> Math.scalb(x, random.nextInt(-30, 30)))
                .toArray();
        for (int odd = random.nextInt(-3, 4); odd > 0 && size > 0; odd--)
            doubles[random.nextInt(size)] = ODD[random.nextInt(ODD.length)];
        bytes = new byte[4 * size];
        random.nextBytes(bytes);
        out = new int[size];
        text = Arrays.toString(ints);
        words = text.split(",", -1);
        readings = IntStream.range(0, size)
                .mapToObj(i -> new Reading(ints[i] % 7, doubles[i]))
                .toArray(Reading[]::new);
        fixed = List.of(readings);
        growing = new ArrayList<>(fixed);
        bits = new BitSet(random.nextInt(200));
        for (int bit : ints) if (bit >= 0) bits.set(bit);
        otherBits = random.nextInt(4) == 0 ? bits : BitSet.valueOf(longs);
        buffer = (random.nextBoolean() ? ByteBuffer.allocate(bytes.length) : ByteBuffer.allocateDirect(bytes.length))
                .put(bytes)
                .position(random.nextInt(size + 1))
                .order(random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        splittable = random.split();
        shared = new Random(seed);
    }

    /** Records that a value has come by, and gives it. */
    int note(int value) {
        trace = 31 * trace + value + 1;
        return value;
    }

    /** Shows all that a kernel could have changed. It draws from the generators, so it can be called only once. */
    String state() {
        Object[] all = {
            ints,
            longs,
            doubles,
            bytes,
            out,
            growing.size(),
            results.toArray(),
            builder,
            builder.capacity(),
            trace,
            bits,
            bits.size(),
            otherBits,
            otherBits.size(),
            buffer,
            buffer.order(),
            buffer.duplicate().clear().hashCode(),
            splittable.nextLong(),
            shared.nextLong()
        };
        return Arrays.deepToString(all);
    }
}
