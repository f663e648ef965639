package dev.culebra.formula;

/** How the values of one variable are stored. */
public enum ColumnType {
    /** The column is a {@code double[]} or a segment. */
    DOUBLES,
    FLOATS,
    INTS,
    LONGS,
    /** One number serves every row. */
    SCALAR,
    /** The text never names the variable, so it needs no column. */
    UNUSED
}
