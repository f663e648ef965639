package dev.culebra.opt.nest.schedule;

import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Polyhedron;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Swaps a loop with the one that is its whole body. A triangle's bounds are found again by projection. */
final class Interchange {
    /** A polyhedron has room for all that projection makes of this many bounds. */
    private static final int MAX_BOUNDS = 10;

    private Interchange() {}

    /** Gives the new outer loop, or null if that would change the result. */
    static @Nullable For of(For outer, Domain around, NestContext context) {
        if (outer.body().size() != 1 || !(outer.body().getFirst() instanceof For inner)) return null;
        if (!canProject(outer, inner)) return null;
        Polyhedron both = Polyhedron.ALL.with(outer.bounds()).with(inner.bounds());
        For newInner = bounded(outer, both);
        For newOuter = bounded(inner, both.without(outer.counter()));
        if (newInner == null || newOuter == null || context.conflicts.preventInterchange(outer, inner, around))
            return null;
        newOuter = Simplifier.withNeededBounds(newOuter, around);
        newInner = Simplifier.withNeededBounds(newInner, around.inside(newOuter));
        return newOuter.withBody(List.of(newInner.withBody(inner.body())));
    }

    static boolean canProject(For outer, For inner) {
        for (For loop : List.of(outer, inner)) for (Affine bound : loop.bounds()) if (!bound.isSmall()) return false;
        return outer.bounds().size() + inner.bounds().size() <= MAX_BOUNDS;
    }

    /** Gives a loop with those constraints of a polyhedron that mention its counter, or null if they cannot be its bounds. */
    static @Nullable For bounded(For loop, Polyhedron points) {
        List<Affine> bounds = new ArrayList<>();
        for (Affine constraint : points.constraints) {
            if (Math.abs(constraint.coefficient(loop.counter())) > 1) return null;
            if (constraint.mentions(loop.counter())) bounds.add(constraint);
        }
        For result = loop.withBounds(bounds);
        return result.lowerBounds().isEmpty() || result.upperBounds().isEmpty() ? null : result;
    }
}
