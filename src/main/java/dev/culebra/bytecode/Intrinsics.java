package dev.culebra.bytecode;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The JDK's static methods on primitives that are instructions or math routines. All others are inlined. */
final class Intrinsics {
    private Intrinsics() {}

    /** Null if the call is not one of them. */
    static @Nullable Value call(Builder b, Instruction call, Object[] arguments) {
        if (arguments.length == 0 || !call.owner.startsWith("java/lang/") || call.parameters.contains("L")) return null;
        Value[] x = Arrays.copyOf(arguments, arguments.length, Value[].class);
        return switch (call.owner) {
            case "java/lang/Math" -> {
                if (call.name.equals("copySign")) yield copySign(b, x[0], x[1]);
                yield InexactMath.isCalledBy(call) ? routine(b, call.name, x) : exact(b, call.name, x);
            }
            case "java/lang/StrictMath" -> exact(b, call.name, x);
            case "java/lang/Integer", "java/lang/Long" -> onIntegers(b, call.name, x);
            case "java/lang/Float", "java/lang/Double" -> onFloats(b, call.name, x);
            default -> null;
        };
    }

    private static Value routine(Builder b, String name, Value[] x) {
        // HotSpot squares too.
        if (name.equals("pow") && x[1].isConstant(Double.doubleToRawLongBits(2))) return b.op(Op.MUL, x[0], x[0]);
        return b.call(MathRoutines.get(name), x);
    }

    static Value remainder(Builder b, Object[] operands) {
        Value dividend = (Value) operands[0];
        String descriptor = dividend.type == Type.F32 ? "(FF)F" : "(DD)D";
        return b.call(MathRoutines.get("remainder", descriptor), dividend, (Value) operands[1]);
    }

    private static @Nullable Value exact(Builder b, String name, Value[] x) {
        return switch (name) {
            case "abs" -> b.op(Op.ABS, x);
            case "min" -> b.op(Op.MIN, x);
            case "max" -> b.op(Op.MAX, x);
            case "sqrt" -> b.op(Op.SQRT, x);
            case "fma" -> b.op(Op.FMA, x);
            case "floor" -> b.op(Op.FLOOR, x);
            case "ceil" -> b.op(Op.CEIL, x);
            case "rint" -> b.op(Op.RINT, x);
            case "round" -> round(b, x[0]);
            case "multiplyHigh" -> b.op(Op.MUL_HIGH, x);
            case "unsignedMultiplyHigh" -> b.op(Op.MUL_HIGH_UNSIGNED, x);
            default -> null;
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

    private static @Nullable Value onIntegers(Builder b, String name, Value[] x) {
        Kind kind = x[0].type.kind;
        return switch (name) {
            case "min", "max" -> exact(b, name, x);
            case "sum" -> b.op(Op.ADD, x);
            case "bitCount" -> b.convert(Op.CONVERT, Kind.I32, b.op(Op.BIT_COUNT, x));
            case "numberOfLeadingZeros" -> b.convert(Op.CONVERT, Kind.I32, b.op(Op.LEADING_ZEROS, x));
            case "numberOfTrailingZeros" -> b.convert(Op.CONVERT, Kind.I32, b.op(Op.TRAILING_ZEROS, x));
            case "reverseBytes" -> b.op(Op.REVERSE_BYTES, x);
            case "rotateLeft" -> b.op(Op.ROTATE_LEFT, x[0], b.convert(Op.CONVERT, kind, x[1]));
            case "rotateRight" -> b.op(Op.ROTATE_LEFT, x[0], b.convert(Op.CONVERT, kind, b.op(Op.NEG, x[1])));
            case "compress" -> b.op(Op.COMPRESS_BITS, x);
            case "expand" -> b.op(Op.EXPAND_BITS, x);
            case "toUnsignedLong" -> b.convert(Op.ZERO_EXTEND, Kind.I64, x[0]);
            default -> null;
        };
    }

    private static @Nullable Value onFloats(Builder b, String name, Value[] x) {
        return switch (name) {
            case "min", "max" -> exact(b, name, x);
            case "sum" -> b.op(Op.ADD, x);
            case "isNaN" -> b.op(Op.SELECT, b.op(Op.NE, x[0], x[0]), b.i32(1), b.i32(0));
            case "floatToRawIntBits" -> b.convert(Op.BITCAST, Kind.I32, x[0]);
            case "doubleToRawLongBits" -> b.convert(Op.BITCAST, Kind.I64, x[0]);
            case "intBitsToFloat" -> b.convert(Op.BITCAST, Kind.F32, x[0]);
            case "longBitsToDouble" -> b.convert(Op.BITCAST, Kind.F64, x[0]);
            case "float16ToFloat" -> b.convert(Op.FROM_FLOAT16, Kind.F32, x[0]);
            case "floatToFloat16" -> b.convert(Op.TO_FLOAT16, Kind.I32, x[0]);
            default -> null;
        };
    }

    private static Value copySign(Builder b, Value magnitude, Value sign) {
        Kind bits = magnitude.type == Type.F32 ? Kind.I32 : Kind.I64;
        long signBit = bits == Kind.I32 ? Integer.MIN_VALUE : Long.MIN_VALUE;
        Value rest = b.op(Op.AND, b.convert(Op.BITCAST, bits, magnitude), ~signBit);
        Value joined = b.op(Op.OR, rest, b.op(Op.AND, b.convert(Op.BITCAST, bits, sign), signBit));
        return b.convert(Op.BITCAST, magnitude.type.kind, joined);
    }
}
