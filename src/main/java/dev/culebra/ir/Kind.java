package dev.culebra.ir;

/**
 * What one lane holds. A lane's <em>bits</em> are a {@code long}: 0 or 1 for a boolean, and sign-extended for every
 * number of under 64 bits.
 */
public enum Kind {
    VOID(0),
    BOOL(1),
    I32(32),
    I64(64),
    F32(32),
    F64(64),
    /** The <em>narrow</em> kinds exist only in vectors. */
    I8(8),
    I16(16);

    public final int bits;

    Kind(int bits) {
        this.bits = bits;
    }

    /** Tells whether it is one of the integers that Java computes with. A narrow kind is not. */
    public boolean isInteger() {
        return this == I32 || this == I64;
    }

    public boolean isNarrow() {
        return this == I8 || this == I16;
    }

    /** Gives the integers of 8, 16, 32 or 64 bits. */
    public static Kind integers(int bits) {
        return bits == 8 ? I8 : bits == 16 ? I16 : bits == 32 ? I32 : I64;
    }

    public boolean isFloat() {
        return this == F32 || this == F64;
    }

    /** Gives the least integer of this width, which is also the sign of a float. */
    public long min() {
        return -1L << (bits - 1);
    }

    /** Gives the greatest integer of this width. */
    public long max() {
        return ~min();
    }

    /** Fills 64 bits with copies of a lane. */
    public long repeat(long lane) {
        long ones = -1L >>> -bits;
        return (lane & ones) * Long.divideUnsigned(-1, ones);
    }

    /** Cuts {@code raw} down to a lane's bits. */
    public long normalize(long raw) {
        return bits <= 1 ? raw & 1 : raw << -bits >> -bits;
    }
}
