package dev.culebra.ir;

/**
 * Where an access may point. Java's types keep most regions apart. In the region of an array type, a slot holds a whole
 * array, so two slots are the same memory or share none.
 */
public enum Region {
    BOOLEANS,
    BYTES,
    SHORTS,
    CHARS,
    INTS,
    LONGS,
    FLOATS,
    DOUBLES,
    /** A segment or buffer: it may be a view of any array, or of part of another segment. */
    RAW,
    /** The frame or a local: nothing bound can point there. */
    PRIVATE,
    /** Never written while the code runs. */
    CONSTANT;

    /** Whether a store to one of the two can change what is in the other. */
    public boolean mayOverlap(Region other) {
        if (this == CONSTANT || other == CONSTANT) return false;
        if (this == PRIVATE || other == PRIVATE) return this == other;
        return this == other || this == RAW || other == RAW;
    }
}
