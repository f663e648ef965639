package dev.culebra.x86.select;

import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Block;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Address;
import dev.culebra.x86.mir.Literal;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;
import org.jspecify.annotations.Nullable;

/**
 * Turns values of the IR into operands. Selection runs backwards, so asking for a value's register is what causes it
 * to be computed; a value that every user absorbs into its own instruction is never asked for.
 */
final class OperandSelector {
    final Usage usage;
    final AddressSelector addresses;

    private final NodeBuilder code;
    private final @Nullable VirtualRegister[] registers;
    /** This holds how many effects come before each value in its block. */
    private final int[] epochs;
    /** This says whether an I32 that came from outside may have rubbish above it, as a leaf's argument may. */
    private final boolean hasDirtyArguments;

    private Value root;
    private boolean mayFoldLoads;

    OperandSelector(NodeBuilder code, Function function, boolean hasDirtyArguments) {
        this.code = code;
        this.usage = new Usage(function);
        this.registers = new VirtualRegister[function.valueCount()];
        this.epochs = new int[function.valueCount()];
        this.hasDirtyArguments = hasDirtyArguments;
        this.root = function.entry().terminator();
        for (Block block : function.blocks()) {
            int epoch = 0;
            for (Value value : block.body()) {
                epochs[value.id] = epoch;
                if (value.op != Op.CHECK && value.hasEffect()) epoch++;
            }
            epochs[block.terminator().id] = epoch;
        }
        this.addresses = new AddressSelector(code, this, function);
    }

    /** Begins the nodes for a value. */
    void select(Value value) {
        root = value;
        mayFoldLoads = true;
    }

    Value root() {
        return root;
    }

    /** Says that what follows may be selected more than once. A load must not be: a race could tell. */
    void forbidFolding() {
        mayFoldLoads = false;
    }

    /** Gives the register that something has asked for, which the value's own nodes must now define. */
    @Nullable
    VirtualRegister demanded(Value value) {
        VirtualRegister variable = registers[value.id];
        return variable == null || variable.isRematerializable ? null : variable;
    }

    /** Tells whether its only user is what is being selected, nearby, so that it may become a part of that. */
    boolean isPrivate(Value value) {
        return usage.count(value) == 1 && value.block == root.block && registers[value.id] == null;
    }

    boolean isPrivate(Value value, Op op) {
        return value.op == op && isPrivate(value);
    }

    /** Looks through a change of a vector's type, if nothing else does. */
    Value peek(Value value) {
        return value.type.isVector() && isPrivate(value, Op.BITCAST) ? value.args[0] : value;
    }

    /** Looks through a change of a vector's type or lanes, for a user that takes its bits as they are. */
    private Value bitsOf(Value value) {
        return isPrivate(value, Op.REINTERPRET) ? value.args[0] : peek(value);
    }

    /** Gives a register whose low bytes hold a value. Not for a vector mask: see {@link MaskSelector}. */
    VirtualRegister register(Value value) {
        while (isLowPart(value)) value = value.args[0];
        return exact(value);
    }

    /** Gives a register as {@link #register} does, with zeros above an I32, as parameters and results have. */
    VirtualRegister exact(Value value) {
        while (isAlias(value)) value = value.args[0];
        VirtualRegister variable = registers[value.id];
        if (variable == null) {
            variable = rematerialized(value);
            if (variable == null) variable = code.variable(code.bank(value.type), size(value.type));
            registers[value.id] = variable;
        }
        return variable;
    }

    /** Makes a parameter stand for something that is there already. */
    void bind(Value param, VirtualRegister variable) {
        registers[param.id] = variable;
    }

    private static boolean isLowPart(Value value) {
        return value.op == Op.CONVERT && value.type == Type.I32 && value.args[0].type == Type.I64;
    }

    private boolean isAlias(Value value) {
        return switch (value.op) {
            case BITCAST, REINTERPRET -> value.type.isVector();
            case ZERO_EXTEND -> isClean(value.args[0]);
            case EXTRACT -> value.imm == 0 && value.type.isFloat();
            case SHUFFLE -> {
                int[] lanes = value.numbers();
                boolean isPrefix = lanes.length <= value.args[0].type.lanes;
                for (int k = 0; k < lanes.length; k++) isPrefix &= lanes[k] == k;
                yield isPrefix;
            }
            default -> false;
        };
    }

    private boolean isClean(Value value) {
        boolean mayBeDirty = hasDirtyArguments && (value.op == Op.PARAM || value.op == Op.CALL);
        return !value.type.isVector() && !value.isConstant() && !mayBeDirty;
    }

    /** Gives an I32 in a register that can be read as 64 bits. */
    VirtualRegister zeroExtended(Value value) {
        if (value.isConstant()) return code.constant(Type.I64, value.imm & 0xFFFF_FFFFL);
        return isClean(value)
                ? exact(value)
                : code.general(Mnemonic.MOV, 4, register(value)).value();
    }

    private @Nullable VirtualRegister rematerialized(Value value) {
        Type type = value.type;
        return switch (value.op) {
            case CONST -> code.constant(type, value.imm);
            case INPUT -> code.stored(code.bank(type), size(type), input(value));
            case FRAME, TABLE, LOCAL -> code.addressOf(addresses.start(value));
            case IOTA, VECTOR -> {
                long[] lanes = new long[type.lanes];
                for (int k = 0; k < lanes.length; k++) lanes[k] = value.op == Op.IOTA ? k : value.numbers()[k];
                yield code.elements(lanes, NodeBuilder.elementBytes(type));
            }
            case BROADCAST ->
                value.args[0].op == Op.INPUT && !type.isNarrow() ? code.repeated(type, input(value.args[0])) : null;
            case LENGTH, SIZE, BASE ->
                value.args[0].isConstant() ? code.stored(Bank.GENERAL, size(type), addresses.slotEntry(value)) : null;
            default -> null;
        };
    }

    private static Address input(Value value) {
        return Address.frameWord(Frame.input((int) value.imm));
    }

    /** Gives a register, or the address of a load that can be done here instead. The caller must use it just once. */
    NodeInput source(Value value) {
        return canFold(value) ? addresses.of(bitsOf(value)) : register(value);
    }

    /** Gives an immediate if the value fits one, and else its {@link #source}. */
    NodeInput sourceOrImmediate(Value value) {
        return isImmediate(value) ? Literal.imm(value.imm) : source(value);
    }

    static boolean isImmediate(Value value) {
        return value.isConstant() && !value.type.isVector() && !value.type.isFloat() && value.imm == (int) value.imm;
    }

    boolean canFold(Value value) {
        Value load = bitsOf(value);
        return isMovableLoad(load) && load.access().element() == Element.of(load.type.kind);
    }

    /** Tells whether it is a plain load that may as well be done here. */
    boolean isMovableLoad(Value load) {
        return mayFoldLoads
                && isPrivate(load, Op.LOAD)
                && epochs[load.id] == epochs[root.id]
                && load.mask() == null
                && !load.index().type.isVector();
    }

    /** Gives the two operands of a commutative op, with the one that can be in the instruction last. */
    NodeInput[] commuted(Value a, Value b) {
        boolean swaps = canFold(a) && !canFold(b);
        return new NodeInput[] {register(swaps ? b : a), source(swaps ? a : b)};
    }
}
