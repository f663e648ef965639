package dev.culebra.x86.emit;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.asm.Register.R10;
import static dev.culebra.x86.asm.Register.R11;
import static dev.culebra.x86.mir.RegisterRoles.FRAME;

import dev.culebra.ir.Frame;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.Immediate;
import dev.culebra.x86.asm.Memory;
import java.util.HexFormat;

/**
 * Tells Windows which stack a thread is on, as switching to a fiber does. Windows keeps the bounds in the thread's
 * environment block, and ends a process that goes on after an exception with its stack pointer outside them.
 */
final class ThreadBlock {
    private static final Memory STACK_BASE = Memory.at(R10, 0x08);
    private static final Memory STACK_LIMIT = Memory.at(R10, 0x10);
    private static final Memory DEALLOCATION_STACK = Memory.at(R10, 0x1478);
    private static final Memory[] BOUNDS = {STACK_BASE, STACK_LIMIT, DEALLOCATION_STACK};

    /** A borrowed stack has at least this much room below its limit, where an exception's handlers would run. */
    private static final int SPARE_BYTES = 128 << 10;

    private ThreadBlock() {}

    /** Pushes the bounds of Java's stack, and replaces them with those of the borrowed one. */
    static void enterBorrowedStack(Assembler asm) {
        findBlock(asm);
        for (Memory bound : BOUNDS) {
            asm.emit(MOV, 8, R11, bound);
            asm.emit(PUSH, 8, R11);
        }
        asm.emit(MOV, 8, STACK_BASE, FRAME);
        asm.emit(MOV, 8, R11, Stubs.frameWord(Frame.STACK_LIMIT));
        asm.emit(SUB, 8, R11, new Immediate(SPARE_BYTES));
        asm.emit(MOV, 8, STACK_LIMIT, R11);
        asm.emit(MOV, 8, DEALLOCATION_STACK, R11);
    }

    /** Pops the bounds of Java's stack back into the block. */
    static void leaveBorrowedStack(Assembler asm) {
        findBlock(asm);
        for (int k = BOUNDS.length - 1; k >= 0; k--) {
            asm.emit(POP, 8, R11);
            asm.emit(MOV, 8, BOUNDS[k], R11);
        }
    }

    private static void findBlock(Assembler asm) {
        asm.emitEncoded("mov r10, qword ptr gs:[0x30]", HexFormat.of().parseHex("654c8b142530000000"));
    }
}
