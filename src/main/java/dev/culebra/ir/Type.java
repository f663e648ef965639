package dev.culebra.ir;

import java.util.Locale;

/**
 * A kind and a number of lanes. A vector fits one register; a vector of booleans is a mask. Compare with {@code ==}.
 */
public final class Type {
    public static final int MAX_LANES = 64;

    /** Some ops treat a vector as blocks of this many bits, between which nothing moves: see {@link Op#ZIP}. */
    public static final int BLOCK_BITS = 128;

    private static final Type[][] ALL = all();

    public static final Type VOID = of(Kind.VOID, 1);
    public static final Type BOOL = of(Kind.BOOL, 1);
    public static final Type I32 = of(Kind.I32, 1);
    public static final Type I64 = of(Kind.I64, 1);
    public static final Type F32 = of(Kind.F32, 1);
    public static final Type F64 = of(Kind.F64, 1);

    public final Kind kind;
    public final int lanes;

    private Type(Kind kind, int lanes) {
        this.kind = kind;
        this.lanes = lanes;
    }

    /** Gives the type with one lane of a kind, or a power of two from 4 to 64. */
    public static Type of(Kind kind, int lanes) {
        return ALL[kind.ordinal()][Integer.numberOfTrailingZeros(lanes)];
    }

    private static Type[][] all() {
        Type[][] all = new Type[Kind.values().length][Integer.numberOfTrailingZeros(MAX_LANES) + 1];
        for (Kind kind : Kind.values()) {
            Type[] row = all[kind.ordinal()];
            for (int log = 0; log < row.length; log++) row[log] = new Type(kind, 1 << log);
        }
        return all;
    }

    public Type withKind(Kind other) {
        return of(other, lanes);
    }

    public Type withLanes(int count) {
        return of(kind, count);
    }

    public Type scalar() {
        return of(kind, 1);
    }

    public boolean isVector() {
        return lanes > 1;
    }

    public boolean isBool() {
        return kind == Kind.BOOL;
    }

    public boolean isInteger() {
        return kind.isInteger();
    }

    public boolean isNarrow() {
        return kind.isNarrow();
    }

    /** Gives how many bits all its lanes have together. */
    public int bits() {
        return lanes * kind.bits;
    }

    /** Gives the vector of another kind that has as many bits in all. */
    public Type resliced(Kind other) {
        return of(other, bits() / other.bits);
    }

    public boolean isFloat() {
        return kind.isFloat();
    }

    @Override
    public String toString() {
        String name = kind.name().toLowerCase(Locale.ROOT);
        return lanes == 1 ? name : name + "x" + lanes;
    }
}
