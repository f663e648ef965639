package dev.culebra.bytecode;

import dev.culebra.bytecode.Lessons.Plan;
import dev.culebra.bytecode.Ref.Choice;
import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.bytecode.State.Edge;
import dev.culebra.bytecode.Walk.Attempt;
import dev.culebra.ir.Block;
import dev.culebra.ir.Position;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Walks loops, in one of three ways. Most are <em>carried</em>: the body is walked as if only the locals that it
 * assigns could change, and walked again with a more general header if its back edges show otherwise. A loop is
 * <em>unrolled</em> when its body needs an index as a constant, and becomes {@link Copies} under {@code Jit.constant}.
 * The body asks for those two as it is walked, by {@link Retry}.
 */
final class Loops {
    /** A loop of the bytecode that is being walked. */
    static final class Open {
        final Activation activation;
        final int header;
        final int depth;
        final long site;
        final Plan plan;
        final BitSet live;
        final Position position;
        boolean isClosed;

        private Open(Activation activation, int header, int depth, Lessons lessons) {
            this.activation = activation;
            this.header = header;
            this.depth = depth;
            site = activation.site();
            plan = lessons.planFor(site);
            live = activation.method.nodes[header].live;
            position = activation.position();
        }

        /** The iterations of the kernel's own range are never copied. */
        boolean isFixed() {
            return isClosed || activation.isRootRange();
        }
    }

    /** What a block parameter stands for: a location at the top of a loop, and the value that it starts with. */
    record Origin(Open loop, long location, @Nullable Value initial) {}

    /** Thrown when the plan of a loop around here has changed. */
    static final class Retry extends RuntimeException {
        private static final long serialVersionUID = 1;
        final transient Open loop;

        Retry(Open loop) {
            super(null, null, false, false);
            this.loop = loop;
        }
    }

    /** Each attempt makes some variable more general, so a loop that needs more builds something without end. */
    private static final int MAX_ATTEMPTS = 24;
    /** Unrolling for a local array's sake is not worth more instructions than this. */
    private static final int MAX_UNROLLED_SIZE = 20_000;

    /** How many loops around here are being copied for a hint, and how many unrolled over objects. */
    int copying;

    int unrollingObjects;

    private final Walk w;
    private final Map<Value, Origin> origins = new HashMap<>();
    private int depth;

    Loops(Walk w) {
        this.w = w;
    }

    boolean isInside() {
        return depth > 0;
    }

    /** Null unless it is a parameter of a loop that may still be walked another way. */
    @Nullable
    Origin originOf(Value value) {
        Origin origin = origins.get(value);
        return origin == null || origin.loop.isFixed() ? null : origin;
    }

    void noteOrigin(Value parameter, Origin origin) {
        origins.put(parameter, origin);
    }

    /** Walks a whole loop from the current point. */
    void walk(Activation activation, int header) {
        if (depth == Limits.LOOP_DEPTH) {
            throw Refusal.ofLimit("loops nested more than " + Limits.LOOP_DEPTH + " deep", "Split the kernel.");
        }
        if (w.dryRun != null) {
            run(activation, header);
            return;
        }
        Open loop = new Open(activation, header, depth, w.lessons);
        BitSet assigned = activation.method.assignedIn(header);
        addEvidentKeys(loop, assigned);
        if (copying > 0 && assignsKey(activation, assigned)) loop.plan.unrollLimit = Limits.COPIES;
        State entry = w.state;
        depth++;
        try {
            while (!walkByPlan(loop, assigned, entry)) w.b.at(loop.position);
        } finally {
            depth--;
            loop.isClosed = true;
        }
    }

    /** A dry run knows every branch, so it has one back edge at most. */
    private void run(Activation activation, int header) {
        for (List<Edge> back = activation.walkBody(header); !back.isEmpty(); back = activation.walkBody(header)) {
            w.resume(back.getFirst());
        }
    }

    /** The usual {@code pc = Jit.constant(pc)} needs no attempt to find it. */
    private void addEvidentKeys(Open loop, BitSet assigned) {
        if (!w.lessons.honoursHints || !loop.plan.keys.isEmpty()) return;
        BitSet hinted = loop.activation.method.hintedIn(loop.header);
        hinted.and(assigned);
        hinted.and(loop.live);
        for (int local = hinted.nextSetBit(0); local >= 0; local = hinted.nextSetBit(local + 1)) {
            loop.plan.keys.add(State.location(State.LOCALS, local));
        }
    }

    /** An inner loop that moves the program counter, to find a matching bracket say, must leave it constant. */
    private static boolean assignsKey(Activation activation, BitSet assigned) {
        for (int local = assigned.nextSetBit(0); local >= 0; local = assigned.nextSetBit(local + 1)) {
            if (activation.keys.contains(State.location(State.LOCALS, local))) return true;
        }
        return false;
    }

    private boolean walkByPlan(Open loop, BitSet assigned, State entry) {
        Plan plan = loop.plan;
        Attempt attempt = w.attempt(Block.Role.PLAIN);
        w.state = entry.copy();
        try {
            if (!plan.keys.isEmpty() && !plan.isHintDropped) Copies.walk(w, loop);
            else if (!plan.counters.isEmpty()) Dispatch.walk(w, loop, assigned);
            else if (plan.unrollLimit > 0 && !plan.cannotUnroll) unroll(loop);
            else carry(loop.activation, loop.header, loop, plan, assigned);
            return true;
        } catch (Retry retry) {
            if (retry.loop != loop) throw retry;
            w.abandon(attempt, entry);
            return false;
        }
    }

    private void unroll(Open loop) {
        int sizeBefore = w.size;
        int overObjects = loop.plan.isOverObjects ? 1 : 0;
        unrollingObjects += overObjects;
        try {
            for (int done = 0; done <= loop.plan.unrollLimit; done++) {
                if (overObjects == 0 && w.size - sizeBefore > MAX_UNROLLED_SIZE) break;
                List<Edge> back = walkBody(loop.activation, loop.header, loop);
                if (back.isEmpty()) return;
                w.join(back, loop.live);
            }
        } finally {
            unrollingObjects -= overObjects;
        }
        loop.plan.cannotUnroll = true;
        throw new Retry(loop);
    }

    /** Walks a loop of the schedule as a loop of the IR. For a guest's loop, {@code loop} is the interpreter's. */
    void carry(Schedule schedule, int header, Open loop, Plan plan, BitSet assigned) {
        State entry = w.state;
        // Each iteration of the kernel's range starts afresh, so this would only cost an attempt.
        boolean isRange = loop.activation.isRootRange();
        entry.hasStored |= plan.stores || isRange;
        Merge.Forcing forcing = new Merge.Forcing(plan.varying, assigned, false);
        int firstObject = loop.activation.firstObject;
        int firstInside = w.nextObject;
        List<State> states = new ArrayList<>(List.of(entry));
        for (int attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
            Merge assumed = new Merge(w, states, loop.live, firstObject, forcing);
            w.b.at(loop.position);
            Value[] initial = assumed.arguments(0);
            Attempt attempt = w.attempt(roleOf(loop), initial);
            Value[] parameters = attempt.header().params();
            w.state = assumed.open(parameters);
            for (int k = 0; k < parameters.length; k++) {
                origins.put(parameters[k], new Origin(loop, assumed.holes.get(k).location(), initial[k]));
            }

            List<Edge> back = walkBody(schedule, header, loop);
            Refusal cause = w.exits.lastCause;
            if (back.isEmpty() && cause != null && cause != attempt.cause() && (!entry.hasStored || isRange)) {
                // No iteration can finish natively, so Java may as well run them all.
                w.abandon(attempt, entry);
                entry.hasStored = false;
                w.exits.giveUp(cause);
                return;
            }
            int firstBack = states.size();
            states = new ArrayList<>(states);
            states.addAll(Walk.statesOf(back));
            Merge found = new Merge(w, states, loop.live, firstObject, forcing);
            if (found.youngestLocal >= firstInside) throw outlivesIteration("a local array", loop);
            if (found.shape.equals(assumed.shape)) {
                for (int k = 0; k < back.size(); k++) {
                    w.resume(back.get(k));
                    w.b.jump(attempt.header(), found.arguments(firstBack + k));
                }
                return;
            }
            for (Merge.Hole hole : found.holes) plan.varying.add(hole.location());
            for (Edge edge : back) plan.stores |= edge.state().hasStored;
            w.abandon(attempt, entry);
        }
        if (plan != loop.plan || plan.cannotUnroll || !plan.counters.isEmpty() || loop.isFixed())
            throw outlivesIteration("a chain of objects", loop);
        // A walk along a linked structure meets a new object at each attempt.
        plan.unrollLimit = Limits.OBJECTS;
        plan.isOverObjects = true;
        throw new Retry(loop);
    }

    /** Gives the back edges. */
    private List<Edge> walkBody(Schedule schedule, int header, Open loop) {
        int firstNew = w.nextObject;
        List<Edge> back = new ArrayList<>();
        for (Edge edge : schedule.walkBody(header)) back.add(withChoicesNarrowed(edge, loop, firstNew));
        return back;
    }

    /**
     * A callee cannot merge its caller's objects, so {@code best = best.better(new Hit(i))} gives a choice of the old
     * and the new, which would gain an option at each attempt. Parting and joining the ways here makes them one object.
     */
    private Edge withChoicesNarrowed(Edge back, Open loop, int firstNew) {
        Edge edge = back;
        int limit = edge.state().choices(loop.live).size();
        for (int done = 0; done < limit; done++) {
            Choice choice = firstWithTwins(edge.state().choices(loop.live), loop.activation.firstObject, firstNew);
            if (choice == null) break;
            w.resume(edge);
            Edge[] arms = loop.activation.fork(choice);
            List<Edge> ways = new ArrayList<>();
            for (int k = 0; k < arms.length; k++) {
                if (arms[k] == null) continue;
                arms[k].state().replace(choice, choice.options[k]);
                ways.add(arms[k]);
            }
            w.join(ways, loop.live);
            edge = w.leave();
        }
        return edge;
    }

    /** The first choice in which a new object has a twin: one of its shape that the loop's own method may merge. */
    private static @Nullable Choice firstWithTwins(Set<Choice> choices, int firstObject, int firstNew) {
        for (Choice choice : choices) {
            Map<Object, Virtual> byShape = new HashMap<>();
            for (Ref option : choice.options) {
                if (!(option instanceof Virtual made) || made.id < firstObject) continue;
                Virtual twin = byShape.put(made.shape, made);
                if (twin != null && Math.max(twin.id, made.id) >= firstNew) return choice;
            }
        }
        return null;
    }

    private static Block.Role roleOf(Open loop) {
        Flow flow = loop.activation.flow;
        if (!loop.activation.isRootRange()) return Block.Role.PLAIN;
        for (int place = loop.header + 1; place <= flow.loopEnds[loop.header]; place++) {
            if (flow.loopEnds[place] >= 0) return Block.Role.PLAIN;
        }
        return Block.Role.RANGE;
    }

    private static Refusal outlivesIteration(String what, Open loop) {
        return Refusal.ofKernel(
                        what + " that each iteration of this loop makes or follows, and passes on to the next",
                        "Keep the data in primitive arrays that are made before the loop.")
                .at(loop.position);
    }
}
