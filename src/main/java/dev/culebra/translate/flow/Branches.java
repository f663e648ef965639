package dev.culebra.translate.flow;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.heap.FieldAccess;
import dev.culebra.translate.state.AbstractState;
import dev.culebra.translate.state.AbstractState.Edge;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.VirtualObjects;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Forks the current point into edges, and joins edges into one point. */
final class Branches {
    private static final int MAX_OPTIONS_BY_BRANCHES = 4;

    private final CurrentPoint here;
    private final VirtualObjects virtuals;
    private final OutsideValues outside;
    private final FieldAccess fieldAccess;

    Branches(CurrentPoint here, VirtualObjects virtuals, OutsideValues outside, FieldAccess fieldAccess) {
        this.here = here;
        this.virtuals = virtuals;
        this.outside = outside;
        this.fieldAccess = fieldAccess;
    }

    /** Branches, unlike a switch, let the builder see that an earlier test has settled the matter. */
    Edge[] fork(Choice choice) {
        int last = choice.options.length - 1;
        if (last >= MAX_OPTIONS_BY_BRANCHES) {
            int[] numbers = new int[last];
            for (int k = 0; k < last; k++) numbers[k] = k;
            return fork(choice.selector, numbers, null);
        }
        Edge[] arms = new Edge[last + 1];
        for (int k = 0; k < last; k++) {
            Edge[] sides = fork(here.b().op(Op.EQ, choice.selector, k), false, false);
            arms[k] = sides[0];
            if (sides[1] == null) return arms;
            here.resume(sides[1]);
        }
        arms[last] = here.leave();
        return arms;
    }

    /** Gives the edge where it holds and the edge where it does not; null for one that cannot be taken. */
    Edge[] fork(Value condition, boolean isFirstCold, boolean isSecondCold) {
        Builder b = here.b();
        Block[] targets = {isFirstCold ? b.coldBlock() : b.block(), isSecondCold ? b.coldBlock() : b.block()};
        b.branch(condition, targets[0], targets[1]);
        return edgesInto(targets);
    }

    /** As the other, with a measured probability for each way. */
    Edge[] fork(Value condition, double[] probabilities) {
        Block[] targets = {here.b().block(probabilities[0]), here.b().block(probabilities[1])};
        here.b().branch(condition, targets[0], targets[1]);
        return edgesInto(targets);
    }

    /** An edge for each number, and last one for any other. */
    Edge[] fork(Value value, int[] numbers, double @Nullable [] probabilities) {
        Block[] targets = new Block[numbers.length + 1];
        for (int k = 0; k < targets.length; k++)
            targets[k] = here.b().block(probabilities == null ? Double.NaN : probabilities[k]);
        here.b().switchOn(value, numbers, targets);
        return edgesInto(targets);
    }

    private Edge[] edgesInto(Block[] targets) {
        Edge[] edges = new Edge[targets.length];
        boolean isShared = false;
        for (int k = 0; k < edges.length; k++) {
            if (!here.b().tryEnter(targets[k])) continue;
            if (isShared) here.setState(here.state().copy());
            isShared = true;
            edges[k] = here.leave();
        }
        return edges;
    }

    /** Goes on from where the edges meet, and gives the merge if there were several. */
    @Nullable
    StateMerge join(List<Edge> edges, @Nullable BitSet live) {
        if (edges.size() == 1) {
            here.resume(edges.get(0));
            return null;
        }
        StateMerge merge = merge(statesOf(edges), live, here.frame().firstObject, null);
        Block block = here.b().block();
        for (int k = 0; k < edges.size(); k++) {
            here.b().resume(edges.get(k).block());
            here.b().jump(block, merge.arguments(k));
        }
        here.setState(merge.open(here.b().enter(block)));
        return merge;
    }

    static List<AbstractState> statesOf(List<Edge> edges) {
        List<AbstractState> states = new ArrayList<>(edges.size());
        for (Edge edge : edges) states.add(edge.state());
        return states;
    }

    /** Works out the one state that stands for these. The parameters are those of {@link StateMerge}. */
    StateMerge merge(
            List<AbstractState> states, @Nullable BitSet live, int firstObject, StateMerge.@Nullable Forcing forcing) {
        return new StateMerge(here, outside, virtuals, fieldAccess, states, live, firstObject, forcing);
    }
}
