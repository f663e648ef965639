package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;

/** Emits a trip's loads, in the cheapest form that their index allows. */
final class Loads {
    /** Up to this stride, in elements, whole vectors and shuffles beat a gather or scatter. */
    static final int MAX_SHUFFLED_STRIDE = 4;

    private final Plan plan;
    private final Trip trip;
    private final Strips strips;
    private final Builder b;

    Loads(Plan plan, Trip trip) {
        this.plan = plan;
        this.trip = trip;
        strips = trip.strips;
        b = strips.b;
    }

    /** How many elements apart two neighbouring lanes are; 0 if not a small whole number. */
    static int elementStride(Access access, long indexStride) {
        if (indexStride < -8 * MAX_SHUFFLED_STRIDE || indexStride > 8 * MAX_SHUFFLED_STRIDE) return 0;
        int bytes = (int) indexStride * access.scale();
        int elements = bytes / access.element().bytes;
        return bytes % access.element().bytes == 0 && Math.abs(elements) <= MAX_SHUFFLED_STRIDE ? elements : 0;
    }

    Lanes load(Value load, Value memory, Lanes index, Active active) {
        boolean isSafe = plan.bounds.isSettled(load, trip.isFast) || staysInTable(load);
        Lanes loaded = fromMemory(load.access(), memory, index, isSafe ? new Active(strips.yes, true) : active);
        // The trip's stores wait until its end, so those to this place are applied by hand.
        Cell cell = plan.footprint.cellReadBy(load);
        for (Outcome earlier : trip.underWay) {
            Outcome.Entry store = cell == null ? null : earlier.entries.get(cell);
            if (store != null) loaded = strips.select(store.when(), asStored(load.access(), store.values().get(0)), loaded);
        }
        return loaded;
    }

    /** Whether the index is within a constant table whatever a lane holds. */
    static boolean staysInTable(Value load) {
        Value index = load.args[1];
        while (index.op == Op.CONVERT || index.op == Op.ZERO_EXTEND) {
            if (!index.args[0].type.isInteger()) return false;
            index = index.args[0];
        }
        if (load.args[0].op != Op.TABLE || index.args.length != 2 || !index.args[1].isConstant()) return false;
        long operand = index.args[1].imm;
        int bits = index.type.kind.bits;
        long highest = index.op == Op.AND ? operand : index.op == Op.USHR ? -1L >>> (64 - bits) >>> (operand & (bits - 1)) : -1;
        Table table = load.args[0].table();
        Access access = load.access();
        boolean isPlain = access.displacement() == 0 && access.element() == table.element && access.scale() == table.element.bytes;
        return isPlain && highest >= 0 && highest < table.length();
    }

    private Lanes asStored(Access access, Lanes value) {
        return switch (access.element()) {
            case I8 -> strips.apply(Op.SIGN_EXTEND_8, Kind.I32, value);
            case I16 -> strips.apply(Op.SIGN_EXTEND_16, Kind.I32, value);
            case U8 -> strips.apply(Op.AND, Kind.I32, value, strips.constant(Kind.I32, 0xff));
            case U16 -> strips.apply(Op.AND, Kind.I32, value, strips.constant(Kind.I32, 0xffff));
            default -> value;
        };
    }

    private Lanes fromMemory(Access access, Value memory, Lanes index, Active active) {
        if (index.isUniform()) return Lanes.uniform(once(access, memory, index.first(), active));
        int stride = index.isVector() ? 0 : elementStride(access, index.stride);
        Type type = strips.type(access.element().kind);
        Value[] masks = strips.spread(active.mask()).parts;
        Value[] parts = new Value[strips.count];
        for (int s = 0; s < parts.length; s++) {
            Access strip = access.plus(s * strips.width * stride * access.element().bytes);
            if (active.isFull()) {
                parts[s] = stride != 0
                        ? unmasked(strip, memory, index.first(), stride)
                        : b.load(access, memory, strips.spread(index).parts[s]);
            } else if (stride == 1) {
                // The first lane may be switched off, and its index negative.
                Value start = b.convert(Op.CONVERT, Kind.I64, index.first());
                parts[s] = b.emit(Op.LOAD, type, 0, strip, memory, start, masks[s]);
            } else {
                parts[s] = b.emit(Op.LOAD, type, 0, access, memory, strips.spread(index).parts[s], masks[s]);
            }
        }
        return Lanes.vectors(parts);
    }

    private Value once(Access access, Value memory, Value index, Active active) {
        if (active.isOccupied()) return b.load(access, memory, index);
        Block wanted = b.block();
        Block unwanted = b.block();
        Block join = b.block();
        b.branch(strips.any(active.mask()), wanted, unwanted);
        if (b.tryEnter(wanted)) b.jump(join, b.load(access, memory, index));
        if (b.tryEnter(unwanted)) b.jump(join, b.constant(Type.of(access.element().kind, 1), 0));
        return b.enter(join)[0];
    }

    /** Loads all from the lowest lane's element to the highest's, and nothing beyond, then picks the lanes out. */
    private Value unmasked(Access access, Value memory, Value index, int stride) {
        int width = strips.width;
        int span = Math.abs(stride) * (width - 1) + 1;
        int lowest = Math.min(0, stride * (width - 1));
        Value[] pieces = new Value[Math.ceilDiv(span, width)];
        for (int p = 0; p < pieces.length; p++) {
            Access piece = access.plus((lowest + Math.min(p * width, span - width)) * access.element().bytes);
            pieces[p] = b.emit(Op.LOAD, strips.type(access.element().kind), 0, piece, memory, index);
        }
        if (stride == 1) return pieces[0];
        int[] lanes = new int[width];
        int lastPiece = (pieces.length - 1) * width;
        for (int k = 0; k < width; k++) {
            int element = k * stride - lowest;
            lanes[k] = element < lastPiece ? element : element + lastPiece - (span - width);
        }
        return strips.pick(pieces, lanes);
    }
}
