package dev.culebra.opt.nest.model;

import dev.culebra.ir.Position;
import java.util.ArrayList;
import java.util.List;

/**
 * A loop whose counter rises from the greatest of its lower bounds to the least of its upper bounds.
 *
 * @param bounds constraints in which the counter's coefficient is 1 or -1
 * @param size the counter's step, or in {@link Pacing#LANES} how many iterations there can be
 * @param lanes how many of those one vector holds
 * @param rest what a loop in {@link Pacing#BLOCKS} does in place of its body for a last block that is not whole
 */
public record For(
        int counter,
        List<Affine> bounds,
        Pacing pacing,
        int size,
        int lanes,
        List<Statement> body,
        List<Statement> rest,
        Position position)
        implements Statement {
    public enum Pacing {
        /** The iterations run in order, and later passes may improve on that. */
        PLAIN,
        /** The iterations run in order, and later passes should leave the loop as it is. */
        TUNED,
        /** Each iteration stands for {@code size} of some original loop's. */
        BLOCKS,
        /**
         * There are at most {@code size} iterations and at least one, and they run in lockstep as vectors. One upper
         * bound allows all lanes, and any others mask some off.
         */
        LANES
    }

    public static For plain(int counter, List<Affine> bounds, List<Statement> body, Position position) {
        return new For(counter, bounds, Pacing.PLAIN, 1, 1, body, List.of(), position);
    }

    /** Gives the bounds of a counter that runs through a block of iterations. */
    public static List<Affine> block(int counter, Affine first, int size) {
        Affine offset = Affine.symbol(counter).minus(first);
        return List.of(offset, offset.times(-1).plus(size - 1));
    }

    public For withBounds(List<Affine> others) {
        return new For(counter, others, pacing, size, lanes, body, rest, position);
    }

    public For withBounds(List<Affine> first, List<Affine> second) {
        List<Affine> both = new ArrayList<>(first);
        both.addAll(second);
        return withBounds(both);
    }

    public For withBody(List<Statement> other) {
        return new For(counter, bounds, pacing, size, lanes, other, rest, position);
    }

    public For tuned() {
        return new For(counter, bounds, Pacing.TUNED, 1, 1, body, rest, position);
    }

    public For inLanes(int count, int perVector) {
        return new For(counter, bounds, Pacing.LANES, count, perVector, body, rest, position);
    }

    /** Gives a loop over the same range with another counter, in blocks. If it has no rest, its body also gets a last short one. */
    public For inBlocks(int other, int blockSize, List<Statement> whole, List<Statement> otherwise) {
        List<Affine> range = Affine.substitute(bounds, counter, Affine.symbol(other));
        return new For(other, range, Pacing.BLOCKS, blockSize, 1, whole, otherwise, position);
    }

    public List<Affine> lowerBounds() {
        return boundsWith(1);
    }

    public List<Affine> upperBounds() {
        return boundsWith(-1);
    }

    private List<Affine> boundsWith(int coefficient) {
        List<Affine> found = new ArrayList<>();
        for (Affine bound : bounds) if (bound.coefficient(counter) == coefficient) found.add(bound);
        return found;
    }

    /** Gives the constraints that all hold just where it has at least so many iterations. */
    public List<Affine> runsAtLeast(int iterations) {
        List<Affine> conditions = new ArrayList<>();
        for (Affine lower : lowerBounds()) {
            for (Affine upper : upperBounds()) conditions.add(lower.plus(upper).plus(1 - iterations));
        }
        return conditions;
    }

    /** Lists the loops in its body that no other loop there is around. */
    public List<For> children() {
        List<For> children = new ArrayList<>();
        collectLoops(body, children);
        return children;
    }

    private static void collectLoops(List<Statement> statements, List<For> loops) {
        for (Statement statement : statements) {
            if (statement instanceof For loop) loops.add(loop);
            else for (List<Statement> inner : statement.bodies()) collectLoops(inner, loops);
        }
    }

    /** Gives how deeply loops nest from here: 1 for an innermost loop. */
    public int height() {
        int inside = 0;
        for (For child : children()) inside = Math.max(inside, child.height());
        return inside + 1;
    }

    @Override
    public List<List<Statement>> bodies() {
        return List.of(body, rest);
    }

    @Override
    public List<Affine> constraintsIn(int which) {
        if (pacing != Pacing.BLOCKS || which != 0 || rest.isEmpty()) return bounds;
        List<Affine> whole = lowerBounds();
        for (Affine upper : upperBounds()) whole.add(upper.plus(1 - size));
        return whole;
    }

    @Override
    public Statement withBodies(List<List<Statement>> bodies) {
        return new For(counter, bounds, pacing, size, lanes, bodies.get(0), bodies.get(1), position);
    }
}
