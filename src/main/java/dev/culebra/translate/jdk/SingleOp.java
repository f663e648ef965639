package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import java.util.Arrays;

/** A method on primitives that is one operation of the IR. */
record SingleOp(Op op) implements Intrinsic {
    @Override
    public Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        Builder b = walk.here().b();
        Value[] operands = Arrays.copyOf(arguments, arguments.length, Value[].class);
        Kind result = Primitives.typeOf(Primitives.named(call.result)).kind;
        return switch (op) {
            case BITCAST, ZERO_EXTEND, FROM_FLOAT16, TO_FLOAT16 -> b.convert(op, result, operands[0]);
            case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> b.convert(Op.CONVERT, result, b.op(op, operands));
            default -> b.op(op, operands);
        };
    }
}
