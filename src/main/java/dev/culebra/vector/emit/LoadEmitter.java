package dev.culebra.vector.emit;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.lanes.ActiveLanes;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import dev.culebra.vector.plan.Dependences;
import dev.culebra.vector.plan.LoopFacts;
import java.util.Map;

/** Emits a trip's loads, in the cheapest form that their index allows. */
final class LoadEmitter {
    /** This share of the trips is expected to find that a load's lanes are not as close together as was guessed. */
    private static final double FAR_SHARE = 0.01;

    private final LoopFacts facts;
    private final VectorIteration trip;
    private final StripBuilder strips;
    private final Builder b;
    private final Map<Value, PageGuard> guards;

    /** {@code guards} has the guard of each load that needs one in this trip. */
    LoadEmitter(LoopFacts facts, VectorIteration trip, Map<Value, PageGuard> guards) {
        this.guards = guards;
        this.facts = facts;
        this.trip = trip;
        strips = trip.strips;
        b = strips.b;
    }

    Lanes load(Value load, Value memory, Lanes index, ActiveLanes active) {
        PageGuard guard = guards.get(load);
        if (guard != null) guard.emit(trip, memory, index, active.mask());
        boolean isSafe = facts.tests.isSettled(load, trip.isFast) || AccessForms.staysInTable(load);
        Lanes loaded = fromMemory(load, memory, index, isSafe ? new ActiveLanes(strips.yes, true) : active);
        // The trip's stores wait until its end, so those to this place are applied by hand.
        StoreGroup group = facts.dependences.groupReadBy(load);
        for (MaskedEffects earlier : trip.underWay) {
            MaskedEffects.Effect store = group == null ? null : earlier.entries.get(group);
            if (store != null)
                loaded = strips.select(
                        store.when(),
                        strips.asLoaded(load.access().element(), store.values().get(0)),
                        loaded);
        }
        return loaded;
    }

    private Lanes fromMemory(Value load, Value memory, Lanes index, ActiveLanes active) {
        Access access = load.access();
        if (index.isUniform()) return Lanes.uniform(once(access, memory, index.first(), active));
        int stride = index.isVector() ? 0 : AccessForms.elementStride(access, index.stride);

        Value[] masks = strips.spread(active.mask()).parts;
        if (index.isVector() && facts.isNearby(load)) return nearby(load, memory, index.parts, masks);
        Value[] parts = new Value[strips.count];
        for (int s = 0; s < parts.length; s++) {
            Access strip = access.plus(s * strips.width * stride * access.element().bytes);
            if (active.isFull() && stride != 0) parts[s] = unmasked(strip, memory, index.first(), stride);
            else if (stride == 1) parts[s] = adjacent(strip, memory, index.first(), masks[s]);
            else parts[s] = gather(load, memory, strips.spread(index).parts[s], masks[s]);
        }
        return Lanes.vectors(parts);
    }

    /** Loads a whole vector at each strip's first index, if all its lanes want elements of that. Otherwise it checks and gathers. */
    private Lanes nearby(Value load, Value array, Value[] indices, Value[] masks) {
        Type type = strips.type(load.type.kind);
        Value[] firsts = new Value[indices.length];
        Value[] offsets = new Value[indices.length];
        for (int s = 0; s < indices.length; s++) {
            // Without its constant, a[k + 1] shares all this with a[k].
            Value base = Aliases.baseOf(indices[s]);
            Value first = strips.lane(base, 0);
            offsets[s] = b.op(Op.SUB, base, strips.pick(new Value[] {base}, new int[strips.width]));
            firsts[s] = b.convert(Op.ZERO_EXTEND, Kind.I64, b.op(Op.ADD, first, Aliases.offsetOf(indices[s])));
        }
        Value anyFar =
                b.emit(Op.ANY, Type.BOOL, b.op(Op.NE, b.op(Op.AND, strips.combine(Op.OR, offsets), -strips.width), 0));
        Value last = b.op(Op.SUB, b.convert(Op.CONVERT, Kind.I64, b.emit(Op.LENGTH, Type.I32, array)), strips.width);
        Block gathers = b.block();
        Block join = b.block();
        boolean isNear = goOnIf(b.op(Op.NOT, anyFar), gathers);
        for (Value first : firsts) isNear = isNear && goOnIf(b.op(Op.LE, first, last), gathers);
        Value[] parts = new Value[indices.length];
        for (int s = 0; s < parts.length && isNear; s++) {
            parts[s] = strips.permute(b.emit(Op.LOAD, type, 0, load.access(), array, firsts[s]), offsets[s]);
        }
        if (isNear) b.jump(join, parts.clone());
        if (b.tryEnter(gathers)) {
            Lanes exists =
                    strips.compare(Op.BELOW, Lanes.vectors(indices), Lanes.uniform(b.emit(Op.LENGTH, Type.I32, array)));
            trip.abandonIf(strips.and(Lanes.vectors(masks), strips.not(exists)));
            for (int s = 0; s < parts.length; s++)
                parts[s] = b.emit(Op.LOAD, type, 0, load.access(), array, indices[s], masks[s]);
            b.jump(join, parts);
        }
        return Lanes.vectors(b.enter(join));
    }

    private boolean goOnIf(Value condition, Block otherwise) {
        Block on = b.block(1 - FAR_SHARE);
        Block off = b.block(FAR_SHARE);
        b.branch(condition, on, off);
        if (b.tryEnter(off)) b.jump(otherwise);
        return b.tryEnter(on);
    }

    private Value adjacent(Access access, Value memory, Value index, Value mask) {
        // The first lane may be switched off, and its index negative.
        Value start = b.convert(Op.CONVERT, Kind.I64, index);
        return b.emit(Op.LOAD, strips.type(access.element().kind), 0, access, memory, start, mask);
    }

    private Value gather(Value load, Value memory, Value indices, Value mask) {
        Access access = load.access();
        Value first = b.emit(Op.EXTRACT, indices.type.scalar(), 0, null, indices);
        long stride = facts.strides.of(load.index());
        boolean isBitmap =
                stride == 0 && access.element().bytes == 1 && access.scale() == 1 && access.displacement() == 0;
        if (isBitmap && memory.type == Type.I32) return nearbyBytes(access, memory, indices, first, mask);
        Diamond inRow = new Diamond(
                b, facts.strides.isMostlyCheap(load) ? strips.hasStride(indices, first, stride) : b.bool(false));
        if (inRow.enterThen()) {
            ActiveLanes strip = new ActiveLanes(Lanes.vectors(new Value[] {mask}), false);
            inRow.give(
                    stride == 0
                            ? strips.broadcast(once(access, memory, first, strip))
                            : adjacent(access, memory, first, mask));
        }
        if (inRow.enterElse())
            inRow.give(b.emit(Op.LOAD, strips.type(access.element().kind), 0, access, memory, indices, mask));
        return inRow.join()[0];
    }

    /**
     * Loads for {@code bits[i >>> 3]}, where a strip's lanes mostly want bytes of one int, and each shifts its own
     * down.
     */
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

    private Value once(Access access, Value memory, Value index, ActiveLanes active) {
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
        // Pieces that overlap like this have no two of the wanted elements in the same lane.
        int step = width == Dependences.MIN_LANES && Math.abs(stride) > 2 ? Math.abs(stride) - 1 : width - 1;
        Value[] pieces = new Value[(span - width) / step + 1];
        for (int p = 0; p < pieces.length; p++) {
            Access piece = access.plus((lowest + p * step) * access.element().bytes);
            pieces[p] = b.emit(Op.LOAD, strips.type(access.element().kind), 0, piece, memory, index);
        }
        int[] lanes = new int[width];
        for (int k = 0; k < width; k++) {
            int element = k * stride - lowest;
            int piece = step < width - 1 ? element / Math.abs(stride) : Math.min(element / step, pieces.length - 1);
            lanes[k] = piece * width + element - piece * step;
        }
        return strips.pick(pieces, lanes);
    }
}
