package dev.culebra.opt.nest;

import dev.culebra.analysis.AffineForms;
import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Duplicator;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Gives a loop over {@code x[i * stride]}, or with {@code i += step}, a second version for when all its strides are 1. Code
 * that takes a stride is mostly called with that one, and it is the only one for which vectors need no gather.
 */
final class StrideVersioner extends Duplicator {
    private static final int MAX_DEPTH = 4;

    private StrideVersioner(Function source, List<List<Block>> loops) {
        super(source, loops);
    }

    static Function run(Function function, List<List<Block>> loops) {
        return new StrideVersioner(function, loops).run();
    }

    /** Lists the ints, fixed for the whole call, by which a loop's indices move. */
    static List<Value> stridesOf(Loop loop) {
        Set<Value> strides = new LinkedHashSet<>();
        for (Block block : loop.blocks()) {
            for (Value access : block.body()) {
                if (!access.usesSlot() || block.isCold() || access.index().type != Type.I32) continue;
                // The stride of a staged column is the width of its rows.
                if (access.access().region() == Region.STAGED || access.access().region() == Region.CONSTANT) continue;
                Set<Value> own = new LinkedHashSet<>();
                if (collect(access.index(), loop, MAX_DEPTH, own)) strides.addAll(own);
            }
        }
        return new ArrayList<>(strides);
    }

    /** Gives false if the index also moves with another loop, as that of a walk down a matrix's column does. */
    private static boolean collect(Value index, Loop loop, int depth, Set<Value> strides) {
        if (index.block.loop() == null) return true;
        if (!loop.defines(index) || depth == 0) return false;
        if (index.op == Op.PARAM) {
            InductionVariable variable = index.block == loop.header ? InductionVariable.of(index) : null;
            Value step = variable == null ? null : variable.addend();
            if (step != null && step.block.loop() == null) strides.add(step);
            return variable != null && index.initial().block.loop() == null;
        }
        if (index.op != Op.ADD && index.op != Op.SUB && index.op != Op.MUL) return false;
        for (Value arg : index.args) {
            if (!collect(arg, loop, depth - 1, strides)) return false;
            if (index.op == Op.MUL && !arg.isConstant() && !loop.defines(arg) && varies(index, loop)) strides.add(arg);
        }
        return true;
    }

    private static boolean varies(Value product, Loop loop) {
        AffineForms forms = new AffineForms(loop);
        return forms.hasSlope(product.args[0], 1) || forms.hasSlope(product.args[1], 1);
    }

    @Override
    protected void enterLoop(Block header) {
        if (!isDuplicated(header)) {
            super.enterLoop(header);
            return;
        }
        Loop loop = Objects.requireNonNull(header.loop());
        Value[] carried = carriedBy(header);
        Value[] initial = mapAll(carried);
        List<Value> live = new ArrayList<>();
        for (Value stride : stridesOf(loop)) if (isLive(stride)) live.add(stride);
        Value[] strides = live.toArray(Value.NONE);
        Value[] general = mapAll(strides);
        Value areOne = b.bool(true);
        for (Value stride : general) areOne = b.op(Op.AND, areOne, b.op(Op.EQ, stride, 1));
        Block unit = b.block();
        Block other = b.block();
        b.branch(areOne, unit, other);
        if (b.tryEnter(unit)) {
            for (Value stride : strides) bind(stride, b.i32(1));
            openLoop(header, header.role());
            Block copy = b.current();
            Block body = header.successors()[loop.contains(header.successors()[0]) ? 0 : 1];
            if (copyTest(loop, body) && copyRest(loop, body)) b.jump(copy, mapAll(carried));
            bindAll(strides, general);
        }
        if (!b.tryEnter(other)) return;
        bindAll(carried, initial);
        super.enterLoop(header);
    }
}
