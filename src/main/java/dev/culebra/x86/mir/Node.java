package dev.culebra.x86.mir;

import dev.culebra.ir.Position;
import dev.culebra.regalloc.LiveRange;
import dev.culebra.regalloc.MachineInstruction;
import dev.culebra.regalloc.RegisterFile;
import dev.culebra.x86.asm.Condition;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A machine instruction over virtual registers. It is assembled with its result first and then its operands, leaving
 * out one that is tied to the result and any in fixed registers. Which operands may stay in memory follows from the
 * instruction table.
 */
public final class Node extends MachineInstruction implements NodeInput {
    /** A form says how the emitter treats a node. */
    public enum Form {
        PLAIN,
        /** The node emits nothing, and only ties its result to its operand. */
        COPY,
        /** The node is {@code add} or {@code lea}, as the registers fall. */
        SUM,
        /** Takes its second operand if the test holds, else its first. */
        CONDITIONAL_MOVE,
        /** The node is whichever of the three mnemonics in {@code detail} suits the registers. */
        FUSED,
        /** The node is {@code idiv}, and goes round the trap of dividing by -1 if {@code number} is not 0. */
        DIVIDE,
        /** The node is Java's cast from a float of {@code number} bytes to an integer. */
        TRUNCATE,
        /** Calls the label in {@code detail}. */
        CALL,
        /** Returns to Java with the status {@code number}, and goes on when resumed. */
        SUSPEND,
        /** Unless the test holds, hands out its operands and leaves with the status {@code number}. */
        CHECK,
        JUMP,
        BRANCH,
        /** The node is a binary search of the keys in {@code detail}. */
        SEARCH,
        /** The node jumps through the {@link JumpTable} in {@code detail}. */
        JUMP_TABLE,
        RETURN,
        /** Leaves with the status {@code number}. */
        EXIT
    }

    public final Form form;
    public final int size;
    private final @Nullable Mnemonic mnemonic;

    public NodeInput[] operands;

    public @Nullable VirtualRegister mask;

    public boolean isZeroing;
    /** Its first two operands may change places. */
    public boolean isCommutative;
    /** Some processors wait for the old contents of its result's register. */
    public boolean hasFalseDependency;
    /** Its flags serve more than the node that follows. */
    public boolean hasSeveralReaders;

    public @Nullable FlagReading test;

    public int number;

    @Nullable
    Object detail;

    public Position position = Position.NONE;

    // Sets of operands; seal() turns them into sets of uses.
    private int tiedOperands;
    private int destroyedOperands;
    private boolean consumesMask;

    public Node(
            Form form, @Nullable Mnemonic mnemonic, int size, @Nullable VirtualRegister result, NodeInput[] operands) {
        this.form = form;
        this.mnemonic = mnemonic;
        this.size = size;
        this.result = result;
        this.operands = operands;
        for (int k = 0; k < operands.length; k++) if (operands[k] instanceof Node node) operands[k] = node.value();
    }

    public Mnemonic mnemonic() {
        return Objects.requireNonNull(mnemonic);
    }

    public VirtualRegister value() {
        return (VirtualRegister) Objects.requireNonNull(result);
    }

    public FlagReading test() {
        return Objects.requireNonNull(test);
    }

    public Object detail() {
        return Objects.requireNonNull(detail);
    }

    /** Says that the result overwrites the first operand, or either if {@link #commute} was called before. */
    public Node tie() {
        return tie(isCommutative ? 0b11 : 0b1);
    }

    public Node tie(int operandSet) {
        tiedOperands = operandSet;
        return this;
    }

    public boolean isTied() {
        return tiedOperands != 0;
    }

    public Node commute() {
        isCommutative = true;
        return this;
    }

    public Node destroy(int operand) {
        destroyedOperands |= 1 << operand;
        return this;
    }

    public Node earlyClobber() {
        isEarlyClobber = true;
        return this;
    }

    public Node breakDependency() {
        hasFalseDependency = true;
        return this;
    }

    public Node when(FlagReading reading) {
        test = reading;
        return this;
    }

    public Node when(Condition condition) {
        return when(FlagReading.of(condition));
    }

    public Node numbered(int value) {
        number = value;
        return this;
    }

    public Node with(Object value) {
        detail = value;
        return this;
    }

    /** Says that the first operand is in rax and the result in {@code into}, and that rax and rdx are overwritten. */
    public Node accumulator(Register into) {
        fixed = new int[] {Register.RAX.number};
        fixedResult = into.number;
        clobbers = Register.RAX.bit() | Register.RDX.bit();
        return this;
    }

    /** Adds a mask to a store, a comparison or a gather, which say themselves what becomes of the other lanes. */
    public Node under(@Nullable VirtualRegister lanes) {
        mask = lanes;
        return this;
    }

    /** Adds a mask to a gather or scatter, which clears it. */
    public Node consuming(VirtualRegister lanes) {
        consumesMask = true;
        return under(lanes);
    }

    public Node zeroing(@Nullable VirtualRegister lanes) {
        isZeroing = lanes != null;
        return under(lanes);
    }

    /** Adds a mask, outside which the lanes come from {@code others}. */
    public Node merging(VirtualRegister lanes, VirtualRegister others) {
        if (others.isZero()) return zeroing(lanes);
        operands = Arrays.copyOf(operands, operands.length + 1);
        operands[operands.length - 1] = others;
        return tie(1 << operands.length - 1).under(lanes);
    }

    /** Tells whether it is the same instruction on the same registers and immediates. */
    public boolean repeats(Node other) {
        if (mnemonic != other.mnemonic || size != other.size || operands.length != other.operands.length) return false;
        for (int k = 0; k < operands.length; k++) {
            boolean isSame = operands[k] instanceof Literal a && other.operands[k] instanceof Literal b
                    ? a.isSameImmediate(b)
                    : operands[k] instanceof VirtualRegister && operands[k] == other.operands[k];
            if (!isSame) return false;
        }
        return true;
    }

    /** Lists the uses for the allocator: the operands in registers, then the mask, then an address's registers. */
    public void seal(boolean hasEvex) {
        LiveRange[] found = new LiveRange[operands.length + 2];
        int count = 0;
        Address address = null;
        for (NodeInput operand : operands) if (operand instanceof Address place) address = place;
        int inMemory = address == null ? memoryOperands(hasEvex) : 0;
        for (int k = 0; k < operands.length; k++) {
            if (!(operands[k] instanceof VirtualRegister operand)) continue;
            if (!takesAnything) {
                tied |= (tiedOperands >> k & 1) << count;
                destroyed |= (destroyedOperands >> k & 1) << count;
                if ((inMemory >> k & 1) != 0 && canBeRead(operand, hasEvex)) mayBeInMemory |= 1 << count;
            }
            found[count++] = operand;
        }
        if (form == Form.SUM || hasFalseDependency) preferred = (1 << count) - 1;
        if (consumesMask) destroyed |= 1 << count;
        if (mask != null) found[count++] = mask;
        if (address != null && address.base() != null) found[count++] = address.base();
        if (address != null && address.index() != null) found[count++] = address.index();
        uses = Arrays.copyOf(found, count);
    }

    private int memoryOperands(boolean hasEvex) {
        if (form == Form.FUSED) return 0b111;
        if (form == Form.SUM) return operands[1] instanceof VirtualRegister ? 0b11 : 0;
        if (form == Form.CONDITIONAL_MOVE) return 0b11;
        if (form == Form.DIVIDE) return 0b10;
        if (form != Form.PLAIN || operands.length == 0 || test != null) return 0;
        boolean showsResult = result != null && fixedResult == RegisterFile.MEMORY;
        int hidden = Integer.lowestOneBit(tiedOperands) | (fixed == null ? 0 : 1);
        int place = showsResult ? 1 : 0;
        Bank first = showsResult
                ? value().registerBank
                : operands[0] instanceof VirtualRegister v ? v.registerBank : Bank.GENERAL;
        int places = mnemonic().memoryOperands(place + operands.length - Integer.bitCount(hidden), first, hasEvex);
        int set = 0;
        for (int k = 0; k < operands.length; k++) if ((hidden >> k & 1) == 0) set |= (places >> place++ & 1) << k;
        return isCommutative && (set & 0b11) != 0 ? set | 0b11 : set;
    }

    /** Tells whether memory holds as much of an operand as the instruction reads. */
    private boolean canBeRead(VirtualRegister operand, boolean hasEvex) {
        return switch (operand.origin) {
            case COMPUTED, STORED -> operand.bytes >= size;
            case CONSTANT ->
                operand.registerBank == Bank.VECTOR ? operand.bits != 0 : operand.bits != (int) operand.bits;
            case REPEATED -> hasEvex && mnemonic().broadcastBytes() == operand.elementBytes;
            case ADDRESS -> false;
        };
    }
}
