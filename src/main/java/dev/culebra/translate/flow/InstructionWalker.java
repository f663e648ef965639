package dev.culebra.translate.flow;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile.Member;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Value;
import dev.culebra.math.PortableMath;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.heap.ArrayAccess;
import dev.culebra.translate.heap.DynamicCalls;
import dev.culebra.translate.heap.FieldAccess;
import dev.culebra.translate.heap.ObjectOps;
import dev.culebra.translate.state.Arithmetic;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import org.objectweb.asm.Opcodes;

/** Translates the instructions that neither jump nor call, by passing each to the part that knows it. */
final class InstructionWalker {
    private final CurrentPoint here;
    private final Library library;
    private final PathTable paths;
    private final ExitBuilder exits;
    private final DynamicCalls dynamicCalls;
    private final FieldAccess fieldAccess;
    private final ObjectOps objectOps;
    private final ArrayAccess arrayAccess;

    InstructionWalker(
            CurrentPoint here,
            Library library,
            PathTable paths,
            ExitBuilder exits,
            DynamicCalls dynamicCalls,
            FieldAccess fieldAccess,
            ObjectOps objectOps,
            ArrayAccess arrayAccess) {
        this.here = here;
        this.library = library;
        this.paths = paths;
        this.exits = exits;
        this.dynamicCalls = dynamicCalls;
        this.fieldAccess = fieldAccess;
        this.objectOps = objectOps;
        this.arrayAccess = arrayAccess;
    }

    void execute(Bytecode instruction) {
        InlinedCall frame = here.frame();
        LocalsAndStack operands = here.state().operands;
        int opcode = instruction.opcode;
        if (Arithmetic.dividesIntegers(opcode)) exits.checkDivisor((Value) operands.peek());
        if (Arithmetic.execute(here.b(), operands, frame.method.code, frame.index)) return;
        switch (opcode) {
            case Opcodes.ACONST_NULL -> operands.push(Ref.NULL);
            case Opcodes.LDC -> operands.push(paths.constant(Classes.objectOf(instruction, frame.method.owner), false));
            case Opcodes.FREM, Opcodes.DREM -> {
                Member routine = MethodResolver.resolve(
                        PortableMath.class, "remainder", opcode == Opcodes.FREM ? "(FF)F" : "(DD)D");
                Value divisor = operands.popValue();
                operands.push(here.b().call(library.routine(routine), operands.popValue(), divisor));
            }
            case Opcodes.GETSTATIC, Opcodes.PUTSTATIC, Opcodes.GETFIELD, Opcodes.PUTFIELD ->
                fieldAccess.execute(instruction);
            case Opcodes.NEW, Opcodes.CHECKCAST, Opcodes.INSTANCEOF -> objectOps.execute(instruction);
            case Opcodes.INVOKEDYNAMIC -> operands.push(dynamicCalls.invoke(instruction));
            case Opcodes.MONITORENTER, Opcodes.MONITOREXIT ->
                throw new Refusal("a synchronized block", "Move the block outside, around the whole kernel.");
            default -> arrayAccess.execute(instruction);
        }
    }

    /** Pops the operands of a conditional branch, and gives the condition under which it is not taken. */
    Value fallsThrough(int opcode) {
        if (!Arithmetic.testsPrimitives(opcode)) return objectOps.fallsThrough(opcode);
        return Arithmetic.fallsThrough(here.b(), here.state().operands, opcode);
    }
}
