package dev.culebra.vector.emit;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.IterationWindow;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.WindowEmitter;
import dev.culebra.vector.narrow.NarrowLoop;
import dev.culebra.vector.plan.LoopFacts;
import dev.culebra.vector.plan.VectorPlan;
import dev.culebra.vector.recurrence.Recurrence;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Emits the vector loops that stand in front of a scalar loop, and starts that loop where they stop.
 *
 * <pre>
 * count = iterations that pass every test that was moved out          (0 if arrays overlap badly)
 * do {
 *     fast loop:    whole trips of several strips, inside its own narrower window
 *     masked loop:  one strip at a time, up to that window's start, or else to count
 * } while (done &lt; count)
 * the scalar loop: normally it only finds that it is over
 * </pre>
 *
 * The masked loop thus serves as the head that aligns the fast loop, as its tail, and as its stand-in. It also
 * takes the one trip in which a {@link PageGuard} finds the end of a page.
 */
public final class LoopSkeleton {
    /** From this many iterations, aligning the fast loop's accesses pays for the extra strip. */
    private static final int WORTH_ALIGNING = 256;

    /** Before narrow lanes the head takes up to four strips, and their own iterations take a quarter of the time. */
    private static final int NARROW_ALIGNING_FACTOR = 16;

    /** How many iterations are done, an I64, and the variables of the recurrences by then. */
    private record Progress(Value done, List<Value> variables) {
        static Progress of(Value[] values) {
            return new Progress(values[0], Arrays.asList(values).subList(1, values.length));
        }

        Value[] values() {
            List<Value> values = new ArrayList<>(variables);
            values.addFirst(done);
            return values.toArray(new Value[0]);
        }
    }

    private final VectorPlan plan;
    private final LoopFacts facts;
    private final Copier outer;
    private final Builder b;
    private final List<Value> variables;
    private final Block scalarLoop;
    private final ClosedForms first;
    private final WindowEmitter windows;
    private final Map<Value, PageGuard> guards = new HashMap<>();
    /** The masked loop runs long only where it stands in for the fast loop. */
    private Block.Role maskedRole = Block.Role.BRIEF;

    /** In {@code outer}, the loop's parameters are bound to their initial values. */
    public LoopSkeleton(VectorPlan plan, Copier outer, Builder b) {
        this.plan = plan;
        this.facts = plan.facts;
        this.outer = outer;
        this.b = b;
        scalarLoop = b.block();
        b.at(facts.body.header.position());
        first = new ClosedForms(facts.body, facts.shapes, outer, b, b.i64(0));
        windows = new WindowEmitter(facts.body, facts.shapes, facts.tests, first, b);
        variables = facts.recurrences.variables();
    }

    /** Leaves the parameters bound to the values with which the scalar loop goes on. */
    public void emit() {

        Progress start = new Progress(b.i64(0), List.of(outer.mapAll(variables.toArray(new Value[0]))));
        Value most = windows.mostIterations();
        StripBuilder strip = new StripBuilder(b, plan.lanes, 1);
        for (Recurrence recurrence : facts.recurrences.all()) recurrence.prepare(strip, first);
        for (Value load : facts.speculation.guarded) guards.put(load, new PageGuard(b, load, plan.lanes * plan.strips));
        if (facts.body.header.role() == Block.Role.DRAFT) {
            b.jump(scalarLoop, loop(start, most, false).values());
        } else if (goOnUnless(b.op(Op.LT, most, plan.minIterations), start)) {
            IterationWindow all = new IterationWindow(b);
            IterationWindow fast = new IterationWindow(b);
            narrow(all, plan.isNarrowOnly ? all : fast, start);
            if (plan.isNarrowOnly)
                b.jump(scalarLoop, fastLoops(start, lastStart(all.length())).values());
            else alternate(start, all.length(), fast);
        }

        b.at(facts.body.header.position());
        Progress reached = Progress.of(b.enter(scalarLoop));
        for (Recurrence recurrence : facts.recurrences.all()) recurrence.restore(strip, first);
        for (InductionVariable induction : facts.shapes.inductions) {
            if (outer.isLive(induction.param())) outer.bind(induction.param(), induction.after(b, reached.done, outer));
        }
        for (int k = 0; k < variables.size(); k++) outer.bind(variables.get(k), reached.variables.get(k));
    }

    private void narrow(IterationWindow all, IterationWindow fast, Progress start) {
        windows.narrow(all, facts.speculation.needsFastWindow ? all : fast);
        for (Value load : plan.narrow != null ? plan.narrow.earlyLoads : List.<Value>of())
            windows.keepInBounds(fast, load);
        Map<Value, Value> initial = new HashMap<>();
        for (int k = 0; k < variables.size(); k++) initial.put(variables.get(k), start.variables.get(k));
        for (Recurrence recurrence : facts.recurrences.all()) recurrence.narrow(all, initial, first, b);
        OverlapTests overlap = new OverlapTests(plan, first, b);
        overlap.narrow(all, fast);
        if (!fast.isUnbounded() || !guards.isEmpty() || facts.recurrences.cutFastTrips())
            maskedRole = Block.Role.VECTOR;
        // The order of a floating-point sum must not depend on where the arrays lie.
        boolean mayAlign = facts.recurrences.period() == 1 && facts.recurrences.reorderedSum() == null;
        Value access = plan.costs.isLight() && mayAlign ? mostWorthAligning() : null;
        if (access == null || plan.isNarrowOnly) return;
        int bytes = access.access().element().bytes;
        long vectorBytes = plan.narrow != null ? plan.narrow.iterations : (long) plan.lanes * bytes;
        // A guarded trip that is aligned as a whole never crosses a page.
        if (facts.speculation.guardedInFastLoop.contains(access)) vectorBytes *= Integer.highestOneBit(plan.strips);
        Value toBoundary = b.op(Op.AND, b.op(Op.NEG, overlap.address(access)), vectorBytes - 1);
        Value head = b.op(Op.SHR, toBoundary, Integer.numberOfTrailingZeros(bytes));
        int worthwhile = WORTH_ALIGNING * (plan.narrow != null ? NARROW_ALIGNING_FACTOR : 1);
        fast.startAt(b.op(Op.SELECT, b.op(Op.LT, all.length(), worthwhile), b.i64(0), head));
    }

    /**
     * Picks the access whose alignment may align most others too: those in its array that are not known to lie askew.
     */
    private @Nullable Value mostWorthAligning() {
        List<Value> streams = new ArrayList<>();
        for (Value value : facts.body.values) {
            if (!value.isAccess() || !facts.needed.isNeeded(value)) continue;
            boolean isClosed = facts.shapes.of(value.memory()).isInvariant()
                    && facts.shapes.of(value.index()).isClosed();
            if (isClosed && facts.isAdjacent(value)) streams.add(value);
        }
        Value best = null;
        int bestWorth = 0;
        for (Value stream : streams) {
            int worth = 0;
            for (Value other : streams) {
                int bytes = other.access().element().bytes;
                Long distance = Aliases.distance(stream, other);
                boolean mayFollow = other.memory() == stream.memory()
                        && (distance == null || distance % ((long) plan.lanes * bytes) == 0);
                // A wide access crosses cache lines more often. A tie goes to the first, so to a load, which measured
                // best.
                if (mayFollow) worth += bytes;
            }
            if (worth > bestWorth) {
                best = stream;
                bestWorth = worth;
            }
        }
        return best;
    }

    /** Goes to the scalar loop if the condition holds. Tells whether there is a way on. */
    private boolean goOnUnless(Value condition, Progress progress) {
        Block out = b.block();
        Block on = b.block();
        b.branch(condition, out, on);
        if (b.tryEnter(out)) b.jump(scalarLoop, progress.values());
        return b.tryEnter(on);
    }

    private void alternate(Progress start, Value count, IterationWindow fast) {
        int period = facts.recurrences.period();
        Value fastStart = b.op(Op.AND, b.op(Op.ADD, fast.start(), period - 1), -period);
        Value fastEnd = lastStart(fast.end(count));
        boolean mayBeCut = !facts.speculation.guardedInFastLoop.isEmpty() || facts.speculation.needsEarlyChecks;
        Block again = fastStart.isConstant(0) && !mayBeCut
                ? null
                : b.loop(mayBeCut ? Block.Role.VECTOR : Block.Role.BRIEF, start.values());
        Progress progress = again == null ? start : Progress.of(again.params());
        Value isHead = b.op(Op.LT, progress.done, fastStart);
        progress = fastLoops(progress, b.op(Op.SELECT, isHead, b.i64(0), fastEnd));
        Value maskedEnd = count;
        if (mayBeCut) {
            Value afterTrip = b.op(Op.ADD, progress.done, (long) plan.lanes * plan.strips);
            maskedEnd = b.op(Op.SELECT, b.op(Op.LT, progress.done, fastEnd), afterTrip, count);
        }
        progress = loop(progress, b.op(Op.SELECT, isHead, b.op(Op.MIN, fastStart, count), maskedEnd), false);
        if (again == null) b.jump(scalarLoop, progress.values());
        else if (goOnUnless(b.op(Op.LE, count, progress.done), progress)) b.jump(again, progress.values());
    }

    /** Gives the limit below which a trip of the fast loop must start, to be over by some iteration. */
    private Value lastStart(Value end) {
        return b.op(Op.SUB, end, (long) plan.lanes * plan.strips - 1);
    }

    /** Runs the fast loop. If it has narrow lanes that rest on guesses, an ordinary one stands by. */
    private Progress fastLoops(Progress before, Value limit) {
        if (plan.narrow == null) return loop(before, limit, true);
        b.at(facts.body.header.position());
        NarrowLoop narrow = new NarrowLoop(plan.narrow, outer, first, b);
        Diamond applies = new Diamond(b, b.op(Op.AND, b.op(Op.LT, before.done, limit), narrow.applies()));
        if (applies.enterThen()) {
            List<Value> outcome = narrow.emit(before.done, limit, before.variables);
            Progress reached = new Progress(outcome.get(1), outcome.subList(2, outcome.size()));
            if (goOnUnless(outcome.get(0), reached)) applies.give(reached.values());
        }
        if (applies.enterElse()) {
            applies.give((plan.narrow.guesses() && !plan.isNarrowOnly ? loop(before, limit, true) : before).values());
        }
        return Progress.of(applies.join());
    }

    /** Runs trips while their first iteration is below {@code limit}. */
    private Progress loop(Progress before, Value limit, boolean isFast) {
        b.at(facts.body.header.position());
        Block entered = b.block();
        Block needless = b.block();
        Block after = b.block();
        b.branch(b.op(Op.LT, before.done, limit), entered, needless);
        if (b.tryEnter(entered)) {
            StripBuilder strips = new StripBuilder(b, plan.lanes, isFast ? plan.strips : 1);
            VectorLoop loop = new VectorLoop(plan, outer, first, strips, before.variables);
            Map<Value, PageGuard> own = new HashMap<>(guards);
            if (isFast) own.keySet().retainAll(facts.speculation.guardedInFastLoop);
            Value wasAbandoned = loop.emit(before.done, limit, isFast, isFast ? Block.Role.VECTOR : maskedRole, own);
            Progress reached = new Progress(isFast ? loop.done() : b.op(Op.MIN, loop.done(), limit), loop.finish());
            if (goOnUnless(wasAbandoned, reached)) b.jump(after, reached.values());
        }
        if (b.tryEnter(needless)) b.jump(after, before.values());
        return Progress.of(b.enter(after));
    }
}
