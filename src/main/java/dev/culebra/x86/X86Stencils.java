package dev.culebra.x86;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.asm.Register.*;

import dev.culebra.backend.MachineCode;
import dev.culebra.backend.Stencil;
import dev.culebra.backend.StencilBackend;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import dev.culebra.ir.Target;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import dev.culebra.regalloc.Allocator;
import dev.culebra.regalloc.MachineInstruction;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.Immediate;
import dev.culebra.x86.asm.Label;
import dev.culebra.x86.asm.ListedLine;
import dev.culebra.x86.asm.Memory;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.emit.ProcedureEmitter;
import dev.culebra.x86.emit.Stubs;
import dev.culebra.x86.mir.CallingConvention;
import dev.culebra.x86.mir.CompilationUnit;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.Procedure;
import dev.culebra.x86.mir.RegisterRoles;
import dev.culebra.x86.mir.VirtualRegister;
import dev.culebra.x86.select.Scheduler;
import dev.culebra.x86.select.Selector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Makes stencils with the selector, the allocator and the emitter of {@link X86Backend}. A stencil is a
 * function whose last call and whose {@code ret} are cut off. Only the pieces that pass control are written out here.
 */
public final class X86Stencils implements StencilBackend {
    private static final CallingConvention CONVENTION = new StencilConvention();

    // The arguments that the pieces pass on arrive in these registers.
    private static final Register FRAME = RDI;
    private static final Register ROW = RSI;
    private static final Register CONSTANTS = RDX;
    private static final Register CONDITION = RCX;

    // The assembler chooses the size of a jump, and has no indirect call, so these are given as bytes.
    private static final byte[] JUMP_IF_ZERO = {0x0F, (byte) 0x84, 0, 0, 0, 0};
    private static final byte[] JUMP_IF_LESS = {0x0F, (byte) 0x8C, 0, 0, 0, 0};
    private static final byte[] CALL_RAX = {(byte) 0xFF, (byte) 0xD0};

    private static final int DATA_ALIGNMENT = 64;

    private final Target target;

    public X86Stencils(Target target) {
        this.target = target;
    }

    @Override
    public Target target() {
        return target;
    }

    @Override
    public Stencil compile(Function function) {
        Assembler asm = assembler(false);
        CompilationUnit unit = emitWithoutCall(function, asm);
        Label end = new Label();
        Label data = new Label();
        asm.bind(end);
        asm.align(DATA_ALIGNMENT);
        asm.bind(data);
        unit.pool.emit(asm);
        byte[] bytes = asm.finish();

        ByteBuffer fields = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int[] displacements = asm.displacementFields();
        int[] holes = new int[2 * displacements.length];
        int count = 0;
        Set<Integer> missing = displacementsWithHoles(function);
        for (int field : displacements) {
            int number = Stencil.holeIn(fields.getInt(field));
            if (number < 0) continue;
            missing.remove(fields.getInt(field));
            fields.putInt(field, fields.getInt(field) - Stencil.hole(number));
            holes[count++] = field;
            holes[count++] = number;
        }
        if (!missing.isEmpty()) throw new IllegalStateException(function.name + " has a hole that is no displacement");
        int[] dataFields = asm.referenceFields();
        for (int field : dataFields) fields.putInt(field, fields.getInt(field) - asm.offsetOf(data));
        return new Stencil(
                function.name,
                Arrays.copyOf(bytes, asm.offsetOf(end) - 1),
                Arrays.copyOfRange(bytes, asm.offsetOf(data), bytes.length),
                Arrays.copyOf(holes, count),
                dataFields,
                new Disassembly(function));
    }

    private static Set<Integer> displacementsWithHoles(Function function) {
        Set<Integer> found = new HashSet<>();
        Usage usage = new Usage(function);
        for (Value value : function.entry().body()) {
            boolean hasHole = value.isAccess() && Stencil.holeIn(value.access().displacement()) >= 0;
            if (hasHole && usage.isLive(value)) found.add(value.access().displacement());
        }
        return found;
    }

    /** Emits a function that leaves the arguments of its one call in their registers, and ends in its only {@code ret}. */
    private CompilationUnit emitWithoutCall(Function function, Assembler asm) {
        CompilationUnit unit = new CompilationUnit(new Program(List.of(function), 0), target, CONVENTION);
        Procedure procedure = unit.procedures.getFirst();
        Selector.select(procedure, unit);
        steerAwayFromArguments(procedure.blocks.getFirst().instructions);
        allocate(procedure);
        List<MachineInstruction> code = procedure.blocks.getFirst().instructions;
        boolean isCall = code.remove(code.size() - 2) instanceof Node node && node.form == Node.Form.CALL;
        boolean isStraight = procedure.blocks.size() == 1;
        for (MachineInstruction each : code) {
            // These forms have a detour, which is emitted behind the ret.
            if (each instanceof Node node)
                isStraight &= node.form != Node.Form.TRUNCATE && node.form != Node.Form.DIVIDE;
        }
        if (!isCall || !isStraight) throw new IllegalArgumentException(function.name + " cannot be a stencil");
        emit(procedure, unit, asm);
        return unit;
    }

    /** A temporary that took the register of an argument would make the stencil end in a shuffle of all of them. */
    private void steerAwayFromArguments(List<MachineInstruction> code) {
        int spare = target.vectorRegisters() - StencilConvention.VECTOR_ARGUMENTS;
        int count = 0;
        for (MachineInstruction each : code) {
            if (each.result instanceof VirtualRegister result && result.registerBank == Bank.VECTOR) {
                result.prefer(V0.number + StencilConvention.VECTOR_ARGUMENTS + count++ % spare);
            }
        }
    }

    @Override
    public byte[] compileRoutine(Program program) {
        Assembler asm = assembler(false);
        CompilationUnit unit = new CompilationUnit(program, target, CONVENTION);
        for (int k = 0; k < unit.procedures.size(); k++) {
            Selector.select(unit.procedures.get(k), unit);
            allocate(unit.procedures.get(k));
        }
        for (Procedure procedure : unit.procedures) emit(procedure, unit, asm);
        unit.pool.emit(asm);
        return asm.finish();
    }

    private void allocate(Procedure procedure) {
        Scheduler.schedule(procedure);
        Allocator.Needs needs = Allocator.allocate(
                procedure.blocks, RegisterRoles.available(procedure, target, false, RegisterRoles.ALL));
        procedure.spillBytes = needs.spillBytes();
        procedure.saved = needs.touched() & procedure.preserved;
    }

    /** The stubs are told of no wide vectors, since only the {@link #entry} may clear their upper halves. */
    private static void emit(Procedure procedure, CompilationUnit unit, Assembler asm) {
        new ProcedureEmitter(asm, procedure, unit, new Stubs(asm, CONVENTION, 0, false)).emit();
    }

    @Override
    public Stencil call(String name, long address) {
        Assembler asm = assembler(false);
        List<Register> passedOn = List.of(FRAME, ROW, CONSTANTS);
        for (Register register : passedOn) asm.emit(PUSH, 8, register);
        asm.emit(MOV_IMMEDIATE, 8, RAX, new Immediate(address));
        asm.data(CALL_RAX);
        for (Register register : passedOn.reversed()) asm.emit(POP, 8, register);
        return written("call " + name, asm.finish());
    }

    @Override
    public Stencil jumpUnless() {
        Assembler asm = assembler(false);
        asm.emit(TEST, 4, CONDITION, CONDITION);
        asm.data(JUMP_IF_ZERO);
        byte[] code = asm.finish();
        return jumping("jump unless", code, code.length);
    }

    @Override
    public Stencil repeat(int rows) {
        Assembler asm = assembler(false);
        asm.emit(ADD, 8, ROW, new Immediate(rows));
        asm.emit(CMP, 8, ROW, input(FRAME, TO_INPUT));
        asm.data(JUMP_IF_LESS);
        asm.emit(RET, 0);
        byte[] code = asm.finish();
        return jumping("repeat", code, code.length - 1);
    }

    /** The processor counts a jump from its end, and the hole from the stencil's start. */
    private static Stencil jumping(String name, byte[] code, int endOfJump) {
        int field = endOfJump - Integer.BYTES;
        ByteBuffer.wrap(code).order(ByteOrder.LITTLE_ENDIAN).putInt(field, -endOfJump);
        return written(name, code, field, 0);
    }

    private static Stencil written(String name, byte[] code, int... holes) {
        return new Stencil(name, code, new byte[0], holes, new int[0], new Bytes(code));
    }

    @Override
    public MachineCode entry(int slots) {
        Assembler asm = assembler(false);
        Stubs stubs = new Stubs(asm, X86Backend.HOST_CONVENTION, slots, true);
        stubs.emitStart();
        asm.emit(LEA, 8, RSP, Memory.at(RegisterRoles.FRAME, -SCRATCH_BYTES));
        asm.emit(MOV, 8, FRAME, RegisterRoles.FRAME);
        asm.emit(MOV, 8, ROW, input(FRAME, FROM_INPUT));
        asm.emit(MOV, 8, CONSTANTS, input(FRAME, CONSTANTS_INPUT));
        asm.emit(MOV, 8, RAX, input(FRAME, CODE_INPUT));
        asm.data(CALL_RAX);
        stubs.exit(Frame.RETURNED);
        stubs.emitRest();
        return new Entry(asm.finish());
    }

    private static Memory input(Register frame, int index) {
        return Memory.at(frame, Frame.input(index) * Long.BYTES);
    }

    private Assembler assembler(boolean lists) {
        return new Assembler(target.hasMaskRegisters(), lists);
    }

    /** Few listings are ever asked for, so one is made by compiling the stencil again. */
    private final class Disassembly implements Supplier<String> {
        private final Function function;

        Disassembly(Function function) {
            this.function = function;
        }

        @Override
        public String get() {
            Assembler asm = assembler(true);
            emitWithoutCall(function, asm).pool.emit(asm);
            StringBuilder text = new StringBuilder();
            for (ListedLine line : asm.listing(asm.finish(), 0)) {
                if (line.text().endsWith(" ret")) break;
                if (!line.text().endsWith(":")) text.append(line.text()).append('\n');
            }
            return text.toString();
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Bytes(byte[] code) implements Supplier<String> {
        @Override
        public String get() {
            return "    " + HexFormat.of().formatHex(code) + "\n";
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Entry(byte[] bytes) implements MachineCode {
        @Override
        public int start() {
            return 0;
        }

        @Override
        public int resume() {
            return 0;
        }

        @Override
        public int bytesPerRecursion() {
            return 0;
        }

        @Override
        public List<Span> lines(long address) {
            return List.of(new Span(new Bytes(bytes).get(), Position.NONE));
        }
    }
}
