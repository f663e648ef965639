package dev.culebra.vector.emit;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ActiveLanes;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.StackBuffer;
import dev.culebra.vector.lanes.StripBuilder;
import java.util.List;

/** Calls a pure scalar function once for each active lane: the slow cases of the math routines. */
final class LaneCalls {
    private LaneCalls() {}

    static Lanes call(StripBuilder strips, Function callee, Lanes[] arguments, ActiveLanes active) {
        Builder b = strips.b;
        boolean isUniform = true;
        for (Lanes argument : arguments) isUniform &= argument.isUniform();
        if (isUniform) return Lanes.uniform(b.call(callee, StripBuilder.flatten(List.of(arguments))));
        StackBuffer[] buffers = new StackBuffer[arguments.length];
        for (int k = 0; k < buffers.length; k++) buffers[k] = StackBuffer.of(strips, arguments[k]);
        StackBuffer results = StackBuffer.of(strips, strips.constant(callee.result.kind, 0));

        Block header = b.loop(Block.Role.BRIEF, strips.maskBits(active.mask()));
        Value waiting = header.params()[0];
        Block next = b.block();
        Block end = b.block();
        b.branch(b.op(Op.NE, waiting, 0), next, end);
        b.enter(next);
        Value lane = b.op(Op.TRAILING_ZEROS, waiting);
        Value[] scalars = new Value[buffers.length];
        for (int k = 0; k < scalars.length; k++) scalars[k] = buffers[k].get(lane);
        results.set(lane, b.call(callee, scalars));
        b.jump(header, b.op(Op.AND, waiting, b.op(Op.ADD, waiting, -1)));
        b.enter(end);
        return results.read(strips, 0);
    }
}
