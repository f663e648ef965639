package dev.culebra.engine;

import dev.culebra.runtime.Unchecked;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Calls the site of a range's operation: through its {@link Entry} once it is hot, and with boxes until then. */
public final class Ranges {
    /** A filter of a longer range than this takes memory in proportion to what passes. */
    private static final int FIRST_CAPACITY = 1 << 16;

    private static final int MAX_CAPACITY = Integer.MAX_VALUE - 8;

    private Ranges() {}

    public static void forEach(Options options, boolean parallel, int from, int to, Object body) {
        Entry entry = parallel ? null : Sites.entryOf(body, RangeOperation.FOR_EACH, options);
        if (entry != null) entry.call(from, to, body);
        else call(Sites.of(body, RangeOperation.FOR_EACH, options), parallel, from, to, body);
    }

    public static int count(Options options, boolean parallel, int from, int to, Object condition) {
        Entry entry = parallel ? null : Sites.entryOf(condition, RangeOperation.COUNT, options);
        if (entry != null) return entry.call(from, to, 0, condition);
        return (int) result(Sites.of(condition, RangeOperation.COUNT, options), parallel, from, to, 0, condition);
    }

    public static int[] filter(Options options, boolean parallel, int from, int to, Object condition) {
        int[] out = new int[(int) Math.min((long) to - from, FIRST_CAPACITY)];
        int count = 0;
        int start = from;
        while (true) {
            int end = (int) Math.min(to, (long) start + out.length - count);
            count = filter(options, parallel, start, end, count, condition, out);
            if (end == to) return count == out.length ? out : Arrays.copyOf(out, count);
            if (count == MAX_CAPACITY) throw new OutOfMemoryError("more indices pass than an array can hold");
            if (count > out.length / 2) {
                long capacity = Math.min(Math.min(4L * out.length, count + ((long) to - end)), MAX_CAPACITY);
                if (capacity > out.length) out = Arrays.copyOf(out, (int) capacity);
            }
            start = end;
        }
    }

    public static int filter(Options options, boolean parallel, int from, int to, int count, Object test, int[] out) {
        Entry entry = parallel ? null : Sites.entryOf(test, RangeOperation.FILTER, options);
        if (entry != null) return entry.call(from, to, count, test, out);
        return (int) result(Sites.of(test, RangeOperation.FILTER, options), parallel, from, to, count, test, out);
    }

    public static long reduce(
            RangeOperation operation, Options options, boolean parallel, int from, int to, long seed, Object term) {
        Entry entry = parallel ? null : Sites.entryOf(term, operation, options);
        if (entry != null) return entry.call(from, to, seed, term);
        return (long) result(Sites.of(term, operation, options), parallel, from, to, seed, term);
    }

    public static double reduce(
            RangeOperation operation, Options options, boolean parallel, int from, int to, double seed, Object term) {
        Entry entry = parallel ? null : Sites.entryOf(term, operation, options);
        if (entry != null) return entry.call(from, to, seed, term);
        return (double) result(Sites.of(term, operation, options), parallel, from, to, seed, term);
    }

    private static Object result(Site site, boolean parallel, @Nullable Object... arguments) {
        return Objects.requireNonNull(call(site, parallel, arguments));
    }

    private static @Nullable Object call(Site site, boolean parallel, @Nullable Object... arguments) {
        try {
            return parallel ? Parallel.call(site, arguments) : site.call(arguments);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }
}
