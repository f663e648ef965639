package dev.culebra.translate.jdk;

import dev.culebra.classfile.Snippets;
import org.jspecify.annotations.Nullable;

/** Stand-ins for the methods of {@link java.util.BitSet}, on its words. They keep the rules of {@link Substitutes}. */
@SuppressWarnings("unused")
final class BitSetWords implements Snippets {
    private final long[] words;
    /**
     * This holds a number of words past which all are zero, so that a search need not go through a large, empty set. It is
     * null where the words themselves end there, or where no loop searches.
     */
    private final int @Nullable [] extent;

    private BitSetWords(long[] words, int @Nullable [] extent) {
        this.words = words;
        this.extent = extent;
    }

    private int bound() {
        return extent == null ? words.length : extent[0];
    }

    private int wordsInUse() {
        if (extent == null) return words.length;
        while (extent[0] > 0 && words[extent[0] - 1] == 0) extent[0]--;
        return extent[0];
    }

    /** Gives the word of a bit that is about to change. Java takes a negative index too, and throws. */
    private int wordToChange(int bit) {
        if (bit >>> 6 >= words.length) {
            Substitutes.refuse(
                    "a change to a bit for which the BitSet must grow",
                    "Give the BitSet its full size when you make it.");
        }
        if (extent != null) extent[0] = Math.max(extent[0], (bit >>> 6) + 1);
        return bit >>> 6;
    }

    boolean get(int bit) {
        if (bit < 0) throw new IndexOutOfBoundsException();
        return bit >>> 6 < words.length && (words[bit >>> 6] >>> bit & 1) != 0;
    }

    void set(int bit) {
        words[wordToChange(bit)] |= 1L << bit;
    }

    void set(int bit, boolean value) {
        if (bit < 0) throw new IndexOutOfBoundsException();
        if (!value && bit >>> 6 >= words.length) return;
        int word = wordToChange(bit);
        words[word] = words[word] & ~(1L << bit) | (value ? 1L : 0L) << bit;
    }

    void clear(int bit) {
        if (bit < 0) throw new IndexOutOfBoundsException();
        if (bit >>> 6 < words.length) words[bit >>> 6] &= ~(1L << bit);
    }

    void flip(int bit) {
        words[wordToChange(bit)] ^= 1L << bit;
    }

    void set(int from, int to) {
        if (from < 0 || from > to) throw new IndexOutOfBoundsException();
        if (from == to) return;
        int last = wordToChange(to - 1);
        for (int word = from >>> 6; word <= last; word++) words[word] |= maskOf(word, from, to);
    }

    void flip(int from, int to) {
        if (from < 0 || from > to) throw new IndexOutOfBoundsException();
        if (from == to) return;
        int last = wordToChange(to - 1);
        for (int word = from >>> 6; word <= last; word++) words[word] ^= maskOf(word, from, to);
    }

    void clear(int from, int to) {
        if (from < 0 || from > to) throw new IndexOutOfBoundsException();
        if (from == to) return;
        int end = Math.min((to - 1 >>> 6) + 1, bound());
        for (int word = from >>> 6; word < end; word++) words[word] &= ~maskOf(word, from, to);
    }

    /** Gives the bits of a word that lie in a range, which has some there. */
    private static long maskOf(int word, int from, int to) {
        return (word == from >>> 6 ? -1L << from : -1L) & (word == to - 1 >>> 6 ? -1L >>> -to : -1L);
    }

    void clear() {
        for (int word = 0, end = bound(); word < end; word++) words[word] = 0;
        if (extent != null) extent[0] = 0;
    }

    int nextSetBit(int from) {
        return next(from, 0);
    }

    int nextClearBit(int from) {
        return next(from, -1);
    }

    /** Finds the next bit that differs from those of a blank word. */
    private int next(int from, long blank) {
        if (from < 0) throw new IndexOutOfBoundsException();
        int word = from >>> 6;
        long rest = word < words.length ? (words[word] ^ blank) >>> from : 0;
        if (rest != 0) return from + Long.numberOfTrailingZeros(rest);
        int end = wordsInUse();
        while (++word < end) {
            if (words[word] != blank) return word * Long.SIZE + Long.numberOfTrailingZeros(words[word] ^ blank);
        }
        return blank == 0 ? -1 : Math.max(from, end * Long.SIZE);
    }

    int previousSetBit(int from) {
        if (from < -1) throw new IndexOutOfBoundsException();
        int last = Math.min(from, wordsInUse() * Long.SIZE - 1);
        for (int word = last >> 6; word >= 0; word--) {
            long bits = words[word] & maskOf(word, 0, last + 1);
            if (bits != 0) return word * Long.SIZE + Long.SIZE - 1 - Long.numberOfLeadingZeros(bits);
        }
        return -1;
    }

    int length() {
        return previousSetBit(Integer.MAX_VALUE) + 1;
    }

    boolean isEmpty() {
        return length() == 0;
    }

    int cardinality() {
        int count = 0;
        for (int word = 0, end = bound(); word < end; word++) count += Long.bitCount(words[word]);
        return count;
    }
}
