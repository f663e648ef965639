package dev.culebra.vector.lanes;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.Arrays;

/** A scalar loop over the lanes of a mask, in order, while it is being emitted. */
public final class LaneLoop {
    private final Builder b;
    private final Block header;
    private final Block end;
    /** This has a bit for each lane that is still to come. */
    private final Value waiting;

    /** Opens the loop's body. It carries some values of the caller's, which start as {@code initial}. */
    public LaneLoop(StripBuilder strips, Lanes mask, Value... initial) {
        b = strips.b;
        Value[] all = Arrays.copyOf(initial, initial.length + 1);
        all[initial.length] = strips.maskBits(mask);
        header = b.loop(Block.Role.BRIEF, all);
        waiting = header.params()[initial.length];
        Block body = b.block();
        end = b.block();
        b.branch(b.op(Op.NE, waiting, 0), body, end);
        b.enter(body);
    }

    /** Gives the number of the current lane. */
    public Value lane() {
        return b.op(Op.TRAILING_ZEROS, waiting);
    }

    public Value[] carried() {
        return Arrays.copyOf(header.params(), header.params().length - 1);
    }

    /** Ends the body, and gives the carried values as they are after the loop. */
    public Value[] close(Value... next) {
        Value[] all = Arrays.copyOf(next, next.length + 1);
        all[next.length] = b.op(Op.AND, waiting, b.op(Op.ADD, waiting, -1));
        b.jump(header, all);
        b.enter(end);
        return carried();
    }
}
