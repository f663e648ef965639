package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.isWide;
import static dev.culebra.x86.select.NodeBuilder.pick;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Element;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Address;
import dev.culebra.x86.mir.Moves;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.VirtualRegister;
import org.jspecify.annotations.Nullable;

/** Selects loads and stores. */
final class AccessSelector {
    private final NodeBuilder code;
    private final OperandSelector in;
    private final MaskSelector masks;
    private final ShuffleSelector shuffles;
    private final GatherSelector gathers;

    AccessSelector(NodeBuilder code, OperandSelector in, MaskSelector masks, ShuffleSelector shuffles) {
        this.code = code;
        this.in = in;
        this.masks = masks;
        this.shuffles = shuffles;
        this.gathers = new GatherSelector(code, in, masks, shuffles);
    }

    Node load(Value load) {
        Type type = load.type;
        Element element = load.access().element();
        if (load.index().type.isVector()) return gathers.select(load);
        Address address = in.addresses.of(load);
        if (!type.isVector()) return loadScalar(element, address);
        VirtualRegister mask = mask(load, type);
        if (mask != null && !code.hasEvex)
            return code.vector(pick(type, VMASKMOVPS, VMASKMOVPD), size(type), mask, address);
        return code.vector(widening(element, type), size(type), address).zeroing(mask);
    }

    static Mnemonic widening(Element element, Type type) {
        if (type.isNarrow()) return VMOVUPS;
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
            case F32, F64 -> code.vector(Moves.of(Bank.VECTOR, element.bytes), element.bytes, address);
        };
    }

    private @Nullable VirtualRegister mask(Value access, Type data) {
        Value mask = access.mask();
        return mask == null ? null : masks.of(mask, data, false);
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
        VirtualRegister mask = mask(store, type);
        if (mask == null
                && !store.index().type.isVector()
                && bytes * type.lanes == size
                && shuffles.storePart(address, value)) return;
        Type index = store.index().type;
        VirtualRegister data = in.register(value);
        if (index.isVector()) {
            Mnemonic scatter =
                    isWide(index) ? pick(type, VPSCATTERQD, VPSCATTERQQ) : pick(type, VPSCATTERDD, VPSCATTERDQ);
            code.effect(scatter, Math.max(size, size(index)), address, data)
                    .consuming(mask == null ? code.maskConstant(0xFFFF) : mask);
        } else if (type.isNarrow()) {
            code.effect(mask == null ? VMOVUPS : bytes == 1 ? VMOVDQU8 : VMOVDQU16, size, address, data)
                    .under(mask);
        } else if (bytes < 4 && code.hasEvex) {
            code.effect(bytes == 1 ? VPMOVDB : VPMOVDW, size, address, data).under(mask);
        } else if (bytes < 4) {
            int packed = type.lanes * bytes;
            code.effect(Moves.of(Bank.VECTOR, packed), packed, address, shuffles.narrow(data, size, bytes));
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
                    OperandSelector.isImmediate(other) ? imm(other.imm) : in.register(other));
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
            Mnemonic mnemonic = bytes == 1 ? MOV_8 : bytes == 2 ? MOV_16 : Moves.of(code.bank(value.type), bytes);
            code.effect(mnemonic, bytes, address, in.register(value));
        }
    }
}
