package dev.culebra.bench;

import static dev.culebra.bench.Contender.CULEBRA;
import static dev.culebra.bench.Contender.EXP4J;
import static dev.culebra.bench.Contender.JANINO;

import dev.culebra.Formula;
import dev.culebra.Jit;
import dev.culebra.workloads.Checks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The time from a formula's text to all its results, against the number of rows. Every formula is another, so none is
 * helped by a cache or a branch predictor. All the points share one JVM, because each would need a long warm-up.
 */
final class FreshFormulas {
    static final List<Contender> CONTENDERS = List.of(CULEBRA, EXP4J, JANINO);

    private static final int[] ROWS = {1, 16, 128, 1000, 20_000, 200_000};
    private static final int NODES = 25, ROUNDS = 3, WARM_UP_MILLIS = 4000, POINT_MILLIS = 250;

    /** The speed of each tier is taken on columns of this many rows, as the mean over this many formulas. */
    private static final int TIER_ROWS = 10_000, TIER_FORMULAS = 40;

    private final List<String> texts;
    private int next;

    private FreshFormulas() {
        SplittableRandom random = new SplittableRandom(1914);
        texts = Stream.generate(() -> term(random, NODES, false))
                .filter(text -> text.contains("sin(") || text.contains("cos("))
                .limit(4000)
                .toList();
    }

    /** Writes the plot, and returns the figures as Markdown. */
    static String measure(Path plot) throws IOException {
        FreshFormulas sweep = new FreshFormulas();
        sweep.check();
        for (Contender contender : CONTENDERS) sweep.nanos(contender, new Formulas(20), WARM_UP_MILLIS);
        Map<Integer, Map<Contender, Double>> points = new TreeMap<>();
        for (int rows : ROWS) {
            Formulas columns = new Formulas(rows);
            Map<Contender, Double> least = new EnumMap<>(Contender.class);
            for (int round = 0; round < ROUNDS; round++) {
                for (Contender contender : CONTENDERS)
                    least.merge(contender, sweep.nanos(contender, columns, POINT_MILLIS), Math::min);
            }
            points.put(rows, least);
        }
        Files.writeString(plot, RowsPlot.of(points));
        return table(points) + "\nOver " + TIER_ROWS + " rows, stencils run at "
                + Result.ratio(sweep.shareOfTunedSpeed()) + " the speed of tuned code.\n";
    }

    /** A sum needs brackets where it is a factor or is subtracted. Divisors are leaves, and so are never zero. */
    private static String term(SplittableRandom random, int nodes, boolean isTight) {
        if (nodes == 1)
            return random.nextInt(3) == 0
                    ? Double.toString(random.nextInt(1, 1000) / 100.0)
                    : random.nextBoolean() ? "a" : "b";
        if (nodes == 2 || random.nextInt(8) == 0)
            return (random.nextBoolean() ? "sin(" : "cos(") + term(random, nodes - 1, false) + ")";
        char operator = "++--***/".charAt(random.nextInt(8));
        int right = operator == '/' ? 1 : random.nextInt(1, nodes - 1);
        boolean isSum = operator == '+' || operator == '-';
        String text =
                term(random, nodes - 1 - right, !isSum) + " " + operator + " " + term(random, right, operator != '+');
        return isTight && isSum ? "(" + text + ")" : text;
    }

    private void check() {
        Formulas mine = new Formulas(16), theirs = new Formulas(16);
        for (String text : texts.subList(0, 20)) {
            double[] expected = theirs.fresh(EXP4J, text);
            Checks.runsNatively(() -> Checks.same(expected, mine.fresh(CULEBRA, text), 1e-6));
        }
    }

    private double nanos(Contender contender, Formulas columns, int millis) {
        long start = System.nanoTime();
        int count = 0;
        do {
            columns.fresh(contender, texts.get(next++ % texts.size()));
            count++;
        } while (System.nanoTime() - start < millis * 1_000_000L);
        return (double) (System.nanoTime() - start) / count;
    }

    private double shareOfTunedSpeed() {
        Formulas columns = new Formulas(TIER_ROWS);
        double logSum = 0;
        for (String text : texts.subList(0, TIER_FORMULAS)) {
            Formula formula = Formula.parse(text);
            double stencils = leastNanos(formula, columns);
            Jit.explain(formula); // This tunes the loop.
            logSum += Math.log(leastNanos(formula, columns) / stencils);
        }
        return Math.exp(logSum / TIER_FORMULAS);
    }

    /** The calls are too few to get a loop tuned. */
    private static double leastNanos(Formula formula, Formulas columns) {
        long least = Long.MAX_VALUE;
        for (int call = 0; call < 12; call++) {
            long start = System.nanoTime();
            columns.apply(formula);
            least = Math.min(least, System.nanoTime() - start);
        }
        return least;
    }

    private static String table(Map<Integer, Map<Contender, Double>> points) {
        StringBuilder text = new StringBuilder("""

                ### Fresh formulas (`fresh-formulas`)

                ![The time from a formula's text to all its results, against the number of rows](formula-rows.svg)

                | Rows | Culebra | exp4j | Janino | vs best peer |
                |--:|--:|--:|--:|--:|
                """);
        points.forEach((rows, nanos) -> {
            text.append("| ").append(rows);
            for (Contender contender : CONTENDERS) text.append(" | ").append(Result.time(nanos.get(contender)));
            double ratio = Math.min(nanos.get(EXP4J), nanos.get(JANINO)) / nanos.get(CULEBRA);
            text.append(" | ").append(Result.ratio(ratio)).append(" |\n");
        });
        return text.toString();
    }
}
