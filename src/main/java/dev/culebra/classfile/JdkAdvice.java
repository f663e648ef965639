package dev.culebra.classfile;

/** Says what to do about a method of the JDK that only Java can run. What lies inside it is nothing that users can change. */
public final class JdkAdvice {
    /** The first row with a part of the method's full name gives the advice. Each row ends with that. */
    private static final String[][] ROWS = {
        {"Math.random", "Use ThreadLocalRandom.current().nextDouble()."},
        {
            "java.util.Random.",
            "SecureRandom.",
            "Other threads may share it, so Java makes each draw. Make the Random inside the kernel, or pass in a SplittableRandom."
        },
        {
            "Random.",
            ".random.",
            "Draw with the next methods of a SplittableRandom, or of a Random that the kernel makes."
        },
        {"java.util.concurrent.atomic.", "Count in a local variable, and update it once after the loop."},
        {"java.util.concurrent.locks.", "Take the lock around the whole kernel."},
        {
            "java.lang.Thread.",
            "java.lang.System.nanoTime",
            "java.lang.System.currentTime",
            "Do it between calls of the kernel, or only once in some thousand iterations."
        },
        {
            "java.io.",
            "java.util.logging.",
            "java.nio.file.",
            "java.nio.channels.",
            "Do input and output before or after the loop, or keep it on a rare path."
        },
        {".parallelStream", "Use stream(), or Jit.range(n).parallel()."},
        {
            ".stream(",
            "StreamSupport.",
            "Start the stream from a range, an array, or an ArrayList from outside the kernel."
        },
        {
            "StringBuilder.length",
            "StringBuilder.isEmpty",
            "Inside a loop, keep a count or a boolean of your own, as for a separator."
        },
        {"StringBuffer.", "Use a StringBuilder."},
        {"StringBuilder.", "That is cheap once, after a loop. Inside one, only append numbers, characters and strings."
        },
        {
            "String.valueOf",
            "String.format",
            "String.<init>",
            ".toString",
            ".toHexString",
            ".toBinaryString",
            "java.text.",
            "That is cheap once, after a loop. Inside one, append the parts to a StringBuilder."
        },
        {
            "java.lang.String.",
            "java.util.regex.",
            ".parse",
            "Go through the text with length and charAt, or prepare it before the kernel."
        },
        {"java.math.", "Use long or double in the loop, and convert afterwards."},
        {"java.time.", "Convert to numbers before the kernel, with toEpochMilli or its kin."},
        {"BitSet.", "Use get, set, clear, flip and nextSetBit in the loop, and the others before or after it."},
        {"Buffer.", "In a loop, get and put single values. Do the rest before or after it."},
        {
            "java.lang.foreign.",
            "jdk.internal.foreign.",
            "Make the segment before the kernel, and get and set single values in it."
        },
        {"Comparator", "Write one lambda that does the same."},
        {".sort", "Sort before or after the kernel."},
        {"Map.", "Set.", "Look up a key that is fixed for the call, or number the keys and use an array."},
        {"Deque.", "Queue.", "Stack.", "Keep the entries in an array, with an index for each end."},
        {
            "List.",
            "Vector.",
            "Iterator.",
            "Itr.",
            "In a loop, native code can read a list by get or for-each, or add to a plain ArrayList. Do the rest before or after it."
        },
        {"java.lang.reflect.", "java.lang.invoke.", "Call the method or use the field directly."}
    };

    private JdkAdvice() {}

    /** The name is that of the class and then of the method, as in {@code java.util.HashMap.put}. */
    public static String forMethod(String name) {
        for (String[] row : ROWS) {
            for (int k = 0; k < row.length - 1; k++) if ((name + "(").contains(row[k])) return row[row.length - 1];
        }
        return "Do this before or after the kernel, or keep it on a rare path.";
    }
}
