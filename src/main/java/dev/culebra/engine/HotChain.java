package dev.culebra.engine;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import org.jspecify.annotations.Nullable;

/**
 * A site's hot versions as one method handle. Each version's {@link FastBinder} takes the calls that meet its
 * assumptions and passes the others to the next; the last passes them to {@link Site#call}. A wrapper or an
 * {@link Entry} holds the chain as a constant, so HotSpot inlines all the way to the downcall. The site's lock guards it.
 */
final class HotChain {
    private final Site site;
    private final MethodHandle cold;
    private final MutableCallSite link;
    private final MethodHandle invoker;

    HotChain(Site site) {
        MethodType type = site.root.type;
        this.site = site;
        this.cold = bound(site, "call", MethodType.methodType(Object.class, Object[].class))
                .asCollector(Object[].class, type.parameterCount())
                .asType(type);
        this.link = new MutableCallSite(cold);
        this.invoker = link.dynamicInvoker();
    }

    MethodHandle invoker() {
        return invoker;
    }

    @Nullable
    Object call(@Nullable Object[] arguments) throws Throwable {
        return invoker.invokeWithArguments(arguments);
    }

    /** Gives whether anything in the chain is now faster than {@link Site#call}. */
    boolean relink() {
        var versions = site.versions.list();
        boolean isComplete = true;
        for (Version version : versions) {
            boolean isWanted = version.coldCalls >= Site.HOT_CALLS || site.isSampling();
            if (isWanted && version.binder() == null && FastBinder.canBind(version)) {
                version.setBinder(FastBinder.of(version));
            }
            isComplete &= version.binder() != null;
        }
        MethodHandle chain = isComplete && site.isSampling() ? sampler() : cold;
        for (Version version : versions.reversed()) {
            MethodHandle binder = version.binder();
            // A version that takes every call would hide the cold ones before it.
            if (binder == null || (version.translation == null && !isComplete)) continue;
            chain = MethodHandles.insertArguments(binder, 0, chain, cold);
        }
        link.setTarget(chain);
        return chain != cold;
    }

    /** Every version has been tried, so the call has to wait: most such calls go straight to Java. */
    private MethodHandle sampler() {
        MethodHandle test = bound(this, "needsLook", MethodType.methodType(boolean.class, int.class, int.class));
        if (!(site.root instanceof RangeRoot)) test = MethodHandles.insertArguments(test, 0, 0, 1);
        return MethodHandles.guardWithTest(test, cold, site.root.java());
    }

    @SuppressWarnings("UnusedMethod")
    private boolean needsLook(int from, int to) {
        return Observation.isOn() || site.waitlist.isSampled((long) to - from);
    }

    private static MethodHandle bound(Object receiver, String name, MethodType type) {
        try {
            return MethodHandles.lookup().findVirtual(receiver.getClass(), name, type).bindTo(receiver);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("no method " + name, e);
        }
    }
}
