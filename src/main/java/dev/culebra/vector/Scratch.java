package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The arrays that an iteration makes for itself. Each lane gets its own, interleaved so that element k of all lanes is
 * one run of vectors. Nothing else sees them, so they are written at once, even from an inner loop.
 */
final class Scratch {
    /** For one lane, in all. */
    private static final int MAX_BYTES = 2048;

    /** Beyond this, those of several strips would crowd the nearest cache. */
    private static final int LARGE_BYTES = 256;

    private final Set<Value> arrays = new HashSet<>();
    private long bytes;

    /** An array is cleared where it is made, so one whose every use is in the loop is made there. */
    Scratch(List<Value> values, Usage usage) {
        Map<Value, List<Value>> uses = new LinkedHashMap<>();
        for (Value value : values) {
            if (!value.isAccess() || value.memory().op != Op.LOCAL || !usage.isLive(value)) continue;
            uses.putIfAbsent(value.memory(), new ArrayList<>());
            Objects.requireNonNull(uses.get(value.memory())).add(value);
        }

        for (Map.Entry<Value, List<Value>> each : uses.entrySet()) {
            Value local = each.getKey();
            Access plain = Access.indexed(each.getValue().get(0).access().element(), Region.PRIVATE);
            boolean isOwn = usage.count(local) == each.getValue().size();
            for (Value access : each.getValue())
                isOwn &= access.access().sameAs(plain) && access.index().type == Type.I32;
            long size = local.imm / plain.scale() * plain.element().kind.bits / Byte.SIZE;
            if (!isOwn || bytes + size > MAX_BYTES) continue;
            bytes += size;
            arrays.add(local);
        }
    }

    boolean isLarge() {
        return bytes > LARGE_BYTES;
    }

    /** Whether an instruction loads from or stores to one of them. */
    boolean holds(Value access) {
        return access.isAccess() && arrays.contains(access.memory());
    }

    /** The arrays of one trip. */
    static final class Copies {
        private final Strips strips;
        private final Builder b;
        private final Map<Value, Value> addresses = new HashMap<>();

        Copies(Strips strips) {
            this.strips = strips;
            b = strips.b;
        }

        Lanes load(Value load, Lanes index, Active active) {
            boolean isSafe = index.isUniform() && active.isOccupied();
            Value[] masks = strips.spread(isSafe ? strips.yes : active.mask()).parts;
            Value[] parts = new Value[strips.count];
            for (int s = 0; s < parts.length; s++) {
                Type type = strips.type(load.type.kind);
                parts[s] = b.emit(Op.LOAD, type, 0, access(load, s), address(load), place(index, s), masks[s]);
            }
            return Lanes.vectors(parts);
        }

        void store(Value store, Lanes index, Lanes value, Active active) {
            Value[] masks = strips.spread(active.mask()).parts;
            Value[] values = strips.asLoaded(store.access().element(), value).parts;
            for (int s = 0; s < masks.length; s++) {
                b.emit(Op.STORE, Type.VOID, 0, access(store, s), address(store), place(index, s), values[s], masks[s]);
            }
        }

        /** Narrow elements are kept as ints. */
        private Access access(Value original, int strip) {
            Access whole = Access.indexed(Element.of(original.access().element().kind), Region.PRIVATE);
            return whole.plus(strip * strips.width * whole.scale());
        }

        private Value place(Lanes index, int strip) {
            if (index.isUniform())
                return b.convert(Op.CONVERT, Kind.I64, b.op(Op.MUL, index.first(), strips.iterations()));
            Value rows = b.op(Op.MUL, strips.spread(index).parts[strip], strips.iterations());
            return b.op(Op.ADD, rows, b.emit(Op.IOTA, rows.type));
        }

        private Value address(Value original) {
            Value local = original.memory();
            Value address = addresses.get(local);
            if (address == null) {
                long elements = local.imm / original.access().scale() * strips.iterations();
                address = b.emit(
                        Op.LOCAL, Type.I64, elements * access(original, 0).scale(), null);
                addresses.put(local, address);
            }
            return address;
        }
    }
}
