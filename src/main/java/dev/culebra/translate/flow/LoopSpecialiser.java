package dev.culebra.translate.flow;

import dev.culebra.classfile.LoopOrder;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.heap.ConstantHints;
import dev.culebra.translate.state.AbstractState;
import dev.culebra.translate.state.AbstractState.Edge;
import dev.culebra.translate.state.BlockWorklist;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.CurrentPoint.Attempt;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.LoopNest.Origin;
import dev.culebra.translate.state.LoopPlan;
import dev.culebra.translate.state.LoopRetry;
import dev.culebra.translate.state.OpenLoop;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Rewalk;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Walks an interpreter's loop as one copy of its body for each <em>key</em>: the values of the variables under {@code
 * Jit.constant}. The copies, and the back edges between them, form the guest program's own control-flow graph.
 *
 * <pre>
 * 0: LOAD n   2: JUMP_IF_ZERO 9   4: DECREMENT n   7: JUMP 0   9: RETURN
 * (pc 0, sp 0) -> (2, 1) -> (4, 0) -> (7, 0) -> (0, 0)     and     (2, 1) -> (9, 0)
 * </pre>
 *
 * That graph is walked as a method's is, with joins and loops, but it is not known beforehand. So an attempt follows
 * the part that is known, explores from every new key until no constant is lost there, and is abandoned if it found any
 * new edge. The second attempt is usually the last.
 */
final class LoopSpecialiser {
    /** The keys and edges seen so far. Node 0 is where the loop is entered. */
    private static final class Graph {
        final Map<List<Object>, Integer> nodes = new HashMap<>();
        final List<List<Object>> keys = new ArrayList<>();
        final List<List<Integer>> successors = new ArrayList<>();

        int nodeOf(List<Object> key) {
            if (nodes.putIfAbsent(key, keys.size()) == null) {
                keys.add(key);
                successors.add(new ArrayList<>(2));
            }
            return Objects.requireNonNull(nodes.get(key));
        }

        int[][] edges() {
            int[][] edges = new int[keys.size()][];
            for (int node = 0; node < edges.length; node++) {
                edges[node] = new int[successors.get(node).size()];
                for (int k = 0; k < edges[node].length; k++)
                    edges[node][k] = successors.get(node).get(k);
            }
            return edges;
        }
    }

    private record Unexplored(int node, Edge edge) {}

    private final CurrentPoint here;
    private final Findings findings;
    private final LoopNest loopNest;
    private final ConstantHints hints;
    private final Branches branches;
    private final CarriedLoops carriedLoops;

    LoopSpecialiser(
            CurrentPoint here,
            Findings findings,
            LoopNest loopNest,
            ConstantHints hints,
            Branches branches,
            CarriedLoops carriedLoops) {
        this.here = here;
        this.findings = findings;
        this.loopNest = loopNest;
        this.hints = hints;
        this.branches = branches;
        this.carriedLoops = carriedLoops;
    }

    void walk(OpenLoop loop) {
        findings.learn(Findings.USES_HINTS);
        Graph graph = new Graph();
        graph.nodeOf(keyOf(loop));
        AbstractState entry = here.state();
        InlinedCall frame = loop.frame;
        long variant = frame.variant;
        frame.keys = loop.plan.keys;
        loop.isCopying = true;
        try {
            while (true) {
                int[][] edges = graph.edges();
                LoopOrder flow = LoopOrder.of(edges);
                if (flow == null) throw drop(loop, "the guest program jumps into the middle of a loop");
                Attempt attempt = here.attempt(Block.Role.PLAIN);
                here.setState(entry.copy());
                if (new Copies(loop, graph, edges, flow).walkAll()) return;
                here.abandon(attempt, entry);
            }
        } finally {
            loop.isCopying = false;
            frame.variant = variant;
        }
    }

    private LoopRetry drop(OpenLoop loop, String reason) {
        hints.noteDropped(loop.position, reason);
        loop.plan.isHintDropped = true;
        loop.plan.counters.addAll(loop.plan.keys);
        loop.frame.keys = List.of();
        return new LoopRetry(loop);
    }

    private List<Object> keyOf(OpenLoop loop) {
        List<Object> key = new ArrayList<>();
        for (Object variable : here.state().at(loop.plan.keys, loop.live)) {
            Rewalk rewalk = variable instanceof Value value ? hints.planConstant(value) : null;
            if (rewalk != null) throw rewalk;
            Value constant = variable instanceof Value value ? hints.asConstant(value) : null;
            if (constant != null) {
                if (constant != variable) here.state().replace((Value) variable, constant);
                key.add(constant.imm);
            } else if (variable instanceof Bound || variable == Ref.NULL) {
                key.add(variable);
            } else {
                throw drop(loop, "the loop's variable depends on data, or on a program that is not under Jit.constant");
            }
        }
        return key;
    }

    /** One attempt at all the copies. */
    private final class Copies extends BlockWorklist {
        private final OpenLoop loop;

        private final Graph graph;

        /** The edges that the flow was made from. */
        private final int[][] ordered;

        private final List<Unexplored> unexplored = new ArrayList<>();

        private boolean hasGrown;

        Copies(OpenLoop loop, Graph graph, int[][] ordered, LoopOrder flow) {
            super(here, flow);
            this.ordered = ordered;
            this.loop = loop;
            this.graph = graph;
        }

        /** Walks all the copies, and gives false if that found a new edge. */
        private boolean walkAll() {
            send(0, here.leave());
            walk(0, flow.nodes.length - 1);
            Map<Integer, AbstractState> explored = new HashMap<>();
            int size = here.size();
            while (!unexplored.isEmpty()) {
                Unexplored next = unexplored.removeLast();
                if (here.isAbandoned(next.edge)) continue;
                here.resume(next.edge);
                AbstractState before = explored.get(next.node);
                if (before != null && !losesConstants(before)) {
                    here.leave();
                    continue;
                }
                explored.put(next.node, here.state().copy());
                walkCopy(next.node);
                here.resetSize(size);
            }
            return !hasGrown;
        }

        /**
         * Tells whether a merge with an earlier state loses a constant. If so it goes on from the merged state, where a
         * branch may now go both ways.
         */
        private boolean losesConstants(AbstractState before) {
            StateMerge merge = branches.merge(List.of(before, here.state()), loop.live, loop.frame.firstObject, null);
            boolean loses = false;
            for (StateMerge.Hole hole : merge.holes)
                loses |= hole.column()[0] instanceof Value value && value.isConstant();
            if (!loses) return false;
            int firstNew = here.b().valueCount();
            here.setState(merge.open(
                    here.b().loop(Block.Role.PLAIN, merge.arguments(1)).params()));
            noteOrigins(merge, firstNew);
            return true;
        }

        @Override
        protected void enter(int place, List<Edge> edges) {
            int firstNew = here.b().valueCount();
            here.b().at(loop.position);
            StateMerge merge = branches.join(edges, loop.live);
            if (merge != null) noteOrigins(merge, firstNew);
            if (flow.loopEnds[place] < 0) {
                visit(place);
            } else {
                LoopPlan plan = findings.planFor(variantOf(flow.nodes[place]));
                carriedLoops.walk(this, place, loop, plan, new BitSet());
            }
        }

        /** A hint on a variable that differs here makes it a key too. */
        private void noteOrigins(StateMerge merge, int firstNew) {
            for (int k = 0; k < merge.holes.size(); k++) {
                Value parameter = merge.parameter(k);
                if (parameter.op != Op.PARAM || parameter.id < firstNew) continue;
                loopNest.noteOrigin(
                        parameter, new Origin(loop, merge.holes.get(k).location(), null));
            }
        }

        private long variantOf(int node) {
            long variant = loop.site;
            for (Object part : graph.keys.get(node)) variant = AbstractState.site(variant, part.hashCode());
            return variant;
        }

        @Override
        protected void visit(int place) {
            walkCopy(flow.nodes[place]);
        }

        private void walkCopy(int node) {
            loop.frame.variant = variantOf(node);
            for (Edge back : loop.body.walkBody(loop.header)) {
                here.resume(back);
                int next = graph.nodeOf(keyOf(loop));
                if (next == Limits.COPIES)
                    throw drop(loop, "it asks for more than " + Limits.COPIES + " copies of the loop");
                Edge edge = here.leave();
                List<Integer> known = graph.successors.get(node);
                if (!known.contains(next)) {
                    known.add(next);
                    hasGrown = true;
                }
                if (next >= flow.places.length) unexplored.add(new Unexplored(next, edge));
                else if (isOrdered(node, next)) send(flow.places[next], edge);
            }
        }

        private boolean isOrdered(int from, int to) {
            return from < ordered.length && graph.successors.get(from).indexOf(to) < ordered[from].length;
        }
    }
}
