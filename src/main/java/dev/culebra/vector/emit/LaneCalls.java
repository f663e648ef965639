package dev.culebra.vector.emit;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ActiveLanes;
import dev.culebra.vector.lanes.LaneLoop;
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

        LaneLoop lanes = new LaneLoop(strips, active.mask());
        Value lane = lanes.lane();
        Value[] scalars = new Value[buffers.length];
        for (int k = 0; k < scalars.length; k++) scalars[k] = buffers[k].get(lane);
        results.set(lane, b.call(callee, scalars));
        lanes.close();
        return results.read(strips, b.i32(0));
    }
}
