package app;

import dev.culebra.Jit;
import dev.culebra.Report;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;

/** Runs a few kernels, and prints their results and how many of them were native. */
public class Probe {
    static int steps(long x) {
        int steps = 0;
        for (; x != 1; steps++) x = (x & 1) == 0 ? x >> 1 : 3 * x + 1;
        return steps;
    }

    static int days(int month) {
        return switch (month) {
            case 2 -> 28;
            case 4, 6, 9, 11 -> 30;
            default -> 31;
        };
    }

    public static void main(String[] args) {
        StringBuilder results = new StringBuilder();
        List<Report> reports = Jit.observe(() -> {
            LongBinaryOperator squares = Jit.wrap((a, b) -> a * a - b * b);
            double factor = 1.5 + args.length;
            DoubleUnaryOperator scale = Jit.wrap(x -> Math.pow(x, 2) * factor);
            IntUnaryOperator days = Jit.wrap(Probe::days);
            int[] out = new int[100];
            Jit.range(100).forEach(i -> out[i] = steps(i + 1));
            results.append(squares.applyAsLong(2, 3) + " " + scale.applyAsDouble(3) + " " + days.applyAsInt(9) + " "
                    + out[26]);
            results.append(" " + Math.round(Jit.range(100).sumDouble(i -> Math.sqrt(i))));
        });
        System.out.println(
                results + ", " + reports.stream().filter(Report::isNative).count() + " native");
        for (Report report : reports) if (!report.isNative()) System.out.println(report.reason());
    }
}
