package dev.culebra.opt;

import dev.culebra.analysis.AffineForms;
import dev.culebra.analysis.CountedLoop;
import dev.culebra.ir.Block;
import dev.culebra.ir.Duplicator;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts a fast version in front of a counted scalar loop: unrolled, and without the checks that a test before it shows
 * to pass. An index that is linear in the iteration is in bounds throughout if it is at both ends.
 *
 * <pre>
 * if (enough trips &amp;&amp; a[first] and a[last] exist &amp;&amp; invariant checks pass)
 *     for (; i &lt; stop; i += 2) { a[i]...; a[i + 1]...; }
 * for (; i &lt; n; i++) { check; a[i]...; }
 * </pre>
 *
 * The original loop does what is left: the last few iterations, or all of them if one is going to throw.
 */
final class LoopVersioner extends Duplicator {
    /**
     * @param checks those that the fast version leaves out
     * @param widened the ints that must stay within 0 and {@code MAX_VALUE} for their indices to be linear
     */
    private record FastVersion(CountedLoop counted, int copies, List<Value> checks, List<Value> widened) {}

    private static final int MAX_SIZE = 300;
    private static final int MAX_UNROLLED_SIZE = 64;

    private static final int MAX_COPIES = 4;
    private static final int MIN_CONSTANT_TRIPS = 8;
    /** All of a function's fast versions together may have this many instructions. */
    private static final int BUDGET = 4000;
    /** With this, a slope times a number of trips cannot wrap a long. */
    private static final long MAX_SLOPE = 1L << 31;

    /** This holds each loop's fast version, by the id of its header. */
    private final @Nullable FastVersion[] plans;

    private final boolean[] isLeftOut;
    /** This holds, by the id of a checked index, its slope, and its copy in the unrolled iteration before. */
    private final @Nullable Value[] slopes;

    private final @Nullable Value[] previous;

    private LoopVersioner(Function source, List<List<Block>> loops, @Nullable FastVersion[] plans) {
        super(source, loops);
        this.plans = plans;
        isLeftOut = new boolean[source.valueCount()];
        slopes = new Value[source.valueCount()];
        previous = new Value[source.valueCount()];
    }

    static Function run(Function function) {
        @Nullable FastVersion[] plans = new FastVersion[function.blocks().size()];
        List<List<Block>> chosen = new ArrayList<>();
        int total = 0;
        for (Loop loop : function.loops()) {
            FastVersion plan = total < BUDGET ? plan(loop) : null;
            if (plan == null) continue;
            plans[loop.header.id()] = plan;
            chosen.add(loop.blocks());
            total += plan.copies * loop.size();
        }
        return chosen.isEmpty() ? function : new LoopVersioner(function, chosen, plans).run();
    }

    private static @Nullable FastVersion plan(Loop loop) {
        if (!ScalarLoops.isTunable(loop)) return null;
        CountedLoop counted = CountedLoop.of(loop);
        int size = loop.size();
        if (counted == null || size > MAX_SIZE) return null;
        if (counted.constantTrips() >= 0 && counted.constantTrips() < MIN_CONSTANT_TRIPS) return null;
        AffineForms induction = new AffineForms(loop);
        boolean mayGuardIndices = branchesOnIndex(loop, induction);
        List<Value> checks = new ArrayList<>();
        List<Value> widened = new ArrayList<>();
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                if (value.letsArraysMove() || value.op == Op.BASE) return null;
                if (value.op != Op.CHECK || block.isCold() || (mayGuardIndices && !loop.alwaysRuns(block))) continue;
                if (isPredictable(value.args[0], loop, induction, widened)) checks.add(value);
            }
        }
        int copies = loop.blocks().size() > 2 ? MAX_COPIES / 2 : MAX_COPIES;
        while (copies > 1 && copies * (size - 2 * checks.size()) > MAX_UNROLLED_SIZE) copies /= 2;
        return copies > 1 || !checks.isEmpty() ? new FastVersion(counted, copies, checks, widened) : null;
    }

    /**
     * Tells whether a loop branches on an index, as in {@code if (i > 0) a[i - 1]}, where the check would fail at one
     * end.
     */
    private static boolean branchesOnIndex(Loop loop, AffineForms induction) {
        for (Block block : loop.blocks()) {
            if (block == loop.header || block.terminator().op != Op.BRANCH) continue;
            for (Value compared : block.terminator().args[0].args) {
                if (loop.defines(compared) && induction.isLinear(compared, new ArrayList<>())) return true;
            }
        }
        return false;
    }

    private static boolean isPredictable(Value condition, Loop loop, AffineForms induction, List<Value> widened) {
        if (!loop.defines(condition)) return true;
        List<Value> needed = new ArrayList<>();
        if (condition.op != Op.BELOW
                || loop.defines(condition.args[1])
                || !induction.isLinear(condition.args[0], needed)) return false;
        widened.addAll(needed);
        return true;
    }

    @Override
    protected void enterLoop(Block header) {
        FastVersion plan = plans[header.id()];
        if (plan == null) {
            super.enterLoop(header);
            return;
        }
        Value[] carried = carriedBy(header);
        Block original = b.block();
        b.at(header.position());
        Value stop = new EntryTests(plan, original, mapAll(carried)).emit();
        if (stop != null) copyFast(plan, stop, original);
        if (!b.isReached(original)) return;
        bindAll(carried, b.enter(original));
        openLoop(header, Block.Role.REPLAY);
    }

    private void copyFast(FastVersion plan, Value stop, Block original) {
        CountedLoop counted = plan.counted;
        Loop loop = counted.loop();
        Value[] carried = carriedBy(loop.header);
        openLoop(loop.header, Block.Role.PLAIN);
        Block fast = b.current();
        Block more = b.block();
        Block done = b.block();
        Value counter = map(counted.counter());
        b.branch(counted.step() > 0 ? b.op(Op.LT, counter, stop) : b.op(Op.LT, stop, counter), more, done);
        if (b.tryEnter(done)) b.jump(original, fast.params());
        boolean goesOn = b.tryEnter(more);
        for (Value check : plan.checks) isLeftOut[check.id] = true;
        for (int k = 0; k < plan.copies && goesOn; k++)
            goesOn = copyInstructions(loop.header) && copyRest(loop, counted.body());
        if (goesOn) b.jump(fast, nextState(loop, carried, fast.params()));
        for (Value check : plan.checks) isLeftOut[check.id] = false;
        for (Block block : loop.blocks()) for (Value value : block.body()) slopes[value.id] = null;
    }

    private Value[] nextState(Loop loop, Value[] carried, Value[] params) {
        Value[] next = mapAll(carried);
        for (int k = 0; k < next.length; k++) {
            if (ChainRegrouper.isOnlyChained(carried[k], loop, isLeftOut))
                next[k] = ChainRegrouper.regroup(b, next[k], params[k]);
        }
        return next;
    }

    @Override
    protected void copyValue(Value old) {
        if (isLeftOut[old.id]) return;
        Value slope = slopes[old.id];
        Value before = previous[old.id];
        if (slope != null && before != null) bind(old, b.op(Op.ADD, before, slope));
        else super.copyValue(old);
        if (slope != null) previous[old.id] = map(old);
    }

    /** The tests before a fast version. Each that fails leads to the original loop. */
    private final class EntryTests {
        private final FastVersion plan;
        private final AffineForms induction;
        private final Block original;
        private final Value[] initial;

        EntryTests(FastVersion plan, Block original, Value[] initial) {
            this.plan = plan;
            this.induction = new AffineForms(plan.counted.loop());
            this.original = original;
            this.initial = initial;
        }

        /** Gives the counter's limit in the fast version; null if that can never run. */
        @Nullable
        Value emit() {
            CountedLoop counted = plan.counted;
            Kind kind = counted.counter().type.kind;
            long step = counted.step();
            long lead = (plan.copies - 1) * Math.abs(step);
            Value first = map(counted.counter());
            Value limit = map(counted.limit());
            if (!require(counted.emitTest(b, first, limit), false)) return null;
            Value span = counted.emitSpan(b, first, limit);
            if (!require(b.op(Op.BELOW, b.op(Op.SUB, span, lead), Integer.MAX_VALUE - lead), false)) return null;
            // The span is not negative, and the mask lets the division know.
            Value laterTrips =
                    b.op(Op.DIV, Math.abs(step) == 1 ? span : b.op(Op.AND, span, Integer.MAX_VALUE), Math.abs(step));
            Value last = b.op(Op.ADD, first, b.op(Op.MUL, laterTrips, step));
            if (!counted.isStrict() || Math.abs(step) > 1) {
                Value edge = b.constant(first.type, (step > 0 ? kind.max() : kind.min()) - step);
                if (!require(b.op(Op.LE, step > 0 ? last : edge, step > 0 ? edge : last), true)) return null;
            }
            Value wideTrips = widen(Op.ZERO_EXTEND, laterTrips);
            for (Value value : plan.widened) if (!requireBelow(value, b.i32(Integer.MIN_VALUE), wideTrips)) return null;
            for (Value check : plan.checks) {
                Value condition = check.args[0];
                boolean mayPass = counted.loop().defines(condition)
                        ? requireBelow(condition.args[0], map(condition.args[1]), wideTrips)
                        : require(map(condition), true);
                if (!mayPass) return null;
            }
            return b.op(Op.ADD, last, (2 - plan.copies) * step);
        }

        private boolean requireBelow(Value index, Value limit, Value laterTrips) {
            Loop loop = plan.counted.loop();
            Value first = induction.emitFirst(index, LoopVersioner.this, b);
            Value slope = induction.emitSlope(index, LoopVersioner.this, b);
            if (index.op != Op.PARAM && loop.defines(index) && loop.alwaysRuns(index.block)) slopes[index.id] = slope;
            if (index.type == Type.I64) {
                Value isGentle = b.op(Op.BELOW, b.op(Op.ADD, slope, MAX_SLOPE), 2 * MAX_SLOPE);
                if (!require(isGentle, true) || !require(b.op(Op.LE, b.i64(0), limit), true)) return false;
            }
            if (!require(b.op(Op.BELOW, first, limit), true)) return false;
            Value last = b.op(Op.ADD, widen(Op.ZERO_EXTEND, first), b.op(Op.MUL, widen(Op.CONVERT, slope), laterTrips));
            return require(b.op(Op.BELOW, last, widen(Op.ZERO_EXTEND, limit)), true);
        }

        private Value widen(Op op, Value value) {
            return value.type == Type.I64 ? value : b.convert(op, Kind.I64, value);
        }

        /** Goes on where a condition holds, and says whether it can. */
        private boolean require(Value condition, boolean isExpected) {
            Block holds = b.block();
            Block fails = isExpected ? b.coldBlock() : b.block();
            b.branch(condition, holds, fails);
            if (b.tryEnter(fails)) b.jump(original, initial);
            return b.tryEnter(holds);
        }
    }
}
