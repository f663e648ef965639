package dev.culebra.x86;

import dev.culebra.backend.Backend;
import dev.culebra.backend.MachineCode;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import dev.culebra.ir.Target;
import dev.culebra.regalloc.Allocator;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.ListedLine;
import dev.culebra.x86.emit.LeafEntry;
import dev.culebra.x86.emit.ProcedureEmitter;
import dev.culebra.x86.emit.Stubs;
import dev.culebra.x86.mir.CallingConvention;
import dev.culebra.x86.mir.CompilationUnit;
import dev.culebra.x86.mir.MicrosoftX64;
import dev.culebra.x86.mir.Procedure;
import dev.culebra.x86.mir.RegisterRoles;
import dev.culebra.x86.mir.SystemV;
import dev.culebra.x86.select.Scheduler;
import dev.culebra.x86.select.Selector;
import java.util.ArrayList;
import java.util.List;

/**
 * Compiles a program for x86-64-v3, or with {@link Target#WIDE}, for x86-64-v4. Each function is legalised, selected
 * and allocated; then all are laid out and assembled, with their stubs and constants behind them.
 *
 * <p>The code follows System V on every system. Only the ways in from Java follow the machine's own convention.
 */
public final class X86Backend implements Backend {
    private static final CallingConvention WITHIN = new SystemV();

    /** This is how Java calls native code on this machine. */
    static final CallingConvention HOST_CONVENTION =
            System.getProperty("os.name", "").startsWith("Windows") ? new MicrosoftX64() : WITHIN;

    /** A leaf runs on a Java thread's stack, beyond the JVM's checks. HotSpot keeps 80 KB spare for that. */
    private static final int MAX_LEAF_STACK = 32 << 10;
    /** On Windows it keeps 32 KB. */
    private static final int MAX_WINDOWS_LEAF_STACK = 20 << 10;

    private static final int PROCEDURE_ALIGNMENT = 32;

    private final Target target;
    private final long registers;
    private final CallingConvention fromJava;

    public X86Backend(Target target) {
        this(target, RegisterRoles.ALL);
    }

    /** This back end allocates only the given registers, which lets tests spill with small programs. */
    X86Backend(Target target, long registers) {
        this(target, registers, HOST_CONVENTION);
    }

    X86Backend(Target target, long registers, CallingConvention fromJava) {
        this.fromJava = fromJava;
        this.target = target;
        this.registers = registers;
    }

    @Override
    public Target target() {
        return target;
    }

    @Override
    public MachineCode compile(Program program) {
        Assembler asm = new Assembler(target.hasMaskRegisters(), false);
        CompilationUnit unit = new CompilationUnit(program, target, WITHIN);
        Stubs stubs = assemble(unit, program.slots, asm);
        byte[] bytes = asm.finish();
        return new Assembled(
                program, bytes, stubs.canResume() ? asm.offsetOf(stubs.resume) : 0, unit.bytesPerRecursion());
    }

    private Stubs assemble(CompilationUnit unit, int slots, Assembler asm) {
        boolean hasWideVectors = false;
        long stackBytes = 0;
        long touched = 0;
        for (int k = 0; k < unit.procedures.size(); k++) {
            Procedure procedure = unit.procedures.get(k);
            Selector.select(procedure, unit);
            Scheduler.schedule(procedure);
            Allocator.Needs needs = Allocator.allocate(
                    procedure.blocks, RegisterRoles.available(procedure, target, unit.isFramed, registers));
            procedure.spillBytes = needs.spillBytes();
            procedure.saved = needs.touched() & procedure.preserved;
            touched |= needs.touched();
            hasWideVectors |= procedure.vectorBytes > 16;
            stackBytes += procedure.incomingOffset();
        }
        boolean isForWindows = fromJava instanceof MicrosoftX64;
        int limit = isForWindows ? MAX_WINDOWS_LEAF_STACK : MAX_LEAF_STACK;
        if (!unit.isFramed && stackBytes > limit) {
            throw new UnsupportedOperationException(
                    "it needs " + stackBytes + " bytes of stack; the limit is " + limit);
        }
        Stubs stubs = new Stubs(asm, fromJava, touched, slots, hasWideVectors);
        if (unit.isFramed) stubs.emitStart();
        else if (isForWindows) LeafEntry.emit(asm, unit.procedures.getFirst(), touched, (int) stackBytes);
        for (Procedure procedure : unit.procedures) {
            if (procedure != unit.procedures.getFirst()) asm.align(PROCEDURE_ALIGNMENT);
            new ProcedureEmitter(asm, procedure, unit, stubs).emit();
        }
        if (unit.isFramed) stubs.emitRest();
        unit.pool.emit(asm);
        return stubs;
    }

    private final class Assembled implements MachineCode {
        private final Program program;
        private final byte[] bytes;
        private final int resume;
        private final int bytesPerRecursion;

        Assembled(Program program, byte[] bytes, int resume, int bytesPerRecursion) {
            this.program = program;
            this.bytes = bytes;
            this.resume = resume;
            this.bytesPerRecursion = bytesPerRecursion;
        }

        @Override
        public byte[] bytes() {
            return bytes.clone();
        }

        @Override
        public int start() {
            return 0;
        }

        @Override
        public int resume() {
            return resume;
        }

        @Override
        public int bytesPerRecursion() {
            return bytesPerRecursion;
        }

        /** Few listings are ever asked for, so one is made by compiling the program again. */
        @Override
        public List<Span> lines(long address) {
            Assembler asm = new Assembler(target.hasMaskRegisters(), true);
            assemble(new CompilationUnit(program, target, WITHIN), program.slots, asm);
            List<Span> lines = new ArrayList<>();
            for (ListedLine line : asm.listing(asm.finish(), address)) {
                lines.add(
                        new Span(line.text() + "\n", line.note() instanceof Position origin ? origin : Position.NONE));
            }
            return lines;
        }
    }
}
