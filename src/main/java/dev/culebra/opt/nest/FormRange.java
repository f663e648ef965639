package dev.culebra.opt.nest;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.Polyhedron;
import dev.culebra.opt.nest.model.Symbols;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The least and the greatest value that some forms take, each over its own domain, in terms of the invariants. They are
 * found by projecting the counters away, so they are exact for a triangle too.
 */
final class FormRange {
    private final List<Affine> forms = new ArrayList<>();
    private final List<Domain> domains = new ArrayList<>();

    void include(Affine form, Domain domain) {
        for (int k = 0; k < forms.size(); k++)
            if (domains.get(k) == domain && forms.get(k).equals(form)) return;
        forms.add(form);
        domains.add(domain);
    }

    /** Emits a number that no value is above, or with a sign of -1, the negative of one that none is below. */
    Value emitBound(int sign, Symbols symbols, FormEmitter emitter, Builder b) {
        return emit(bounds(sign, symbols), emitter, b);
    }

    /** Emits whether no value is above a limit, or with a sign of -1, below its negative. */
    Value emitIsWithin(int sign, long limit, Symbols symbols, FormEmitter emitter, Builder b) {
        List<List<Affine>> open = new ArrayList<>();
        for (List<Affine> alternatives : bounds(sign, symbols)) {
            boolean isSettled = false;
            for (Affine bound : alternatives) isSettled |= greatestOverInts(bound) <= limit;
            if (!isSettled) open.add(alternatives);
        }
        return open.isEmpty() ? b.bool(true) : b.op(Op.LE, emit(open, emitter, b), limit);
    }

    private static long greatestOverInts(Affine form) {
        long greatest = form.constant;
        for (int symbol = 0; symbol < form.symbolCount(); symbol++) {
            greatest +=
                    form.coefficient(symbol) * (form.coefficient(symbol) > 0 ? Integer.MAX_VALUE : Integer.MIN_VALUE);
        }
        return greatest;
    }

    private static Value emit(List<List<Affine>> bounds, FormEmitter emitter, Builder b) {
        Value greatest = null;
        for (List<Affine> alternatives : bounds) {
            Value least = alternatives.isEmpty() ? b.i64(1L << 40) : emitter.extreme(Op.MIN, alternatives);
            greatest = greatest == null ? least : b.op(Op.MAX, greatest, least);
        }
        return greatest == null ? b.i64(0) : greatest;
    }

    /** Gives, for each form times a sign, the invariant forms that it cannot exceed. It leaves out what another covers. */
    private List<List<Affine>> bounds(int sign, Symbols symbols) {
        List<List<Affine>> all = new ArrayList<>();
        for (int k = 0; k < forms.size(); k++) {
            List<Affine> own = upperBounds(forms.get(k).times(sign), domains.get(k), symbols);
            if (own == null) continue;
            boolean isCovered = false;
            for (List<Affine> other : all) isCovered |= covers(other, own);
            if (isCovered) continue;
            for (int other = all.size() - 1; other >= 0; other--) if (covers(own, all.get(other))) all.remove(other);
            all.add(own);
        }
        return all;
    }

    /** Tells whether the least of some forms is never below the least of some others. */
    private static boolean covers(List<Affine> forms, List<Affine> others) {
        for (Affine form : forms) {
            boolean isAbove = false;
            for (Affine other : others) isAbove |= form.isParallelTo(other) && form.constant >= other.constant;
            if (!isAbove) return false;
        }
        return true;
    }

    /** Gives null if the domain is empty. */
    private static @Nullable List<Affine> upperBounds(Affine form, Domain domain, Symbols symbols) {
        if (symbols.isInvariant(form)) return List.of(form);
        int bound = symbols.count();
        Polyhedron points = domain.points().with(form.minus(Affine.symbol(bound)));
        for (int counter : domain.counters().reversed()) points = points.without(counter);
        List<Affine> found = new ArrayList<>();
        for (Affine constraint : points.constraints) {
            if (constraint.isConstant()) return null;
            if (constraint.coefficient(bound) == -1) found.add(constraint.solve(bound));
        }
        return List.copyOf(found);
    }
}
