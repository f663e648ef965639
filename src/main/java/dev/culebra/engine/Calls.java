package dev.culebra.engine;

import dev.culebra.JitException;
import dev.culebra.bytecode.Translator;
import dev.culebra.runtime.Unchecked;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** {@code Jit.run} and {@code Jit.compile}. */
public final class Calls {
    private Calls() {}

    public static void run(Object task, Options options) {
        Entry entry = Sites.entryOf(task, null, options);
        try {
            if (entry != null) entry.call(task);
            else Sites.of(task, null, options).call(new Object[] {task});
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    /** The handle alone holds the site, so the code goes when the handle does. */
    public static MethodHandle compile(Method method, Options options) {
        if (!Modifier.isStatic(method.getModifiers())) throw new JitException(method + " is not static", null);
        FunctionRoot root = new FunctionRoot(method, method.getDeclaringClass(), accessTo(method, options));
        Site site = new Site(root, options.withStrict());
        Object[] unknown = new Object[method.getParameterCount()];
        Arrays.fill(unknown, Translator.UNKNOWN);
        Kernel kernel = site.versions.compileAhead(unknown).kernel;
        if (!kernel.isCompiled()) throw kernel.refusal();
        return site.versions.link().dynamicInvoker().asType(root.declaredType());
    }

    /** Java must be able to call the method too: that is how it throws with a true stack trace. */
    private static Lookup accessTo(Method method, Options options) {
        Class<?> owner = method.getDeclaringClass();
        Lookup access = Access.inside(owner, options);
        if (access == null) access = options.lookup() != null ? options.lookup() : MethodHandles.lookup();
        try {
            var _ = access.unreflect(method);
            return access;
        } catch (IllegalAccessException e) {
            throw new JitException("cannot reach " + method + "\n  " + Access.advice(owner), e);
        }
    }
}
