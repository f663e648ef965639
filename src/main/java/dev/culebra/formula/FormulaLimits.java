package dev.culebra.formula;

/** The limits that keep small the time, memory and stack that any text can take. */
public final class FormulaLimits {
    /** The text may have this many characters. */
    public static final int LENGTH = 1_000_000;

    /** This many brackets, calls and operators may wait for their right side at once. It bounds all recursion. */
    public static final int NESTING = 500;

    /** A formula may have this many numbers, variables and operations, counting a function's body for each call. */
    public static final int STEPS = 200_000;

    /** A formula may have this many aggregates, counting a function's body for each call. */
    public static final int AGGREGATES = 1000;

    /** Keeping whole numbers exact may turn the steps into this many. */
    public static final int EXACT_STEPS = 10 * STEPS;

    /** A tape of this {@link Tape#weight} compiles in a second or two. A heavier one is evaluated in Java. */
    public static final int COMPILED_WEIGHT = 65_536;

    private FormulaLimits() {}
}
