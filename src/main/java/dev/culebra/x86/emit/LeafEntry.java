package dev.culebra.x86.emit;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.asm.Register.RAX;
import static dev.culebra.x86.asm.Register.RSP;

import dev.culebra.ir.Type;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.Immediate;
import dev.culebra.x86.asm.Memory;
import dev.culebra.x86.asm.Operand;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.CallingConvention;
import dev.culebra.x86.mir.CallingConvention.Arguments;
import dev.culebra.x86.mir.MicrosoftX64;
import dev.culebra.x86.mir.Procedure;
import dev.culebra.x86.mir.SystemV;
import java.util.List;

/** The code by which Windows calls a leaf, which follows System V as all compiled code does. */
public final class LeafEntry {
    private static final CallingConvention OUTER = new MicrosoftX64();
    private static final CallingConvention INNER = new SystemV();
    private static final int PAGE_BYTES = 4096;

    private LeafEntry() {}

    /**
     * Emits an entry for the leaf, which is to be emitted next.
     *
     * @param touched the registers that the leaf and its callees write
     * @param stackBytes the most stack that they take
     */
    public static void emit(Assembler asm, Procedure leaf, long touched, int stackBytes) {
        List<Type> parameters = leaf.function.parameters;
        Arguments inner = INNER.arguments();
        Operand[] targets = new Operand[parameters.size()];
        for (int k = 0; k < targets.length; k++) {
            targets[k] = placeOfNext(inner, parameters.get(k), 0);
            if (targets[k] instanceof Register register) touched |= register.bit();
        }
        SavedRegisters saved = new SavedRegisters(touched & OUTER.calleeSaved() & ~INNER.calleeSaved());
        int outgoing = inner.stackBytes();
        int ownBytes = saved.bytes() + outgoing;
        probe(asm, ownBytes + Long.BYTES + stackBytes);
        saved.push(asm);
        if (outgoing > 0) asm.emit(SUB, 8, RSP, new Immediate(outgoing));
        // In this order no move overwrites an argument that is still to be moved.
        Arguments outer = OUTER.arguments();
        for (int k = 0; k < targets.length; k++) {
            move(asm, targets[k], placeOfNext(outer, parameters.get(k), ownBytes + Long.BYTES));
        }
        if (ownBytes > 0) {
            asm.call(leaf.label);
            if (outgoing > 0) asm.emit(ADD, 8, RSP, new Immediate(outgoing));
            saved.pop(asm);
            asm.emit(RET, 0);
        }
    }

    private static Operand placeOfNext(Arguments arguments, Type type, int stackOffset) {
        Register register = arguments.inRegister(type.isFloat() ? Bank.VECTOR : Bank.GENERAL);
        return register != null ? register : Memory.at(RSP, stackOffset + arguments.onStack(Long.BYTES));
    }

    /** Windows grows a stack only when the page just below it is touched, so each page is touched in turn. */
    private static void probe(Assembler asm, int bytes) {
        for (int depth = PAGE_BYTES; depth <= bytes; depth += PAGE_BYTES)
            asm.emit(TEST, 4, Memory.at(RSP, -depth), RAX);
    }

    private static void move(Assembler asm, Operand to, Operand from) {
        if (to.equals(from)) return;
        if (!(to instanceof Register register)) {
            asm.emit(MOV, 8, RAX, from);
            asm.emit(MOV, 8, to, RAX);
        } else if (register.bank == Bank.GENERAL) {
            asm.emit(MOV, 8, to, from);
        } else if (from instanceof Register) {
            asm.emit(VMOVAPS, 16, to, from);
        } else {
            asm.emit(VMOVSD, 8, to, from);
        }
    }
}
