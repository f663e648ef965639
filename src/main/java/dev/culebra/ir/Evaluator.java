package dev.culebra.ir;

/** What each lane-wise op computes, on one lane's bits. The folder and the interpreter share it. */
public final class Evaluator {
    private Evaluator() {}

    /**
     * Computes one lane. {@code from} is the kind of the last operand, and {@code to} the result's. Operands that are
     * absent are ignored.
     */
    public static long evaluate(Op op, Kind to, Kind from, long a, long b, long c) {
        return to.normalize(
                switch (op) {
                    case SELECT -> a != 0 ? b : c;
                    case BITCAST -> a;
                    case CONVERT -> from.isFloat() ? fromDouble(to, toDouble(from, a)) : fromLong(to, a);
                    default -> from.isFloat() ? floating(op, from, a, b, c) : integral(op, from, a, b);
                });
    }

    private static long integral(Op op, Kind kind, long a, long b) {
        boolean wide = kind == Kind.I64;
        long ones = -1L >>> -kind.bits;
        long unsignedA = a & ones;
        long unsignedB = b & ones;
        int count = (int) b & (kind.bits - 1);
        return switch (op) {
            case ADD -> a + b;
            case SUB -> a - b;
            case MUL -> a * b;
            case DIV -> a / b;
            case REM -> a % b;
            case MUL_HIGH -> wide ? Math.multiplyHigh(a, b) : (a * b) >> kind.bits;
            case MUL_HIGH_UNSIGNED -> wide ? Math.unsignedMultiplyHigh(a, b) : (unsignedA * unsignedB) >>> kind.bits;
            case NEG -> -a;
            case ABS -> Math.abs(a);
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case MIN_UNSIGNED -> Math.min(unsignedA, unsignedB);
            case MAX_UNSIGNED -> Math.max(unsignedA, unsignedB);
            case ADD_SATURATED -> Math.clamp(a + b, kind.min(), kind.max());
            case ADD_SATURATED_UNSIGNED -> Math.min(unsignedA + unsignedB, ones);
            case SUB_SATURATED -> Math.clamp(a - b, kind.min(), kind.max());
            case SUB_SATURATED_UNSIGNED -> Math.max(unsignedA - unsignedB, 0);
            case AVERAGE_UNSIGNED -> (unsignedA + unsignedB + 1) >> 1;
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case NOT -> ~a;
            case SHL -> a << count;
            case SHR -> a >> count;
            case USHR -> unsignedA >>> count;
            case ROTATE_LEFT -> wide ? Long.rotateLeft(a, count) : Integer.rotateLeft((int) a, count);
            case BIT_COUNT -> Long.bitCount(unsignedA);
            case LEADING_ZEROS -> wide ? Long.numberOfLeadingZeros(a) : Integer.numberOfLeadingZeros((int) a);
            case TRAILING_ZEROS -> wide ? Long.numberOfTrailingZeros(a) : Integer.numberOfTrailingZeros((int) a);
            case REVERSE_BYTES -> wide ? Long.reverseBytes(a) : Integer.reverseBytes((int) a);
            case COMPRESS_BITS -> Long.compress(unsignedA, unsignedB);
            case EXPAND_BITS -> Long.expand(unsignedA, unsignedB);
            case EQ -> bit(a == b);
            case NE -> bit(a != b);
            case LT -> bit(a < b);
            case LE -> bit(a <= b);
            case BELOW -> bit(Long.compareUnsigned(a, b) < 0);
            case ZERO_EXTEND -> unsignedA;
            case SIGN_EXTEND_8 -> (byte) a;
            case SIGN_EXTEND_16 -> (short) a;
            case FROM_FLOAT16 -> Float.floatToRawIntBits(Float.float16ToFloat((short) a));
            default -> throw new IllegalArgumentException(op + " does not take integers");
        };
    }

    /** Floats are computed as doubles: rounding twice is exact for all of these but {@code fma}. */
    private static long floating(Op op, Kind kind, long a, long b, long c) {
        double x = toDouble(kind, a);
        double y = toDouble(kind, b);
        double z = toDouble(kind, c);
        long sign = kind.min();
        return switch (op) {
            case ADD -> fromDouble(kind, x + y);
            case SUB -> fromDouble(kind, x - y);
            case MUL -> fromDouble(kind, x * y);
            case DIV -> fromDouble(kind, x / y);
            case NEG -> a ^ sign;
            case ABS -> a & ~sign;
            case MIN -> fromDouble(kind, Math.min(x, y));
            case MAX -> fromDouble(kind, Math.max(x, y));
            case SQRT -> fromDouble(kind, Math.sqrt(x));
            case FMA ->
                fromDouble(kind, kind == Kind.F64 ? Math.fma(x, y, z) : Math.fma((float) x, (float) y, (float) z));
            case FLOOR -> fromDouble(kind, Math.floor(x));
            case CEIL -> fromDouble(kind, Math.ceil(x));
            case RINT -> fromDouble(kind, Math.rint(x));
            case EQ -> bit(x == y);
            case NE -> bit(x != y);
            case LT -> bit(x < y);
            case LE -> bit(x <= y);
            case TO_FLOAT16 -> Float.floatToFloat16((float) x);
            default -> throw new IllegalArgumentException(op + " does not take floats");
        };
    }

    /** Gives the number that the bits of a float or double stand for. */
    public static double toDouble(Kind kind, long bits) {
        return kind == Kind.F64 ? Double.longBitsToDouble(bits) : Float.intBitsToFloat((int) bits);
    }

    /** Gives the bits of a number after Java's cast to a numeric kind. */
    public static long fromDouble(Kind kind, double value) {
        if (kind == Kind.F64) return Double.doubleToRawLongBits(value);
        if (kind == Kind.F32) return Float.floatToRawIntBits((float) value);
        return kind == Kind.I64 ? (long) value : (int) value;
    }

    private static long fromLong(Kind kind, long value) {
        if (kind == Kind.F64) return Double.doubleToRawLongBits((double) value);
        return kind == Kind.F32 ? Float.floatToRawIntBits((float) value) : value;
    }

    private static long bit(boolean truth) {
        return truth ? 1 : 0;
    }
}
