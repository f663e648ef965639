package dev.culebra.x86;

import dev.culebra.ir.Position;
import dev.culebra.regalloc.Instruction;
import dev.culebra.regalloc.Machine;
import dev.culebra.regalloc.Variable;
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
final class Node extends Instruction implements Source {
    /** How the emitter treats it. */
    enum Form {
        PLAIN,
        /** Nothing but a tie. */
        COPY,
        /** {@code add} or {@code lea}, as the registers fall. */
        SUM,
        /** Takes its second operand if the test holds, else its first. */
        CONDITIONAL_MOVE,
        /** Whichever of three mnemonics, in {@code detail}, suits the registers. */
        FUSED,
        /** {@code idiv}, going round the trap of dividing by -1 if {@code number} is not 0. */
        DIVIDE,
        /** Java's cast from a float of {@code number} bytes to an integer. */
        TRUNCATE,
        /** Calls the label in {@code detail}. */
        CALL,
        /** Returns to Java with the status {@code number}, and goes on when resumed. */
        SUSPEND,
        /** Unless the test holds, hands out its operands and leaves with the status {@code number}. */
        CHECK,
        JUMP,
        BRANCH,
        /** A binary search of the keys in {@code detail}. */
        SEARCH,
        /** A jump through the {@link Transfers.JumpTable} in {@code detail}. */
        JUMP_TABLE,
        RETURN,
        /** Leaves with the status {@code number}. */
        EXIT
    }

    final Form form;
    final int size;
    private final @Nullable Mnemonic mnemonic;

    Source[] operands;

    @Nullable
    Virtual mask;

    boolean isZeroing;
    /** Its first two operands may change places. */
    boolean isCommutative;
    /** Some processors wait for the old contents of its result's register. */
    boolean hasFalseDependency;
    /** Its flags serve more than the node that follows. */
    boolean hasSeveralReaders;

    @Nullable
    FlagReading test;

    int number;

    @Nullable
    Object detail;

    Position position = Position.NONE;

    // Sets of operands; seal() turns them into sets of uses.
    private int tiedOperands;
    private int destroyedOperands;
    private boolean consumesMask;

    Node(Form form, @Nullable Mnemonic mnemonic, int size, @Nullable Virtual result, Source[] operands) {
        this.form = form;
        this.mnemonic = mnemonic;
        this.size = size;
        this.result = result;
        this.operands = operands;
        for (int k = 0; k < operands.length; k++) if (operands[k] instanceof Node node) operands[k] = node.value();
    }

    Mnemonic mnemonic() {
        return Objects.requireNonNull(mnemonic);
    }

    Virtual value() {
        return (Virtual) Objects.requireNonNull(result);
    }

    FlagReading test() {
        return Objects.requireNonNull(test);
    }

    Object detail() {
        return Objects.requireNonNull(detail);
    }

    /** The result overwrites the first operand, or either if {@link #commute} was called before. */
    Node tie() {
        return tie(isCommutative ? 0b11 : 0b1);
    }

    Node tie(int operandSet) {
        tiedOperands = operandSet;
        return this;
    }

    boolean isTied() {
        return tiedOperands != 0;
    }

    Node commute() {
        isCommutative = true;
        return this;
    }

    Node destroy(int operand) {
        destroyedOperands |= 1 << operand;
        return this;
    }

    Node earlyClobber() {
        isEarlyClobber = true;
        return this;
    }

    Node breakDependency() {
        hasFalseDependency = true;
        return this;
    }

    Node when(FlagReading reading) {
        test = reading;
        return this;
    }

    Node when(Condition condition) {
        return when(FlagReading.of(condition));
    }

    Node numbered(int value) {
        number = value;
        return this;
    }

    Node with(Object value) {
        detail = value;
        return this;
    }

    /** The first operand is in rax, and the result is in {@code into}; both rax and rdx are overwritten. */
    Node accumulator(Register into) {
        fixed = new int[] {Register.RAX.number};
        fixedResult = into.number;
        clobbers = Register.RAX.bit() | Register.RDX.bit();
        return this;
    }

    /** For a store, a comparison or a gather, which say themselves what becomes of the other lanes. */
    Node under(@Nullable Virtual lanes) {
        mask = lanes;
        return this;
    }

    /** As {@link #under}, for a gather or scatter, which clears its mask. */
    Node consuming(Virtual lanes) {
        consumesMask = true;
        return under(lanes);
    }

    Node zeroing(@Nullable Virtual lanes) {
        isZeroing = lanes != null;
        return under(lanes);
    }

    /** Lanes outside the mask come from {@code others}. */
    Node merging(Virtual lanes, Virtual others) {
        if (others.isZero()) return zeroing(lanes);
        operands = Arrays.copyOf(operands, operands.length + 1);
        operands[operands.length - 1] = others;
        return tie(1 << operands.length - 1).under(lanes);
    }

    /** Whether it is the same instruction on the same registers and immediates. */
    boolean repeats(Node other) {
        if (mnemonic != other.mnemonic || size != other.size || operands.length != other.operands.length) return false;
        for (int k = 0; k < operands.length; k++) {
            boolean isSame = operands[k] instanceof Literal a && other.operands[k] instanceof Literal b
                    ? a.isSameImmediate(b)
                    : operands[k] instanceof Virtual && operands[k] == other.operands[k];
            if (!isSame) return false;
        }
        return true;
    }

    /** Lists the uses for the allocator: the operands in registers, then the mask, then an address's registers. */
    void seal(boolean hasEvex) {
        Variable[] found = new Variable[operands.length + 2];
        int count = 0;
        Address address = null;
        for (Source operand : operands) if (operand instanceof Address place) address = place;
        int inMemory = address == null ? memoryOperands(hasEvex) : 0;
        for (int k = 0; k < operands.length; k++) {
            if (!(operands[k] instanceof Virtual operand)) continue;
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
        if (form == Form.SUM) return operands[1] instanceof Virtual ? 0b11 : 0;
        if (form == Form.CONDITIONAL_MOVE) return 0b11;
        if (form == Form.DIVIDE) return 0b10;
        if (form != Form.PLAIN || operands.length == 0 || test != null) return 0;
        boolean showsResult = result != null && fixedResult == Machine.MEMORY;
        int hidden = Integer.lowestOneBit(tiedOperands) | (fixed == null ? 0 : 1);
        int place = showsResult ? 1 : 0;
        Bank first =
                showsResult ? value().registerBank : operands[0] instanceof Virtual v ? v.registerBank : Bank.GENERAL;
        int places = mnemonic().memoryOperands(place + operands.length - Integer.bitCount(hidden), first, hasEvex);
        int set = 0;
        for (int k = 0; k < operands.length; k++) if ((hidden >> k & 1) == 0) set |= (places >> place++ & 1) << k;
        return isCommutative && (set & 0b11) != 0 ? set | 0b11 : set;
    }

    /** Whether memory holds as much of an operand as the instruction reads. */
    private boolean canBeRead(Virtual operand, boolean hasEvex) {
        return switch (operand.origin) {
            case COMPUTED, STORED -> operand.bytes >= size;
            case CONSTANT ->
                operand.registerBank == Bank.VECTOR ? operand.bits != 0 : operand.bits != (int) operand.bits;
            case REPEATED -> hasEvex && mnemonic().broadcastBytes() == operand.elementBytes;
            case ADDRESS -> false;
        };
    }
}
