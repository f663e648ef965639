package dev.culebra.programs;

import java.util.SplittableRandom;

/** A source of numbers: small ones that often compare equal, or wide ones, with some share of edge cases. */
public final class Values {
    private static final long[] INTEGER_EDGES = {
        0,
        1,
        -1,
        2,
        31,
        32,
        63,
        64,
        127,
        128,
        -128,
        -129,
        255,
        256,
        32767,
        32768,
        -32768,
        65535,
        65536,
        16777217,
        Integer.MAX_VALUE,
        Integer.MIN_VALUE,
        Integer.MIN_VALUE + 1,
        0xFFFFFFFFL,
        1L << 31,
        1L << 32,
        (1L << 53) + 1,
        Long.MAX_VALUE,
        Long.MIN_VALUE,
        Long.MIN_VALUE + 1
    };
    private static final double[] FLOATING_EDGES = {
        0.0,
        -0.0,
        1,
        -1,
        0.5,
        -0.5,
        1.5,
        2.5,
        0.49999999999999994,
        0.1,
        65520,
        0x1p31,
        -0x1p31,
        0x1p31 - 0.5,
        0x1p52,
        0x1p63,
        -0x1p63,
        1e20,
        Float.MIN_VALUE,
        Float.MAX_VALUE,
        Double.MIN_VALUE,
        Double.MIN_NORMAL,
        Double.MAX_VALUE,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.NaN
    };

    private final SplittableRandom random;
    private final int bits;
    private final int percentEdges;

    public Values(SplittableRandom random) {
        this.random = random;
        bits = new int[] {3, 5, 5, 12, 32, 64}[random.nextInt(6)];
        percentEdges = new int[] {0, 0, 4, 40}[random.nextInt(4)];
    }

    public long nextLong() {
        if (random.nextInt(100) < percentEdges) return INTEGER_EDGES[random.nextInt(INTEGER_EDGES.length)];
        return random.nextLong() >> (64 - bits);
    }

    public double nextDouble() {
        if (random.nextInt(500) < percentEdges) return Double.NaN;
        if (random.nextInt(100) < percentEdges) return FLOATING_EDGES[random.nextInt(FLOATING_EDGES.length)];
        if (bits <= 5) return (random.nextLong() >> (64 - bits)) / 2.0;
        return Math.scalb(random.nextDouble(-1, 1), random.nextInt(bits + 2));
    }

    static String literal(Sort sort, SplittableRandom random) {
        Values values = new Values(random);
        return switch (sort) {
            case INT -> "(" + (int) values.nextLong() + ")";
            case LONG -> "(" + values.nextLong() + "L)";
            case FLOAT -> floating((float) values.nextDouble() + "f", "Float");
            case DOUBLE -> floating(values.nextDouble() + "d", "Double");
            default -> "((" + sort.type + ") " + (int) values.nextLong() + ")";
        };
    }

    private static String floating(String text, String box) {
        if (text.startsWith("NaN")) return box + ".NaN";
        if (text.startsWith("Infinity")) return box + ".POSITIVE_INFINITY";
        return text.startsWith("-Infinity") ? box + ".NEGATIVE_INFINITY" : "(" + text + ")";
    }
}
