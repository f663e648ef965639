package dev.culebra.translate.state;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.Objects;
import org.objectweb.asm.Opcodes;

/** The instructions that touch nothing but primitives and the operands. */
public final class Arithmetic {
    /** The result of {@code lcmp} or one of its kin, kept for the branch that follows. */
    private record Comparison(Value left, Value right, boolean isNanAbove) {}

    /** Opcodes come in fours from {@code iadd} and in twos from {@code ishl}. */
    private static final Op[] ON_NUMBERS = {Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM};

    private static final Op[] ON_INTEGERS = {Op.SHL, Op.SHR, Op.USHR, Op.AND, Op.OR, Op.XOR};
    /** What {@code i2l} to {@code d2f} convert to. */
    private static final Kind[] CONVERSIONS = {
        Kind.I64, Kind.F32, Kind.F64, Kind.I32, Kind.F32, Kind.F64,
        Kind.I32, Kind.I64, Kind.F64, Kind.I32, Kind.I64, Kind.F32
    };

    private Arithmetic() {}

    public static boolean dividesIntegers(int opcode) {
        return opcode == Opcodes.IDIV || opcode == Opcodes.LDIV || opcode == Opcodes.IREM || opcode == Opcodes.LREM;
    }

    /** Translates an instruction, or gives false if it is not one of these. The caller has checked any divisor. */
    public static boolean execute(Builder b, LocalsAndStack operands, Bytecode[] code, int index) {
        Bytecode instruction = code[index];
        int opcode = instruction.opcode;
        if (opcode == Opcodes.NOP) return true;
        if (instruction.isLoad()) {
            operands.load(instruction.operand);
        } else if (instruction.isStore()) {
            operands.store(instruction.operand);
        } else if (opcode >= Opcodes.POP && opcode <= Opcodes.SWAP) {
            operands.shuffle(opcode);
        } else if (opcode == Opcodes.IINC) {
            operands.places[instruction.operand] = b.op(
                    Op.ADD,
                    (Value) Objects.requireNonNull(operands.places[instruction.operand]),
                    Primitives.bitsOf(instruction.constant));
        } else if (instruction.constant instanceof Number number) {
            Class<?> type = Objects.requireNonNull(Primitives.unboxed(number.getClass()));
            operands.push(b.constant(Primitives.typeOf(type), Primitives.bitsOf(number)));
        } else if (opcode >= Opcodes.LCMP && opcode <= Opcodes.DCMPG) {
            Value right = operands.popValue();
            Comparison comparison =
                    new Comparison(operands.popValue(), right, opcode == Opcodes.FCMPG || opcode == Opcodes.DCMPG);
            int next = code[index + 1].opcode;
            boolean isFused = next >= Opcodes.IFEQ && next <= Opcodes.IFLE && !code[index + 1].isTarget;
            operands.push(isFused ? comparison : signOf(b, comparison));
        } else if (opcode >= Opcodes.IADD
                && opcode <= Opcodes.I2S
                && opcode != Opcodes.FREM
                && opcode != Opcodes.DREM) {
            operands.push(compute(b, operands, opcode));
        } else {
            return false;
        }
        return true;
    }

    private static Value compute(Builder b, LocalsAndStack operands, int opcode) {
        Value last = operands.popValue();
        if (opcode < Opcodes.INEG) return b.op(ON_NUMBERS[(opcode - Opcodes.IADD) / 4], operands.popValue(), last);
        if (opcode < Opcodes.ISHL) return b.op(Op.NEG, last);
        if (opcode < Opcodes.IINC) {
            Value left = operands.popValue();
            return b.op(ON_INTEGERS[(opcode - Opcodes.ISHL) / 2], left, b.convert(Op.CONVERT, left.type.kind, last));
        }
        if (opcode < Opcodes.I2B) return b.convert(Op.CONVERT, CONVERSIONS[opcode - Opcodes.I2L], last);
        return narrow(b, last, opcode == Opcodes.I2B ? byte.class : opcode == Opcodes.I2C ? char.class : short.class);
    }

    /** Gives what is read back from a variable of this type. */
    public static Value narrow(Builder b, Value value, Class<?> type) {
        if (type == byte.class) return b.op(Op.SIGN_EXTEND_8, value);
        if (type == short.class) return b.op(Op.SIGN_EXTEND_16, value);
        if (type == char.class) return b.op(Op.AND, value, Character.MAX_VALUE);
        return type == boolean.class ? b.op(Op.AND, value, 1) : value;
    }

    private static Value signOf(Builder b, Comparison comparison) {
        Value notBelow = b.op(Op.SELECT, fails(b, comparison, Opcodes.IFGT), b.i32(0), b.i32(1));
        return b.op(Op.SELECT, fails(b, comparison, Opcodes.IFLT), notBelow, b.i32(-1));
    }

    public static boolean testsPrimitives(int opcode) {
        return opcode >= Opcodes.IFEQ && opcode <= Opcodes.IF_ICMPLE;
    }

    /** Pops a branch's operands, and gives the condition under which it is not taken: the one in the source. */
    public static Value fallsThrough(Builder b, LocalsAndStack operands, int opcode) {
        Object last = operands.pop();
        if (last instanceof Comparison comparison) return fails(b, comparison, opcode);
        if (opcode <= Opcodes.IFLE) return fails(b, new Comparison((Value) last, b.i32(0), false), opcode);
        int withZero = opcode - Opcodes.IF_ICMPEQ + Opcodes.IFEQ;
        return fails(b, new Comparison(operands.popValue(), (Value) last, false), withZero);
    }

    private static Value fails(Builder b, Comparison comparison, int test) {
        Value x = comparison.left;
        Value y = comparison.right;
        boolean nanAbove = x.type.isFloat() && comparison.isNanAbove;
        boolean nanBelow = x.type.isFloat() && !comparison.isNanAbove;
        return switch (test) {
            case Opcodes.IFEQ -> b.op(Op.NE, x, y);
            case Opcodes.IFNE -> b.op(Op.EQ, x, y);
            case Opcodes.IFLT -> nanAbove ? b.op(Op.NOT, b.op(Op.LT, x, y)) : b.op(Op.LE, y, x);
            case Opcodes.IFGE -> nanBelow ? b.op(Op.NOT, b.op(Op.LE, y, x)) : b.op(Op.LT, x, y);
            case Opcodes.IFGT -> nanBelow ? b.op(Op.NOT, b.op(Op.LT, y, x)) : b.op(Op.LE, x, y);
            default -> nanAbove ? b.op(Op.NOT, b.op(Op.LE, x, y)) : b.op(Op.LT, y, x);
        };
    }
}
