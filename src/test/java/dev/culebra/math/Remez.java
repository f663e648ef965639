package dev.culebra.math;

import static dev.culebra.math.Precise.DIGITS;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Fits the polynomial with the least greatest weighted error, by Remez's exchange on a grid: solve for an error of one
 * size and alternating sign at n + 1 points, move the points to the peaks of the error, and repeat.
 *
 * <p>Coefficients are rounded to doubles one at a time, lowest first, and the others are fitted again to make up for it.
 */
final class Remez {
    private static final int GRID = 400;
    private static final int EXCHANGES = 10;

    /** Coefficients from the constant term up, and their greatest weighted error. */
    record Fit(List<Double> coefficients, double error) {}

    private final BigDecimal[] points = new BigDecimal[GRID];
    private final double[] weights = new double[GRID];

    /** The function less the terms that are already rounded. */
    private final BigDecimal[] targets = new BigDecimal[GRID];

    private Remez(double from, double to, IntFunction<BigDecimal> series, DoubleUnaryOperator weight) {
        List<BigDecimal> taylor = IntStream.range(0, 120).mapToObj(series).toList();
        for (int i = 0; i < GRID; i++) {
            double x = from + (to - from) * (1 - StrictMath.cos(Math.PI * (i + 0.5) / GRID)) / 2;
            points[i] = Precise.of(x).round(DIGITS);
            weights[i] = weight.applyAsDouble(x);
            targets[i] = Precise.series(points[i], taylor::get);
        }
    }

    /** Fits the function whose Taylor coefficients are {@code series}. */
    static Fit fit(int degree, double from, double to, IntFunction<BigDecimal> series, DoubleUnaryOperator weight) {
        return new Remez(from, to, series, weight).fit(degree);
    }

    private Fit fit(int degree) {
        List<Double> rounded = new ArrayList<>();
        for (int power = 0; power <= degree; power++) {
            double coefficient = minimax(degree - power + 1)[0].doubleValue();
            rounded.add(coefficient);
            // What is left is x times a polynomial of one degree less.
            for (int i = 0; i < GRID; i++) {
                targets[i] = targets[i].subtract(Precise.of(coefficient)).divide(points[i], DIGITS);
                weights[i] *= Math.abs(points[i].doubleValue());
            }
        }
        double[] errors = errors(new BigDecimal[0]);
        return new Fit(rounded, Arrays.stream(errors).map(Math::abs).max().orElseThrow());
    }

    private BigDecimal[] minimax(int terms) {
        List<Integer> reference = IntStream.rangeClosed(0, terms)
                .mapToObj(i -> (4 * i + 1) * GRID / (4 * terms + 3))
                .toList();
        for (int round = 0; round < EXCHANGES; round++) reference = exchange(reference, errors(level(reference)));
        return level(reference);
    }

    /** The polynomial whose weighted error at the reference points has one size and alternating signs. */
    private BigDecimal[] level(List<Integer> reference) {
        int size = reference.size();
        BigDecimal[][] rows = new BigDecimal[size][size + 1];
        for (int row = 0; row < size; row++) {
            int at = reference.get(row);
            for (int power = 0; power < size - 1; power++) rows[row][power] = points[at].pow(power, DIGITS);
            rows[row][size - 1] = Precise.ratio(row % 2 == 0 ? 1 : -1, weights[at]);
            rows[row][size] = targets[at];
        }
        return Arrays.copyOf(solve(rows), size - 1);
    }

    /** Gauss-Jordan elimination. No pivot is zero, since the points are distinct. */
    private static BigDecimal[] solve(BigDecimal[][] rows) {
        int size = rows.length;
        for (int pivot = 0; pivot < size; pivot++) {
            for (int row = 0; row < size; row++) {
                if (row == pivot) continue;
                BigDecimal factor = rows[row][pivot].divide(rows[pivot][pivot], DIGITS);
                for (int column = pivot; column <= size; column++) {
                    rows[row][column] = rows[row][column].subtract(factor.multiply(rows[pivot][column]), DIGITS);
                }
            }
        }
        BigDecimal[] solution = new BigDecimal[size];
        Arrays.setAll(solution, row -> rows[row][size].divide(rows[row][row], DIGITS));
        return solution;
    }

    private double[] errors(BigDecimal[] coefficients) {
        double[] errors = new double[GRID];
        for (int i = 0; i < GRID; i++) {
            BigDecimal value = BigDecimal.ZERO;
            for (int power = coefficients.length - 1; power >= 0; power--) {
                value = value.multiply(points[i]).add(coefficients[power], DIGITS);
            }
            errors[i] = targets[i].subtract(value).doubleValue() * weights[i];
        }
        return errors;
    }

    /** Moves the reference to alternating peaks that are no lower than its own error, and include the highest. */
    private static List<Integer> exchange(List<Integer> reference, double[] errors) {
        double level = Math.abs(errors[reference.getFirst()]) * 0.999;
        List<Integer> peaks = new ArrayList<>();
        for (int i = 0; i < GRID; i++) {
            if (Math.abs(errors[i]) < level) continue;
            if (peaks.isEmpty() || (errors[i] < 0) != (errors[peaks.getLast()] < 0)) peaks.add(i);
            else if (Math.abs(errors[i]) > Math.abs(errors[peaks.getLast()])) peaks.set(peaks.size() - 1, i);
        }
        while (peaks.size() > reference.size()) {
            if (Math.abs(errors[peaks.getFirst()]) < Math.abs(errors[peaks.getLast()])) peaks.removeFirst();
            else peaks.removeLast();
        }
        return peaks;
    }
}
