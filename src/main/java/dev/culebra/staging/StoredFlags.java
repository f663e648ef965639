package dev.culebra.staging;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Writes back the copy of a {@code boolean[]}. Which flags have changed is often a toss-up, and a branch on that costs more
 * than the kernel has saved. So native code marks each byte that it stores, and a block in which all are marked goes back whole.
 * No other thread can own a flag in it, since Java would have stored them all too.
 */
public final class StoredFlags {
    /** This bit of a byte says that native code has stored it. The lowest bit is the flag. */
    public static final int MARK = 2;

    private static final int BLOCK = 256;
    private static final long EIGHT_MARKS = MARK * 0x0101_0101_0101_0101L;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private StoredFlags() {}

    static void write(RowCopier copier, byte[] copy, int at, boolean[] flags, int from, int count) {
        int done = 0;
        for (; count - done >= BLOCK; done += BLOCK) writeBlock(copier, copy, at + done, flags, from + done);
        writeMarked(copy, at + done, flags, from + done, count - done);
    }

    private static void writeBlock(RowCopier copier, byte[] copy, int at, boolean[] flags, int from) {
        long all = EIGHT_MARKS;
        long any = 0;
        for (int k = 0; k < BLOCK; k += Long.BYTES) {
            long word = (long) WORDS.get(copy, at + k);
            all &= word;
            any |= word;
        }
        if (all == EIGHT_MARKS) copier.copyOut(copy, at, flags, from, BLOCK);
        else if ((any & EIGHT_MARKS) != 0) writeMarked(copy, at, flags, from, BLOCK);
    }

    private static void writeMarked(byte[] copy, int at, boolean[] flags, int from, int count) {
        for (int k = 0; k < count; k++) if ((copy[at + k] & MARK) != 0) flags[from + k] = (copy[at + k] & 1) != 0;
    }
}
