package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** The 32 partial sums of {@code sumDouble}. They live in memory, and in registers for a loop that is just that wide. */
final class PartialSums {
    private static final Access SUM = Access.indexed(Element.F64, Region.PRIVATE);

    private final Strips strips;
    private final Builder b;
    private final Value address;

    PartialSums(Strips strips, Value address) {
        this.strips = strips;
        this.b = strips.b;
        this.address = address;
    }

    /** Whether each lane of a trip has a partial sum to itself. */
    boolean fitRegisters() {
        return strips.iterations() == Frame.PARTIAL_SUMS;
    }

    /** The partial sums that the lanes add to, where {@code term} numbers the first lane's term. */
    Lanes read(Value term, Lanes among) {
        Value[] masks = strips.spread(among).parts;
        Value[] parts = new Value[strips.count];
        for (int s = 0; s < parts.length; s++) {
            parts[s] = b.emit(Op.LOAD, strips.type(Kind.F64), 0, SUM, address, place(term, s), masks[s]);
        }
        return Lanes.vectors(parts);
    }

    void write(Value term, Lanes sums, Lanes among) {
        Value[] masks = strips.spread(among).parts;
        Value[] parts = strips.spread(sums).parts;
        for (int s = 0; s < parts.length; s++) {
            b.emit(Op.STORE, Type.VOID, 0, SUM, address, place(term, s), parts[s], masks[s]);
        }
    }

    private Value place(Value term, int strip) {
        return b.op(Op.AND, b.op(Op.ADD, term, (long) strip * strips.width), Frame.PARTIAL_SUMS - 1);
    }

    /** Replaces one of the three ops on partial sums outside a vector loop; gives its result, if it has one. */
    static @Nullable Value lower(Builder b, Target target, Op op, Value[] args) {
        int lanes = op == Op.SUM_ADD ? 1 : target.vectorBits() / Double.SIZE;
        Strips strips = new Strips(b, lanes, op == Op.SUM_ADD ? 1 : Frame.PARTIAL_SUMS / lanes);
        PartialSums sums = new PartialSums(strips, args[0]);
        if (op == Op.SUM_END) return strips.reduce(Op.ADD, sums.read(b.i32(0), strips.yes));
        if (op == Op.SUM_BEGIN) {
            sums.write(b.i32(0), strips.constant(Kind.F64, 0), strips.yes);
        } else {
            Value place = sums.place(args[1], 0);
            b.store(SUM, args[0], place, b.op(Op.ADD, b.load(SUM, args[0], place), args[2]));
        }
        return null;
    }
}
