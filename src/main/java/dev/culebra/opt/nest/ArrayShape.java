package dev.culebra.opt.nest;

import dev.culebra.analysis.Obstacle;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.Symbols;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the dimensions of a flat array from the way that a nest indexes it, so that {@code a[(i + 1) * n + j]} becomes
 * {@code a[i + 1][j]}, whose subscripts are affine. Staged rows and a program's own flat matrices look alike here.
 *
 * <p>The subscripts always add up to the index. That different subscripts name different elements is only a guess, which
 * the {@link NestGuard} tests.
 */
final class ArrayShape {
    /** The distance between neighbours in one dimension: a positive constant times some invariants. */
    private record Pitch(int coefficient, List<Integer> factors) {
        /** Gives the factors that are left of a term after dividing it by this, or null if that has a remainder. */
        @Nullable
        List<Integer> divide(int termCoefficient, List<Integer> product) {
            List<Integer> rest = new ArrayList<>(product);
            for (Object factor : factors) if (!rest.remove(factor)) return null;
            return termCoefficient % coefficient == 0 ? rest : null;
        }
    }

    /** A constant step up to this is taken as a step along a row, as in {@code rgb[3 * i]}. */
    private static final int MAX_STEP = 4;

    private static final int MAX_DIMENSIONS = 4;

    /** This holds the extent of each dimension but the first. */
    final List<Affine> widths = new ArrayList<>();

    private final Symbols symbols;
    /** These descend to 1, and each divides the one before. */
    private final List<Pitch> pitches = new ArrayList<>(List.of(new Pitch(1, List.of())));

    ArrayShape(List<Polynomial> indices, Symbols symbols) {
        this.symbols = symbols;
        TreeSet<Integer> constants = new TreeSet<>();
        Map<List<Integer>, Integer> symbolic = new LinkedHashMap<>();
        for (Polynomial index : indices) {
            for (Map.Entry<List<Integer>, Integer> term : index.terms.entrySet()) {
                List<Integer> factors = new ArrayList<>();
                for (int symbol : term.getKey()) if (!symbols.isCounter(symbol)) factors.add(symbol);
                if (factors.size() == term.getKey().size() || term.getValue() == Integer.MIN_VALUE) continue;
                if (factors.isEmpty()) constants.add(Math.abs(term.getValue()));
                else symbolic.put(factors, (int) Affine.gcd(symbolic.getOrDefault(factors, 0), term.getValue()));
            }
        }
        for (int step : constants) {
            boolean dividesAll = step / pitches.getFirst().coefficient > MAX_STEP;
            for (int coefficient : symbolic.values()) dividesAll &= coefficient % step == 0;
            if (dividesAll) addDimension(new Pitch(step, List.of()));
        }
        for (int degree = 1; degree < MAX_DIMENSIONS; degree++) {
            for (Map.Entry<List<Integer>, Integer> each : symbolic.entrySet()) {
                if (each.getKey().size() == degree) addDimension(new Pitch(each.getValue(), each.getKey()));
            }
        }
    }

    private void addDimension(Pitch pitch) {
        Pitch inner = pitches.getFirst();
        List<Integer> factors = inner.divide(pitch.coefficient, pitch.factors);
        Affine width = factors == null
                ? null
                : new Polynomial()
                        .add(factors, pitch.coefficient / inner.coefficient)
                        .linear(symbols);
        if (width == null || pitches.size() == MAX_DIMENSIONS) return;
        pitches.addFirst(pitch);
        widths.addFirst(width);
    }

    /** Moves a subscript that is always negative into the row before, where {@code a[i * n + n - 1]} belongs. */
    static List<Affine> withinRows(List<Affine> subscripts, List<Affine> widths, Domain domain) {
        List<Affine> result = new ArrayList<>(subscripts);
        for (int k = widths.size(); k > 0; k--) {
            if (result.get(k).constant >= 0
                    || !domain.points().implies(result.get(k).negation())) continue;
            result.set(k, result.get(k).plus(widths.get(k - 1)));
            result.set(k - 1, result.get(k - 1).plus(-1));
        }
        return result;
    }

    List<Affine> subscriptsOf(Polynomial index) throws Obstacle {
        Polynomial rest = index;
        List<Affine> subscripts = new ArrayList<>();
        for (Pitch pitch : pitches) {
            Polynomial quotient = new Polynomial();
            Polynomial remainder = new Polynomial();
            for (Map.Entry<List<Integer>, Integer> term : rest.terms.entrySet()) {
                List<Integer> factors = pitch.divide(term.getValue(), term.getKey());
                if (factors != null) quotient.add(factors, term.getValue() / pitch.coefficient);
                else remainder.add(term.getKey(), term.getValue());
            }
            Integer offset = remainder.terms.get(List.of());
            if (offset != null && pitch.factors.isEmpty()) {
                // Beside a column's counter, as in 64 * i + j + 63, the constant is more likely a step from a nearby
                // row.
                int bias = remainder.terms.size() > 1 ? pitch.coefficient / 2 : 0;
                int rows = (int) Math.floorDiv((long) offset + bias, pitch.coefficient);
                quotient.add(List.of(), rows);
                remainder.add(List.of(), -rows * pitch.coefficient);
            }
            Affine subscript = quotient.linear(symbols);
            if (subscript == null) throw new Obstacle("an index is not affine");
            subscripts.add(subscript);
            rest = remainder;
        }
        return subscripts;
    }
}
