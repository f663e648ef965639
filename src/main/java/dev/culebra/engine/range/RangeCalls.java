package dev.culebra.engine.range;

import dev.culebra.engine.options.Options;
import dev.culebra.engine.site.HotEntry;
import dev.culebra.engine.site.Root;
import dev.culebra.engine.site.Site;
import dev.culebra.engine.site.SiteTable;
import dev.culebra.range.RangeOperation;
import dev.culebra.runtime.Unchecked;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Calls the site of one operation of a range: through its {@link HotEntry} once it is hot, and with boxes until then. */
public final class RangeCalls implements SiteTable.Use {
    /** A filter of a longer range than this takes memory in proportion to what passes. */
    private static final int FIRST_CAPACITY = 1 << 16;

    private static final int MAX_CAPACITY = Integer.MAX_VALUE - 8;

    private final RangeOperation operation;

    /** A site belongs to the object that called it, so each operation must have just one. */
    public RangeCalls(RangeOperation operation) {
        this.operation = operation;
    }

    @Override
    public Root rootFor(Class<?> lambda) {
        return new RangeRoot(operation, lambda);
    }

    public void forEach(Options options, boolean parallel, int from, int to, Object body) {
        HotEntry entry = parallel ? null : SiteTable.entryOf(body, this, options);
        if (entry != null) entry.call(from, to, body);
        else call(SiteTable.siteOf(body, this, options), parallel, from, to, body);
    }

    public int toInt(Options options, boolean parallel, int from, int to, Object body) {
        HotEntry entry = parallel ? null : SiteTable.entryOf(body, this, options);
        if (entry != null) return entry.call(from, to, operation.identity().intValue(), body);
        return (int) reduce(options, parallel, from, to, body);
    }

    public long toLong(Options options, boolean parallel, int from, int to, Object body) {
        HotEntry entry = parallel ? null : SiteTable.entryOf(body, this, options);
        if (entry != null) return entry.call(from, to, operation.identity().longValue(), body);
        return (long) reduce(options, parallel, from, to, body);
    }

    public double toDouble(Options options, boolean parallel, int from, int to, Object body) {
        HotEntry entry = parallel ? null : SiteTable.entryOf(body, this, options);
        if (entry != null) return entry.call(from, to, operation.identity().doubleValue(), body);
        return (double) reduce(options, parallel, from, to, body);
    }

    private Object reduce(Options options, boolean parallel, int from, int to, Object body) {
        Site site = SiteTable.siteOf(body, this, options);
        return Objects.requireNonNull(call(site, parallel, from, to, operation.identity(), body));
    }

    /** Filters into an array that grows as it fills. */
    public int[] filter(Options options, boolean parallel, int from, int to, Object condition) {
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

    /** Filters into an array that already has {@code count} indices, and gives the new count. */
    public int filter(Options options, boolean parallel, int from, int to, int count, Object test, int[] out) {
        HotEntry entry = parallel ? null : SiteTable.entryOf(test, this, options);
        if (entry != null) return entry.call(from, to, count, test, out);
        Site site = SiteTable.siteOf(test, this, options);
        return (int) Objects.requireNonNull(call(site, parallel, from, to, count, test, out));
    }

    private static @Nullable Object call(Site site, boolean parallel, @Nullable Object... arguments) {
        try {
            return parallel ? ParallelCall.call(site, arguments) : site.call(arguments);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }
}
