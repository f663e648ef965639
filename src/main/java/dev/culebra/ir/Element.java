package dev.culebra.ir;

/**
 * How a lane lies in memory, little-endian. A narrow one is widened to an I32 when loaded, and cut when stored, unless
 * the vector's own lanes are that narrow.
 */
public enum Element {
    I8(Kind.I32, 1),
    U8(Kind.I32, 1),
    I16(Kind.I32, 2),
    U16(Kind.I32, 2),
    I32(Kind.I32, 4),
    I64(Kind.I64, 8),
    F32(Kind.F32, 4),
    F64(Kind.F64, 8);

    public final Kind kind;
    public final int bytes;

    Element(Kind kind, int bytes) {
        this.kind = kind;
        this.bytes = bytes;
    }

    /** Gives what a load gives after a store of a lane's bits. */
    public long cut(long bits) {
        return switch (this) {
            case I8 -> (byte) bits;
            case U8 -> bits & 0xff;
            case I16 -> (short) bits;
            case U16 -> bits & 0xffff;
            default -> kind.normalize(bits);
        };
    }

    /** Gives the element that holds all of a numeric kind. */
    public static Element of(Kind kind) {
        return switch (kind) {
            case I8 -> I8;
            case I16 -> I16;
            case I32 -> I32;
            case I64 -> I64;
            case F32 -> F32;
            case F64 -> F64;
            case VOID, BOOL -> throw new IllegalArgumentException(kind + " is not a number");
        };
    }
}
