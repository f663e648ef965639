package dev.culebra.engine.site;

import dev.culebra.engine.options.Options;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The sites of one lambda class, which the JVM makes for one place in the source: a list with a node for each use and
 * choice of options. It hangs from the class, and so goes when its loader does. Nearly always the first node is the one,
 * and every load on the way to it counts, so the list has no header.
 */
public final class SiteTable {
    /** One thing that can be done with a lambda, such as running it or summing it over a range. */
    public interface Use {
        Root rootFor(Class<?> lambda);
    }

    private static final ClassValue<SiteTable> BY_CLASS = new ClassValue<>() {
        @Override
        protected SiteTable computeValue(Class<?> type) {
            return new SiteTable();
        }
    };

    /** This is null until the node is used. It is written after the other fields, which then stay as they are. */
    private volatile @Nullable Options options;

    private @Nullable Use use;
    private @Nullable Site site;
    private @Nullable SiteTable next;
    /** This is set once the site is hot. It has no state, so it needs no safe publication. */
    private @Nullable HotEntry entry;

    private SiteTable() {}

    /** The way into a lambda's site, if that is hot. */
    public static @Nullable HotEntry entryOf(Object lambda, Use use, Options options) {
        for (SiteTable node = BY_CLASS.get(lambda.getClass()); node != null; node = node.next) {
            if (node.isFor(use, options)) return node.entry;
        }
        return null;
    }

    /** A lambda's site, for a call that found no {@link #entryOf entry}. */
    public static Site siteOf(Object lambda, Use use, Options options) {
        SiteTable node = BY_CLASS.get(lambda.getClass());
        while (!node.isFor(use, options)) node = node.takeOrPass(lambda.getClass(), use, options);
        Site site = Objects.requireNonNull(node.site);
        if (node.entry == null && site.selector.isHot()) node.entry = HotEntry.to(site.selector.link());
        return site;
    }

    private boolean isFor(Use wanted, Options with) {
        Options own = options;
        return own != null && use == wanted && own.sharesCodeWith(with);
    }

    /** Gives this node if it is unused or has just been taken for the same purpose, and else the next. */
    private synchronized SiteTable takeOrPass(Class<?> type, Use wanted, Options with) {
        if (options == null) {
            site = new Site(wanted.rootFor(type), with);
            use = wanted;
            options = with;
        }
        if (isFor(wanted, with)) return this;
        if (next == null) next = new SiteTable();
        return next;
    }
}
