package dev.culebra.resume;

import static java.lang.invoke.MethodType.methodType;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.classfile.Refusal;
import dev.culebra.resume.MethodCopies.Mode;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * A virtual call in a copy. It leads to a copy of the method that the receiver's class selects, or to the real call. The
 * first few classes get a guard each, which HotSpot inlines; later ones are looked up at each call.
 */
final class InlineCache {
    private static final int MAX_GUARDS = 8;

    final MutableCallSite site;

    private final MethodCopies copies;
    private final Mode mode;
    private final Bytecode call;
    private final ClassFile.Member resolved;
    private final MethodHandle real;
    /** A target may hold its class, so one whose loader can die first is held weakly too. */
    private final Map<Class<?>, Object> targets = new WeakHashMap<>();

    private int guards;

    InlineCache(MethodCopies copies, Mode mode, Bytecode call, ClassFile.Member resolved, MethodHandle real)
            throws ReflectiveOperationException {
        this.copies = copies;
        this.mode = mode;
        this.call = call;
        this.resolved = resolved;
        this.real = real;
        MethodHandle find =
                MethodHandles.lookup().bind(this, "targetFor", methodType(MethodHandle.class, Object.class));
        site = new MutableCallSite(MethodHandles.foldArguments(MethodHandles.exactInvoker(real.type()), find));
    }

    /** Tells whether a call on this receiver leads to a copy. */
    boolean hasCopyFor(@Nullable Object receiver) throws ReflectiveOperationException {
        return targetFor(receiver) != real;
    }

    private synchronized MethodHandle targetFor(@Nullable Object receiver) throws ReflectiveOperationException {
        if (receiver == null) return real;
        Class<?> type = receiver.getClass();
        Object known = targets.get(type);
        if (known instanceof WeakReference<?> weak) known = weak.get();
        if (known != null) return (MethodHandle) known;

        MethodHandle copy = copyFor(receiver);
        MethodHandle target = copy == null ? real : copy.asType(real.type());
        targets.put(type, copies.isGuest(type) ? new WeakReference<>(target) : target);
        if (!copies.isGuest(type) && guards++ < MAX_GUARDS) {
            MethodHandle test = MethodHandles.lookup()
                    .findStatic(InlineCache.class, "hasClass", methodType(boolean.class, Class.class, Object.class));
            site.setTarget(MethodHandles.guardWithTest(test.bindTo(type), target, site.getTarget()));
        }
        return target;
    }

    @SuppressWarnings("UnusedMethod")
    private static boolean hasClass(Class<?> type, @Nullable Object receiver) {
        return receiver != null && receiver.getClass() == type;
    }

    private @Nullable MethodHandle copyFor(Object receiver) throws ReflectiveOperationException {
        Class<?> type = receiver.getClass();
        if (Classes.isJdk(type)) return null;
        try {
            if (copies.host.unwrap(receiver) != null)
                return call.opcode == Opcodes.INVOKEINTERFACE ? unwrapping() : null;
            if (Classes.isLambda(type)) return copyForLambda(type, Lambdas.shapeOf(receiver));
            return CopyLinker.copyOf(copies, mode, MethodResolver.select(type, resolved));
        } catch (Refusal unreadable) {
            return null;
        }
    }

    /** A kernel inlines the lambda inside a wrapped function, and so does not go by that function's own site. */
    private MethodHandle unwrapping() throws ReflectiveOperationException {
        MethodHandle unwrap = MethodHandles.lookup()
                .findVirtual(MethodCopies.Client.class, "unwrap", methodType(Object.class, Object.class));
        return MethodHandles.filterArguments(site.dynamicInvoker(), 0, unwrap.bindTo(copies.host));
    }

    /** The lambda's adapter takes its captures in place of itself. */
    private @Nullable MethodHandle copyForLambda(Class<?> type, Lambdas.LambdaShape lambda) {
        ClassFile.Member inherited = lambda.inheritedMethod(call, resolved);
        if (inherited != null) return CopyLinker.copyOf(copies, mode, inherited);
        MethodBody adapter = lambda.adapter(call.descriptor);
        if (!copies.isWorthCopying(adapter, mode)) return null;
        int captures = lambda.captures.length;
        MethodHandle target = MethodHandles.dropArguments(copies.copyOf(adapter, mode), captures, Object.class);
        for (int k = captures - 1; k >= 0; k--) {
            MethodHandle getter = copies.access.getterOrNull(Lambdas.captureOf(type, k));
            if (getter == null) return null;
            target = MethodHandles.foldArguments(target, k, getter);
        }
        return target;
    }
}
