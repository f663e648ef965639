package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.isWide;
import static dev.culebra.x86.select.NodeBuilder.pick;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Element;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Address;
import dev.culebra.x86.mir.Address.Area;
import dev.culebra.x86.mir.Moves;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;
import org.jspecify.annotations.Nullable;

/**
 * Selects loads with a vector of indices. Bytes and shorts are loaded one by one, since a gather of whole words could
 * run off the array. With AVX2, so is anything that has no mask: most such processors gather in microcode.
 */
final class GatherSelector {
    private static final int PART_BYTES = 16;

    private final NodeBuilder code;
    private final OperandSelector in;
    private final MaskSelector masks;
    private final ShuffleSelector shuffles;
    private final TableLookup tables;
    private @Nullable Address scratch;

    /** Gives the lanes of an index in general registers. They are asked for in order, so that few are live at once. */
    private interface Indices {
        VirtualRegister lane(int k);
    }

    GatherSelector(NodeBuilder code, OperandSelector in, MaskSelector masks, ShuffleSelector shuffles) {
        this.code = code;
        this.in = in;
        this.masks = masks;
        this.shuffles = shuffles;
        this.tables = new TableLookup(code, in, masks);
    }

    Node select(Value load) {
        Node permuted = tables.select(load);
        if (permuted != null) return permuted;
        Value mask = load.mask();
        if (mask != null) return inHardware(load, masks.of(mask, load.type, false));
        boolean isNarrow = load.access().element().bytes < 4;
        return isNarrow || !code.hasEvex ? oneByOne(load) : inHardware(load, code.maskConstant(0xFFFF));
    }

    private Node inHardware(Value load, VirtualRegister mask) {
        Type type = load.type;
        Type index = load.index().type;
        int size = Math.max(size(type), size(index));
        Mnemonic mnemonic = isWide(index) ? pick(type, VPGATHERQD, VPGATHERQQ) : pick(type, VPGATHERDD, VPGATHERDQ);
        VirtualRegister zero = code.constant(type, 0);
        Address address = in.addresses.of(load);
        Node gather = code.hasEvex
                ? code.vector(mnemonic, size, zero, address).consuming(mask)
                : code.vector(mnemonic, size, zero, address, mask).destroy(2);
        // qemu 7.2 takes indices in this register for none at all, as the same bits mean with general registers.
        if (!code.hasEvex) gather.clobbers = Register.V4.bit();
        return gather.tie().earlyClobber();
    }

    private Node oneByOne(Value load) {
        Address address = in.addresses.of(load);
        Indices indices = code.hasEvex ? new ThroughMemory(load.index()) : new Extracted(load.index());
        Element element = load.access().element();
        int lanes = load.type.lanes;
        int perPart = Math.min(lanes, PART_BYTES / element.bytes);
        Node packed = part(element.bytes, address, indices, 0, perPart);
        if (perPart < lanes) packed = shuffles.join(32, packed, part(element.bytes, address, indices, perPart, lanes));
        return element.bytes < 4
                ? code.vector(AccessSelector.widening(element, load.type), size(load.type), packed)
                : packed;
    }

    /** Loads some lanes, side by side in 16 bytes. */
    private Node part(int bytes, Address address, Indices indices, int from, int to) {
        Mnemonic insert = bytes == 1 ? VPINSRB : bytes == 2 ? VPINSRW : bytes == 4 ? VPINSRD : VPINSRQ;
        Address first = address.indexed(indices.lane(from), address.scale());
        Node part = bytes < 4
                ? code.vector(insert, PART_BYTES, code.constant(Bank.VECTOR, PART_BYTES, 4, 0), first, imm(0))
                : code.node(
                        Node.Form.PLAIN,
                        Moves.of(Bank.VECTOR, bytes),
                        bytes,
                        code.variable(Bank.VECTOR, PART_BYTES),
                        first);
        for (int k = from + 1; k < to; k++) {
            part = code.vector(
                    insert, PART_BYTES, part, address.indexed(indices.lane(k), address.scale()), imm(k - from));
        }
        return part;
    }

    /** This passes the indices through memory, which is the quicker way on Zen 5. */
    private final class ThroughMemory implements Indices {
        private final Address place;
        private final int bytes;

        ThroughMemory(Value index) {
            if (scratch == null) scratch = Address.in(Area.LOCALS, code.procedure.reserveLocal(64));
            place = scratch;
            bytes = NodeBuilder.elementBytes(index.type);
            code.effect(VMOVUPS, size(index.type), place, in.register(index));
        }

        @Override
        public VirtualRegister lane(int k) {
            return code.general(MOV, bytes, place.plus(k * bytes)).value();
        }
    }

    /** This extracts the indices eight bytes at a time, which is the quicker way on Zen 3. */
    private final class Extracted implements Indices {
        private final Value index;
        private NodeInput half;
        private NodeInput word;

        Extracted(Value index) {
            this.index = index;
            half = word = in.register(index);
        }

        @Override
        public VirtualRegister lane(int k) {
            int offset = k * NodeBuilder.elementBytes(index.type);
            if (offset % Long.BYTES != 0)
                return code.general(SHR, 8, word, imm(Integer.SIZE)).tie().value();
            if (offset == PART_BYTES) half = code.vector(VEXTRACTF128, 32, half, imm(1));
            Node both =
                    offset % PART_BYTES == 0 ? code.general(VMOVQ, 8, half) : code.general(VPEXTRQ, 8, half, imm(1));
            word = both;
            return (isWide(index.type) ? both : code.general(MOV, 4, both)).value();
        }
    }
}
