package dev.culebra.formula;

import dev.culebra.ir.Access;
import dev.culebra.ir.Element;
import dev.culebra.ir.Region;

/** How the values of one variable are stored. */
public enum ColumnType {
    DOUBLES(Element.F64, Region.DOUBLES, NumberType.DOUBLE, double.class),
    FLOATS(Element.F32, Region.FLOATS, NumberType.DOUBLE, float.class),
    LONGS(Element.I64, Region.LONGS, NumberType.LONG, long.class),
    INTS(Element.I32, Region.INTS, NumberType.INT, int.class),
    SHORTS(Element.I16, Region.SHORTS, NumberType.INT, short.class),
    CHARS(Element.U16, Region.CHARS, NumberType.INT, char.class),
    BYTES(Element.I8, Region.BYTES, NumberType.INT, byte.class),
    /** Each row is a byte, and any but zero stands for 1. */
    BOOLEANS(Element.U8, Region.BYTES, NumberType.INT, boolean.class),

    // One number serves every row.
    ONE_DOUBLE(NumberType.DOUBLE),
    ONE_INT(NumberType.INT),
    ONE_LONG(NumberType.LONG),

    /** No step reads the variable. */
    UNUSED(NumberType.DOUBLE);

    /** Columns share memory with the output only as arrays can, row for row. So a segment counts as an array. */
    @SuppressWarnings("ImmutableEnumChecker") // An access is a record of enums and ints.
    final Access access;

    final NumberType numbers;

    /** This is the type of an element, or {@code void} if the column has no memory. */
    public final Class<?> primitive;

    ColumnType(Element element, Region region, NumberType numbers, Class<?> primitive) {
        this.access = Access.indexed(element, region);
        this.numbers = numbers;
        this.primitive = primitive;
    }

    ColumnType(NumberType numbers) {
        this(Element.F64, Region.CONSTANT, numbers, void.class);
    }

    /** Returns the type of a column of such elements, or {@link #UNUSED} if there is none. */
    static ColumnType holding(Class<?> element) {
        for (ColumnType type : values()) if (type.primitive == element) return type;
        return UNUSED;
    }

    public boolean hasMemory() {
        return primitive != void.class;
    }

    boolean isScalar() {
        return !hasMemory() && this != UNUSED;
    }

    /** Returns the size of one row in memory. */
    public int bytes() {
        return access.scale();
    }
}
