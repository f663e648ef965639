package dev.culebra.translate.flow;

import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Block;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.state.AbstractState;
import dev.culebra.translate.state.AbstractState.Edge;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.BlockWorklist;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.CurrentPoint.Attempt;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.LoopNest.Origin;
import dev.culebra.translate.state.LoopPlan;
import dev.culebra.translate.state.LoopRetry;
import dev.culebra.translate.state.OpenLoop;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.VirtualHeap;
import dev.culebra.translate.state.VirtualObjects;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Walks a loop as a loop of the IR. The body is walked as if only the locals that it assigns could change, and is walked
 * again with a more general header for as long as its back edges show otherwise.
 */
final class CarriedLoops {
    /** Each attempt makes some variable more general, so a loop that needs more builds something without end. */
    private static final int MAX_ATTEMPTS = 24;

    private final CurrentPoint here;
    private final LoopNest loopNest;
    private final VirtualObjects virtuals;
    private final ArrayMemory arrayMemory;
    private final ExitBuilder exits;
    private final Branches branches;

    CarriedLoops(
            CurrentPoint here,
            LoopNest loopNest,
            VirtualObjects virtuals,
            ArrayMemory arrayMemory,
            ExitBuilder exits,
            Branches branches) {
        this.here = here;
        this.loopNest = loopNest;
        this.virtuals = virtuals;
        this.arrayMemory = arrayMemory;
        this.exits = exits;
        this.branches = branches;
    }

    /** Walks a loop of the schedule as a loop of the IR. For a guest's loop, {@code loop} is the interpreter's. */
    void walk(BlockWorklist schedule, int header, OpenLoop loop, LoopPlan plan, BitSet assigned) {
        AbstractState entry = here.state();
        // Each iteration of the kernel's range starts afresh, so this would only cost an attempt.
        boolean isRange = loop.frame.isRootRange();
        boolean hadStored = entry.hasStored;
        int hadChanged = entry.changedCalls;
        entry.hasStored |= plan.stores || isRange;
        if (plan.changesMemory) entry.changedCalls = loop.frame.opaqueDepth;
        StateMerge.Forcing forcing = new StateMerge.Forcing(plan.varying, assigned, false);
        int firstObject = loop.frame.firstObject;
        int firstInside = virtuals.nextId();
        List<AbstractState> states = new ArrayList<>(List.of(entry));
        for (int attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
            StateMerge assumed = branches.merge(states, loop.live, firstObject, forcing);
            here.b().at(loop.position);
            int mark = exits.mark();
            Value[] initial = assumed.arguments(0);
            Attempt attempt = here.attempt(roleOf(loop), initial);
            Value[] parameters = attempt.header().params();
            here.setState(assumed.open(parameters));
            for (int k = 0; k < parameters.length; k++) {
                loopNest.noteOrigin(
                        parameters[k], new Origin(loop, assumed.holes.get(k).location(), initial[k]));
            }

            List<Edge> back = walkBody(schedule, header, loop);
            Refusal cause = back.isEmpty() && !loop.isCopying ? exits.whyUselessSince(mark, isRange) : null;
            if (cause != null && (isRange || loop.frame.isEnteredAt(loop.header))) throw cause.forKernel("");
            if (cause != null && isLikelyToRepeat(loop) && plan.counters.isEmpty()) {
                // No iteration can finish natively, so Java may as well run them all.
                here.abandon(attempt, entry);
                entry.hasStored = hadStored;
                entry.changedCalls = hadChanged;
                loop.frame.place = loop.header;
                loop.frame.index = loop.frame.method.nodes[loop.header].start;
                exits.giveUp(cause);
                return;
            }
            int firstBack = states.size();
            states = new ArrayList<>(states);
            states.addAll(Branches.statesOf(back));
            StateMerge found = branches.merge(states, loop.live, firstObject, forcing);
            if (found.youngestLocal >= firstInside)
                throw movesToHeap(found, firstInside)
                        ? new Restart()
                        : outlivesIteration("a local array", "Make two before the loop, and swap them.", loop);
            if (found.shape.equals(assumed.shape)) {
                if (!back.isEmpty()) exits.noteNativeLoop();
                for (int k = 0; k < back.size(); k++) {
                    here.resume(back.get(k));
                    here.b().jump(attempt.header(), found.arguments(firstBack + k));
                }
                return;
            }
            for (StateMerge.Hole hole : found.holes) plan.varying.add(hole.location());
            for (Edge edge : back) {
                plan.stores |= edge.state().hasStored;
                plan.changesMemory |= edge.state().changedCalls > entry.changedCalls;
            }
            here.abandon(attempt, entry);
        }
        if (plan != loop.plan || plan.cannotUnroll || !plan.counters.isEmpty() || loop.isFixed())
            throw endlessChain(states.getLast().heap, loop);
        // A walk along a linked structure meets a new object at each attempt.
        plan.unrollLimit = Limits.OBJECTS;
        plan.isOverObjects = true;
        throw new LoopRetry(loop);
    }

    /** An array that outlives its iteration cannot share a place on the stack with the next, so Java must make it. */
    private boolean movesToHeap(StateMerge header, int firstInside) {
        boolean isNew = false;
        for (Set<Ref> variable : header.sharingLocals) {
            boolean outlives = false;
            for (Ref ref : variable) outlives |= ref instanceof Ref.Local array && array.age >= firstInside;
            for (Ref ref : variable) isNew |= outlives && arrayMemory.moveToHeap(ref);
        }
        return isNew;
    }

    /** Gives the back edges. */
    List<Edge> walkBody(BlockWorklist schedule, int header, OpenLoop loop) {
        int firstNew = virtuals.nextId();
        List<Edge> back = new ArrayList<>();
        for (Edge edge : schedule.walkBody(header)) back.add(withChoicesNarrowed(edge, loop, firstNew));
        return back;
    }

    /**
     * A callee cannot merge its caller's objects, so {@code best = best.better(new Hit(i))} gives a choice of the old
     * and the new, which would gain an option at each attempt. Parting and joining the ways here makes them one object.
     */
    private Edge withChoicesNarrowed(Edge back, OpenLoop loop, int firstNew) {
        Edge edge = back;
        int limit = edge.state().choices(loop.live).size();
        for (int done = 0; done < limit; done++) {
            Choice choice = firstWithTwins(edge.state().choices(loop.live), loop.frame.firstObject, firstNew);
            if (choice == null) break;
            here.resume(edge);
            Edge[] arms = branches.fork(choice);
            List<Edge> ways = new ArrayList<>();
            for (int k = 0; k < arms.length; k++) {
                if (arms[k] == null) continue;
                arms[k].state().replace(choice, choice.options[k]);
                ways.add(arms[k]);
            }
            branches.join(ways, loop.live);
            edge = here.leave();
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

    /**
     * Tells whether a loop is likely to go round. Another, inside a loop, may mostly end in its first test, as one that
     * retries does.
     */
    private static boolean isLikelyToRepeat(OpenLoop loop) {
        return loop.parent == null || loop.frame.method.isCounted(loop.header);
    }

    private static Block.Role roleOf(OpenLoop loop) {
        return loop.frame.isRootRange() && loop.frame.method.isInnermost(loop.header)
                ? Block.Role.RANGE
                : Block.Role.PLAIN;
    }

    /** The last object that an iteration has made shows what kind of chain it builds. */
    private static Refusal endlessChain(VirtualHeap heap, OpenLoop loop) {
        Virtual last = heap.size() == 0 ? null : heap.objectAt(heap.size() - 1);
        if (last != null && last.type == String.class)
            return outlivesIteration("a longer string", "Append to a StringBuilder instead.", loop);
        if (last != null && (Ref.isStream(last) || Classes.isStreamStandIn(last.type)))
            return outlivesIteration("a longer pipeline", "Write one stage that has the loop inside it.", loop);
        return outlivesIteration("a chain of objects", "Keep the nodes in arrays, and link them by index.", loop);
    }

    private static Refusal outlivesIteration(String what, String advice, OpenLoop loop) {
        return Refusal.ofKernel(
                        what + " that each iteration of this loop makes or follows, and passes on to the next", advice)
                .at(loop.position);
    }
}
