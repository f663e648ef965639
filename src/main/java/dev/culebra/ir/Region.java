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
    /** Heap memory seen as another type: it may be any array, or a part of one. All of its slot can be read. */
    VIEW,
    /**
     * A segment or buffer that may be native. It may overlap what a {@link #VIEW} may, but its size proves nothing: any
     * page that the program does not touch may be unmapped.
     */
    RAW,
    /** A column of staged data: a whole array of the access's elements, in a constant slot that shares its memory with no other. */
    STAGED,
    /** The frame or a local: nothing bound can point there. */
    PRIVATE,
    /** This memory is never written while the code runs. */
    CONSTANT;

    /** No system protects memory in smaller pieces than this. */
    public static final int PAGE_BYTES = 4096;

    /** Tells whether its slots may start anywhere in any array, so that two of them may overlap in part. */
    public boolean isUntyped() {
        return this == VIEW || this == RAW;
    }

    /** Tells whether a load that is in bounds may still kill the process, unless the program itself would make it. */
    public boolean mayFault() {
        return this == RAW;
    }

    /** Tells whether a store to one of the two can change what is in the other. */
    public boolean mayOverlap(Region other) {
        if (this == CONSTANT || other == CONSTANT) return false;
        if (this == PRIVATE || other == PRIVATE || this == STAGED || other == STAGED) return this == other;
        return this == other || isUntyped() || other.isUntyped();
    }
}
