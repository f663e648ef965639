package dev.culebra.x86;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.asm.Register.*;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.runtime.CodeMemory;
import dev.culebra.runtime.Downcalls;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.Immediate;
import dev.culebra.x86.asm.Label;
import dev.culebra.x86.asm.Memory;
import dev.culebra.x86.asm.Register;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Calls machine code with a random value in every register and in its own stack, and checks that each one which a
 * convention keeps has come back. The conventions are spelt out again here, from their documents.
 */
enum StrictCaller {
    SYSTEM_V(List.of(RBX, RBP, R12, R13, R14, R15)),
    MICROSOFT(List.of(RBX, RBP, RDI, RSI, R12, R13, R14, R15, V6, V7, V8, V9, V10, V11, V12, V13, V14, V15));

    /** The words above the return address: the arguments' places, and then the caller's own. */
    private static final int STACK_WORDS = 32;

    // The state that goes in and comes out has two words for each register, and then those of the stack.
    private static final int REGISTERS = 32;
    private static final int STACK = 2 * REGISTERS;
    private static final int TARGET = STACK + STACK_WORDS;
    private static final int WORDS = TARGET + 1;

    private static final List<Register> SYSTEM_V_INTEGERS = List.of(RDI, RSI, RDX, RCX, R8, R9);
    private static final List<Register> MICROSOFT_INTEGERS = List.of(RCX, RDX, R8, R9);

    private final List<Register> kept;

    StrictCaller(List<Register> kept) {
        this.kept = kept;
    }

    /** Takes a {@code Long} or a {@code Double} for each argument, and gives the bits of rax and of xmm0. */
    long[] call(MemorySegment code, List<? extends Number> arguments) {
        long[] before = new SplittableRandom(arguments.size()).longs(WORDS).toArray();
        before[TARGET] = code.address();
        int calleesWords = place(arguments, before);
        long[] after;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocateFrom(JAVA_LONG, before);
            // The fourth argument of System V and the first of Windows are both rcx.
            long address = state.address();
            Downcalls.callLeaf(CodeMemory.install(harness()), new long[] {address, 0, 0, address}, 0, false);
            after = state.toArray(JAVA_LONG);
        }
        Reference.reachabilityFence(code);
        for (Register register : kept) {
            int word = 2 * register.number;
            assertEquals(before[word], after[word], register.name());
            assertEquals(before[word + 1], after[word + 1], register.name());
        }
        for (int k = calleesWords; k < STACK_WORDS; k++) assertEquals(before[STACK + k], after[STACK + k], "word " + k);
        return new long[] {after[2 * RAX.number], after[2 * V0.number]};
    }

    /** Gives how many words of the stack belong to the callee. */
    private int place(List<? extends Number> arguments, long[] state) {
        int integers = 0;
        int floats = 0;
        int words = this == MICROSOFT ? 4 : 0;
        for (int k = 0; k < arguments.size(); k++) {
            boolean isFloat = arguments.get(k) instanceof Double;
            int index = this == MICROSOFT ? k : isFloat ? floats++ : integers++;
            List<Register> general = this == MICROSOFT ? MICROSOFT_INTEGERS : SYSTEM_V_INTEGERS;
            int word;
            if (index >= (isFloat && this == SYSTEM_V ? 8 : general.size())) word = STACK + words++;
            else word = 2 * (isFloat ? V0.number + index : general.get(index).number);
            Number value = arguments.get(k);
            state[word] = isFloat ? Double.doubleToRawLongBits(value.doubleValue()) : value.longValue();
        }
        return words;
    }

    /** Makes code that takes the state in rcx. A callee that moved the stack pointer would make it crash. */
    private static byte[] harness() {
        int own = 16 * REGISTERS;
        int pointer = 8 * STACK_WORDS + own;
        Assembler asm = new Assembler(false, false);
        asm.emit(SUB, 8, RSP, new Immediate(pointer + 8));
        copyRegisters(asm, RSP, 8 * STACK_WORDS, true);
        asm.emit(MOV, 8, Memory.at(RSP, pointer), RCX);
        asm.emit(MOV, 8, R11, RCX);
        for (int k = 0; k < STACK_WORDS; k++) copyWord(asm, Memory.at(RSP, 8 * k), Memory.at(R11, 8 * (STACK + k)));
        copyRegisters(asm, R11, 0, false);
        Label callee = new Label();
        asm.call(callee);
        asm.emit(MOV, 8, R11, Memory.at(RSP, pointer));
        copyRegisters(asm, R11, 0, true);
        for (int k = 0; k < STACK_WORDS; k++) copyWord(asm, Memory.at(R11, 8 * (STACK + k)), Memory.at(RSP, 8 * k));
        copyRegisters(asm, RSP, 8 * STACK_WORDS, false);
        asm.emit(ADD, 8, RSP, new Immediate(pointer + 8));
        asm.emit(RET, 0);
        asm.bind(callee);
        asm.emit(JMP, 8, Memory.at(R11, 8 * TARGET));
        return asm.finish();
    }

    private static void copyWord(Assembler asm, Memory to, Memory from) {
        asm.emit(MOV, 8, R10, from);
        asm.emit(MOV, 8, to, R10);
    }

    private static void copyRegisters(Assembler asm, Register base, int offset, boolean stores) {
        for (int k = 0; k < REGISTERS; k++) {
            Register register = Register.numbered(k);
            if (register == RSP || register == R11) continue;
            Memory place = Memory.at(base, offset + 16 * k);
            boolean isVector = register.bank == Bank.VECTOR;
            asm.emit(isVector ? VMOVUPS : MOV, isVector ? 16 : 8, stores ? place : register, stores ? register : place);
        }
    }

    /** Gives the calling thread's environment block, on Windows. */
    @SuppressWarnings("restricted")
    static MemorySegment threadBlock() {
        // mov rax, gs:[0x30]; ret
        MemorySegment code = CodeMemory.install(HexFormat.of().parseHex("65488b042530000000c3"));
        return MemorySegment.ofAddress(Downcalls.callLeaf(code, new long[0], 0, false))
                .reinterpret(0x1800);
    }
}
