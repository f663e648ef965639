package dev.culebra.x86.legalize;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** Does a vector op with scalar ones, as the last resort. */
final class LaneByLane {
    private static final int VECTOR_BYTES = 64;

    private final Builder b;
    private @Nullable Value scratch;

    LaneByLane(Builder b) {
        this.b = b;
    }

    Value apply(Op op, Type type, Value... args) {
        for (int n = 0; n < args.length; n++) takeApart(args[n], n);
        Value result = b.constant(type, 0);
        for (int k = 0; k < type.lanes; k++) {
            Value[] lanes = new Value[args.length];
            for (int n = 0; n < args.length; n++) lanes[n] = lane(args[n], n, k);
            result = withLane(result, k, b.emit(op, type.scalar(), lanes));
        }
        return result;
    }

    /** Loads each lane by itself. Lanes outside the mask hold anything. */
    Value load(Type type, Access access, Value memory, Value index, Value mask) {
        Value bits = maskBits(mask);
        takeApart(index, 0);
        if (!type.isVector()) return b.load(direct(access), laneAddress(access, memory, index, bits, 0), b.i32(0));
        Value result = b.constant(type, 0);
        for (int k = 0; k < type.lanes; k++) {
            result = withLane(result, k, b.load(direct(access), laneAddress(access, memory, index, bits, k), b.i32(0)));
        }
        return result;
    }

    void store(Access access, Value memory, Value index, Value data, @Nullable Value mask) {
        Value bits = mask == null ? null : maskBits(mask);
        takeApart(index, 0);
        takeApart(data, 1);
        for (int k = 0; k < data.type.lanes; k++) {
            if (bits == null) b.store(access, memory, lane(index, 0, k), lane(data, 1, k));
            else b.store(direct(access), laneAddress(access, memory, index, bits, k), b.i32(0), lane(data, 1, k));
        }
    }

    /** Folds a vector of numbers into a scalar, by halves. */
    Value reduce(Op op, Value vector) {
        for (int half = vector.type.lanes / 2; half > 0; half /= 2) {
            Type type = vector.type.withLanes(Math.max(4, half));
            vector = b.op(op, lanesFrom(vector, type, 0), lanesFrom(vector, type, half));
        }
        return b.emit(Op.EXTRACT, vector.type.scalar(), 0, null, vector);
    }

    private Value lanesFrom(Value vector, Type type, int first) {
        if (first == 0 && type == vector.type) return vector;
        int[] order = new int[type.lanes];
        for (int k = 0; k < order.length; k++) order[k] = k ^ first;
        return b.emit(Op.SHUFFLE, type, 0, order, vector, vector);
    }

    /** Gives the same element, for an address that is complete. */
    static Access direct(Access access) {
        return new Access(access.element(), access.region(), 1, 0);
    }

    /** Gives where an access with a scalar index points. */
    Value address(Access access, Value memory, Value index) {
        Value start = memory.type == Type.I32 ? b.emit(Op.BASE, Type.I64, memory) : memory;
        Value offset = b.op(Op.MUL, b.convert(Op.CONVERT, Kind.I64, index), access.scale());
        return b.op(Op.ADD, b.op(Op.ADD, start, offset), access.displacement());
    }

    /** Gives the address of a vector's worth of memory that may be read and written, and that nothing uses. */
    Value harmlessPlace() {
        // After it comes room for two vectors to be taken apart.
        if (scratch == null) scratch = b.emit(Op.LOCAL, Type.I64, 3 * VECTOR_BYTES, null);
        return scratch;
    }

    private Value maskBits(Value mask) {
        return mask.type.isVector() ? b.emit(Op.MASK_BITS, Type.I32, mask) : b.op(Op.SELECT, mask, b.i32(1), b.i32(0));
    }

    /** Emits a lane's address. A lane outside the mask is sent to the harmless place, which needs no branch. */
    private Value laneAddress(Access access, Value memory, Value index, Value maskBits, int k) {
        long step = index.type.isVector() ? 0 : (long) k * access.element().bytes;
        Value address = b.op(Op.ADD, address(access, memory, lane(index, 0, k)), step);
        return b.op(Op.SELECT, b.op(Op.NE, b.op(Op.AND, maskBits, 1 << k), 0), address, harmlessPlace());
    }

    private static Access room(Type type, int number) {
        return Access.indexed(Element.of(type.kind), Region.PRIVATE).plus((1 + number) * VECTOR_BYTES);
    }

    private void takeApart(Value value, int room) {
        if (value.type.isVector() && !value.isConstant())
            b.store(room(value.type, room), harmlessPlace(), b.i32(0), value);
    }

    private Value lane(Value value, int room, int k) {
        if (value.isConstant()) return b.constant(value.type.scalar(), value.imm);
        return value.type.isVector() ? b.load(room(value.type, room), harmlessPlace(), b.i32(k)) : value;
    }

    /** Inserts a lane in a register. Through memory, the load of the whole vector would wait for the lanes' stores. */
    private Value withLane(Value vector, int k, Value lane) {
        return b.emit(Op.INSERT, vector.type, k, null, vector, lane);
    }
}
