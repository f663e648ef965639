package dev.culebra.x86;

import dev.culebra.ir.Program;
import dev.culebra.ir.Target;
import dev.culebra.regalloc.Allocator;
import dev.culebra.x86.Procedure.Linkage;
import dev.culebra.x86.asm.Assembler;

/**
 * Compiles a program for x86-64-v3, or with {@link Target#WIDE}, for x86-64-v4. Each function is legalised, selected
 * and allocated; then all are laid out and assembled, with their stubs and constants behind them.
 *
 * <p>A program whose entry has parameters is a <em>leaf</em>: a System V function that has no frame, and so no input,
 * slot or exit. Any other is <em>framed</em>: {@code long start(long frame, void *slot0, void *slot1...)} runs it on
 * the stack that ends where the frame begins, and gives a status; {@code resume}, with the same arguments, goes on
 * after a poll or a fetch.
 */
public final class Backend {
    /** A leaf runs on a Java thread's stack, beyond the JVM's checks; that has about twice this to spare. */
    private static final int MAX_LEAF_STACK = 32 << 10;

    private static final int PROCEDURE_ALIGNMENT = 32;

    private Backend() {}

    /**
     * Compiles a program whose sums have been lowered.
     *
     * @throws UnsupportedOperationException if a leaf needs more stack than is safe
     */
    public static MachineCode compile(Program program, Target target) {
        return compile(program, target, Convention.ALL);
    }

    /** Allocates only the given registers, which lets tests spill with small programs. */
    static MachineCode compile(Program program, Target target, long registers) {
        Assembler asm = new Assembler(target.hasMaskRegisters(), false);
        Linker linker = new Linker(program, target);
        Stubs stubs = assemble(program, linker, target, registers, asm);
        byte[] bytes = asm.finish();
        int resume = stubs.canResume() ? asm.offsetOf(stubs.resume) : 0;
        return new MachineCode(program, target, registers, bytes, resume, linker.bytesPerRecursion());
    }

    static Stubs assemble(Program program, Linker linker, Target target, long registers, Assembler asm) {
        boolean hasWideVectors = false;
        long stackBytes = 0;
        for (int k = 0; k < linker.procedures.size(); k++) {
            Procedure procedure = linker.procedures.get(k);
            Selector.select(procedure, linker);
            Scheduler.schedule(procedure);
            Allocator.Needs needs = Allocator.allocate(
                    procedure.blocks, Convention.machine(procedure, target, linker.isFramed, registers));
            procedure.spillBytes = needs.spillBytes();
            procedure.saved = procedure.linkage == Linkage.SYSTEM_V ? needs.touched() & Convention.CALLEE_SAVED : 0;
            hasWideVectors |= procedure.vectorBytes > 16;
            stackBytes += procedure.incomingOffset();
        }
        if (!linker.isFramed && stackBytes > MAX_LEAF_STACK) {
            throw new UnsupportedOperationException(
                    "it needs " + stackBytes + " bytes of stack; the limit is " + MAX_LEAF_STACK);
        }
        Stubs stubs = new Stubs(asm, program.slots, hasWideVectors);
        if (linker.isFramed) stubs.emitStart();
        for (Procedure procedure : linker.procedures) {
            if (procedure != linker.procedures.getFirst()) asm.align(PROCEDURE_ALIGNMENT);
            new Emitter(asm, procedure, linker, stubs).emit();
        }
        if (linker.isFramed) stubs.emitRest();
        linker.pool.emit(asm);
        return stubs;
    }
}
