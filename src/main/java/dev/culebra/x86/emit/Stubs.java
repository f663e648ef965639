package dev.culebra.x86.emit;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.asm.Register.*;
import static dev.culebra.x86.mir.RegisterRoles.FRAME;
import static dev.culebra.x86.mir.RegisterRoles.FUEL;

import dev.culebra.ir.Frame;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.Condition;
import dev.culebra.x86.asm.Immediate;
import dev.culebra.x86.asm.Label;
import dev.culebra.x86.asm.Memory;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.mir.CallingConvention;
import dev.culebra.x86.mir.MicrosoftX64;
import dev.culebra.x86.mir.RegisterRoles;
import java.util.Objects;

/**
 * The code by which a framed program is entered from Java and goes back. It switches stacks with jumps alone: a call
 * with no matching return would make the processor mispredict every return after it.
 */
public final class Stubs {
    // The reserved words of the frame.
    private static final int JAVA_STACK = Frame.RESERVED;
    private static final int SUSPENDED_STACK = Frame.RESERVED + 1;
    private static final int SUSPENDED_AT = Frame.RESERVED + 2;
    private static final int LAST_POLL = Frame.RESERVED + 3;

    /** This many ticks are about 100 microseconds. */
    private static final int TICKS_BETWEEN_POLLS = 300_000;

    private static final long GENERAL_REGISTERS = V0.bit() - 1;

    final Label start = new Label("start");
    public final Label resume = new Label("resume");

    private final Label leave = new Label("leave");
    private final Label suspend = new Label("suspend");
    private final Label poll = new Label("poll");
    private final Label overflow = new Label("overflow");

    private final Assembler asm;
    private final CallingConvention convention;
    private final SavedRegisters saved;
    private final int slots;
    private final boolean hasWideVectors;
    private boolean fetches;
    private boolean polls;
    private boolean overflows;

    /** Makes stubs for System V code of which nothing is known. */
    public Stubs(Assembler asm, CallingConvention convention, int slots, boolean hasWideVectors) {
        this(asm, convention, RegisterRoles.ALL, slots, hasWideVectors);
    }

    /** Takes the convention by which Java calls, and the registers that the program's variables were given. */
    public Stubs(Assembler asm, CallingConvention convention, long touched, int slots, boolean hasWideVectors) {
        this.convention = convention;
        this.saved = new SavedRegisters(convention.calleeSaved() & (GENERAL_REGISTERS | touched));
        this.asm = asm;
        this.slots = slots;
        this.hasWideVectors = hasWideVectors;
    }

    static Memory frameWord(int word) {
        return Memory.at(FRAME, word * Long.BYTES);
    }

    /** Emits the entry, which falls into the outermost procedure. That one's prologue switches stacks. */
    public void emitStart() {
        asm.bind(start);
        arrive();
    }

    private void arrive() {
        saved.push(asm);
        CallingConvention.Arguments arguments = convention.arguments();
        asm.emit(MOV, 8, FRAME, Objects.requireNonNull(arguments.inRegister(Bank.GENERAL)));
        for (int slot = 0; slot < slots; slot++) {
            Register address = arguments.inRegister(Bank.GENERAL);
            if (address == null) {
                address = RAX;
                asm.emit(MOV, 8, RAX, Memory.at(RSP, saved.bytes() + Long.BYTES + arguments.onStack(Long.BYTES)));
            }
            asm.emit(MOV, 8, frameWord(Frame.base(slot)), address);
        }
        if (convention instanceof MicrosoftX64) ThreadBlock.enterBorrowedStack(asm);
        asm.emit(MOV, 8, frameWord(JAVA_STACK), RSP);
        asm.emit(MOV_IMMEDIATE, 4, FUEL, new Immediate(Frame.FUEL));
    }

    /** Leaves for good. */
    public void exit(int status) {
        asm.emit(MOV_IMMEDIATE, 8, RAX, new Immediate(status));
        asm.jump(null, leave);
    }

    /** Leaves, to be resumed just after here with rubbish in every register that can be allocated. */
    void suspend(int status) {
        Label after = new Label();
        boolean isPoll = status == Frame.POLLED;
        polls |= isPoll;
        fetches |= !isPoll;
        if (!isPoll) asm.emit(MOV_IMMEDIATE, 8, RAX, new Immediate(status));
        asm.emit(LEA, 8, RCX, Memory.at(after, 0));
        asm.jump(null, isPoll ? poll : suspend);
        asm.bind(after);
    }

    Label overflow() {
        overflows = true;
        return overflow;
    }

    /** Clears the upper halves of the vector registers, or the SSE instructions that the JVM runs next would crawl. */
    void clearUpperHalves() {
        if (hasWideVectors) asm.emit(VZEROUPPER, 0);
    }

    /** Emits what the procedures have turned out to need. */
    public void emitRest() {
        if (overflows) {
            asm.bind(overflow);
            exit(Frame.OVERFLOWED);
        }
        if (canResume()) {
            asm.bind(resume);
            arrive();
            asm.emit(MOV, 8, RSP, frameWord(SUSPENDED_STACK));
            asm.emit(JMP, 8, frameWord(SUSPENDED_AT));
            if (polls) emitPoll();
            asm.bind(suspend);
            asm.emit(MOV, 8, frameWord(SUSPENDED_STACK), RSP);
            asm.emit(MOV, 8, frameWord(SUSPENDED_AT), RCX);
        }
        asm.bind(leave);
        clearUpperHalves();
        asm.emit(MOV, 8, RSP, frameWord(JAVA_STACK));
        if (convention instanceof MicrosoftX64) ThreadBlock.leaveBorrowedStack(asm);
        saved.pop(asm);
        asm.emit(RET, 0);
    }

    /**
     * Fuel must allow for cache misses, so it mostly runs out early. A poll therefore asks the clock, and goes to Java
     * only if the last one that did was a while ago. Whatever the frame holds at first, the wait is no longer.
     */
    private void emitPoll() {
        Label due = new Label();
        asm.bind(poll);
        asm.emit(RDTSC, 0);
        asm.emit(MOV, 4, RDX, RAX);
        asm.emit(SUB, 4, RDX, frameWord(LAST_POLL));
        asm.emit(CMP, 4, RDX, new Immediate(TICKS_BETWEEN_POLLS));
        asm.jump(Condition.AE, due);
        asm.emit(MOV_IMMEDIATE, 4, FUEL, new Immediate(Frame.FUEL));
        asm.emit(JMP, 8, RCX);
        asm.bind(due);
        asm.emit(MOV, 4, frameWord(LAST_POLL), RAX);
        asm.emit(MOV_IMMEDIATE, 8, RAX, new Immediate(Frame.POLLED));
    }

    public boolean canResume() {
        return polls || fetches;
    }
}
