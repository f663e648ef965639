package dev.culebra.x86.emit;

import static dev.culebra.regalloc.RegisterFile.MEMORY;
import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.asm.Register.RAX;
import static dev.culebra.x86.asm.Register.RDX;

import dev.culebra.ir.Frame;
import dev.culebra.regalloc.MachineInstruction;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.Condition;
import dev.culebra.x86.asm.Immediate;
import dev.culebra.x86.asm.Label;
import dev.culebra.x86.asm.Memory;
import dev.culebra.x86.asm.Operand;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.mir.FlagReading;
import dev.culebra.x86.mir.FusedMnemonics;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.VirtualRegister;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Assembles every allocated node but a terminator. A node's rare case is put off until after the procedure's blocks.
 */
final class NodeEmitter {
    /** A rare case: it begins at {@code start}, and unless it leaves for Java, goes back to {@code resume}. */
    private record Detour(Node node, Label start, Label resume) {}

    private final Assembler asm;
    private final Locations places;
    private final Stubs stubs;
    private final List<Detour> detours = new ArrayList<>();

    NodeEmitter(Assembler asm, Locations places, Stubs stubs) {
        this.asm = asm;
        this.places = places;
        this.stubs = stubs;
    }

    void emit(Node node) {
        switch (node.form) {
            case PLAIN -> plain(node);
            case COPY -> {}
            case SUM -> sum(node);
            case CONDITIONAL_MOVE -> conditionalMove(node);
            case FUSED -> fused(node);
            case DIVIDE -> divide(node);
            case TRUNCATE -> truncate(node);
            case CALL -> asm.call((Label) node.detail());
            case SUSPEND -> stubs.suspend(node.number);
            case CHECK -> jumpIf(node.test().negated(), detour(node).start);
            default -> throw new IllegalArgumentException(node.form + " ends a block");
        }
    }

    /** Tells whether a node tests for zero what the instruction before has just computed, and set the zero flag by. */
    static boolean isNeedlessTest(MachineInstruction before, Node node, MachineInstruction after) {
        if (node.form != Node.Form.PLAIN || node.mnemonic() != TEST || node.operands[0] != node.operands[1])
            return false;
        if (!(before instanceof Node producer) || producer.result != node.uses[0] || producer.size != node.size)
            return false;
        if (!(after instanceof Node reader) || reader.test == null || node.hasSeveralReaders) return false;
        if (reader.test.condition() != Condition.E && reader.test.condition() != Condition.NE) return false;
        if (producer.form == Node.Form.SUM) return readsResultRegister(producer);
        return producer.form == Node.Form.PLAIN
                && switch (producer.mnemonic()) {
                    case ADD, SUB, AND, OR, XOR, NEG, ANDN, BLSR, BLSI -> true;
                    default -> false;
                };
    }

    private static Register result(Node node) {
        return Register.numbered(node.resultRegister());
    }

    /** Gives which operand the result overwrites, or -1. */
    private static int tiedOperand(Node node) {
        int use = 0;
        for (int k = 0; k < node.operands.length && node.tied != 0; k++) {
            if (!(node.operands[k] instanceof VirtualRegister)) continue;
            if ((node.tied >> use & 1) != 0 && node.place(use) == node.resultRegister()) return k;
            use++;
        }
        return -1;
    }

    private void plain(Node node) {
        Operand[] operands = places.operands(node);
        int hidden = node.fixed != null ? 0 : tiedOperand(node);
        // Only the second source can be in memory, but for "test", where only the first can.
        boolean isMisplaced = node.isCommutative && operands[node.mnemonic() == TEST ? 1 : 0] instanceof Memory;
        if (isMisplaced && hidden != 1) swap(operands);
        Operand[] shown = new Operand[operands.length + 2];
        int count = 0;
        if (node.test != null) shown[count++] = node.test.condition();
        if (node.result != null && node.fixedResult == MEMORY) shown[count++] = result(node);
        for (int k = 0; k < operands.length; k++) if (k != hidden) shown[count++] = operands[k];
        if (node.hasFalseDependency && !readsResultRegister(node)) places.clear(result(node));
        asm.emitMasked(node.mnemonic(), node.size, places.mask(node), node.isZeroing, Arrays.copyOf(shown, count));
    }

    private static void swap(Operand[] operands) {
        Operand first = operands[0];
        operands[0] = operands[1];
        operands[1] = first;
    }

    private static boolean readsResultRegister(Node node) {
        for (int use = 0; use < node.uses.length; use++) if (node.place(use) == node.resultRegister()) return true;
        return false;
    }

    private void sum(Node node) {
        Operand[] terms = places.operands(node);
        Register result = result(node);
        if (terms[1] == result || terms[0] instanceof Memory) swap(terms);
        if (terms[0] != result && terms[1] instanceof Memory) asm.emit(MOV, node.size, result, terms[0]);
        if (terms[0] == result || terms[1] instanceof Memory) {
            asm.emit(ADD, node.size, result, terms[1]);
        } else if (terms[1] instanceof Immediate offset) {
            asm.emit(LEA, node.size, result, Memory.at((Register) terms[0], (int) offset.value()));
        } else {
            asm.emit(LEA, node.size, result, Memory.at((Register) terms[0], (Register) terms[1], 1, 0));
        }
    }

    private void conditionalMove(Node node) {
        int tied = tiedOperand(node);
        Condition condition = node.test().condition();
        asm.emit(
                CMOV,
                node.size,
                tied == 0 ? condition : condition.negated(),
                result(node),
                places.operands(node)[1 - tied]);
    }

    /**
     * Emits a fused multiply-add. A mnemonic's digits name the two factors and then the addend, by their places in the
     * instruction.
     */
    private void fused(Node node) {
        FusedMnemonics orders = (FusedMnemonics) node.detail();
        Operand[] operands = places.operands(node);
        int tied = tiedOperand(node);
        if (tied == 2) {
            if (operands[0] instanceof Memory) swap(operands);
            asm.emit(orders.order231(), node.size, result(node), operands[0], operands[1]);
        } else if (operands[1 - tied] instanceof Memory factor) {
            asm.emit(orders.order132(), node.size, result(node), operands[2], factor);
        } else {
            asm.emit(orders.order213(), node.size, result(node), operands[1 - tied], operands[2]);
        }
    }

    private void divide(Node node) {
        Operand divisor = places.operands(node)[1];
        Detour byMinusOne = node.number == 0 ? null : detour(node);
        if (byMinusOne != null) {
            asm.emit(CMP, node.size, divisor, new Immediate(-1));
            asm.jump(Condition.E, byMinusOne.start);
        }
        asm.emit(node.size == 8 ? CQO : CDQ, node.size);
        asm.emit(IDIV, node.size, divisor);
        if (byMinusOne != null) asm.bind(byMinusOne.resume);
    }

    /**
     * Emits a cast from a float. The hardware gives the minimum for what does not fit, and only that overflows when 1
     * is taken from it.
     */
    private void truncate(Node node) {
        Detour outOfRange = detour(node);
        asm.emit(node.mnemonic(), node.size, result(node), places.operands(node)[0]);
        asm.emit(CMP, node.size, result(node), new Immediate(1));
        asm.jump(Condition.O, outOfRange.start);
        asm.bind(outOfRange.resume);
    }

    void jumpIf(FlagReading test, Label target) {
        Label past = test.heedsParity() && test.condition() == Condition.E ? new Label() : null;
        if (test.heedsParity()) asm.jump(Condition.P, past == null ? target : past);
        asm.jump(test.condition(), target);
        if (past != null) asm.bind(past);
    }

    private Detour detour(Node node) {
        detours.add(new Detour(node, new Label(), new Label()));
        return detours.getLast();
    }

    void emitDetours() {
        for (Detour detour : detours) {
            Node node = detour.node;
            asm.annotate(node.position);
            asm.bind(detour.start);
            if (node.form == Node.Form.CHECK) {
                handOut(node);
                stubs.exit(node.number);
                continue;
            }
            if (node.form == Node.Form.TRUNCATE) saturate(node, detour.resume);
            else if (result(node) == RAX) asm.emit(NEG, node.size, RAX);
            else places.clear(RDX);
            asm.jump(null, detour.resume);
        }
    }

    /**
     * Emits Java's result for a float that does not fit. A NaN gives 0; otherwise the sign, smeared and inverted, is
     * the limit but for its top bit.
     */
    private void saturate(Node node, Label resume) {
        Operand x = places.operands(node)[0];
        Register result = result(node);
        boolean isDouble = node.number == 8;
        places.clear(result);
        asm.emit(isDouble ? VUCOMISD : VUCOMISS, node.number, x, x);
        asm.jump(Condition.P, resume);
        asm.emit(isDouble ? VMOVQ : VMOVD, node.number, result, x);
        if (!isDouble) asm.emit(SHL, 8, result, new Immediate(32));
        asm.emit(SAR, 8, result, new Immediate(63));
        asm.emit(NOT, node.size, result);
        asm.emit(BTC, node.size, result, new Immediate(8L * node.size - 1));
    }

    /** Stores a failed check's values. Those in registers go first; after that, any register can carry the others. */
    private void handOut(Node check) {
        for (int k = 0; k < check.uses.length; k++) {
            if (check.place(k) != MEMORY) output(k, Register.numbered(check.place(k)));
        }
        for (int k = 0; k < check.uses.length; k++) {
            if (check.place(k) != MEMORY) continue;
            Register carrier =
                    ((VirtualRegister) check.uses[k]).registerBank == Register.Bank.GENERAL ? RAX : Register.V0;
            places.load(carrier, check.uses[k], false);
            output(k, carrier);
        }
    }

    private void output(int k, Register register) {
        places.store(Stubs.frameWord(Frame.output(k)), register, Long.BYTES);
    }
}
