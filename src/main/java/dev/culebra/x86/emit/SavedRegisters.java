package dev.culebra.x86.emit;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.asm.Register.RSP;

import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.Immediate;
import dev.culebra.x86.asm.Memory;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import java.util.ArrayList;
import java.util.List;

/** The registers that code keeps on the stack for its caller: general ones, and below them the low part of vectors. */
final class SavedRegisters {
    private static final int VECTOR_BYTES = 16;

    private final List<Register> general = new ArrayList<>();
    private final List<Register> vectors = new ArrayList<>();

    SavedRegisters(long set) {
        for (long rest = set; rest != 0; rest &= rest - 1) {
            Register register = Register.numbered(Long.numberOfTrailingZeros(rest));
            (register.bank == Bank.GENERAL ? general : vectors).add(register);
        }
    }

    int bytes() {
        return general.size() * Long.BYTES + vectors.size() * VECTOR_BYTES;
    }

    void push(Assembler asm) {
        for (Register register : general) asm.emit(PUSH, 8, register);
        if (!vectors.isEmpty()) asm.emit(SUB, 8, RSP, new Immediate((long) vectors.size() * VECTOR_BYTES));
        for (int k = 0; k < vectors.size(); k++) asm.emit(VMOVUPS, VECTOR_BYTES, placeOfVector(k), vectors.get(k));
    }

    void pop(Assembler asm) {
        for (int k = 0; k < vectors.size(); k++) asm.emit(VMOVUPS, VECTOR_BYTES, vectors.get(k), placeOfVector(k));
        if (!vectors.isEmpty()) asm.emit(ADD, 8, RSP, new Immediate((long) vectors.size() * VECTOR_BYTES));
        for (Register register : general.reversed()) asm.emit(POP, 8, register);
    }

    private static Memory placeOfVector(int k) {
        return Memory.at(RSP, k * VECTOR_BYTES);
    }
}
