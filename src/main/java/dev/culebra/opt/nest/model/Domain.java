package dev.culebra.opt.nest.model;

import dev.culebra.ir.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * The iterations in which a place in a nest runs.
 *
 * @param counters those of the loops around the place, outermost first
 */
public record Domain(List<Integer> counters, Polyhedron points) {
    public static final Domain OUTSIDE = new Domain(List.of(), Polyhedron.ALL);

    /** Gives the domain of one of the bodies of a statement that stands here. */
    public Domain inside(Statement statement, int body) {
        Domain narrower = where(statement.constraintsIn(body));
        return statement instanceof For loop ? narrower.counting(loop.counter()) : narrower;
    }

    public Domain inside(For loop) {
        return inside(loop, 0);
    }

    public Domain counting(int counter) {
        List<Integer> more = new ArrayList<>(counters);
        more.add(counter);
        return new Domain(more, points);
    }

    public Domain where(List<Affine> constraints) {
        return constraints.isEmpty() ? this : new Domain(counters, points.with(constraints));
    }

    /** Declares a variable here. */
    public Cell newVariable(Type type) {
        List<Affine> subscripts = new ArrayList<>();
        for (int counter : counters) subscripts.add(Affine.symbol(counter));
        return new Cell(Storage.variable(type), null, subscripts);
    }
}
