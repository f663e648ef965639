package dev.culebra.engine;

import dev.culebra.bytecode.Translation;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The versions of a site, newest first and bounded in number. Anyone may read them; the lock of {@link Versions} guards changes.
 *
 * <p>A version holds the classes that it was specialised on. If one of those is from a loader that may die before the
 * site's, the version is a <em>guest</em>: it hangs from that class, and the site holds it weakly.
 */
final class VersionList {
    static final int MAX = 32;

    private static final ClassValue<Set<Version>> GUESTS = new ClassValue<>() {
        @Override
        protected Set<Version> computeValue(Class<?> type) {
            return ConcurrentHashMap.newKeySet();
        }
    };

    private final Set<Version> residents = ConcurrentHashMap.newKeySet();
    private volatile List<WeakReference<Version>> all = List.of();

    /** Gives the call of a version that takes these arguments; else the most telling miss; null with no versions. */
    @Nullable
    Call bind(@Nullable Object[] arguments) {
        Call miss = null;
        for (WeakReference<Version> reference : all) {
            Version version = reference.get();
            if (version == null) continue;
            Call call = version.bind(arguments);
            if (call.failed == null) return call;
            if (miss == null || (!Waitlist.isNewConstant(miss) && Waitlist.isNewConstant(call))) miss = call;
        }
        return miss;
    }

    List<Version> list() {
        List<Version> versions = new ArrayList<>();
        for (WeakReference<Version> reference : all) {
            Version version = reference.get();
            if (version != null) versions.add(version);
        }
        return versions;
    }

    boolean isFull() {
        return all.size() == MAX;
    }

    void add(Version added) {
        Version stalest = null;
        for (Version version : list()) {
            if (version.isDead()) remove(version);
            else if (stalest == null || version.lastUsed() <= stalest.lastUsed()) stalest = version;
        }
        if (stalest != null && list().size() == MAX) remove(stalest);
        keeperOf(added).add(added);
        List<Version> versions = list();
        // One that takes every call must not hide those that are compiled.
        versions.add(added.translation == null ? versions.size() : 0, added);
        publish(versions);
    }

    boolean remove(Version removed) {
        List<Version> versions = list();
        versions.remove(removed);
        publish(versions);
        return keeperOf(removed).remove(removed);
    }

    private void publish(List<Version> versions) {
        List<WeakReference<Version>> references = new ArrayList<>();
        for (Version version : versions) references.add(new WeakReference<>(version));
        all = references;
    }

    private Set<Version> keeperOf(Version version) {
        Translation translation = version.translation;
        return translation != null && isGuest(version) ? GUESTS.get(translation.anchor()) : residents;
    }

    static boolean isGuest(Version version) {
        ClassLoader needed = version.translation == null
                ? null
                : version.translation.anchor().getClassLoader();
        if (needed == null || needed == VersionList.class.getClassLoader()) return false;
        for (ClassLoader each = version.site.root.owner.getClassLoader(); each != null; each = each.getParent()) {
            if (each == needed) return false;
        }
        return true;
    }
}
