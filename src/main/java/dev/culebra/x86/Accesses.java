package dev.culebra.x86;

import static dev.culebra.x86.Code.isWide;
import static dev.culebra.x86.Code.pick;
import static dev.culebra.x86.Code.size;
import static dev.culebra.x86.Literal.imm;
import static dev.culebra.x86.asm.Mnemonic.*;

import dev.culebra.ir.Element;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.Address.Area;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import org.jspecify.annotations.Nullable;

/** Selects loads and stores. */
final class Accesses {
    private final Code code;
    private final Operands in;
    private final Masks masks;
    private final Shuffles shuffles;
    private final TableLookup tables;
    private @Nullable Address scratch;

    Accesses(Code code, Operands in, Masks masks, Shuffles shuffles) {
        this.code = code;
        this.in = in;
        this.masks = masks;
        this.shuffles = shuffles;
        this.tables = new TableLookup(code, in, masks);
    }

    /** The instruction that moves all of a register of this kind to or from memory. */
    static Mnemonic move(Bank bank, int bytes) {
        if (bank != Bank.VECTOR) return bank == Bank.GENERAL ? MOV : KMOVW;
        return bytes == 4 ? VMOVSS : bytes == 8 ? VMOVSD : VMOVUPS;
    }

    Node load(Value load) {
        Type type = load.type;
        Element element = load.access().element();
        if (load.index().type.isVector()) return gather(load);
        Address address = in.addresses.of(load);
        if (!type.isVector()) return loadScalar(element, address);
        Virtual mask = mask(load, type);
        if (mask != null && !code.hasEvex)
            return code.vector(pick(type, VMASKMOVPS, VMASKMOVPD), size(type), mask, address);
        return code.vector(widening(element, type), size(type), address).zeroing(mask);
    }

    private static Mnemonic widening(Element element, Type type) {
        return switch (element) {
            case I8 -> VPMOVSXBD;
            case U8 -> VPMOVZXBD;
            case I16 -> VPMOVSXWD;
            case U16 -> VPMOVZXWD;
            default -> pick(type, VMOVUPS, VMOVUPD);
        };
    }

    private Node loadScalar(Element element, Address address) {
        return switch (element) {
            case I8 -> code.general(MOVSX_8, 4, address);
            case U8 -> code.general(MOVZX_8, 4, address);
            case I16 -> code.general(MOVSX_16, 4, address);
            case U16 -> code.general(MOVZX_16, 4, address);
            case I32, I64 -> code.general(MOV, element.bytes, address);
            case F32, F64 -> code.vector(move(Bank.VECTOR, element.bytes), element.bytes, address);
        };
    }

    private @Nullable Virtual mask(Value access, Type data) {
        Value mask = access.mask();
        return mask == null ? null : masks.of(mask, data, false);
    }

    private Node gather(Value load) {
        Node permuted = tables.select(load);
        if (permuted != null) return permuted;
        Type type = load.type;
        Type index = load.index().type;
        if (load.access().element().bytes < 4) return gatherNarrow(load);
        Virtual mask = mask(load, type);
        if (mask == null) mask = code.hasEvex ? code.maskConstant(0xFFFF) : code.constant(type, -1);
        int size = Math.max(size(type), size(index));
        Mnemonic mnemonic = isWide(index) ? pick(type, VPGATHERQD, VPGATHERQQ) : pick(type, VPGATHERDD, VPGATHERDQ);
        Virtual zero = code.constant(type, 0);
        Address address = in.addresses.of(load);
        Node gather = code.hasEvex
                ? code.vector(mnemonic, size, zero, address).consuming(mask)
                : code.vector(mnemonic, size, zero, address, mask).destroy(2);
        // qemu 7.2 takes indices in this register for none at all, as the same bits mean with general registers.
        if (!code.hasEvex) gather.clobbers = Register.V4.bit();
        return gather.tie().earlyClobber();
    }

    /** A gather of whole words could run off the array. The indices go through memory, which beats extracting them. */
    private Node gatherNarrow(Value load) {
        Address address = in.addresses.of(load);
        Address indices = scratch;
        if (indices == null) scratch = indices = Address.in(Area.LOCALS, code.procedure.reserveLocal(64));
        code.effect(VMOVUPS, size(load.index().type), indices, in.register(load.index()));
        Element element = load.access().element();
        int lanes = load.type.lanes;
        int perPart = Math.min(lanes, 16 / element.bytes);
        Source packed = gatherLanes(load, address, indices, 0, perPart);
        if (perPart < lanes) packed = shuffles.join(32, packed, gatherLanes(load, address, indices, perPart, lanes));
        return code.vector(widening(element, load.type), size(load.type), packed);
    }

    private Source gatherLanes(Value load, Address address, Address indices, int from, int to) {
        int indexBytes = Code.elementBytes(load.index().type);
        Mnemonic insert = load.access().element().bytes == 1 ? VPINSRB : VPINSRW;
        Source part = code.constant(Bank.VECTOR, 16, 4, 0);
        for (int k = from; k < to; k++) {
            Node index = code.general(MOV, indexBytes, indices.plus(k * indexBytes));
            part = code.vector(insert, 16, part, address.indexed(index.value(), address.scale()), imm(k - from));
        }
        return part;
    }

    void store(Value store) {
        Value value = store.data();
        Type type = value.type;
        int bytes = store.access().element().bytes;
        Address address = in.addresses.of(store);
        if (!type.isVector()) {
            if (!updateInPlace(store, address)) storeScalar(address, value, bytes);
            return;
        }
        int size = size(type);
        Virtual mask = mask(store, type);
        Type index = store.index().type;
        Virtual data = in.register(value);
        if (index.isVector()) {
            Mnemonic scatter =
                    isWide(index) ? pick(type, VPSCATTERQD, VPSCATTERQQ) : pick(type, VPSCATTERDD, VPSCATTERDQ);
            code.effect(scatter, Math.max(size, size(index)), address, data)
                    .consuming(mask == null ? code.maskConstant(0xFFFF) : mask);
        } else if (bytes < 4 && code.hasEvex) {
            code.effect(bytes == 1 ? VPMOVDB : VPMOVDW, size, address, data).under(mask);
        } else if (bytes < 4) {
            int packed = type.lanes * bytes;
            code.effect(move(Bank.VECTOR, packed), packed, address, shuffles.narrow(data, size, bytes));
        } else if (mask != null && !code.hasEvex) {
            code.effect(pick(type, VMASKMOVPS, VMASKMOVPD), size, address, mask, data);
        } else {
            code.effect(pick(type, VMOVUPS, VMOVUPD), size, address, data).under(mask);
        }
    }

    /** Does {@code a[i] += x} and its kin in one instruction, if that is what the store is. */
    private boolean updateInPlace(Value store, Address address) {
        Value value = store.data();
        Mnemonic mnemonic = switch (value.op) {
            case ADD -> ADD;
            case SUB -> SUB;
            case AND -> AND;
            case OR -> OR;
            case XOR -> XOR;
            default -> null;
        };
        if (mnemonic == null || !value.type.isInteger() || !in.isPrivate(value)) return false;
        for (int k = 0; k < (value.op.isCommutative() ? 2 : 1); k++) {
            Value old = value.args[k];
            if (!in.canFold(old) || !old.access().sameAs(store.access())) continue;
            if (old.memory() != store.memory() || old.index() != store.index()) continue;
            Value other = value.args[1 - k];
            code.effect(
                    mnemonic,
                    size(value.type),
                    address,
                    Operands.isImmediate(other) ? imm(other.imm) : in.register(other));
            return true;
        }
        return false;
    }

    /** Stores the low bytes of a scalar. */
    void storeScalar(Address address, Value value, int bytes) {
        if (bytes >= 4 && value.op == Op.BITCAST) value = value.args[0];
        boolean isImmediate = value.isConstant() && value.imm == (int) value.imm && bytes != 2;
        if (isImmediate) {
            code.effect(bytes == 1 ? MOV_8 : MOV, bytes, address, imm(bytes == 1 ? (byte) value.imm : value.imm));
        } else {
            Mnemonic mnemonic = bytes == 1 ? MOV_8 : bytes == 2 ? MOV_16 : move(code.bank(value.type), bytes);
            code.effect(mnemonic, bytes, address, in.register(value));
        }
    }
}
