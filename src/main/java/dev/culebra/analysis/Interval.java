package dev.culebra.analysis;

import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;

/**
 * The integers from {@code low} to {@code high}, both included, and how ops map them. An op that may wrap gives all.
 */
public record Interval(long low, long high) {
    private static final Interval INTS = new Interval(Integer.MIN_VALUE, Integer.MAX_VALUE);
    private static final Interval LONGS = new Interval(Long.MIN_VALUE, Long.MAX_VALUE);

    public static Interval all(Kind kind) {
        return kind == Kind.I32 ? INTS : LONGS;
    }

    public static Interval of(Element element) {
        return switch (element) {
            case I8 -> new Interval(Byte.MIN_VALUE, Byte.MAX_VALUE);
            case I16 -> new Interval(Short.MIN_VALUE, Short.MAX_VALUE);
            case U8, U16 -> new Interval(0, element.cut(-1));
            default -> all(element.kind);
        };
    }

    public boolean isWithin(Interval other) {
        return low >= other.low && high <= other.high;
    }

    public Interval union(Interval other) {
        return new Interval(Math.min(low, other.low), Math.max(high, other.high));
    }

    /** Intersects with a range. Only code that cannot run has an empty intersection, and there any interval will do. */
    public Interval meet(long atLeast, long atMost) {
        long from = Math.max(low, atLeast);
        long to = Math.min(high, atMost);
        return from > to || (from == low && to == high) ? this : new Interval(from, to);
    }

    /** This if it fits a kind, which is to say that nothing wrapped; else all of the kind. */
    Interval in(Kind kind) {
        return isWithin(all(kind)) ? this : all(kind);
    }

    /** Tells whether adding any two members stays within a kind. */
    boolean addsExactly(Interval other, Kind kind) {
        return (other.low >= 0 || low >= kind.min() - other.low)
                && (other.high <= 0 || high <= kind.max() - other.high);
    }

    /** Bounds the result of an op. For a unary op, {@code y} is {@code x}. */
    public static Interval apply(Op op, Kind kind, Interval x, Interval y) {
        Interval all = all(kind);
        return switch (op) {
            case ADD -> x.addsExactly(y, kind) ? new Interval(x.low + y.low, x.high + y.high) : all;
            case SUB -> y.low > kind.min() ? apply(Op.ADD, kind, x, new Interval(-y.high, -y.low)) : all;
            case NEG -> apply(Op.SUB, kind, new Interval(0, 0), x);
            case NOT -> new Interval(~x.high, ~x.low);
            case ABS -> x.low > kind.min() ? new Interval(Math.max(0, x.low), Math.max(-x.low, x.high)) : all;
            case MUL -> x.times(y.low, kind).union(x.times(y.high, kind));
            case DIV -> y.low > 0 ? x.over(y.low).union(x.over(y.high)) : all;
            case REM -> x.remainder(Math.max(Math.max(y.high, 1) - 1, ~y.low));
            case MIN -> new Interval(Math.min(x.low, y.low), Math.min(x.high, y.high));
            case MAX -> new Interval(Math.max(x.low, y.low), Math.max(x.high, y.high));
            case AND -> x.low < 0 && y.low < 0 ? all : new Interval(0, Math.min(x.maskLimit(), y.maskLimit()));
            case OR, XOR -> x.low < 0 || y.low < 0 ? all : new Interval(0, onesThrough(x.high | y.high));
            case SHL -> y.low == y.high && y.low >= 0 && y.low < kind.bits - 1 ? x.times(1L << y.low, kind) : all;
            case SHR, USHR ->
                x.shiftedRight(
                        y.isWithin(new Interval(0, kind.bits - 1)) ? y : new Interval(0, kind.bits - 1), op, kind);
            case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> new Interval(0, kind.bits);
            case SIGN_EXTEND_8 -> x.isWithin(of(Element.I8)) ? x : of(Element.I8);
            case SIGN_EXTEND_16 -> x.isWithin(of(Element.I16)) ? x : of(Element.I16);
            case CONVERT -> x.in(kind);
            case ZERO_EXTEND -> x.low >= 0 ? x : new Interval(0, 0xffffffffL);
            default -> all;
        };
    }

    private Interval times(long factor, Kind kind) {
        long a = low * factor;
        long b = high * factor;
        boolean isExact = Math.multiplyHigh(low, factor) == a >> 63 && Math.multiplyHigh(high, factor) == b >> 63;
        return isExact ? new Interval(Math.min(a, b), Math.max(a, b)).in(kind) : all(kind);
    }

    private Interval over(long divisor) {
        return new Interval(low / divisor, high / divisor);
    }

    private Interval remainder(long largest) {
        return new Interval(Math.max(Math.min(low, 0), -largest), Math.min(Math.max(high, 0), largest));
    }

    private long maskLimit() {
        return low >= 0 ? high : Long.MAX_VALUE;
    }

    public static long onesThrough(long bits) {
        return bits == 0 ? 0 : -1L >>> Long.numberOfLeadingZeros(bits);
    }

    private Interval shiftedRight(Interval count, Op op, Kind kind) {
        if (op == Op.USHR && low < 0) return count.low > 0 ? new Interval(0, kind.max() >> (count.low - 1)) : all(kind);
        return new Interval(
                Math.min(low >> count.low, low >> count.high), Math.max(high >> count.low, high >> count.high));
    }
}
