package dev.culebra.x86.legalize;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;

/** Does a masked access that has no instruction, which is mostly one of bytes or shorts, with one that has no mask. */
final class Unmasking {
    private final Builder b;
    private final LaneByLane lanes;

    Unmasking(Builder b, LaneByLane lanes) {
        this.b = b;
        this.lanes = lanes;
    }

    Value load(Type type, Access access, Value memory, Value index, Value mask) {
        Value loaded;
        if (type.isVector() && !index.type.isVector()) loaded = adjacent(type, access, memory, index, mask);
        else if (type.isVector() && access.region().mayFault()) loaded = gatherLikeActive(access, memory, index, mask);
        else if (type.isVector() && startsInBounds(access, index)) loaded = gather(access, memory, index, mask);
        else loaded = lanes.load(type, access, memory, index, mask);
        return b.op(Op.SELECT, mask, loaded, b.constant(type, 0));
    }

    /** Loads adjacent elements. A vector that lies in one page cannot fault if any of its lanes can be read. */
    private Value adjacent(Type type, Access access, Value memory, Value index, Value mask) {
        Value address = unlessEmpty(mask, lanes.address(access, memory, index));
        long lastStart = Region.PAGE_BYTES - (long) type.lanes * access.element().bytes;
        Diamond inOnePage = Diamond.likely(b, b.op(Op.LE, b.op(Op.AND, address, Region.PAGE_BYTES - 1), lastStart));
        Access direct = LaneByLane.direct(access);
        if (inOnePage.enterThen()) inOnePage.give(b.emit(Op.LOAD, type, 0, direct, address, b.i32(0)));
        if (inOnePage.enterElse()) inOnePage.give(lanes.load(type, direct, address, b.i32(0), mask));
        return inOnePage.join()[0];
    }

    /** Tells whether index 0 can be read if any index can. */
    private static boolean startsInBounds(Access access, Value index) {
        return access.displacement() == 0 || (access.displacement() > 0 && index.type.kind == Kind.I32);
    }

    /** Gathers with no mask, by making the lanes outside it read index 0. */
    private Value gather(Access access, Value memory, Value index, Value mask) {
        Value start = unlessEmpty(mask, lanes.address(access, memory, b.i32(0)));
        Value safe = b.op(Op.SELECT, mask, index, b.constant(index.type, 0));
        return b.load(access.plus(-access.displacement()), start, safe);
    }

    /** Gathers with no mask, by making the lanes outside it read what one inside does: index 0 may be unmapped. */
    private Value gatherLikeActive(Access access, Value memory, Value index, Value mask) {
        Value start = unlessEmpty(mask, lanes.address(access, memory, b.i32(0)));
        Value active = b.op(Op.SELECT, mask, index, b.constant(index.type, index.type.kind.min()));
        Value any = b.emit(Op.ANY, Type.BOOL, mask);
        Value chosen = b.op(Op.SELECT, any, lanes.reduce(Op.MAX, active), b.constant(index.type.scalar(), 0));
        Value safe = b.op(Op.SELECT, mask, index, b.emit(Op.BROADCAST, index.type, chosen));
        return b.load(access.plus(-access.displacement()), start, safe);
    }

    private Value unlessEmpty(Value mask, Value address) {
        return b.op(Op.SELECT, b.emit(Op.ANY, Type.BOOL, mask), address, lanes.harmlessPlace());
    }

    /** Stores only the lanes of the mask. Another thread may own the other elements, so they are never written back. */
    void store(Access access, Value memory, Value index, Value data, Value mask) {
        boolean isAdjacent = data.type.isVector() && !index.type.isVector();
        Value isFull = isAdjacent ? b.op(Op.NOT, b.emit(Op.ANY, Type.BOOL, b.op(Op.NOT, mask))) : b.bool(false);
        Diamond whole = new Diamond(b, isFull);
        if (whole.enterThen()) {
            b.store(access, memory, index, data);
            whole.give();
        }
        if (whole.enterElse()) {
            if (data.type.isNarrow()) storeEachChosen(access, memory, index, data, mask);
            else lanes.store(access, memory, index, data, mask);
            whole.give();
        }
        whole.join();
    }

    /**
     * Stores narrow lanes one by one. A loop over the mask's bits would end with a misprediction, so every lane takes a
     * turn, and one outside the mask repeats the store of the first lane inside it.
     */
    private void storeEachChosen(Access access, Value memory, Value index, Value data, Value mask) {
        Type type = data.type;
        Value ones = b.op(Op.SELECT, mask, b.constant(type, -1), b.constant(type, 0));
        Value bytes = b.emit(Op.SIGN_BITS, Type.I64, b.emit(Op.REINTERPRET, type.resliced(Kind.I8), ones));
        Diamond any = new Diamond(b, b.op(Op.NE, bytes, 0));
        if (any.enterThen()) {
            int[] own = new int[type.lanes];
            for (int k = 0; k < own.length; k++) own[k] = k * access.element().bytes;
            Value first = b.emit(Op.BROADCAST, type, b.convert(Op.CONVERT, Kind.I32, b.op(Op.TRAILING_ZEROS, bytes)));
            Value place = lanes.harmlessPlace();
            Access aside = new Access(access.element(), Region.PRIVATE, 1, 0);
            Access offsets = aside.plus(type.bits() / Byte.SIZE);
            b.store(aside, place, b.i32(0), data);
            b.store(offsets, place, b.i32(0), b.op(Op.SELECT, mask, b.emit(Op.VECTOR, type, 0, own), first));
            Value address = lanes.address(access, memory, index);
            for (int start : own) {
                Value offset = b.load(offsets.plus(start), place, b.i32(0));
                b.store(LaneByLane.direct(access), address, offset, b.load(aside, place, offset));
            }
            any.give();
        }
        if (any.enterElse()) any.give();
        any.join();
    }
}
