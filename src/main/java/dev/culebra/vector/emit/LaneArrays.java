package dev.culebra.vector.emit;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ActiveLanes;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.StripBuilder;
import java.util.HashMap;
import java.util.Map;

/** Emits the accesses to one trip's {@link PrivateArrays}, which are interleaved on the stack. */
final class LaneArrays {
    private final StripBuilder strips;
    private final Builder b;
    private final Map<Value, Value> addresses = new HashMap<>();

    LaneArrays(StripBuilder strips) {
        this.strips = strips;
        b = strips.b;
    }

    Lanes load(Value load, Lanes index, ActiveLanes active) {
        boolean isSafe = index.isUniform() && active.isOccupied();
        Value[] masks = strips.spread(isSafe ? strips.yes : active.mask()).parts;
        Value[] parts = new Value[strips.count];
        for (int s = 0; s < parts.length; s++) {
            Type type = strips.type(load.type.kind);
            parts[s] = b.emit(Op.LOAD, type, 0, access(load, s), address(load), place(index, s), masks[s]);
        }
        return Lanes.vectors(parts);
    }

    void store(Value store, Lanes index, Lanes value, ActiveLanes active) {
        Value[] masks = strips.spread(active.mask()).parts;
        Value[] values = strips.asLoaded(store.access().element(), value).parts;
        for (int s = 0; s < masks.length; s++) {
            b.emit(Op.STORE, Type.VOID, 0, access(store, s), address(store), place(index, s), values[s], masks[s]);
        }
    }

    /** Gives the access for one strip. Narrow elements are kept as ints. */
    private Access access(Value original, int strip) {
        Access whole = Access.indexed(Element.of(original.access().element().kind), Region.PRIVATE);
        return whole.plus(strip * strips.width * whole.scale());
    }

    private Value place(Lanes index, int strip) {
        if (index.isUniform()) return b.convert(Op.CONVERT, Kind.I64, b.op(Op.MUL, index.first(), strips.iterations()));
        Value rows = b.op(Op.MUL, strips.spread(index).parts[strip], strips.iterations());
        return b.op(Op.ADD, rows, b.emit(Op.IOTA, rows.type));
    }

    private Value address(Value original) {
        Value local = original.memory();
        Value address = addresses.get(local);
        if (address == null) {
            long elements = local.imm / original.access().scale() * strips.iterations();
            address = b.emit(Op.LOCAL, Type.I64, elements * access(original, 0).scale(), null);
            addresses.put(local, address);
        }
        return address;
    }
}
