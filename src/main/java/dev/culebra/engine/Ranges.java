package dev.culebra.engine;

import dev.culebra.runtime.Unchecked;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Calls the site of a range's operation: through its typed handle once it is hot, and with boxes until then. */
public final class Ranges {
    /** A filter of a longer range than this takes memory in proportion to what passes. */
    private static final int FIRST_CAPACITY = 1 << 16;

    private static final int MAX_CAPACITY = Integer.MAX_VALUE - 8;

    private Ranges() {}

    public static void forEach(Options options, boolean parallel, int from, int to, Object body) {
        Site site = Sites.of(body, RangeOperation.FOR_EACH, options);
        MethodHandle hot = site.hot();
        try {
            if (hot == null || parallel) call(site, parallel, from, to, body);
            else hot.invokeExact(from, to, body);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    public static int count(Options options, boolean parallel, int from, int to, Object condition) {
        Site site = Sites.of(condition, RangeOperation.COUNT, options);
        MethodHandle hot = site.hot();
        try {
            if (hot == null || parallel) return (int) result(site, parallel, from, to, 0, condition);
            return (int) hot.invokeExact(from, to, 0, condition);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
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
        Site site = Sites.of(test, RangeOperation.FILTER, options);
        MethodHandle hot = site.hot();
        try {
            if (hot == null || parallel) return (int) result(site, parallel, from, to, count, test, out);
            return (int) hot.invokeExact(from, to, count, test, (Object) out);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    public static long reduce(
            RangeOperation operation, Options options, boolean parallel, int from, int to, long seed, Object term) {
        Site site = Sites.of(term, operation, options);
        MethodHandle hot = site.hot();
        try {
            if (hot == null || parallel) return (long) result(site, parallel, from, to, seed, term);
            return (long) hot.invokeExact(from, to, seed, term);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    public static double reduce(
            RangeOperation operation, Options options, boolean parallel, int from, int to, double seed, Object term) {
        Site site = Sites.of(term, operation, options);
        MethodHandle hot = site.hot();
        try {
            if (hot == null || parallel) return (double) result(site, parallel, from, to, seed, term);
            return (double) hot.invokeExact(from, to, seed, term);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    private static Object result(Site site, boolean parallel, @Nullable Object... arguments) throws Throwable {
        return Objects.requireNonNull(call(site, parallel, arguments));
    }

    private static @Nullable Object call(Site site, boolean parallel, @Nullable Object... arguments) throws Throwable {
        return parallel ? Parallel.call(site, arguments) : site.call(arguments);
    }
}
