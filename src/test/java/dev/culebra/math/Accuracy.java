package dev.culebra.math;

import dev.culebra.math.Reference.Exact;
import dev.culebra.math.Routine.Point;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Measures a function's error and checks that it is semi-monotonic. Its main method prints the table in the docs. */
public final class Accuracy {
    /** How many neighbouring doubles are compared at each point. */
    private static final int RUN = 8;

    private final Routine routine;
    private final DoubleBinaryOperator function;
    private int points;
    private int misrounded;
    double worstError;
    Point worstPoint = new Point(0, 0);
    int reversals;
    Point lastReversal = new Point(0, 0);

    Accuracy(Routine routine, DoubleBinaryOperator function) {
        this.routine = routine;
        this.function = function;
    }

    /** Takes the number of points for each function, and optionally which functions. */
    public static void main(String[] args) {
        System.out.println("| Function | Allowed, ulps | Worst, ulps | At | Correctly rounded | Reversals |");
        System.out.println("|---|--:|--:|---|--:|--:|");
        for (Routine routine : Routine.values()) {
            if (args.length > 1 && !Arrays.asList(args).contains(routine.method())) continue;
            System.out.println(new Accuracy(routine, routine.ours)
                    .measure(Integer.parseInt(args[0]))
                    .row());
        }
    }

    Accuracy measure(int count) {
        SplittableRandom random = new SplittableRandom(routine.ordinal());
        for (int i = 0; i < count; i++) {
            Point point = routine.sample(random);
            measureError(point);
            checkNeighbours(point);
        }
        seams().forEach(a -> checkNeighbours(new Point(a, routine.sample(random).b())));
        return this;
    }

    void measureError(Point point) {
        double error = exact(point).errorOf(function.applyAsDouble(point.a(), point.b()));
        points++;
        if (error > 0.5) misrounded++;
        if (Double.compare(error, worstError) > 0) { // NaN is the worst of all
            worstError = error;
            worstPoint = point;
        }
    }

    /** The arguments at which a routine changes table entry or formula, where a reversal is most likely. */
    private DoubleStream seams() {
        DoubleStream logSteps = IntStream.range(0, 16 * 2047)
                .mapToDouble(k -> Doubles.fromBits(((k + 1L) << 48) - Logarithm.STEP_OFFSET));
        DoubleStream shortNumbers = IntStream.range(1, 8 * 2047).mapToDouble(k -> Doubles.fromBits((long) k << 49));
        DoubleStream own = switch (routine) {
            case EXP, EXPM1 -> IntStream.range(0, 17300).mapToDouble(k -> (k + 0.5) * StrictMath.log(2) / 16);
            case LOG, LOG10, POW -> logSteps;
            case LOG1P -> logSteps.map(x -> x - 1 - Math.ulp(x) / 2);
            case SIN, COS, TAN -> IntStream.range(1, 10_000).mapToDouble(k -> k * Math.PI / 4);
            default -> DoubleStream.of(Exponential.ORDINARY);
        };
        return DoubleStream.concat(own, shortNumbers).flatMap(x -> DoubleStream.of(x, -x));
    }

    void checkNeighbours(Point point) {
        for (int i = -RUN / 2; i < RUN / 2; i++) {
            checkPair(new Point(step(point.a(), i), point.b()), new Point(step(point.a(), i + 1), point.b()));
            if (!routine.isBinary()) continue;
            checkPair(new Point(point.a(), step(point.b(), i)), new Point(point.a(), step(point.b(), i + 1)));
        }
    }

    private static double step(double x, int steps) {
        return Doubles.fromBits(Doubles.bits(x) + steps);
    }

    private void checkPair(Point from, Point to) {
        if (!Double.isFinite(from.a() - to.a()) || !Double.isFinite(from.b() - to.b())) return;
        double change = function.applyAsDouble(to.a(), to.b()) - function.applyAsDouble(from.a(), from.b());
        if (change != 0 && Math.signum(change) * direction(from, to) < 0) {
            reversals++;
            lastReversal = from;
        }
    }

    /** The sign of the true change between neighbours, from the derivative, or 0 if the function may turn there. */
    private double direction(Point from, Point to) {
        double a = from.a();
        double b = from.b();
        double alongA = Math.signum(to.a() - a);
        double alongB = Math.signum(to.b() - b);
        return switch (routine) {
            case ACOS -> -alongA;
            case COSH -> alongA * Math.signum(a);
            case HYPOT -> alongA * Math.signum(a) + alongB * Math.signum(b);
            case ATAN2 -> alongA * Math.signum(b) - alongB * Math.signum(a);
            case POW -> a > 0 ? alongA * Math.signum(b) + alongB * Math.signum(a - 1) : 0;
            case SIN, COS, TAN -> {
                DoubleBinaryOperator turning = routine == Routine.COS ? Routine.SIN.strict : Routine.COS.strict;
                double slope = Math.signum(turning.applyAsDouble(a, 0));
                if (Math.ulp(a) > 1 || slope != Math.signum(turning.applyAsDouble(to.a(), 0))) yield 0;
                yield alongA * (routine == Routine.TAN ? 1 : routine == Routine.SIN ? slope : -slope);
            }
            default -> alongA;
        };
    }

    private Exact exact(Point point) {
        return routine.exact.apply(point.a(), point.b());
    }

    private String row() {
        return String.format(
                Locale.ROOT,
                "| %s | %s | %.3f | %s | %.1f%% | %s |",
                routine.method(),
                routine.allowed,
                worstError,
                routine.isBinary() ? worstPoint.a() + ", " + worstPoint.b() : worstPoint.a(),
                100 - 100.0 * misrounded / points,
                routine.mustBeMonotonic() ? reversals : reversals + " (allowed)");
    }
}
