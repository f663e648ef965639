package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Unchecked access to the words of a {@link Stack}'s frame, for hot code: HotSpot makes each one instruction, where a
 * buffer takes ten. Cold code uses {@link Stack#frame()}, which is quicker to start.
 */
@SuppressWarnings("restricted") // Native access is this package's job.
public final class Words {
    private static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** Shows HotSpot that an address lies within {@link #MEMORY}. No system gives a process one above it unasked. */
    private static final long ADDRESS_BITS = (1L << 47) - 1;

    private Words() {}

    public static long get(long frameAddress, int word) {
        return MEMORY.get(JAVA_LONG_UNALIGNED, (frameAddress & ADDRESS_BITS) + (long) word * Long.BYTES);
    }

    /** The bits come first, since generated code has them on its stack already. */
    public static void set(long bits, long frameAddress, int word) {
        MEMORY.set(JAVA_LONG_UNALIGNED, (frameAddress & ADDRESS_BITS) + (long) word * Long.BYTES, bits);
    }
}
