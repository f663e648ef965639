package dev.culebra.ir;

/**
 * The 8-byte words through which Java and a running program talk. Each place is a word's index. The frame is aligned
 * to 64 bytes. A value is written as its lane's bits, but only the low half of a 32-bit value or a boolean counts.
 */
public final class Frame {
    /** A status: the entry function returned. A status of 0 or more is the number of an exit. */
    public static final int RETURNED = -1;
    /** A status: the program ran out of fuel, and waits to be resumed. */
    public static final int POLLED = -2;
    /** A status: recursion reached the stack's limit. */
    public static final int OVERFLOWED = -3;

    /** The units of fuel at each start and resumption: well under a millisecond of work. See {@link Op#SPEND}. */
    public static final int FUEL = 1 << 20;

    public static final int MAX_OUTPUTS = 128;
    public static final int MAX_SLOTS = 80;
    public static final int MAX_INPUTS = 2048;
    public static final int PARTIAL_SUMS = 32;

    /** What the entry function returned. */
    public static final int RESULT = 0;
    /** The lowest address that the stack may reach. */
    public static final int STACK_LIMIT = 1;
    /** Six words for the back end's own use. */
    public static final int RESERVED = 2;
    /** The partial sums of the outermost {@code sumDouble}, where Java can finish a block that native code left. */
    public static final int SUMS = 8;

    /**
     * A slot that holds a nested array has no address, or that of a table with a word for each row. A word that is not 0
     * is the address of the row's elements, and a fetch may take it without leaving. This word there is the row's length.
     */
    public static final int MIRRORED_LENGTH = -2;
    /** As {@link #MIRRORED_LENGTH}, for its size. */
    public static final int MIRRORED_SIZE = -1;

    private static final int OUTPUTS = SUMS + PARTIAL_SUMS;
    private static final int SLOTS = OUTPUTS + MAX_OUTPUTS;
    /** The distance between two slots' entries, in words. */
    public static final int SLOT_WORDS = 4;

    private static final int INPUTS = SLOTS + MAX_SLOTS * SLOT_WORDS;
    public static final int WORDS = INPUTS + MAX_INPUTS;

    private Frame() {}

    public static int input(int index) {
        return INPUTS + index;
    }

    /** The values that an exit hands out, in order. */
    public static int output(int index) {
        return OUTPUTS + index;
    }

    /** Written by the entry stub, at each start and resumption. */
    public static int base(int slot) {
        return SLOTS + slot * SLOT_WORDS;
    }

    /** Written by Java; see {@link Op#LENGTH}. */
    public static int length(int slot) {
        return base(slot) + 1;
    }

    /** Written by Java; see {@link Op#SIZE}. */
    public static int size(int slot) {
        return base(slot) + 2;
    }
}
