package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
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
final class VectorLoops {
    /** From this many iterations, aligning the fast loop's accesses pays for the extra strip. */
    private static final int WORTH_ALIGNING = 256;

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

    private final Plan plan;
    private final Copier outer;
    private final Builder b;
    private final List<Value> variables = new ArrayList<>();
    private final Block scalarLoop;
    private final ClosedForms first;
    private final @Nullable Cell sums;
    private final Map<Value, PageGuard> guards = new HashMap<>();
    /** The masked loop runs long only where it stands in for the fast loop. */
    private Block.Role maskedRole = Block.Role.BRIEF;

    /** In {@code outer}, the loop's parameters are bound to their initial values. */
    VectorLoops(Plan plan, Copier outer, Builder b) {
        this.plan = plan;
        this.outer = outer;
        this.b = b;
        scalarLoop = b.block();
        b.at(plan.body.header.position());
        first = new ClosedForms(plan.body, plan.shapes, outer, b, b.i64(0));
        for (Recurrence recurrence : plan.recurrences) variables.addAll(recurrence.variables());
        Cell found = null;
        for (Cell cell : plan.footprint.cells) if (cell.kind == Cell.Kind.SUMS) found = cell;
        sums = found;
    }

    /** Leaves the parameters bound to the values with which the scalar loop goes on. */
    void emit() {

        Progress start = new Progress(b.i64(0), List.of(outer.mapAll(variables.toArray(new Value[0]))));
        Value most = plan.bounds.mostIterations(first, b);
        for (Value load : plan.speculation.guarded) guards.put(load, new PageGuard(b, load));
        if (plan.body.header.role() == Block.Role.DRAFT) {
            b.jump(scalarLoop, loop(start, most, false).values());
        } else if (goOnUnless(b.op(Op.LT, most, plan.costs.minIterations()), start)) {
            Window all = new Window(b);
            Window fast = new Window(b);
            narrow(all, fast);
            alternate(start, all.length(), fast);
        }

        b.at(plan.body.header.position());
        Progress reached = Progress.of(b.enter(scalarLoop));
        for (Induction induction : plan.shapes.inductions) {
            if (outer.isLive(induction.param())) outer.bind(induction.param(), induction.after(b, reached.done, outer));
        }
        for (int k = 0; k < variables.size(); k++) outer.bind(variables.get(k), reached.variables.get(k));
    }

    private void narrow(Window all, Window fast) {
        plan.bounds.narrow(all, plan.speculation.needsFastWindow ? all : fast, first, b);
        for (Recurrence recurrence : plan.recurrences)
            if (recurrence.site() != null) all.endAt(b.i64(Integer.MAX_VALUE));
        OverlapTests tests = new OverlapTests(plan, first, b);
        tests.narrow(all, fast);
        if (!fast.isUnbounded() || !guards.isEmpty()) maskedRole = Block.Role.VECTOR;
        if (sums != null) {
            all.require(b.op(Op.EQ, b.op(Op.AND, first.get(sums.index()), Frame.PARTIAL_SUMS - 1), 0));
            return;
        }
        Value access = plan.costs.isLight() ? mostWorthAligning() : null;
        if (access == null) return;
        int bytes = access.access().element().bytes;
        long vectorBytes = (long) plan.lanes * (plan.packing != null ? Integer.BYTES : bytes);
        // A guarded trip that is aligned as a whole never crosses a page.
        if (plan.speculation.guardedInFastLoop.contains(access)) vectorBytes *= Integer.highestOneBit(plan.strips);
        Value toBoundary = b.op(Op.AND, b.op(Op.NEG, tests.address(access)), vectorBytes - 1);
        Value head = b.op(Op.SHR, toBoundary, Integer.numberOfTrailingZeros(bytes));
        fast.startAt(b.op(Op.SELECT, b.op(Op.LT, all.length(), WORTH_ALIGNING), b.i64(0), head));
    }

    /** The access whose alignment may bring along most others: those in its array that are not known to lie askew. */
    private @Nullable Value mostWorthAligning() {
        List<Value> streams = new ArrayList<>();
        for (Value value : plan.body.values) {
            if (!value.isAccess() || !plan.demand.isNeeded(value)) continue;
            boolean isClosed = plan.shapes.of(value.memory()).isInvariant()
                    && plan.shapes.of(value.index()).isClosed();
            if (isClosed && plan.isAdjacent(value)) streams.add(value);
        }
        Value best = null;
        int bestWorth = 0;
        for (Value stream : streams) {
            int worth = 0;
            for (Value other : streams) {
                int bytes = other.access().element().bytes;
                Long distance = Addresses.distance(stream, other);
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

    private void alternate(Progress start, Value count, Window fast) {
        // A trip must not straddle the end of the partial sums.
        Value fastStart = sums == null
                ? fast.start()
                : b.op(Op.AND, b.op(Op.ADD, fast.start(), Frame.PARTIAL_SUMS - 1), -Frame.PARTIAL_SUMS);
        Value fastEnd = b.op(Op.SUB, fast.end(count), (long) plan.lanes * plan.strips - 1);
        boolean stopsAtPages = !plan.speculation.guardedInFastLoop.isEmpty();
        Block again = fastStart.isConstant(0) && !stopsAtPages
                ? null
                : b.loop(stopsAtPages ? Block.Role.VECTOR : Block.Role.BRIEF, start.values());
        Progress progress = again == null ? start : Progress.of(again.params());
        Value isHead = b.op(Op.LT, progress.done, fastStart);
        progress = loop(progress, b.op(Op.SELECT, isHead, b.i64(0), fastEnd), true);
        Value maskedEnd = count;
        if (stopsAtPages) {
            Value afterTrip = b.op(Op.ADD, progress.done, (long) plan.lanes * plan.strips);
            maskedEnd = b.op(Op.SELECT, b.op(Op.LT, progress.done, fastEnd), afterTrip, count);
        }
        progress = loop(progress, b.op(Op.SELECT, isHead, b.op(Op.MIN, fastStart, count), maskedEnd), false);
        if (again == null) b.jump(scalarLoop, progress.values());
        else if (goOnUnless(b.op(Op.LE, count, progress.done), progress)) b.jump(again, progress.values());
    }

    /** Runs trips while their first iteration is below {@code limit}. */
    private Progress loop(Progress before, Value limit, boolean isFast) {
        b.at(plan.body.header.position());
        Block needed = b.block();
        Block needless = b.block();
        Block after = b.block();
        b.branch(b.op(Op.LT, before.done, limit), needed, needless);
        if (b.tryEnter(needed)) {
            Strips strips = new Strips(b, plan.lanes, isFast ? plan.strips : 1);
            VectorLoop loop = new VectorLoop(plan, outer, first, strips, sums, before.variables);
            Value wasAbandoned = loop.emit(before.done, limit, isFast, isFast ? Block.Role.VECTOR : maskedRole, guards);
            Progress reached = new Progress(isFast ? loop.done() : b.op(Op.MIN, loop.done(), limit), loop.finish());
            if (goOnUnless(wasAbandoned, reached)) b.jump(after, reached.values());
        }
        if (b.tryEnter(needless)) b.jump(after, before.values());
        return Progress.of(b.enter(after));
    }
}
