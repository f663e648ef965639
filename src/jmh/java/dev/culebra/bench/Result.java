package dev.culebra.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/** The time of each contender at one benchmark. */
record Result(Group group, String name, Map<Contender, Double> nanos) {
    /** Its name within its group. */
    String shortName() {
        return name.substring(name.indexOf('/') + 1);
    }

    /** How many times as fast as the other Culebra is. */
    double against(Contender other) {
        return nanos.get(other) / nanos.get(Contender.CULEBRA);
    }

    /** The fastest contender other than plain Java and Culebra. */
    Optional<Contender> bestPeer() {
        return nanos.keySet().stream()
                .filter(contender -> contender != Contender.JAVA && !contender.isCulebra())
                .min(Comparator.comparing(nanos::get));
    }

    static String time(double nanos) {
        if (nanos < 999.5) return round(nanos, 3) + " ns";
        return nanos < 999_500 ? round(nanos / 1e3, 3) + " µs" : round(nanos / 1e6, 3) + " ms";
    }

    static String ratio(double ratio) {
        return round(ratio, ratio < 1 ? 2 : 3) + "×";
    }

    private static String round(double value, int digits) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(digits));
        return rounded.toPlainString();
    }
}
