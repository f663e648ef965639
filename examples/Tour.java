import dev.culebra.Jit;
import dev.culebra.Report;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongBinaryOperator;

/** A first look at Culebra. Run it with {@code ./culebra run examples/Tour.java}. */
public class Tour {
    public static void main(String[] args) {
        aLambda();
        aLoopWithBranches();
        anException();
    }

    static void aLambda() {
        System.out.println("1. A lambda is compiled at its first call.\n");
        LongBinaryOperator f = Jit.wrap((a, b) -> a * a - b * b);
        System.out.println("f(2, 3) = " + f.applyAsLong(2, 3));
        System.out.println("f(3, 4) = " + f.applyAsLong(3, 4) + "\n");
        Report report = Jit.explain(f);
        System.out.println(report.isNative() ? report.assembly() : "It ran as Java: " + report.reason());
    }

    static double tax(double income) {
        if (income < 20_000) return 0;
        if (income < 60_000) return (income - 20_000) * 0.2;
        if (income < 140_000) return 8_000 + (income - 60_000) * 0.4;
        return 40_000 + (income - 140_000) * 0.45;
    }

    static void aLoopWithBranches() {
        int n = 20_000;
        System.out.printf("%n2. A loop with branches becomes SIMD code: income tax for %,d people.%n%n", n);
        double[] income = new SplittableRandom(1).doubles(n, 0, 200_000).toArray();
        double[] expected = new double[n];
        double[] owed = new double[n];
        Runnable plain = () -> {
            for (int i = 0; i < n; i++) expected[i] = tax(income[i]);
        };
        Runnable compiled = () -> Jit.range(n).forEach(i -> owed[i] = tax(income[i]));

        System.out.println(Jit.observe(compiled).getFirst() + "\n");
        double before = microseconds(plain);
        double after = microseconds(compiled);
        System.out.printf("plain Java %7.1f us%n", before);
        System.out.printf("Culebra    %7.1f us, %.1f times as fast%n", after, before / after);
        System.out.println("the same bits: " + Arrays.equals(expected, owed));
    }

    static void anException() {
        System.out.println("\n3. Exceptions are Java's, and so are the stores before them.\n");
        int[] divisors = {5, 3, 0, 7};
        int[] quotients = new int[4];
        try {
            Jit.range(4).forEach(i -> quotients[i] = 60 / divisors[i]);
        } catch (ArithmeticException e) {
            System.out.println("60 / " + Arrays.toString(divisors) + " = " + Arrays.toString(quotients) + ", " + e);
        }
    }

    /** The best run in half a second, which gives HotSpot time to compile the plain loop too. */
    static double microseconds(Runnable work) {
        long best = Long.MAX_VALUE;
        long begin = System.nanoTime();
        for (long start = begin; start - begin < 500_000_000; start = System.nanoTime()) {
            work.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        return best / 1e3;
    }
}
