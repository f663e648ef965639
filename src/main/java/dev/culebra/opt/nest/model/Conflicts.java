package dev.culebra.opt.nest.model;

import java.util.ArrayList;
import java.util.List;

/**
 * The dependence test. Two {@link CellUse}s <em>conflict</em> if one writes an element that the other touches, so that their
 * order matters. Every transformation asks here whether a pair whose order it would reverse can conflict.
 *
 * <p>The second use gets its own copy of each counter in the region, and the loops around the region are in one
 * iteration for both. The pair conflicts unless it is impossible that both are in their domains, in the order in
 * question, with all their subscripts equal.
 */
public final class Conflicts {
    /** After this many tests on one nest, every pair is taken to conflict. */
    private static final int MAX_TESTS = 3000;

    private final Symbols symbols;
    private int tests;

    public Conflicts(Symbols symbols) {
        this.symbols = symbols;
    }

    /** Tells whether two iterations of a loop conflict. */
    public boolean isCarriedBy(For loop, Domain around) {
        List<CellUse> uses = CellUse.in(loop);
        return inLaterIteration(uses, uses, loop, around);
    }

    /** Tells whether one of {@code first} conflicts with one of {@code second} in a later iteration of their loop. */
    public boolean inLaterIteration(List<CellUse> first, List<CellUse> second, For loop, Domain around) {
        return exist(first, second, around.points().with(rise(loop).plus(-1)));
    }

    /** Tells whether one of {@code some} conflicts with one of {@code others} in an earlier or a later iteration. */
    public boolean inOtherIteration(List<CellUse> some, List<CellUse> others, For loop, Domain around) {
        return inLaterIteration(some, others, loop, around) || inLaterIteration(others, some, loop, around);
    }

    /** Tells whether an iteration of the only loop in another conflicts with an earlier one, in a later outer iteration. */
    public boolean preventInterchange(For outer, For inner, Domain around) {
        List<CellUse> uses = CellUse.in(outer);
        return exist(
                uses,
                uses,
                around.points().with(List.of(rise(outer).plus(-1), rise(inner).negation())));
    }

    /** Tells whether one of {@code first} conflicts with one of {@code second}, in any iterations of the region's loops. */
    public boolean exist(List<CellUse> first, List<CellUse> second, Domain around) {
        return exist(first, second, around.points());
    }

    /** Gives how much a loop's counter has risen from the first use to the second. */
    private Affine rise(For loop) {
        return copyOf(loop.counter()).minus(Affine.symbol(loop.counter()));
    }

    private Affine copyOf(int counter) {
        return Affine.symbol(symbols.count() + counter);
    }

    private boolean exist(List<CellUse> first, List<CellUse> second, Polyhedron given) {
        List<CellUse> others = distinct(second);
        for (CellUse one : distinct(first)) {
            for (CellUse other : others) {
                boolean isPair = one.storage() == other.storage() && (one.isWrite() || other.isWrite());
                if (isPair && mayMeet(one, other, given)) return true;
            }
        }
        return false;
    }

    /** Leaves out each use that conflicts with no more than another does. */
    private static List<CellUse> distinct(List<CellUse> uses) {
        List<CellUse> kept = new ArrayList<>();
        for (CellUse use : uses) if (use.isWrite() && !isCovered(use, kept)) kept.add(use);
        for (CellUse use : uses) if (!use.isWrite() && !isCovered(use, kept)) kept.add(use);
        return kept;
    }

    private static boolean isCovered(CellUse use, List<CellUse> others) {
        for (CellUse other : others)
            if (other.domain() == use.domain() && other.cell().equals(use.cell())) return true;
        return false;
    }

    private boolean mayMeet(CellUse one, CellUse other, Polyhedron given) {
        if (++tests > MAX_TESTS) return true;
        List<Affine> domain = other.domain().points().constraints;
        List<Affine> subscripts = other.cell().subscripts();
        for (int counter : other.domain().counters()) {
            domain = Affine.substitute(domain, counter, copyOf(counter));
            subscripts = Affine.substitute(subscripts, counter, copyOf(counter));
        }
        List<Affine> gaps = new ArrayList<>();
        for (int k = 0; k < subscripts.size(); k++) {
            Affine gap = subscripts.get(k).minus(one.cell().subscripts().get(k));
            if (gap.isConstant() && gap.constant != 0) return false;
            gaps.add(gap);
        }
        return !given.with(one.domain().points().constraints).with(domain).isEmptyWhereZero(gaps);
    }
}
