package dev.culebra.classfile;

import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * How often each branch of some methods has gone each way. Copies of the methods add to the counts without locks, and the
 * translator reads them. A lost count only makes a frequency a little less exact.
 */
public final class BranchHistory {
    /** One way that a branch can go, by its counter. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Way(int[] counts, int counter) {
        public void count() {
            counts[counter]++;
        }
    }

    private final Map<MethodBody, int[]> counts = Collections.synchronizedMap(new WeakHashMap<>());

    /** The counts of a method, by {@link #counterOf}. */
    public int[] countsOf(MethodBody method) {
        synchronized (counts) {
            int[] own = counts.get(method);
            if (own == null) {
                own = new int[counterOf(method, method.code.length)];
                counts.put(method, own);
            }
            return own;
        }
    }

    /** Whether an instruction has more than one way to go. */
    public static boolean branches(Bytecode instruction) {
        return waysOf(instruction) > 1;
    }

    private static int waysOf(Bytecode instruction) {
        return instruction.targets.length + (instruction.fallsThrough() ? 1 : 0);
    }

    /** The first counter of a branch. Falling through comes first, then its targets in order. */
    public static int counterOf(MethodBody method, int index) {
        int counter = 0;
        for (int i = 0; i < index; i++) if (branches(method.code[i])) counter += waysOf(method.code[i]);
        return counter;
    }

    /** How often a branch has gone each way; null if it has never been seen to run. */
    public int @Nullable [] at(MethodBody method, int index) {
        int[] own = counts.get(method);
        if (own == null) return null;
        int first = counterOf(method, index);
        int[] ways = Arrays.copyOfRange(own, first, first + waysOf(method.code[index]));
        for (int count : ways) if (count != 0) return ways;
        return null;
    }

    public Way wayOf(MethodBody method, int index, int way) {
        return new Way(countsOf(method), counterOf(method, index) + way);
    }

    /** Forgets how often each way was taken, but not that it was. */
    public void clear() {
        synchronized (counts) {
            for (int[] own : counts.values()) for (int k = 0; k < own.length; k++) own[k] = own[k] == 0 ? 0 : 1;
        }
    }

    /** How many branches have run in all. */
    public long total() {
        long total = 0;
        synchronized (counts) {
            for (int[] own : counts.values()) for (int count : own) total += Integer.toUnsignedLong(count);
        }
        return total;
    }
}
