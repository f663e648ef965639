package dev.culebra.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/**
 * A loop whose header compares a counter with an invariant limit, and whose every iteration adds a constant to the
 * counter, towards the limit. It may have other exits. The counter may wrap, as Java's does.
 *
 * @param isStrict whether the loop ends when the counter reaches the limit, rather than when it passes it
 * @param body the header's successor inside the loop
 * @param exit its successor outside
 */
public record CountedLoop(Loop loop, Value counter, long step, Value limit, boolean isStrict, Block body, Block exit) {
    private static final long MAX_STEP = 1 << 20;

    public static @Nullable CountedLoop of(Loop loop) {
        Block header = loop.header;
        if (header.terminator().op != Op.BRANCH) return null;
        Value test = header.terminator().args[0];
        Block[] next = header.successors();
        boolean staysIfTrue = loop.contains(next[0]);
        if (staysIfTrue == loop.contains(next[1]) || (test.op != Op.LT && test.op != Op.LE)) return null;
        Value low = test.args[staysIfTrue ? 0 : 1];
        Value high = test.args[staysIfTrue ? 1 : 0];
        boolean ascends = loop.defines(low);
        Value counter = ascends ? low : high;
        Value limit = ascends ? high : low;
        if (counter.op != Op.PARAM || counter.block != header || loop.defines(limit)) return null;
        InductionVariable variable = InductionVariable.of(counter);
        if (variable == null || !variable.hasConstantStep()) return null;
        long step = variable.stride();
        if (step < -MAX_STEP || step > MAX_STEP || (ascends ? step <= 0 : step >= 0)) return null;
        boolean isStrict = (test.op == Op.LT) == staysIfTrue;
        return new CountedLoop(
                loop, counter, step, limit, isStrict, next[staysIfTrue ? 0 : 1], next[staysIfTrue ? 1 : 0]);
    }

    /** Gives how often the header's test passes, if that is a constant and the counter does not wrap; else -1. */
    public long constantTrips() {
        Value first = counter.initial();
        if (!first.isConstant() || !limit.isConstant()) return -1;
        if (first.imm != (int) first.imm || limit.imm != (int) limit.imm) return -1;
        long span = (step > 0 ? limit.imm - first.imm : first.imm - limit.imm) - (isStrict ? 1 : 0);
        long trips = span < 0 ? 0 : span / Math.abs(step) + 1;
        long last = first.imm + trips * step;
        return last == counter.type.kind.normalize(last) ? trips : -1;
    }

    /** Emits the header's test. */
    public Value emitTest(Builder b, Value from, Value to) {
        return b.op(isStrict ? Op.LT : Op.LE, step > 0 ? from : to, step > 0 ? to : from);
    }

    /** Emits how far the counter can still go and pass the test, unsigned, given that it passes at {@code from}. */
    public Value emitSpan(Builder b, Value from, Value to) {
        return b.op(Op.SUB, step > 0 ? b.op(Op.SUB, to, from) : b.op(Op.SUB, from, to), isStrict ? 1 : 0);
    }
}
