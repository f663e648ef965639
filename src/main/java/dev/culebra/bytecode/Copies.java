package dev.culebra.bytecode;

import dev.culebra.bytecode.Loops.Open;
import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.State.Edge;
import dev.culebra.bytecode.Walk.Attempt;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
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
final class Copies extends Schedule {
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

    private final Open loop;
    private final Graph graph;
    /** The edges that the flow was made from. */
    private final int[][] ordered;

    private final List<Unexplored> unexplored = new ArrayList<>();
    private boolean hasGrown;

    private Copies(Walk w, Open loop, Graph graph, int[][] ordered, Flow flow) {
        super(w, flow);
        this.ordered = ordered;
        this.loop = loop;
        this.graph = graph;
    }

    static void walk(Walk w, Open loop) {
        w.lessons.hasUsedHints = true;
        Graph graph = new Graph();
        graph.nodeOf(keyOf(w, loop));
        State entry = w.state;
        Activation activation = loop.activation;
        long variant = activation.variant;
        activation.keys = loop.plan.keys;
        w.loops.copying++;
        try {
            while (true) {
                int[][] edges = graph.edges();
                Flow flow = Flow.of(edges);
                if (flow == null) throw drop(w, loop, "the guest program jumps into the middle of a loop");
                Attempt attempt = w.attempt(Block.Role.PLAIN);
                w.state = entry.copy();
                if (new Copies(w, loop, graph, edges, flow).walkAll()) return;
                w.abandon(attempt, entry);
            }
        } finally {
            w.loops.copying--;
            activation.variant = variant;
        }
    }

    private static Loops.Retry drop(Walk w, Open loop, String reason) {
        w.hints.noteDropped(loop.position, reason);
        loop.plan.isHintDropped = true;
        loop.plan.counters.addAll(loop.plan.keys);
        loop.activation.keys = List.of();
        return new Loops.Retry(loop);
    }

    private static List<Object> keyOf(Walk w, Open loop) {
        List<Object> key = new ArrayList<>();
        for (Object variable : w.state.at(loop.plan.keys, loop.live)) {
            Value constant = variable instanceof Value value ? w.hints.require(value) : null;
            if (constant != null) {
                if (constant != variable) w.state.replace((Value) variable, constant);
                key.add(constant.imm);
            } else if (variable instanceof Bound || variable == Ref.NULL) {
                key.add(variable);
            } else {
                throw drop(
                        w, loop, "the loop's variable depends on data, or on a program that is not under Jit.constant");
            }
        }
        return key;
    }

    /** False if the graph has grown. */
    private boolean walkAll() {
        send(0, w.leave());
        walk(0, flow.nodes.length - 1);
        Map<Integer, State> explored = new HashMap<>();
        int size = w.size;
        while (!unexplored.isEmpty()) {
            Unexplored next = unexplored.removeLast();
            if (w.isAbandoned(next.edge)) continue;
            w.resume(next.edge);
            State before = explored.get(next.node);
            if (before != null && !losesConstants(before)) {
                w.leave();
                continue;
            }
            explored.put(next.node, w.state.copy());
            walkCopy(next.node);
            w.size = size;
        }
        return !hasGrown;
    }

    /** If so, goes on from the merged state: a branch that a constant had decided may now go both ways. */
    private boolean losesConstants(State before) {
        Merge merge = new Merge(w, List.of(before, w.state), loop.live, loop.activation.firstObject, null);
        boolean loses = false;
        for (Merge.Hole hole : merge.holes) loses |= hole.column()[0] instanceof Value value && value.isConstant();
        if (!loses) return false;
        int firstNew = w.b.valueCount();
        w.state = merge.open(w.b.loop(Block.Role.PLAIN, merge.arguments(1)).params());
        noteOrigins(merge, firstNew);
        return true;
    }

    @Override
    void enter(int place, List<Edge> edges) {
        int firstNew = w.b.valueCount();
        w.b.at(loop.position);
        Merge merge = w.join(edges, loop.live);
        if (merge != null) noteOrigins(merge, firstNew);
        if (flow.loopEnds[place] < 0) {
            visit(place);
        } else {
            Lessons.Plan plan = w.lessons.planFor(variantOf(flow.nodes[place]));
            w.loops.carry(this, place, loop, plan, new BitSet());
        }
    }

    /** A hint on a variable that differs here makes it a key too. */
    private void noteOrigins(Merge merge, int firstNew) {
        for (int k = 0; k < merge.holes.size(); k++) {
            Value parameter = merge.parameter(k);
            if (parameter.op != Op.PARAM || parameter.id < firstNew) continue;
            w.loops.noteOrigin(
                    parameter, new Loops.Origin(loop, merge.holes.get(k).location(), null));
        }
    }

    private long variantOf(int node) {
        long variant = loop.site;
        for (Object part : graph.keys.get(node)) variant = State.site(variant, part.hashCode());
        return variant;
    }

    @Override
    void visit(int place) {
        walkCopy(flow.nodes[place]);
    }

    private void walkCopy(int node) {
        loop.activation.variant = variantOf(node);
        for (Edge back : loop.activation.walkBody(loop.header)) {
            w.resume(back);
            int next = graph.nodeOf(keyOf(w, loop));
            if (next == Limits.COPIES)
                throw drop(w, loop, "it asks for more than " + Limits.COPIES + " copies of the loop");
            Edge edge = w.leave();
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
