package dev.culebra.ir;

/**
 * What one lane holds. A lane's <em>bits</em> are a {@code long}: 0 or 1 for a boolean, and sign-extended for both
 * 32-bit kinds.
 */
public enum Kind {
    VOID(0),
    BOOL(1),
    I32(32),
    I64(64),
    F32(32),
    F64(64);

    public final int bits;

    Kind(int bits) {
        this.bits = bits;
    }

    public boolean isInteger() {
        return this == I32 || this == I64;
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

    /** Cuts {@code raw} down to a lane's bits. */
    public long normalize(long raw) {
        return bits == 64 ? raw : bits == 32 ? (int) raw : raw & 1;
    }
}
