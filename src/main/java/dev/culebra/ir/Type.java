package dev.culebra.ir;

import java.util.Locale;

/**
 * A kind and a number of lanes. A vector fits one register; a vector of booleans is a mask. Compare with {@code ==}.
 */
public final class Type {
    public static final int MAX_LANES = 16;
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

    /** Gives the type with 1, 4, 8 or 16 lanes of a kind. */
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

    public boolean isFloat() {
        return kind.isFloat();
    }

    @Override
    public String toString() {
        String name = kind.name().toLowerCase(Locale.ROOT);
        return lanes == 1 ? name : name + "x" + lanes;
    }
}
