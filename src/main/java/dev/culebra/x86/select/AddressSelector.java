package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.LEA;
import static dev.culebra.x86.asm.Mnemonic.MOV;
import static dev.culebra.x86.asm.Mnemonic.MOVSXD;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Address;
import dev.culebra.x86.mir.Address.Area;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.VirtualRegister;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses addressing modes. An I32 index is never negative and has zeros above it, so it needs no extension. In
 * {@code a[i + c]} the constant can move into the displacement, as long as {@code i} is extended in the way that the
 * sum did not wrap: with zeros if {@code c < 0}, and with its sign if {@code c > 0}.
 */
final class AddressSelector {
    /** This is a bound on each term of a displacement, under which their sum cannot overflow. */
    private static final int MAX_TERM = 1 << 28;

    private final NodeBuilder code;
    private final OperandSelector in;
    private final Map<Value, Address> locals = new HashMap<>();

    /** This holds, by value id, an access that has the value as its index, and so shows that it is not negative. */
    private final @Nullable Value[] indexedBy;

    private final int[] indexUses;
    private final @Nullable VirtualRegister[] signExtended;

    AddressSelector(NodeBuilder code, OperandSelector in, Function function) {
        this.code = code;
        this.in = in;
        this.indexedBy = new Value[function.valueCount()];
        this.indexUses = new int[function.valueCount()];
        this.signExtended = new VirtualRegister[function.valueCount()];
        for (Block block : function.blocks()) {
            for (Value value : block.body()) {
                if (!value.isAccess() || !in.usage.isLive(value)) continue;
                Value index = value.index();
                indexUses[index.id]++;
                Value earlier = indexedBy[index.id];
                boolean isNews = earlier == null || earlier.block.loopDepth() < block.loopDepth();
                if (isNews && value.mask() == null) indexedBy[index.id] = value;
            }
        }
    }

    /** Gives the address of a load or store. */
    Address of(Value value) {
        Access access = value.access();
        Value index = value.index();
        Address start = start(value.memory());
        if (!isSmall(access.displacement())) start = displaced(start, access.displacement());
        else start = start.plus(access.displacement());
        int scale = access.scale();
        if (index.type.isVector()) return indexed(start, in.register(index), scale);
        if (index.isConstant() && isSmall(index.imm) && isSmall(index.imm * scale)) {
            return start.plus((int) index.imm * scale);
        }
        // Where the first lanes are masked off, their index may be negative.
        if (index.type == Type.I32 && value.mask() != null && !isNonNegative(index)) {
            return indexed(start, signExtended(index), scale);
        }
        return withScalarIndex(start, index, scale);
    }

    private Address withScalarIndex(Address start, Value index, int scale) {
        boolean isOnlyIndex = indexUses[index.id] == in.usage.count(index);
        long offset = index.op == Op.ADD && index.args[1].isConstant() ? index.args[1].imm : 0;
        if (offset != 0 && isSmall(offset) && isSmall(offset * scale) && isOnlyIndex) {
            Value rest = index.args[0];
            boolean needsSign = rest.type == Type.I32 && offset > 0 && !isNonNegative(rest);
            return indexed(start.plus((int) offset * scale), needsSign ? signExtended(rest) : widened(rest), scale);
        }
        boolean shifts = index.type == Type.I64 && index.op == Op.SHL && index.args[1].isConstant();
        if (shifts && index.args[1].imm >= 0 && index.args[1].imm <= 3 && scale << index.args[1].imm <= Long.BYTES) {
            return indexed(start, widened(index.args[0]), scale << index.args[1].imm);
        }
        return indexed(start, widened(index), scale);
    }

    private VirtualRegister widened(Value index) {
        if (index.type == Type.I32) return in.zeroExtended(index);
        boolean extendsFreely =
                index.op == Op.CONVERT && index.args[0].type == Type.I32 && isNonNegative(index.args[0]);
        return extendsFreely ? in.zeroExtended(index.args[0]) : in.register(index);
    }

    private Address indexed(Address start, VirtualRegister index, int scale) {
        if (start.label() == null) return start.indexed(index, scale);
        // An address relative to the instruction pointer cannot have an index.
        return Address.at(code.addressOf(Address.at(start.label())))
                .plus(start.displacement())
                .indexed(index, scale);
    }

    private Address displaced(Address start, int displacement) {
        Node sum = code.general(LEA, 8, indexed(start, code.constant(Type.I64, displacement), 1));
        return Address.at(sum.value());
    }

    private static boolean isSmall(long term) {
        return term > -MAX_TERM && term < MAX_TERM;
    }

    /** Gives where a slot's array or an address begins. */
    Address start(Value memory) {
        if (memory.type == Type.I32) {
            Address entry = slotEntry(memory, Frame.base(0));
            boolean isFixed = entry.index() == null;
            return Address.at(
                    isFixed
                            ? code.stored(Bank.GENERAL, 8, entry)
                            : code.general(MOV, 8, entry).value());
        }
        return switch (memory.op) {
            case FRAME -> Address.frameWord(0);
            case TABLE -> Address.at(code.pool.of(memory.table()));
            case LOCAL -> local(memory);
            case ADD -> {
                Value offset = memory.args[1];
                boolean folds = offset.isConstant() && isSmall(offset.imm) && memory.args[0].op != Op.ADD;
                yield folds ? start(memory.args[0]).plus((int) offset.imm) : Address.at(in.register(memory));
            }
            default -> Address.at(in.register(memory));
        };
    }

    private Address local(Value value) {
        Address place = locals.get(value);
        if (place == null) {
            place = Address.in(Area.LOCALS, code.procedure.reserveLocal(value.imm));
            locals.put(value, place);
        }
        return place;
    }

    /** Gives the word of the slot table that a {@code LENGTH}, {@code SIZE} or {@code BASE} reads. */
    Address slotEntry(Value value) {
        int word = value.op == Op.LENGTH ? Frame.length(0) : value.op == Op.SIZE ? Frame.size(0) : Frame.base(0);
        return slotEntry(value.args[0], word);
    }

    private Address slotEntry(Value slot, int wordOfFirst) {
        Value number = slot.op == Op.FETCH ? slot.args[0] : slot;
        if (number.isConstant()) return Address.frameWord(wordOfFirst + (int) number.imm * Frame.SLOT_WORDS);
        Node words =
                code.general(LEA, 4, Address.at((VirtualRegister) null).indexed(in.register(slot), Frame.SLOT_WORDS));
        return Address.frameWord(wordOfFirst).indexed(words.value(), Long.BYTES);
    }

    /** Tells whether an integer is known not to be negative, at the value being selected. */
    boolean isNonNegative(Value value) {
        Value access = indexedBy[value.id];
        Value here = in.root();
        if (access != null && value.type == Type.I32) {
            if (access.block == here.block ? access.id <= here.id : access.block.dominates(here.block)) return true;
        }
        return switch (value.op) {
            case CONST -> value.imm >= 0;
            case LENGTH, ZERO_EXTEND, BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS, MASK_BITS -> true;
            case AND, MAX -> value.args[1].isConstant() && value.args[1].imm >= 0;
            case USHR -> value.args[1].isConstant() && (value.args[1].imm & value.type.kind.bits - 1) != 0;
            default -> false;
        };
    }

    /**
     * Gives an int extended to 64 bits. Users within the int's own loop share one, which is made right after the int
     * is.
     */
    private VirtualRegister signExtended(Value value) {
        Block here = in.root().block;
        boolean isComputed = value.op == Op.PARAM || !value.op.isSource();
        if (!isComputed || value.block.loop() != here.loop() || here.isCold()) {
            return code.general(MOVSXD, 8, in.register(value)).value();
        }
        VirtualRegister variable = signExtended[value.id];
        if (variable == null) {
            variable = code.variable(Bank.GENERAL, 8);
            signExtended[value.id] = variable;
            in.register(value);
        }
        return variable;
    }

    /** Makes the extension that {@link #signExtended} promised. It is called after a value's own nodes. */
    void extendIfAsked(Value value) {
        VirtualRegister variable = signExtended[value.id];
        if (variable != null) code.define(variable, code.general(MOVSXD, 8, in.register(value)));
    }
}
