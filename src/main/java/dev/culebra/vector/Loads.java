package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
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
        PageGuard guard = trip.guards.get(load);
        if (guard != null) guard.emit(trip, memory, index, active.mask());
        boolean isSafe = plan.bounds.isSettled(load, trip.isFast) || staysInTable(load);
        Lanes loaded = fromMemory(load, memory, index, isSafe ? new Active(strips.yes, true) : active);
        // The trip's stores wait until its end, so those to this place are applied by hand.
        Cell cell = plan.footprint.cellReadBy(load);
        for (Outcome earlier : trip.underWay) {
            Outcome.Entry store = cell == null ? null : earlier.entries.get(cell);
            if (store != null)
                loaded = strips.select(
                        store.when(),
                        strips.asLoaded(load.access().element(), store.values().get(0)),
                        loaded);
        }
        return loaded;
    }

    /** Whether the index is within a constant table whatever a lane holds. */
    static boolean staysInTable(Value load) {
        Value index = load.index();
        while (index.op == Op.CONVERT || index.op == Op.ZERO_EXTEND) {
            if (!index.args[0].type.isInteger()) return false;
            index = index.args[0];
        }
        if (load.memory().op != Op.TABLE || index.args.length != 2 || !index.args[1].isConstant()) return false;
        long operand = index.args[1].imm;
        int bits = index.type.kind.bits;
        long highest = index.op == Op.AND
                ? operand
                : index.op == Op.USHR ? -1L >>> (64 - bits) >>> (operand & (bits - 1)) : -1;
        Table table = load.memory().table();
        Access access = load.access();
        boolean isPlain = access.displacement() == 0
                && access.element() == table.element
                && access.scale() == table.element.bytes;
        return isPlain && highest >= 0 && highest < table.length();
    }

    private Lanes fromMemory(Value load, Value memory, Lanes index, Active active) {
        Access access = load.access();
        if (index.isUniform()) return Lanes.uniform(once(access, memory, index.first(), active));
        int stride = index.isVector() ? 0 : elementStride(access, index.stride);

        Value[] masks = strips.spread(active.mask()).parts;
        Value[] parts = new Value[strips.count];
        for (int s = 0; s < parts.length; s++) {
            Access strip = access.plus(s * strips.width * stride * access.element().bytes);
            if (active.isFull() && stride != 0) parts[s] = unmasked(strip, memory, index.first(), stride);
            else if (stride == 1) parts[s] = adjacent(strip, memory, index.first(), masks[s]);
            else parts[s] = gather(load, memory, strips.spread(index).parts[s], masks[s]);
        }
        return Lanes.vectors(parts);
    }

    private Value adjacent(Access access, Value memory, Value index, Value mask) {
        // The first lane may be switched off, and its index negative.
        Value start = b.convert(Op.CONVERT, Kind.I64, index);
        return b.emit(Op.LOAD, strips.type(access.element().kind), 0, access, memory, start, mask);
    }

    private Value gather(Value load, Value memory, Value indices, Value mask) {
        Access access = load.access();
        Value first = b.emit(Op.EXTRACT, indices.type.scalar(), 0, null, indices);
        long stride = plan.habits.of(load.index());
        boolean isBitmap =
                stride == 0 && access.element().bytes == 1 && access.scale() == 1 && access.displacement() == 0;
        if (isBitmap && memory.type == Type.I32) return nearbyBytes(access, memory, indices, first, mask);
        Diamond inRow = new Diamond(
                b, plan.habits.isMostlyCheap(load) ? Habits.holds(b, indices, first, stride) : b.bool(false));
        if (inRow.enterThen()) {
            Active strip = new Active(Lanes.vectors(new Value[] {mask}), false);
            inRow.give(
                    stride == 0
                            ? strips.broadcast(once(access, memory, first, strip))
                            : adjacent(access, memory, first, mask));
        }
        if (inRow.enterElse())
            inRow.give(b.emit(Op.LOAD, strips.type(access.element().kind), 0, access, memory, indices, mask));
        return inRow.join()[0];
    }

    /** For {@code bits[i >>> 3]}: a strip's lanes mostly want bytes of one int, and each shifts its own down. */
    private Value nearbyBytes(Access access, Value slot, Value indices, Value first, Value mask) {
        Type type = strips.type(Kind.I32);
        Value start = b.convert(Op.CONVERT, Kind.I64, first);
        Value offsets = b.op(Op.SUB, indices, strips.broadcast(first));
        Value anyFar = b.emit(Op.ANY, Type.BOOL, b.op(Op.NOT, b.op(Op.BELOW, offsets, Integer.BYTES)));
        Value starts = b.op(Op.MAX, b.op(Op.SUB, b.emit(Op.SIZE, Type.I64, slot), Integer.BYTES - 1), 0);
        Value isReadable = b.op(Op.AND, b.op(Op.BELOW, start, starts), b.op(Op.NOT, anyFar));
        if (access.region().mayFault()) {
            // The int must lie in one page, of which some lane wants a byte.
            Value offset = b.op(Op.AND, b.op(Op.ADD, b.emit(Op.BASE, Type.I64, slot), start), Region.PAGE_BYTES - 1);
            Value isInOnePage = b.op(Op.LE, offset, Region.PAGE_BYTES - Integer.BYTES);
            isReadable = b.op(Op.AND, isReadable, b.op(Op.AND, isInOnePage, b.emit(Op.ANY, Type.BOOL, mask)));
        }
        Diamond near = new Diamond(b, isReadable);
        if (near.enterThen()) {
            Value word = strips.broadcast(b.load(new Access(Element.I32, access.region(), 1, 0), slot, start));
            Value own = b.op(Op.USHR, word, b.op(Op.MUL, b.convert(Op.CONVERT, Kind.I32, offsets), Byte.SIZE));
            near.give(b.asLoaded(access.element(), own));
        }
        if (near.enterElse()) near.give(b.emit(Op.LOAD, type, 0, access, slot, indices, mask));
        return near.join()[0];
    }

    private Value once(Access access, Value memory, Value index, Active active) {
        Diamond wanted = new Diamond(b, active.isOccupied() ? b.bool(true) : strips.any(active.mask()));
        if (wanted.enterThen()) wanted.give(b.load(access, memory, index));
        if (wanted.enterElse()) wanted.give(b.constant(Type.of(access.element().kind, 1), 0));
        return wanted.join()[0];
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
