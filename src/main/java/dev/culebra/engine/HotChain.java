package dev.culebra.engine;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.List;
import org.objectweb.asm.Opcodes;

/**
 * A site's hot versions as one method handle. Each version's {@link FastBinder} takes the calls that meet its
 * assumptions and passes the others to the next; the last passes them to {@link Site#call}. A wrapper or an
 * {@link Entry} holds the chain as a constant, so HotSpot inlines all the way to the downcall. The lock of {@link Versions} guards it.
 */
final class HotChain {
    /** Its target is the chain. */
    final MutableCallSite link;

    private final Site site;
    private final MethodHandle cold;

    HotChain(Site site) {
        this.site = site;
        this.cold = boxing(site);
        this.link = new MutableCallSite(cold);
    }

    /** {@link Site#call} with the root's type. A cold JVM defines this class far sooner than it adapts a handle. */
    private static MethodHandle boxing(Site site) {
        MethodType type = site.root.type;
        HiddenClass adapter = new HiddenClass(MethodHandles.lookup(), "Boxing", Object.class);
        MethodWriter code = new MethodWriter(adapter, Opcodes.ACC_STATIC, "call", type);
        code.push(Site.class, site);
        code.boxedArray(code.parameters);
        code.callVirtual(Site.class, "call", Object.class, Object[].class);
        code.unbox(type.returnType());
        code.returns(type.returnType());
        code.end();
        return adapter.defineAndFind("call", type);
    }

    /** Gives whether anything in the chain is now faster than {@link Site#call}. */
    boolean relink(List<Version> versions) {
        boolean isComplete = true;
        for (Version version : versions) {
            boolean isWanted = version.coldCalls >= site.options.tuning().hotCalls() || site.isSampling();
            if (isWanted) version.heatUp();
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
        MethodHandle test;
        try {
            test = MethodHandles.lookup()
                    .bind(this, "needsLook", MethodType.methodType(boolean.class, int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
        if (!(site.root instanceof RangeRoot)) test = MethodHandles.insertArguments(test, 0, 0, 1);
        return MethodHandles.guardWithTest(test, cold, site.root.java());
    }

    @SuppressWarnings("UnusedMethod")
    private boolean needsLook(int from, int to) {
        return Observation.isOn() || site.waitlist.isSampled((long) to - from);
    }
}
