package dev.culebra.ir;

import java.util.random.RandomGenerator;

/** Random lanes that favour small numbers and edge cases. */
public final class RandomBits {
    private static final double[] FLOAT_EDGES = {
        0.0,
        -0.0,
        1,
        -1,
        2,
        0.5,
        -0.25,
        2.5,
        0x1p31,
        -0x1p31,
        0x1p63,
        -0x1p63,
        0x1p127,
        0x1p1023,
        1e20,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE,
        Double.MAX_VALUE,
        Float.MIN_VALUE,
        Float.MAX_VALUE
    };

    private RandomBits() {}

    public static long next(RandomGenerator random, Kind kind) {
        if (kind == Kind.BOOL) return random.nextInt(2);
        if (kind.isFloat()) {
            double value = switch (random.nextInt(8)) {
                case 0, 1 -> FLOAT_EDGES[random.nextInt(FLOAT_EDGES.length)];
                case 2, 3 -> random.nextInt(-4, 9);
                case 4 -> Math.scalb(random.nextGaussian(), random.nextInt(-70, 70));
                default -> 10 * random.nextGaussian();
            };
            return Evaluator.fromDouble(kind, value);
        }
        long power = 1L << random.nextInt(kind.bits);
        return kind.normalize(
                switch (random.nextInt(10)) {
                    case 0, 1, 2 -> random.nextInt(-2, 5);
                    case 3 -> random.nextInt(-40, 100);
                    case 4 -> power - random.nextInt(2);
                    case 5 -> -power;
                    case 6 -> (1L << (kind.bits - 1)) + random.nextInt(-2, 2);
                    case 7 -> random.nextLong() >> random.nextInt(64);
                    case 8 -> (1 << 8 * random.nextInt(1, 3)) - 1;
                    default -> random.nextLong();
                });
    }

    /** A frame word or lane as a value of a kind, with every NaN alike. */
    public static long canonical(Kind kind, long raw) {
        long bits = kind.normalize(raw);
        return kind.isFloat() && Double.isNaN(Evaluator.toDouble(kind, bits))
                ? Evaluator.fromDouble(kind, Double.NaN)
                : bits;
    }
}
