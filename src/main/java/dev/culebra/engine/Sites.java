package dev.culebra.engine;

import java.lang.invoke.MethodHandles;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The sites of one lambda class, which the JVM makes for one place in the source: a list with a node for each operation
 * and choice of options. It hangs from the class, and so goes when its loader does. Nearly always the first node is
 * the one, and every load on the way to it counts, so the list has no header.
 */
final class Sites {
    private static final ClassValue<Sites> BY_CLASS = new ClassValue<>() {
        @Override
        protected Sites computeValue(Class<?> type) {
            return new Sites();
        }
    };

    /** Null until the node is used. Written after the other fields, which then stay as they are. */
    private volatile @Nullable Options options;

    private @Nullable RangeOperation operation;
    private @Nullable Site site;
    private @Nullable Sites next;

    /** Set once the site is hot. It has no state, so it needs no safe publication. */
    private @Nullable Entry entry;

    private Sites() {}

    /** The way into a lambda's site, if that is hot. With no operation, the lambda is a {@code Runnable}. */
    static @Nullable Entry entryOf(Object lambda, @Nullable RangeOperation operation, Options options) {
        for (Sites node = BY_CLASS.get(lambda.getClass()); node != null; node = node.next) {
            if (node.isFor(operation, options)) return node.entry;
        }
        return null;
    }

    /** A lambda's site, for a call that found no {@link #entryOf entry}. */
    static Site of(Object lambda, @Nullable RangeOperation operation, Options options) {
        Sites node = BY_CLASS.get(lambda.getClass());
        while (!node.isFor(operation, options)) node = node.takeOrPass(lambda.getClass(), operation, options);
        Site site = Objects.requireNonNull(node.site);
        if (node.entry == null && site.versions.isHot()) node.entry = Entry.to(site.versions.link());
        return site;
    }

    private boolean isFor(@Nullable RangeOperation wanted, Options with) {
        Options own = options;
        return own != null && operation == wanted && own.sharesCodeWith(with);
    }

    /** Gives this node if it is unused or has just been taken for the same purpose, and else the next. */
    private synchronized Sites takeOrPass(Class<?> type, @Nullable RangeOperation wanted, Options with) {
        if (options == null) {
            Root root = wanted != null
                    ? new RangeRoot(wanted, type)
                    : new FunctionRoot(Runnable.class.getMethods()[0], type, MethodHandles.publicLookup());
            site = new Site(root, with);
            operation = wanted;
            options = with;
        }
        if (isFor(wanted, with)) return this;
        if (next == null) next = new Sites();
        return next;
    }
}
