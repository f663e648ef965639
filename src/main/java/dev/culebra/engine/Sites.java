package dev.culebra.engine;

import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The sites of one lambda class, which the JVM makes for one place in the source: one for each operation and choice of
 * options. They hang from the class, and so go when its loader does.
 */
final class Sites {
    private static final ClassValue<Sites> BY_CLASS = new ClassValue<>() {
        @Override
        protected Sites computeValue(Class<?> type) {
            return new Sites();
        }
    };

    private record Entry(@Nullable RangeOperation operation, Options options, Site site) {}

    private volatile Entry[] entries = {};

    private Sites() {}

    /** With no operation, the lambda is a {@code Runnable}. */
    static Site of(Object lambda, @Nullable RangeOperation operation, Options options) {
        Sites sites = BY_CLASS.get(lambda.getClass());
        Site site = sites.find(operation, options);
        return site != null ? site : sites.add(lambda.getClass(), operation, options);
    }

    private @Nullable Site find(@Nullable RangeOperation operation, Options options) {
        for (Entry entry : entries) {
            if (entry.operation == operation && entry.options.sharesCodeWith(options)) return entry.site;
        }
        return null;
    }

    private synchronized Site add(Class<?> type, @Nullable RangeOperation operation, Options options) {
        Site site = find(operation, options);
        if (site != null) return site;
        Root root = operation != null
                ? new RangeRoot(operation, type)
                : new FunctionRoot(Runnable.class.getMethods()[0], type, MethodHandles.publicLookup());
        Entry[] grown = Arrays.copyOf(entries, entries.length + 1);
        grown[entries.length] = new Entry(operation, options, site = new Site(root, options));
        entries = grown;
        return site;
    }
}
