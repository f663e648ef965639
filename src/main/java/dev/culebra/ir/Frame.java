package dev.culebra.ir;

/**
 * The 8-byte words through which Java and a running program talk. Each place is a word's index. The frame is aligned
 * to 64 bytes. A value is written as its lane's bits, but only the low half of a 32-bit value or a boolean counts.
 */
public final class Frame {
    /** This status says that the entry function returned. A status of 0 or more is the number of an exit. */
    public static final int RETURNED = -1;
    /** This status says that the program ran out of fuel, and waits to be resumed. */
    public static final int POLLED = -2;
    /** This status says that recursion reached the stack's limit. */
    public static final int OVERFLOWED = -3;

    /**
     * A program gets this much fuel at each start and resumption, which is well under a millisecond of work. See {@link
     * Op#SPEND}.
     */
    public static final int FUEL = 1 << 20;

    public static final int MAX_OUTPUTS = 1024;
    public static final int MAX_SLOTS = 80;
    public static final int MAX_INPUTS = 2048;
    public static final int PARTIAL_SUMS = 32;

    /** This word holds what the entry function returned. */
    public static final int RESULT = 0;
    /** This word holds the lowest address that the stack may reach. */
    public static final int STACK_LIMIT = 1;
    /** Six words from here are for the back end's own use. */
    public static final int RESERVED = 2;
    /**
     * The partial sums of the outermost {@code sumDouble} start here, so that Java can finish what native code left.
     */
    public static final int SUMS = 8;

    private static final int OUTPUTS = SUMS + PARTIAL_SUMS;
    private static final int SLOTS = OUTPUTS + MAX_OUTPUTS;
    /** This is the distance between two slots' entries, in words. */
    public static final int SLOT_WORDS = 4;

    private static final int INPUTS = SLOTS + MAX_SLOTS * SLOT_WORDS;
    public static final int WORDS = INPUTS + MAX_INPUTS;

    private Frame() {}

    public static int input(int index) {
        return INPUTS + index;
    }

    /** Gives the word for one of the values that an exit hands out. */
    public static int output(int index) {
        return OUTPUTS + index;
    }

    /** Gives the word for a slot's address, which the entry stub writes at each start and resumption. */
    public static int base(int slot) {
        return SLOTS + slot * SLOT_WORDS;
    }

    /** Gives the word in which Java puts a slot's {@link Op#LENGTH}. */
    public static int length(int slot) {
        return base(slot) + 1;
    }

    /** Gives the word in which Java puts a slot's {@link Op#SIZE}. */
    public static int size(int slot) {
        return base(slot) + 2;
    }
}
