package dev.culebra.engine.site;

import dev.culebra.classgen.HiddenClass;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.engine.compile.Baseline;
import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.policy.Route;
import dev.culebra.engine.policy.TieringPolicy;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/**
 * A site's hot path as one method handle, which a wrapper or a {@link HotEntry} holds as a constant, so that HotSpot
 * inlines all the way to the downcall.
 *
 * <pre>
 * gate ---> binder ---> binder ---> Site.proceed, or Java while calls wait     the native route
 *   |  \--> Java                                                               if Java is the champion, or is being compared
 *   \-----> Site.sample                                                        for a call that is timed or observed
 * </pre>
 *
 * <p>Each binder takes the calls that meet its version's assumptions and passes on the others. The lock of the
 * {@link VersionSelector} guards changes.
 */
final class HotChain {
    /** Its target is the chain, or {@link Site#call} while nothing is hot. */
    final MutableCallSite link;

    private final Site site;
    private final MethodHandle cold;
    private @Nullable MethodHandle gate;
    private @Nullable MethodHandle proceed;
    /** Null while it has no binder. */
    private volatile @Nullable Binders nativeRoute;

    private volatile boolean isHot;

    /** The binders as one handle, which is adapted to boxed arguments when a call is first timed. */
    private static final class Binders {
        final MethodHandle typed;
        final boolean bypassesWaits;

        @Nullable
        MethodHandle spread;

        Binders(MethodHandle typed, boolean bypassesWaits) {
            this.typed = typed;
            this.bypassesWaits = bypassesWaits;
        }
    }

    HotChain(Site site) {
        this.site = site;
        this.cold = boxing("call");
        this.link = new MutableCallSite(cold);
    }

    boolean isHot() {
        return isHot;
    }

    /** Whether calls that miss every binder go straight to Java, so that only samples of them are counted. */
    boolean bypassesWaits() {
        Binders binders = nativeRoute;
        return binders != null && binders.bypassesWaits;
    }

    /** Makes a call as an untimed one goes once it is past the gate, while native code is the champion. */
    @Nullable
    Object callNativeRoute(@Nullable Object[] arguments) throws Throwable {
        Binders binders = nativeRoute;
        if (binders == null) return site.proceed(arguments);
        MethodHandle spread = binders.spread;
        if (spread == null) binders.spread = spread = site.root.spread(binders.typed);
        return spread.invokeExact(arguments);
    }

    void relink(List<Version> versions) {
        Binders binders = bindersOf(versions);
        MethodHandle body = binders == null ? null : binders.typed;
        if (site.policy.champion() == Route.JAVA) body = java();
        nativeRoute = binders;
        link.setTarget(body == null ? cold : gated(body));
        isHot |= body != null;
    }

    private @Nullable Binders bindersOf(List<Version> versions) {
        List<Version> bound = new ArrayList<>();
        boolean isComplete = true;
        for (Version version : versions) {
            // One that waits for a class, a history or its first call must see its calls.
            if (version.awaited != null || version.needsHistory || (version.hasCode() && !version.isAdmitted)) {
                isComplete = false;
                if (version.relaxesMath()) break;
                continue;
            }
            boolean isWanted = version.coldCalls >= site.options.tuning().hotCalls()
                    || site.waitsOften()
                    || (version.relaxesMath() && hasHotOne(versions));
            if (isWanted && bound.size() < VersionCache.CAPACITY) version.heatUp();
            if (version.binder() != null) bound.add(version);
            else isComplete = false;
            // A later version may fit its calls too, and would give them other bits.
            if (version.binder() == null && version.relaxesMath()) break;
        }
        boolean bypassesWaits = isComplete && site.waitsOften();
        if (bound.isEmpty() && !bypassesWaits) return null;
        if (bypassesWaits) site.policy.keepSampling();

        MethodHandle chain = bypassesWaits ? java() : proceed();
        for (Version version : bound.reversed()) {
            // A version that takes every call would hide the cold ones before it.
            if (version.assumed == null && bound.size() < versions.size()) continue;
            chain = MethodHandles.insertArguments(Objects.requireNonNull(version.binder()), 0, chain);
        }
        return new Binders(chain, bypassesWaits);
    }

    private boolean hasHotOne(List<Version> versions) {
        for (Version version : versions)
            if (version.coldCalls >= site.options.tuning().hotCalls()) return true;
        return false;
    }

    /** The site's calls as Java. */
    MethodHandle java() {
        return site.java.handle(cold);
    }

    private MethodHandle proceed() {
        if (proceed == null) proceed = boxing("proceed");
        return proceed;
    }

    /** A method of the site, with the root's type. A cold JVM defines a class far sooner than it adapts a handle. */
    private MethodHandle boxing(String method) {
        HiddenClass adapter = new HiddenClass(MethodHandles.lookup(), "Boxing", Object.class);
        MethodWriter code = new MethodWriter(adapter, Opcodes.ACC_STATIC, "call", site.root.type);
        returnBoxedCall(code, method, code.parameters);
        code.end();
        return adapter.defineAndFind("call", site.root.type);
    }

    private void returnBoxedCall(MethodWriter code, String method, List<MethodWriter.Variable> arguments) {
        code.push(Site.class, site);
        code.boxedArray(arguments);
        code.callVirtual(Site.class, method, Object.class, Object[].class);
        code.unbox(site.root.type.returnType());
        code.returns(site.root.type.returnType());
    }

    /**
     * The gate calls the body with one more argument than it needs. HotSpot stops inlining at the third nested call of
     * handles with one shape, and the wrapper's call and a leaf's downcall often have the root's.
     */
    private MethodHandle gated(MethodHandle body) {
        return MethodHandles.insertArguments(gate(), 0, MethodHandles.dropArguments(body, 0, long.class));
    }

    /** Before the root's arguments, the gate takes the handle for the calls that need no look. */
    private MethodHandle gate() {
        if (gate != null) return gate;
        MethodType type = site.root.type.insertParameterTypes(0, MethodHandle.class);
        HiddenClass home = new HiddenClass(MethodHandles.lookup(), "Gate", Object.class);
        MethodWriter code = new MethodWriter(home, Opcodes.ACC_STATIC, "call", type);
        List<MethodWriter.Variable> arguments = code.parameters.subList(1, type.parameterCount());
        Label look = new Label();
        Label plain = new Label();
        code.callStatic(Baseline.class, "isOn", boolean.class);
        code.jump(Opcodes.IFNE, plain);
        code.callStatic(Observation.class, "wantsHotCall", boolean.class);
        code.jump(Opcodes.IFNE, look);
        if (site.isAdaptive()) {
            code.push(TieringPolicy.class, site.policy);
            site.root.loadWork(code, arguments);
            code.callVirtual(TieringPolicy.class, "isDue", boolean.class, long.class);
            code.jump(Opcodes.IFNE, look);
        }
        code.load(code.parameters.get(0));
        returnCall(code, arguments);
        code.place(look);
        returnBoxedCall(code, "sample", arguments);
        code.place(plain);
        code.push(MethodHandle.class, MethodHandles.dropArguments(site.root.java(), 0, long.class));
        returnCall(code, arguments);
        code.end();
        gate = home.defineAndFind("call", type);
        return gate;
    }

    /** Returns what the handle on the stack makes of the spare argument and the root's. */
    private void returnCall(MethodWriter code, List<MethodWriter.Variable> arguments) {
        code.push(0L);
        for (MethodWriter.Variable argument : arguments) code.load(argument);
        code.invokeExact(site.root.type.insertParameterTypes(0, long.class));
        code.returns(site.root.type.returnType());
    }
}
