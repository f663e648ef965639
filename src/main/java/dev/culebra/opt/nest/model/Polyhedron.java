package dev.culebra.opt.nest.model;

import java.util.ArrayList;
import java.util.List;

/**
 * The integer points that satisfy some {@link Affine} constraints.
 *
 * <p>Questions are answered by Fourier-Motzkin elimination: a symbol goes when each of its lower bounds is combined with
 * each of its upper bounds. A combination that grows too large is dropped, and the result may have points that no
 * integers project to. Both only add points, so "empty" is a proof and "not empty" is not.
 */
public final class Polyhedron {
    public static final Polyhedron ALL = new Polyhedron(List.of());

    private static final int MAX_CONSTRAINTS = 64;

    /** No two of these are parallel. One that is constant is negative, and marks a contradiction. */
    public final List<Affine> constraints;

    private Polyhedron(List<Affine> constraints) {
        this.constraints = constraints;
    }

    public Polyhedron with(Affine constraint) {
        return with(List.of(constraint));
    }

    public Polyhedron with(List<Affine> more) {
        List<Affine> all = new ArrayList<>(constraints);
        for (Affine constraint : more) add(all, constraint);
        return new Polyhedron(all);
    }

    private static void add(List<Affine> all, Affine constraint) {
        Affine tight = constraint.tightened();
        if (!tight.isTame() || (tight.isConstant() && tight.constant >= 0)) return;
        for (int k = 0; k < all.size(); k++) {
            if (!all.get(k).isParallelTo(tight)) continue;
            if (tight.constant < all.get(k).constant) all.set(k, tight);
            return;
        }
        if (all.size() < MAX_CONSTRAINTS) all.add(tight);
    }

    /** Projects a symbol away. That is exact if the symbol's coefficients are all 1, 0 or -1. */
    public Polyhedron without(int symbol) {
        List<Affine> rest = new ArrayList<>();
        for (Affine constraint : constraints) if (!constraint.mentions(symbol)) rest.add(constraint);
        for (Affine lower : constraints) {
            if (lower.coefficient(symbol) <= 0) continue;
            for (Affine upper : constraints) {
                if (upper.coefficient(symbol) >= 0) continue;
                add(rest, lower.times(-upper.coefficient(symbol)).plus(upper, lower.coefficient(symbol)));
            }
        }
        return new Polyhedron(rest);
    }

    public boolean implies(Affine constraint) {
        return with(constraint.negation()).isEmpty();
    }

    public boolean isEmpty() {
        Polyhedron rest = this;
        while (!rest.constraints.isEmpty()) {
            for (Affine constraint : rest.constraints) if (constraint.isConstant()) return true;
            rest = rest.without(rest.cheapestSymbol());
        }
        return false;
    }

    /** Tells whether it has no point at which some forms are all 0. */
    boolean isEmptyWhereZero(List<Affine> forms) {
        Polyhedron rest = this;
        List<Affine> zeros = new ArrayList<>(forms);
        while (!zeros.isEmpty()) {
            Affine zero = zeros.removeLast();
            if (!zero.isTame()) continue;
            int symbol = zero.symbolCount() - 1;
            while (symbol >= 0 && Math.abs(zero.coefficient(symbol)) != 1) symbol--;
            if (symbol < 0) {
                rest = rest.with(List.of(zero, zero.times(-1)));
            } else {
                rest = ALL.with(substituteInTame(rest.constraints, symbol, zero.solve(symbol)));
                zeros = substituteInTame(zeros, symbol, zero.solve(symbol));
            }
        }
        return rest.isEmpty();
    }

    private static List<Affine> substituteInTame(List<Affine> forms, int symbol, Affine value) {
        List<Affine> result = new ArrayList<>(forms.size());
        for (Affine form : forms) if (form.isTame()) result.add(form.substitute(symbol, value));
        return result;
    }

    /** Picks the symbol whose elimination makes the fewest constraints. */
    private int cheapestSymbol() {
        int count = 0;
        for (Affine constraint : constraints) count = Math.max(count, constraint.symbolCount());
        int cheapest = count - 1;
        int fewest = Integer.MAX_VALUE;
        for (int symbol = 0; symbol < count && fewest > 0; symbol++) {
            int lower = 0;
            int upper = 0;
            for (Affine constraint : constraints) {
                if (constraint.coefficient(symbol) > 0) lower++;
                if (constraint.coefficient(symbol) < 0) upper++;
            }
            if (lower + upper > 0 && lower * upper < fewest) {
                cheapest = symbol;
                fewest = lower * upper;
            }
        }
        return cheapest;
    }
}
