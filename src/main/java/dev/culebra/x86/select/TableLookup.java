package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.isWide;
import static dev.culebra.x86.select.NodeBuilder.pick;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Access;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;
import org.jspecify.annotations.Nullable;

/**
 * Does a gather from a small constant table with permutes. One permute reaches a register's worth of entries, or two
 * with AVX-512; for more, the halves of the table are looked up apart and blended by a bit of the index.
 */
final class TableLookup {
    /** This immediate makes vpshufd copy the low half of each 64-bit lane to its high half. */
    private static final int LOW_HALVES = 0b10_10_00_00;

    private final NodeBuilder code;
    private final OperandSelector in;
    private final MaskSelector masks;

    TableLookup(NodeBuilder code, OperandSelector in, MaskSelector masks) {
        this.code = code;
        this.in = in;
        this.masks = masks;
    }

    /** Gives null unless the gather is from a small constant table. */
    @Nullable
    Node select(Value load) {
        Access access = load.access();
        int bytes = access.element().bytes;
        if (load.memory().op != Op.TABLE || load.memory().table().element != access.element()) return null;
        if (access.scale() % bytes != 0 || access.displacement() % bytes != 0) return null;
        Table table = load.memory().table();
        Type type = load.type;
        int first = access.displacement() / bytes;
        int stride = access.scale() / bytes;
        Value index = load.index();
        long count = Math.ceilDiv(table.length() - (long) first, stride);
        // A permute reads only the low bits of its index, so masking them is free.
        long low = index.op == Op.AND && index.args[1].isConstant() ? index.args[1].imm : 0;
        boolean isMasked = low > 0 && Long.bitCount(low + 1) == 1 && low < 2 * count;
        if (isMasked) count = low + 1;
        int limit = code.hasEvex ? (isWide(type) ? 32 : 64) : isWide(type) ? 16 : 32;
        if (count <= 0 || count > limit || (index.type.kind == Kind.I64 && (!isWide(type) || first > 0 && !isMasked))) {
            return null;
        }
        int period = Integer.highestOneBit(2 * (int) count - 1);
        long[] entries = new long[Math.max(period, code.hasEvex && !isWide(type) ? 16 : 8)];
        for (int k = 0; k < entries.length; k++) {
            long entry = first + (long) (k % period) * stride;
            entries[k] = entry >= 0 && entry < table.length() ? table.element.cut(table.get((int) entry)) : 0;
        }
        NodeInput lanes = indexLanes(isMasked ? index.args[0] : index, type);
        if (!code.hasEvex && isWide(type) && haveOnlyHighHalves(entries)) {
            for (int k = 0; k < entries.length; k++) entries[k] >>= 32;
            Node halves = lookUp(Type.of(Kind.I32, 8), lanes, entries, 0, period);
            return masked(load, code.vector(VPSLLQ, 32, halves, imm(32)));
        }
        if (!code.hasEvex && isWide(type)) lanes = code.vector(VPSHUFD, 32, lanes, imm(LOW_HALVES));
        return masked(load, lookUp(type, lanes, entries, 0, period));
    }

    /** Tells whether the low half of every entry is zero, as it is in doubles with few significant bits. */
    private static boolean haveOnlyHighHalves(long[] entries) {
        for (long entry : entries) if ((int) entry != 0) return false;
        return true;
    }

    /** Gives the index with lanes as wide as the entries. */
    private NodeInput indexLanes(Value index, Type type) {
        if (isWide(index.type) == isWide(type)) return in.register(index);
        boolean wasWide = index.op == Op.CONVERT && index.args[0].type.kind == Kind.I64;
        return wasWide ? in.register(index.args[0]) : code.vector(VPMOVZXDQ, size(type), in.register(index));
    }

    private Node lookUp(Type type, NodeInput index, long[] entries, int from, int count) {
        int bytes = NodeBuilder.elementBytes(type);
        int reach = code.hasEvex ? 64 / bytes : 8;
        if (count <= reach) return permute(type, index, entries, from, reach);
        if (code.hasEvex && count == 2 * reach) {
            VirtualRegister low = slice(entries, from, reach, 0, bytes);
            return code.vector(
                            pick(type, VPERMI2D, VPERMI2Q),
                            64,
                            index,
                            low,
                            slice(entries, from + reach, reach, 0, bytes))
                    .tie();
        }
        int half = count / 2;
        Node low = lookUp(type, index, entries, from, half);
        Node high = lookUp(type, index, entries, from + half, half);
        int size = size(type);
        if (code.hasEvex) {
            Node isHigh = code.mask(pick(type, VPTESTMD, VPTESTMQ), size, index, code.constant(type, half));
            return code.vector(pick(type, VPBLENDMD, VPBLENDMQ), size, low, high)
                    .under(isHigh.value());
        }
        Node isHigh = code.vector(VPSLLD, size, index, imm(Integer.numberOfLeadingZeros(half)));
        return code.vector(VBLENDVPS, size, low, high, isHigh);
    }

    /** AVX2 can permute only 32-bit words by a register, so it looks up the two halves of a 64-bit entry apart. */
    private Node permute(Type type, NodeInput index, long[] entries, int from, int count) {
        if (code.hasEvex) {
            return code.vector(
                    pick(type, VPERMD, VPERMQ),
                    64,
                    index,
                    slice(entries, from, count, 0, NodeBuilder.elementBytes(type)));
        }
        Node low = code.vector(VPERMD, 32, index, slice(entries, from, count, 0, 4));
        if (!isWide(type)) return low;
        return code.vector(
                VPBLENDD, 32, low, code.vector(VPERMD, 32, index, slice(entries, from, count, 32, 4)), imm(0xAA));
    }

    private VirtualRegister slice(long[] entries, int from, int count, int shift, int bytes) {
        long[] part = new long[count];
        for (int k = 0; k < count; k++) part[k] = entries[from + k] >> shift;
        return code.elements(part, bytes);
    }

    private Node masked(Value load, Node entries) {
        Value mask = load.mask();
        if (mask == null) return entries;
        VirtualRegister lanes = masks.of(mask, load.type, false);
        if (!code.hasEvex) return code.vector(VPAND, size(load.type), entries, lanes);
        return code.vector(pick(load.type, VMOVDQU32, VMOVDQU64), size(load.type), entries)
                .zeroing(lanes);
    }
}
