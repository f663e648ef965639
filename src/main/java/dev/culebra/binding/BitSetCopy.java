package dev.culebra.binding;

import java.util.Arrays;
import java.util.BitSet;

/**
 * The words of a {@link BitSet} for one call, since its own are out of reach. A copy that is written is as long
 * as the set's {@code size()}, so that native code changes only bits for which the set need not grow.
 */
public final class BitSetCopy {
    private final BitSet set;
    private final long[] before;
    private long[] words = {};

    private BitSetCopy(BitSet set) {
        this.set = set;
        before = set.toLongArray();
    }

    // The rest are steps of paths, and the writer.

    public static boolean isSmallEnough(Object set) {
        return ((BitSet) set).size() >>> 3 <= CopyLimit.BYTES;
    }

    public static boolean bitAt(Object set, int bit) {
        return bit >= 0 && ((BitSet) set).get(bit);
    }

    public static Object open(Object set) {
        return new BitSetCopy((BitSet) set);
    }

    /** Gives the words up to the last that is not zero. */
    public static Object wordsInUse(Object copy) {
        return ((BitSetCopy) copy).before;
    }

    public static Object allWords(Object object) {
        BitSetCopy copy = (BitSetCopy) object;
        copy.words = Arrays.copyOf(copy.before, Math.max(copy.before.length, copy.set.size() >>> 6));
        return copy.words;
    }

    /** Gives an array that holds the number of words in use. */
    public static Object extent(Object copy) {
        return new int[] {((BitSetCopy) copy).before.length};
    }

    /** Flips the bits that have changed. */
    public static void writeBack(Object object, int unusedFlag) {
        BitSetCopy copy = (BitSetCopy) object;
        for (int k = 0; k < copy.before.length; k++) copy.words[k] ^= copy.before[k];
        copy.set.xor(BitSet.valueOf(copy.words));
    }
}
