package dev.culebra.vector.narrow;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;

/**
 * A variable that holds what the iteration before computed, as {@code wasSpace} does in a count of words. Its shares
 * are the last vector of the trip before. It has the narrowest lanes, since only those are in the order of iterations.
 */
final class Delay implements Accumulator {
    private final Value next;
    private final int bits;
    private final boolean isSigned;

    Delay(Value variable, Value next, LaneWidths widths) throws Obstacle {
        this.next = next;
        bits = widths.narrowest;
        isSigned = widths.ranges.of(variable).low() < 0;
        if (widths.ranges.width(variable) > bits) throw new Obstacle("it passes a wide value to the next iteration");
    }

    @Override
    public Value start(Parts parts, Value initial) {
        return parts.broadcast(initial, bits)[0];
    }

    /** Emits the variable in each iteration of a trip. */
    Value[] lanes(NarrowValues values, Value shares) throws Obstacle {
        Parts parts = values.parts;
        Value[] fresh = values.lanes(next, bits);
        int[] picks = Parts.run(Parts.BLOCK_BYTES - bits / Byte.SIZE, Parts.BLOCK_BYTES);
        Value[] delayed = new Value[fresh.length];
        for (int p = 0; p < fresh.length; p++) {
            Value before = parts.as(Integer.SIZE, p == 0 ? shares : fresh[p - 1]);
            int[] blocksBefore = Parts.run(before.type.lanes - 4, before.type.lanes);
            Value behind =
                    parts.b.emit(Op.SHUFFLE, before.type, 0, blocksBefore, before, parts.as(Integer.SIZE, fresh[p]));
            delayed[p] = parts.as(bits, parts.pickBytes(new Value[] {behind, fresh[p]}, picks));
        }
        return delayed;
    }

    @Override
    public Value advance(NarrowValues values, Value shares) throws Obstacle {
        Value[] fresh = values.lanes(next, bits);
        return fresh[fresh.length - 1];
    }

    @Override
    public Value finish(NarrowValues values, Value shares, Value initial) {
        Builder b = values.parts.b;
        Value ints = values.parts.as(Integer.SIZE, shares);
        Value last = b.emit(Op.EXTRACT, Type.I32, ints.type.lanes - 1, null, ints);
        return b.op(isSigned ? Op.SHR : Op.USHR, last, Integer.SIZE - bits);
    }
}
