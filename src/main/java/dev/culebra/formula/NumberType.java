package dev.culebra.formula;

/** Which numbers a variable can hold in one evaluation. That decides how much work exact results take. */
enum NumberType {
    DOUBLE,
    /** Whole numbers within 32 bits, which a double holds exactly. */
    INT,
    /** Whole numbers within 64 bits, which a double may have to round. */
    LONG
}
