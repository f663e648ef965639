package dev.culebra.math;

import dev.culebra.math.Reference.Exact;
import java.util.Locale;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;

/** Each inexact function, with the error in ulps that Math allows it. Those of one argument ignore the second. */
enum Routine {
    EXP(1, PortableMath::exp, StrictMath::exp, Reference::exp),
    EXPM1(1, PortableMath::expm1, StrictMath::expm1, Reference::expm1),
    LOG(1, PortableMath::log, StrictMath::log, Reference::log),
    LOG10(1, PortableMath::log10, StrictMath::log10, Reference::log10),
    LOG1P(1, PortableMath::log1p, StrictMath::log1p, Reference::log1p),
    POW(1, PortableMath::pow, StrictMath::pow, Reference::pow),
    SIN(1, PortableMath::sin, StrictMath::sin, Reference::sin),
    COS(1, PortableMath::cos, StrictMath::cos, Reference::cos),
    TAN(1, PortableMath::tan, StrictMath::tan, Reference::tan),
    ASIN(1, PortableMath::asin, StrictMath::asin, Reference::asin),
    ACOS(1, PortableMath::acos, StrictMath::acos, Reference::acos),
    ATAN(1, PortableMath::atan, StrictMath::atan, Reference::atan),
    ATAN2(2, PortableMath::atan2, StrictMath::atan2, Reference::atan2),
    SINH(2.5, PortableMath::sinh, StrictMath::sinh, Reference::sinh),
    COSH(2.5, PortableMath::cosh, StrictMath::cosh, Reference::cosh),
    TANH(2.5, PortableMath::tanh, StrictMath::tanh, Reference::tanh),
    CBRT(1, PortableMath::cbrt, StrictMath::cbrt, Reference::cbrt),
    HYPOT(1.5, PortableMath::hypot, StrictMath::hypot, Reference::hypot);

    interface ExactFunction {
        Exact apply(double a, double b);
    }

    record Point(double a, double b) {}

    final double allowed;
    final DoubleBinaryOperator ours;
    final DoubleBinaryOperator strict;
    final ExactFunction exact;

    Routine(double allowed, DoubleUnaryOperator ours, DoubleUnaryOperator strict, DoubleFunction<Exact> exact) {
        this(allowed, (a, b) -> ours.applyAsDouble(a), (a, b) -> strict.applyAsDouble(a), (a, b) -> exact.apply(a));
    }

    Routine(double allowed, DoubleBinaryOperator ours, DoubleBinaryOperator strict, ExactFunction exact) {
        this.allowed = allowed;
        this.ours = ours;
        this.strict = strict;
        this.exact = exact;
    }

    String method() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean isBinary() {
        return this == POW || this == ATAN2 || this == HYPOT;
    }

    boolean mustBeMonotonic() {
        return this != SINH && this != COSH && this != TANH && this != CBRT;
    }

    /** Finite arguments in the domain: some from all doubles, most from where the result is hard to get right. */
    Point sample(RandomGenerator random) {
        while (true) {
            Point point = isBinary() ? pair(random) : new Point(single(random), 0);
            boolean finite = Double.isFinite(point.a) && Double.isFinite(point.b);
            if (finite && point.a != 0 && !Double.isNaN(strict.applyAsDouble(point.a, point.b))) {
                if (this != LOG1P || point.a != -1) return point;
            }
        }
    }

    private double single(RandomGenerator random) {
        int kind = random.nextInt(8);
        if (kind == 0) return anyDouble(random);
        if (kind == 1) return magnitude(random, -60, 30);
        if (kind < 4) return magnitude(random, -8, 4);
        boolean first = kind < 6;
        return switch (this) {
            case EXP, EXPM1, SINH, COSH -> first ? random.nextDouble(-750, 750) : random.nextDouble(-40, 40);
            case LOG, LOG10 -> 1 + magnitude(random, first ? -53 : -7, 0);
            case LOG1P -> first ? magnitude(random, -7, -3) : magnitude(random, -53, 0) - 1;
            case SIN, COS, TAN -> {
                double eighths = Math.rint(magnitude(random, 0, 28));
                yield first ? random.nextDouble(-7, 7) : eighths * (Math.PI / 4) + magnitude(random, -53, -2);
            }
            case ASIN, ACOS -> first ? random.nextDouble(-1, 1) : sign(random) + magnitude(random, -53, -1);
            case TANH -> random.nextDouble(-1, 1) * (first ? 1 : 21);
            default -> random.nextDouble(-8, 8);
        };
    }

    private Point pair(RandomGenerator random) {
        int kind = random.nextInt(8);
        if (kind == 0) return new Point(anyDouble(random), anyDouble(random));
        if (kind < 3) return new Point(magnitude(random, -4, 4), magnitude(random, -4, 4));
        if (this != POW) {
            double a = anyDouble(random);
            return new Point(a, a * (kind == 3 ? magnitude(random, -60, 60) : magnitude(random, -3, 3)));
        }
        if (kind == 3) return new Point(magnitude(random, -10, 10), random.nextInt(-70, 70));
        // A result near the ends of the range magnifies the error of the logarithm most.
        double base = kind == 4 ? Math.abs(anyDouble(random)) : 1 + magnitude(random, kind == 5 ? -53 : -7, -1);
        return new Point(base, random.nextDouble(-750, 712) / StrictMath.log(base));
    }

    static double anyDouble(RandomGenerator random) {
        long bits = random.nextLong();
        return Double.longBitsToDouble(random.nextInt(32) == 0 ? bits >>> random.nextInt(12, 64) : bits);
    }

    /** Either sign, and a size from 2^from to 2^to, with each exponent as likely. */
    static double magnitude(RandomGenerator random, int from, int to) {
        return sign(random) * Math.scalb(random.nextDouble(1, 2), random.nextInt(from, to));
    }

    private static double sign(RandomGenerator random) {
        return random.nextBoolean() ? 1 : -1;
    }
}
