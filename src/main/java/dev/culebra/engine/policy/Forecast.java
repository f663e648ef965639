package dev.culebra.engine.policy;

import dev.culebra.engine.call.Call;
import dev.culebra.engine.call.CallPlan;
import dev.culebra.engine.code.SlotContents;
import dev.culebra.engine.compile.Compilation;
import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Estimates, before a call runs, what it will take as Java and what native code will pay on top. Timing is the better
 * judge, but a long call cannot be taken back, and code with inexact {@code Math} can never change sides. The estimate
 * counts the instructions of the scalar program, with the trip counts that the call's own values give. It affects only
 * speed.
 */
public final class Forecast {
    private static final double INSTRUCTION_NANOS = 0.15;
    private static final double FETCH_NANOS = 80;
    private static final double HOT_READ_NANOS = 0.7;
    private static final double COLD_READ_NANOS = 20;
    private static final double BYTES_COPIED_PER_NANO = 6;
    /** The share of Java's time that overhead may take before native code loses, with and without a vector loop. */
    private static final double VECTOR_MARGIN = 0.8;

    private static final double SCALAR_MARGIN = 0.2;
    /** What a loop or a recursion is taken to repeat when the values do not say. */
    private static final double UNKNOWN_TRIPS = 1000;

    private static final int MAX_DEPTH = 8;

    private final Call call;
    private final double margin;
    private final double bindingNanos;
    private double javaNanos;
    private double fetchNanos;

    /** Looks at a call that is bound and has not run. */
    public Forecast(Compilation compilation, CallPlan plan, Call call, long bytesCopied) {
        this.call = call;
        this.margin = compilation.lanes() > 1 ? VECTOR_MARGIN : SCALAR_MARGIN;
        this.bindingNanos = plan.reads() * (plan.fitsBinder() ? HOT_READ_NANOS : COLD_READ_NANOS)
                + bytesCopied / BYTES_COPIED_PER_NANO
                + call.stagingNanos();
        Function entry = compilation.scalarProgram().entry();
        Map<Loop, Double> runs = new HashMap<>();
        for (Block block : entry.blocks()) {
            if (!block.isCold()) count(block, runsOf(block.loop(), runs));
        }
    }

    /** About how long the call takes as Java. */
    public double javaNanos() {
        return javaNanos;
    }

    /** Whether native code will lose by more than some time. */
    public boolean losesBy(double nanos) {
        return bindingNanos + fetchNanos > margin * javaNanos + nanos;
    }

    private void count(Block block, double runs) {
        javaNanos += runs * block.body().size() * INSTRUCTION_NANOS;
        for (Value value : block.body()) {
            if (value.mayRecurse())
                javaNanos += runs * UNKNOWN_TRIPS * value.callee().size() * INSTRUCTION_NANOS;
            if (value.op == Op.FETCH && block.loop() != null && block.loop().alwaysRuns(block))
                fetchNanos += runs * FETCH_NANOS;
        }
    }

    private double runsOf(@Nullable Loop loop, Map<Loop, Double> known) {
        if (loop == null) return 1;
        Double runs = known.get(loop);
        if (runs == null) {
            double trips = tripsOf(loop, MAX_DEPTH);
            runs = runsOf(loop.parent(), known) * (Double.isNaN(trips) ? UNKNOWN_TRIPS : trips);
            known.put(loop, runs);
        }
        return runs;
    }

    /** The distance from a counter's first value to its limit; NaN if the header has no such test. */
    private double tripsOf(Loop loop, int depth) {
        Value counter = counterOf(loop);
        if (counter == null) return Double.NaN;
        return Math.abs(typical(limitOf(loop), depth - 1) - typical(counter.initial(), depth - 1));
    }

    private static @Nullable Value counterOf(Loop loop) {
        Value branch = loop.header.terminator();
        if (branch.op != Op.BRANCH || !branch.args[0].op.isComparison()) return null;
        for (Value operand : branch.args[0].args) {
            if (operand.op == Op.PARAM && operand.block == loop.header && operand.type.isInteger()) return operand;
        }
        return null;
    }

    private static Value limitOf(Loop loop) {
        Value[] compared = loop.header.terminator().args[0].args;
        return compared[compared[0] == counterOf(loop) ? 1 : 0];
    }

    /** The value that an integer has in this call, or in the middle of its loop; NaN if that cannot be said. */
    private double typical(Value value, int depth) {
        if (depth <= 0 || !value.type.isInteger()) return Double.NaN;
        Value[] args = value.args;
        return switch (value.op) {
            case CONST -> value.imm;
            case INPUT -> call.input((int) value.imm);
            case LENGTH -> SlotContents.lengthOf(contentsOf(args[0], depth));
            case SIZE -> SlotContents.sizeOf(contentsOf(args[0], depth));
            case CONVERT -> typical(args[0], depth - 1);
            case ADD -> typical(args[0], depth - 1) + typical(args[1], depth - 1);
            case SUB -> typical(args[0], depth - 1) - typical(args[1], depth - 1);
            case MUL -> typical(args[0], depth - 1) * typical(args[1], depth - 1);
            case MIN -> Math.min(typical(args[0], depth - 1), typical(args[1], depth - 1));
            case MAX -> Math.max(typical(args[0], depth - 1), typical(args[1], depth - 1));
            case PARAM -> middleOf(value, depth);
            default -> Double.NaN;
        };
    }

    private double middleOf(Value parameter, int depth) {
        Loop loop = parameter.block.loop();
        if (loop == null || counterOf(loop) != parameter) return Double.NaN;
        return (typical(parameter.initial(), depth - 1) + typical(limitOf(loop), depth - 1)) / 2;
    }

    /** What a slot holds. The middle row of a matrix stands for whichever is fetched. */
    private @Nullable Object contentsOf(Value slot, int depth) {
        if (slot.isConstant()) return call.slot((int) slot.imm);
        if (slot.op != Op.FETCH || depth <= 0) return null;
        Object outer = contentsOf(slot.args[1], depth - 1);
        return outer instanceof Object[] rows && rows.length > 0 ? rows[rows.length / 2] : null;
    }
}
