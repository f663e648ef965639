package dev.culebra.translate.jdk;

import dev.culebra.classfile.Snippets;

/** Stand-ins for the methods of {@link java.util.BitSet}, on its words. They keep the rules of {@link Substitutes}. */
@SuppressWarnings("unused")
final class BitSetWords implements Snippets {
    private BitSetWords() {}

    /** Gives the word of a bit that is about to change. Java takes a negative index too, and throws. */
    private static int wordToChange(long[] words, int bit) {
        if (bit >>> 6 >= words.length) {
            Substitutes.refuse(
                    "a change to a bit for which the BitSet must grow",
                    "Give the BitSet its full size when you make it.");
        }
        return bit >>> 6;
    }

    static boolean get(long[] words, int bit) {
        if (bit < 0) throw new IndexOutOfBoundsException();
        return bit >>> 6 < words.length && (words[bit >>> 6] >>> bit & 1) != 0;
    }

    static void set(long[] words, int bit) {
        words[wordToChange(words, bit)] |= 1L << bit;
    }

    static void set(long[] words, int bit, boolean value) {
        if (bit < 0) throw new IndexOutOfBoundsException();
        if (!value && bit >>> 6 >= words.length) return;
        int word = wordToChange(words, bit);
        words[word] = words[word] & ~(1L << bit) | (value ? 1L : 0L) << bit;
    }

    static void clear(long[] words, int bit) {
        if (bit < 0) throw new IndexOutOfBoundsException();
        if (bit >>> 6 < words.length) words[bit >>> 6] &= ~(1L << bit);
    }

    static void flip(long[] words, int bit) {
        words[wordToChange(words, bit)] ^= 1L << bit;
    }

    static void set(long[] words, int from, int to) {
        if (from < 0 || from > to) throw new IndexOutOfBoundsException();
        if (from == to) return;
        int last = wordToChange(words, to - 1);
        for (int word = from >>> 6; word <= last; word++) words[word] |= maskOf(word, from, to);
    }

    static void clear(long[] words, int from, int to) {
        if (from < 0 || from > to) throw new IndexOutOfBoundsException();
        if (from == to) return;
        int end = Math.min((to - 1 >>> 6) + 1, words.length);
        for (int word = from >>> 6; word < end; word++) words[word] &= ~maskOf(word, from, to);
    }

    /** Gives the bits of a word that lie in a range, which has some there. */
    private static long maskOf(int word, int from, int to) {
        return (word == from >>> 6 ? -1L << from : -1L) & (word == to - 1 >>> 6 ? -1L >>> -to : -1L);
    }

    static void clear(long[] words) {
        for (int word = 0; word < words.length; word++) words[word] = 0;
    }

    static int nextSetBit(long[] words, int from) {
        return next(words, from, 0, -1);
    }

    static int nextClearBit(long[] words, int from) {
        return next(words, from, -1, Math.max(from, size(words)));
    }

    /** Finds the next bit that differs from those of a blank word. */
    private static int next(long[] words, int from, long blank, int otherwise) {
        if (from < 0) throw new IndexOutOfBoundsException();
        int word = from >>> 6;
        if (word >= words.length) return otherwise;
        long rest = (words[word] ^ blank) >>> from;
        if (rest != 0) return from + Long.numberOfTrailingZeros(rest);
        while (++word < words.length) {
            if (words[word] != blank) return word * Long.SIZE + Long.numberOfTrailingZeros(words[word] ^ blank);
        }
        return otherwise;
    }

    static int previousSetBit(long[] words, int from) {
        if (from < -1) throw new IndexOutOfBoundsException();
        int last = Math.min(from, size(words) - 1);
        for (int word = last >> 6; word >= 0; word--) {
            long bits = words[word] & maskOf(word, 0, last + 1);
            if (bits != 0) return word * Long.SIZE + Long.SIZE - 1 - Long.numberOfLeadingZeros(bits);
        }
        return -1;
    }

    static int length(long[] words) {
        return previousSetBit(words, Integer.MAX_VALUE) + 1;
    }

    static boolean isEmpty(long[] words) {
        return nextSetBit(words, 0) < 0;
    }

    static int size(long[] words) {
        return words.length * Long.SIZE;
    }

    static int cardinality(long[] words) {
        int count = 0;
        for (long word : words) count += Long.bitCount(word);
        return count;
    }
}
