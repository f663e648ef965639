package dev.culebra.engine.site;

import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.policy.HistoryPolicy;
import dev.culebra.engine.policy.Route;
import dev.culebra.engine.policy.TieringPolicy;
import org.jspecify.annotations.Nullable;

/**
 * Sends a call along the route that the site's policy asks for, and times it for the policy if it is due. A long range is
 * cut into parts, so that a heat can be held in the middle of one call.
 */
final class RouteTimer {
    /** A part of a range is no shorter, so that what it costs to start one does not count. */
    private static final long MIN_PART = 4096;

    /** A tiled nest that takes longer than this is not raced, since Java might take a hundred times as long. */
    private static final long LONG_CALL_NANOS = 1_000_000;

    private final Site site;
    private final TieringPolicy policy;
    private final VersionSelector selector;

    RouteTimer(Site site) {
        this.site = site;
        this.policy = site.policy;
        this.selector = site.selector;
    }

    /** Makes a whole call. {@code isSample} says that the policy has already been asked, and wants to see it. */
    @Nullable
    Object call(@Nullable Object[] arguments, boolean isSample) throws Throwable {
        if (Observation.isOn()) return observed(arguments);
        if (site.java.isOutdated() && selector.isHot()) selector.relink();
        if (selector.compiles() == 0 && site.isAdaptive()) {
            // The first version is judged by the whole call, before the policy is asked how to cut or route it.
            Match first = selector.select(arguments);
            if (policy.champion() == Route.NATIVE && headOf(arguments) == null) {
                return new Invocation(site, arguments).proceedFrom(first);
            }
        }
        if (!isSample && !policy.isDue(site.root.work(arguments))) {
            return policy.champion() == Route.JAVA ? site.java.run(arguments) : untimed(arguments);
        }
        if (site.java.tuning.isGathering() && policy.champion() == Route.NATIVE && site.isAdaptive()) {
            return new Invocation(site, arguments).gatherAndProceed();
        }
        for (@Nullable Object[] head = headOf(arguments); head != null; head = headOf(arguments)) {
            ((LoopRoot) site.root).skip(arguments, head, timed(head));
        }
        return timed(arguments);
    }

    private @Nullable Object observed(@Nullable Object[] arguments) throws Throwable {
        Invocation invocation = new Invocation(site, arguments);
        Match match = selector.select(arguments);
        if (policy.champion() == Route.NATIVE
                || !match.isHit()
                || !match.version().hasCode()) {
            return invocation.proceedFrom(match);
        }
        site.observe(match.version().kernel, arguments);
        return site.java.run(arguments);
    }

    private @Nullable Object untimed(@Nullable Object[] arguments) throws Throwable {
        return new Invocation(site, arguments).proceed();
    }

    private @Nullable Object @Nullable [] headOf(@Nullable Object[] arguments) {
        if (!(site.root instanceof LoopRoot loop) || site.root.work(arguments) < 2 * MIN_PART) return null;
        return selector.copies() ? null : loop.head(arguments, Math.max(MIN_PART, policy.portion()));
    }

    private @Nullable Object timed(@Nullable Object[] arguments) throws Throwable {
        Route route = policy.next();
        if (route == Route.JAVA && !selector.mayTimeAsJava(arguments)) return untimed(arguments);
        HotChain chain = selector.isHot() ? selector.chain() : null;
        // A sample is the only way in which the calls that bypass the waitlist are counted, whichever side is the
        // champion: Java may have won just because they wait.
        boolean countsWaits = chain != null && chain.bypassesWaits() && !policy.isInHeat();
        long work = site.root.work(arguments);
        int compiles = selector.compiles();
        long start = site.options.tuning().now();
        try {
            if (countsWaits) return new Invocation(site, arguments, policy.callsPerSample(work)).proceed();
            if (route == Route.JAVA) return site.java.run(arguments);
            return chain != null ? chain.callNativeRoute(arguments) : untimed(arguments);
        } finally {
            long nanos = site.options.tuning().now() - start;
            if (compiles == selector.compiles()) record(route, work, nanos);
        }
    }

    private void record(Route route, long work, long nanos) {
        if (route == Route.NATIVE && policy.champion() == Route.NATIVE) {
            boolean wasGathering = site.java.tuning.isGathering();
            long represented = (long) (nanos * policy.callsPerSample(work));
            if (site.java.tuning.record(work, nanos, represented) == HistoryPolicy.Action.DROP_HISTORY) {
                site.useHistory(false);
            }
            if (!wasGathering && site.java.tuning.isGathering()) site.java.history.clear();
        }
        Version version = route == Route.NATIVE && nanos > LONG_CALL_NANOS ? selector.lastUsed() : null;
        if (version != null && version.isTiled() && policy.champion() == Route.NATIVE) policy.postpone();
        else if (policy.record(route, work, nanos)) announce();
    }

    private void announce() {
        Version version = selector.lastUsed();
        if (version != null) site.announceChampion(version, " was");
        else selector.relink();
    }
}
