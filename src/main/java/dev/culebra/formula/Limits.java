package dev.culebra.formula;

/** What keeps the time, memory and stack that any text can take small. */
public final class Limits {
    /** Characters of text. */
    public static final int LENGTH = 1_000_000;

    /** Brackets, calls and operators that wait for their right side at once. Only this is ever recursed over. */
    public static final int NESTING = 500;

    /** Numbers, variables and operations, with a function's body counted again for each call. */
    public static final int STEPS = 200_000;

    /**
     * The {@link Tape#weight} that is compiled, which takes a second or two. A heavier formula is evaluated in Java.
     */
    public static final int COMPILED_WEIGHT = 65_536;

    private Limits() {}
}
