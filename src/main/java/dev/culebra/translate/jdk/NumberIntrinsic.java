package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;

/** The methods on primitives that take a few operations of the IR. */
enum NumberIntrinsic implements Intrinsic {
    ROUND,
    COPY_SIGN,
    IS_NAN,
    ROTATE_LEFT,
    ROTATE_RIGHT;

    @Override
    public Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        Builder b = walk.here().b();
        Value first = (Value) arguments[0];
        Value last = (Value) arguments[arguments.length - 1];
        return switch (this) {
            case ROUND -> round(b, first);
            case COPY_SIGN -> copySign(b, first, last);
            case IS_NAN -> walk.here().intOf(b.op(Op.NE, first, first));
            case ROTATE_LEFT -> b.op(Op.ROTATE_LEFT, first, b.convert(Op.CONVERT, first.type.kind, last));
            case ROTATE_RIGHT ->
                b.op(Op.ROTATE_LEFT, first, b.convert(Op.CONVERT, first.type.kind, b.op(Op.NEG, last)));
        };
    }

    /** Adding a half first would round twice. The fraction is exact wherever it is near a half. */
    private static Value round(Builder b, Value x) {
        boolean isFloat = x.type == Type.F32;
        Value floor = b.op(Op.FLOOR, x);
        Value roundsUp = b.op(Op.LE, isFloat ? b.f32(0.5f) : b.f64(0.5), b.op(Op.SUB, x, floor));
        Value rounded = b.op(Op.SELECT, roundsUp, b.op(Op.ADD, floor, isFloat ? b.f32(1) : b.f64(1)), floor);
        return b.convert(Op.CONVERT, isFloat ? Kind.I32 : Kind.I64, rounded);
    }

    private static Value copySign(Builder b, Value magnitude, Value sign) {
        Kind bits = magnitude.type == Type.F32 ? Kind.I32 : Kind.I64;
        long signBit = bits == Kind.I32 ? Integer.MIN_VALUE : Long.MIN_VALUE;
        Value rest = b.op(Op.AND, b.convert(Op.BITCAST, bits, magnitude), ~signBit);
        Value joined = b.op(Op.OR, rest, b.op(Op.AND, b.convert(Op.BITCAST, bits, sign), signBit));
        return b.convert(Op.BITCAST, magnitude.type.kind, joined);
    }
}
