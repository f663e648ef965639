package dev.culebra.engine.site;

import dev.culebra.binding.Assumption;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Classes;
import dev.culebra.engine.policy.Waitlist;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The versions of a site, newest first and bounded in number. Anyone may read them; the lock of the
 * {@link VersionSelector} guards changes.
 *
 * <p>A version holds the classes that it was specialised on. If one of those is from a loader that may die before the
 * site's, the version is a <em>guest</em>: it hangs from that class, and the site holds it weakly.
 */
public final class VersionCache {
    /** From so many on, a new version pushes out the least recently used. */
    public static final int CAPACITY = 32;

    private static final ClassValue<Set<Version>> GUESTS = new ClassValue<>() {
        @Override
        protected Set<Version> computeValue(Class<?> type) {
            return ConcurrentHashMap.newKeySet();
        }
    };

    private final Set<Version> residents = ConcurrentHashMap.newKeySet();
    private volatile List<WeakReference<Version>> all = List.of();

    /** Gives the version that takes these arguments, or else the most telling miss; null with no versions. */
    @Nullable
    Match bind(@Nullable Object[] arguments) {
        Match miss = null;
        for (WeakReference<Version> reference : all) {
            Version version = reference.get();
            if (version == null) continue;
            Match match = new Match(version, version.plan().bind(arguments));
            if (match.isHit()) return match;
            if (miss == null || (!isNewConstant(miss) && isNewConstant(match))) miss = match;
        }
        return miss;
    }

    private static boolean isNewConstant(Match miss) {
        Translation missed = miss.version().assumed;
        Assumption failed = miss.call().failedAssumption();
        return missed != null && failed != null && Waitlist.isNewConstant(missed, failed);
    }

    List<Version> list() {
        List<Version> versions = new ArrayList<>();
        for (WeakReference<Version> reference : all) {
            Version version = reference.get();
            if (version != null) versions.add(version);
        }
        return versions;
    }

    boolean contains(Version version) {
        return keeperOf(version).contains(version);
    }

    boolean isFull() {
        return all.size() >= CAPACITY;
    }

    /** Whether another version can be kept. */
    boolean hasRoom() {
        if (!isFull()) return true;
        for (WeakReference<Version> reference : all) {
            Version version = reference.get();
            if (version == null || version.isDead() || mayBePushedOut(version)) return true;
        }
        return false;
    }

    /** Java could not give the same bits for the calls of one whose inexact Math is out of a copy's reach, or relaxed. */
    private static boolean mayBePushedOut(Version version) {
        if (version.relaxesMath()) return version.site.options.strict();
        return !(version.hidesMath() && version.site.isAdaptive());
    }

    void add(Version added) {
        Version stalest = null;
        for (Version version : list()) {
            if (version.isDead()) remove(version);
            else if (mayBePushedOut(version) && (stalest == null || version.lastUsed() <= stalest.lastUsed())) {
                stalest = version;
            }
        }
        if (stalest != null && list().size() >= CAPACITY) remove(stalest);
        keeperOf(added).add(added);
        List<Version> versions = list();
        // One that takes every call must not hide those that are compiled.
        versions.add(added.assumed == null ? versions.size() : lastRelaxed(versions) + 1, added);
        publish(versions);
    }

    /** A new version comes after those with relaxed arithmetic, so that their calls keep their bits. */
    private static int lastRelaxed(List<Version> versions) {
        int last = versions.size() - 1;
        while (last >= 0 && !versions.get(last).relaxesMath()) last--;
        return last;
    }

    /** Drops the versions whose classes have been redefined, and gives their number. */
    int dropOutdated() {
        int dropped = 0;
        for (Version version : list()) {
            if (!version.kernel.isOutdated()) continue;
            remove(version);
            dropped++;
        }
        return dropped;
    }

    void remove(Version removed) {
        List<Version> versions = list();
        versions.remove(removed);
        publish(versions);
        keeperOf(removed).remove(removed);
    }

    private void publish(List<Version> versions) {
        List<WeakReference<Version>> references = new ArrayList<>();
        for (Version version : versions) references.add(new WeakReference<>(version));
        all = references;
    }

    private Set<Version> keeperOf(Version version) {
        Translation assumed = version.assumed;
        return assumed != null && isGuest(version) ? GUESTS.get(assumed.anchor()) : residents;
    }

    static boolean isGuest(Version version) {
        return version.assumed != null && !Classes.outlives(version.assumed.anchor(), version.site.root.owner);
    }
}
