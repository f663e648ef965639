package dev.culebra.vector.emit;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.WordPhase;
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
 *
 * <p>Finding those windows takes some dozens of instructions, which matters to a short loop that starts often. Such a loop
 * also has a <em>short form</em> in front: branches that test whether every iteration passes, and one strip at a time.
 */
public final class LoopSkeleton {
    /** A run of fewer vectors than this takes a loop's short form, if it has one. */
    private static final int SHORT_RUN = 16;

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
    /** The vector loops of the long form end here. */
    private final Block vectorEnd;

    private final ClosedForms first;
    private final WindowEmitter windows;
    private final Map<Value, PageGuard> guards = new HashMap<>();

    /** In {@code outer}, the loop's parameters are bound to their initial values. */
    public LoopSkeleton(VectorPlan plan, Copier outer, Builder b) {
        this.plan = plan;
        this.facts = plan.facts;
        this.outer = outer;
        this.b = b;
        scalarLoop = b.block();
        vectorEnd = b.block();
        b.at(facts.body.header.position());
        first = new ClosedForms(facts.body, facts.shapes, outer, b, b.i64(0));
        windows = new WindowEmitter(facts.body, facts.shapes, facts.tests, first, b);
        variables = facts.recurrences.variables();
    }

    /** Leaves the parameters bound to the values with which the scalar loop goes on. */
    public void emit() {
        Progress start = new Progress(b.i64(0), List.of(outer.mapAll(variables.toArray(new Value[0]))));
        Value most = windows.mostIterations();
        for (Value load : facts.speculation.guarded) guards.put(load, new PageGuard(b, load, plan.lanes * plan.strips));
        boolean mayBeLong = !plan.hasShortForm() || shortForm(start, most);
        if (mayBeLong && goOnUnless(b.op(Op.LT, most, plan.minIterations), start, scalarLoop)) longForm(start);

        b.at(facts.body.header.position());
        Progress reached = Progress.of(b.enter(scalarLoop));
        for (InductionVariable induction : facts.shapes.inductions) {
            if (outer.isLive(induction.param())) outer.bind(induction.param(), induction.after(b, reached.done, outer));
        }
        for (int k = 0; k < variables.size(); k++) outer.bind(variables.get(k), reached.variables.get(k));
    }

    /** Runs the loop if it is short and all its iterations pass. Tells whether there is a way on for other runs. */
    private boolean shortForm(Progress start, Value most) {
        if (!goOnUnless(b.op(Op.LT, most, plan.avoidsMaskedStores ? plan.lanes : 2), start, scalarLoop)) return false;
        Block otherwise = b.block();
        boolean isReached = goOnIf(b.op(Op.LT, most, (long) SHORT_RUN * plan.lanes), b.block(), otherwise);
        if (isReached) {
            IterationWindow window = new IterationWindow(b);
            windows.narrow(window, window);
            new OverlapTests(plan, first, b).narrow(window, null, Map.of());
            for (Value condition : window.conditionsFor(most))
                isReached = isReached && goOnIf(condition, b.coldBlock(), otherwise);
        }
        if (isReached) {
            Value limit = plan.avoidsMaskedStores ? b.op(Op.SUB, most, plan.lanes - 1) : most;
            b.jump(
                    scalarLoop,
                    loop(start, limit, plan.avoidsMaskedStores, 1, Block.Role.BRIEF)
                            .values());
        }
        return b.tryEnter(otherwise);
    }

    private void longForm(Progress start) {
        StripBuilder strip = new StripBuilder(b, plan.lanes, 1);
        // Narrow lanes take and give scalars.
        boolean isPrepared = plan.narrow == null;
        List<Value> prepared = isPrepared ? facts.recurrences.prepare(strip, start.variables, first) : start.variables;
        vectorLoops(start, new Progress(start.done, prepared));
        b.at(facts.body.header.position());
        Progress reached = Progress.of(b.enter(vectorEnd));
        List<Value> restored = isPrepared
                ? facts.recurrences.restore(strip, start.variables, reached.variables, first)
                : reached.variables;
        b.jump(scalarLoop, new Progress(reached.done, restored).values());
    }

    private void vectorLoops(Progress scalars, Progress start) {
        IterationWindow all = new IterationWindow(b);
        IterationWindow fast = plan.hasMaskedLoop ? new IterationWindow(b) : all;
        windows.narrow(all, facts.speculation.needsFastWindow ? all : fast);
        Map<Value, Value> initial = new HashMap<>();
        for (int k = 0; k < variables.size(); k++) initial.put(variables.get(k), scalars.variables.get(k));
        for (Recurrence recurrence : facts.recurrences.all()) recurrence.narrow(all, initial, first, b);
        for (Value load : plan.narrow != null ? plan.narrow.earlyLoads : List.<Value>of())
            windows.keepInBounds(fast, load);
        OverlapTests overlap = new OverlapTests(plan, first, b);
        overlap.narrow(all, fast, initial);
        if (!plan.hasMaskedLoop) {
            // Loads alone gain too little from alignment to pay for compiling another loop.
            boolean aligns = plan.hasStripLoop() && !facts.dependences.groups.isEmpty();
            Value head = aligns ? Alignment.head(plan, overlap, all.length(), b) : null;
            Progress reached = fastLoops(
                    head == null ? start : wholeStrips(start, head, Block.Role.BRIEF), lastStart(all.length()));
            Block.Role role = plan.narrow != null && plan.narrow.guesses() ? Block.Role.VECTOR : Block.Role.BRIEF;
            b.jump(vectorEnd, (plan.hasStripLoop() ? wholeStrips(reached, all.length(), role) : reached).values());
            return;
        }
        // The masked loop runs long only where it stands in for the fast loop.
        boolean standsIn = !fast.isUnbounded() || !guards.isEmpty() || facts.recurrences.cutFastTrips();
        Value head = Alignment.head(plan, overlap, all.length(), b);
        if (head != null) fast.startAt(head);
        alternate(start, all.length(), fast, standsIn ? Block.Role.VECTOR : Block.Role.BRIEF);
    }

    /** Goes through a new block to {@code otherwise} unless the condition holds. Tells whether there is a way on. */
    private boolean goOnIf(Value condition, Block failed, Block otherwise) {
        Block on = b.block();
        b.branch(condition, on, failed);
        if (b.tryEnter(failed)) b.jump(otherwise);
        return b.tryEnter(on);
    }

    /** Goes to a block if the condition holds. Tells whether there is a way on. */
    private boolean goOnUnless(Value condition, Progress progress, Block target) {
        Block out = b.block();
        Block on = b.block();
        b.branch(condition, out, on);
        if (b.tryEnter(out)) b.jump(target, progress.values());
        return b.tryEnter(on);
    }

    private void alternate(Progress start, Value count, IterationWindow fast, Block.Role maskedRole) {
        WordPhase phase = facts.shapes.phase;
        int period = phase != null ? plan.lanes * plan.strips : facts.recurrences.period();
        Value offset = phase != null
                ? b.op(Op.AND, b.convert(Op.CONVERT, Kind.I64, first.get(phase.counter())), period - 1)
                : b.i64(0);
        Value unaligned = b.op(Op.ADD, fast.start(), offset);
        Value fastStart = b.op(Op.SUB, b.op(Op.AND, b.op(Op.ADD, unaligned, period - 1), -period), offset);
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
        progress = loop(
                progress, b.op(Op.SELECT, isHead, b.op(Op.MIN, fastStart, count), maskedEnd), false, 1, maskedRole);
        if (again == null) b.jump(vectorEnd, progress.values());
        else if (goOnUnless(b.op(Op.LE, count, progress.done), progress, vectorEnd)) b.jump(again, progress.values());
    }

    /** Gives the limit below which a trip of the fast loop must start, to be over by some iteration. */
    private Value lastStart(Value end) {
        return b.op(Op.SUB, end, (long) plan.lanes * plan.strips - 1);
    }

    /** Runs the fast loop. If it has narrow lanes that rest on guesses, an ordinary one stands by. */
    private Progress fastLoops(Progress before, Value limit) {
        if (plan.narrow == null) return fastLoop(before, limit);
        b.at(facts.body.header.position());
        NarrowLoop narrow = new NarrowLoop(plan.narrow, outer, first, b);
        Diamond applies = new Diamond(b, narrow.applies(before.done, limit));
        if (applies.enterThen()) {
            List<Value> outcome = narrow.emit(before.done, limit, before.variables);
            Progress reached = new Progress(outcome.get(1), outcome.subList(2, outcome.size()));
            if (goOnUnless(outcome.get(0), reached, vectorEnd)) applies.give(reached.values());
        }
        if (applies.enterElse()) {
            applies.give((plan.narrow.guesses() && plan.hasMaskedLoop ? fastLoop(before, limit) : before).values());
        }
        return Progress.of(applies.join());
    }

    /** Runs single unmasked strips, as many as end by some iteration. */
    private Progress wholeStrips(Progress before, Value end, Block.Role role) {
        return loop(before, b.op(Op.SUB, end, plan.lanes - 1), true, 1, role);
    }

    private Progress fastLoop(Progress before, Value limit) {
        return loop(before, limit, true, plan.strips, Block.Role.VECTOR);
    }

    /** Runs trips while their first iteration is below {@code limit}. */
    private Progress loop(Progress before, Value limit, boolean isFast, int stripCount, Block.Role role) {
        b.at(facts.body.header.position());
        Block entered = b.block();
        Block needless = b.block();
        Block after = b.block();
        b.branch(b.op(Op.LT, before.done, limit), entered, needless);
        if (b.tryEnter(entered)) {
            StripBuilder strips = new StripBuilder(b, plan.lanes, stripCount);
            VectorLoop loop = new VectorLoop(plan, outer, first, strips, isFast, before.variables);
            Map<Value, PageGuard> own = new HashMap<>(guards);
            if (isFast) own.keySet().retainAll(facts.speculation.guardedInFastLoop);
            Value wasAbandoned = loop.emit(before.done, limit, role, own);
            Progress reached = new Progress(isFast ? loop.done() : b.op(Op.MIN, loop.done(), limit), loop.finish());
            if (goOnUnless(wasAbandoned, reached, vectorEnd)) b.jump(after, reached.values());
        }
        if (b.tryEnter(needless)) b.jump(after, before.values());
        return Progress.of(b.enter(after));
    }
}
