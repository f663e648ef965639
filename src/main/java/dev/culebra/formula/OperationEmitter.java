package dev.culebra.formula;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.Locale;

/**
 * Emits the IR for one {@link Operation}. A comparison gives a boolean, which becomes 1 or 0 only where a number is
 * needed, so that {@code a < b and b < c} stays in the mask registers.
 */
final class OperationEmitter {
    /** Up to here, a whole power is faster as a product than as a call. */
    private static final int MAX_PRODUCT = 16;

    private final Builder b;
    private final MathFunctions functions;
    private final DoubleBits doubles;

    OperationEmitter(Builder builder, MathFunctions functions) {
        this.b = builder;
        this.functions = functions;
        this.doubles = new DoubleBits(builder);
    }

    /** Tells whether a power with this exponent needs no call. */
    static boolean isFixedExponent(double n) {
        return n == -1 || n == 0.5 || (n >= 0 && n <= MAX_PRODUCT && n == Math.rint(n));
    }

    /** Returns a value that was read from a column as a double. */
    Value asDouble(Value value, ColumnType column) {
        Value number = column == ColumnType.BOOLEANS ? b.op(Op.MIN, value, 1) : value;
        return number.type.kind == Kind.F64 ? number : b.convert(Op.CONVERT, Kind.F64, number);
    }

    /** Returns the value as a double, with 1 for true and 0 for false. */
    Value number(Value value) {
        return value.type.isBool() ? b.op(Op.SELECT, value, b.f64(1), b.f64(0)) : value;
    }

    /** Returns the value as a boolean, which is true for any number but zero. */
    Value condition(Value value) {
        return value.type.isBool() ? value : b.op(Op.NE, value, b.f64(0));
    }

    Value apply(Operation operation, Value[] operands) {
        return switch (operation) {
            case NOT -> b.op(Op.NOT, condition(operands[0]));
            case AND -> b.op(Op.AND, condition(operands[0]), condition(operands[1]));
            case OR -> b.op(Op.OR, condition(operands[0]), condition(operands[1]));
            case IF, BRANCH -> b.op(Op.SELECT, condition(operands[0]), number(operands[1]), number(operands[2]));
            default -> {
                Value[] numbers = new Value[operands.length];
                for (int k = 0; k < numbers.length; k++) numbers[k] = number(operands[k]);
                yield onNumbers(operation, numbers);
            }
        };
    }

    /** Emits what a long loses as a double. Each half of it, set into the fraction of a power of two, is exact. */
    Value roundingError(Value whole) {
        double upperBias = 0x1p84 + 0x1p63;
        Value upperBits = b.op(Op.XOR, b.op(Op.USHR, whole, Integer.SIZE), Double.doubleToRawLongBits(upperBias));
        Value lowerBits = b.op(Op.OR, b.op(Op.AND, whole, 0xFFFF_FFFFL), Double.doubleToRawLongBits(0x1p52));
        Value upper = b.op(Op.SUB, doubles.fromBits(upperBits), b.f64(upperBias));
        Value lower = b.op(Op.SUB, doubles.fromBits(lowerBits), b.f64(0x1p52));
        return b.op(Op.SUB, lower, b.op(Op.SUB, b.op(Op.ADD, upper, lower), upper));
    }

    private Value onNumbers(Operation operation, Value[] args) {
        if (operation.instruction != null) return b.op(operation.instruction, args);
        Value x = args[0];
        return switch (operation) {
            case PAIR -> x;
            case FIXED_POWER -> power(x, Double.longBitsToDouble(args[1].imm));
            case FLOOR_DIV -> floorDiv(x, args[1]);
            case FLOOR_MOD -> floorMod(x, args[1]);
            case IEEE_REMAINDER -> ieeeRemainder(x, args[1]);
            case GREATER -> b.op(Op.LT, args[1], x);
            case GREATER_OR_EQUAL -> b.op(Op.LE, args[1], x);
            case SIGN -> b.op(Op.SELECT, b.op(Op.LT, b.f64(0), b.op(Op.ABS, x)), doubles.withSignOf(x, b.f64(1)), x);
            case COPY_SIGN ->
                doubles.withSignOf(b.op(Op.SELECT, b.op(Op.NE, args[1], args[1]), b.f64(1), args[1]), b.op(Op.ABS, x));
            case CLAMP -> b.op(Op.MIN, b.op(Op.MAX, x, args[1]), args[2]);
            case TRUNC -> truncate(x);
            // Adding 0.5 itself would round 0.49999999999999994 up.
            case ROUND -> truncate(b.op(Op.ADD, x, doubles.withSignOf(x, b.f64(Math.nextDown(0.5)))));
            case DEGREES -> b.op(Op.MUL, x, b.f64(Math.toDegrees(1)));
            case RADIANS -> b.op(Op.MUL, x, b.f64(Math.toRadians(1)));
            case ULP -> doubles.ulp(x);
            case NEXT_UP -> doubles.nextUp(x);
            case NEXT_DOWN -> doubles.nextDown(x);
            case NEXT_AFTER -> doubles.nextAfter(x, args[1]);
            case GET_EXPONENT -> doubles.exponent(x);
            case SCALB -> doubles.scalb(x, args[1]);
            case LOG2 -> log2(x);
            default -> call(operation, args);
        };
    }

    private Value call(Operation operation, Value... args) {
        return b.call(functions.named(operation.name().toLowerCase(Locale.ROOT)), args);
    }

    private Value truncate(Value x) {
        return doubles.withSignOf(x, b.op(Op.FLOOR, b.op(Op.ABS, x)));
    }

    private Value floorDiv(Value x, Value y) {
        Value quotient = b.op(Op.FLOOR, b.op(Op.DIV, x, y));
        Value rest = b.op(Op.FMA, b.op(Op.NEG, quotient), y, x);
        return b.op(Op.ADD, quotient, b.op(Op.SELECT, haveOppositeSigns(rest, y), b.f64(-1), b.f64(0)));
    }

    private Value floorMod(Value x, Value y) {
        Value rest = call(Operation.REMAINDER, x, y);
        return b.op(Op.ADD, rest, b.op(Op.SELECT, haveOppositeSigns(rest, y), y, b.f64(0)));
    }

    private Value haveOppositeSigns(Value x, Value y) {
        Value zero = b.f64(0);
        return b.op(
                Op.OR,
                b.op(Op.AND, b.op(Op.LT, x, zero), b.op(Op.LT, zero, y)),
                b.op(Op.AND, b.op(Op.LT, y, zero), b.op(Op.LT, zero, x)));
    }

    /**
     * The remainder by twice the divisor leaves an even quotient. Taking the divisor off it once or twice more is
     * exact, and a tie keeps the even quotient.
     */
    private Value ieeeRemainder(Value x, Value y) {
        Value divisor = b.op(Op.ABS, y);
        Value rest = call(Operation.REMAINDER, b.op(Op.ABS, x), b.op(Op.ADD, divisor, divisor));
        Value once = b.op(Op.SUB, rest, divisor);
        Value takesOne = b.op(Op.LT, divisor, b.op(Op.ADD, rest, rest));
        Value takesTwo = b.op(Op.LE, divisor, b.op(Op.ADD, once, once));
        Value reduced = b.op(Op.SELECT, takesTwo, b.op(Op.SUB, once, divisor), once);
        return b.op(Op.MUL, b.op(Op.SELECT, takesOne, reduced, rest), doubles.withSignOf(x, b.f64(1)));
    }

    private Value log2(Value x) {
        Value near = b.op(Op.MUL, call(Operation.LOG, x), b.f64(Operation.LOG2_OF_E));
        Value isPowerOfTwo = b.op(Op.EQ, b.op(Op.AND, doubles.bits(x), Operation.FRACTION_BITS), 0);
        return b.op(Op.SELECT, isPowerOfTwo, b.op(Op.RINT, near), near);
    }

    /** Each form keeps {@link Math#pow}'s special cases and its bound of 1 ulp. */
    private Value power(Value x, double n) {
        if (n == 0) return b.f64(1);
        if (n == 1) return x;
        if (n == 2) return b.op(Op.MUL, x, x);
        if (n == -1) return b.op(Op.DIV, b.f64(1), x);
        if (n == 0.5) {
            Value root = b.op(Op.ABS, b.op(Op.SQRT, x));
            Value isBottom = b.op(Op.EQ, x, b.f64(Double.NEGATIVE_INFINITY));
            return b.op(Op.SELECT, isBottom, b.f64(Double.POSITIVE_INFINITY), root);
        }
        return product(x, (int) n);
    }

    /**
     * A plain product of n factors would be off by up to n - 1 roundings. Here {@code low} carries what the roundings
     * of {@code high} lost, which FMA gives exactly, and the sum is rounded once.
     */
    private Value product(Value x, int n) {
        Value high = b.op(Op.MUL, x, x);
        Value low = b.op(Op.FMA, x, x, b.op(Op.NEG, high));
        for (int k = 3; k < n; k++) {
            Value next = b.op(Op.MUL, high, x);
            low = b.op(Op.FMA, low, x, b.op(Op.FMA, high, x, b.op(Op.NEG, next)));
            high = next;
        }
        Value plain = b.op(Op.MUL, high, x);
        Value correction = b.op(Op.MUL, low, x);
        // It is not small at zero, after overflow, or for a NaN; there the plain product is the answer.
        Value isSmall = b.op(Op.LT, b.op(Op.ABS, correction), b.op(Op.ABS, plain));
        return b.op(Op.SELECT, isSmall, b.op(Op.FMA, high, x, correction), plain);
    }
}
