package dev.culebra.engine.wrap;

import dev.culebra.binding.AccessPath;
import dev.culebra.engine.classgen.Lookups;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.site.FunctionRoot;
import dev.culebra.engine.site.HotEntry;
import dev.culebra.engine.site.Root;
import dev.culebra.engine.site.Site;
import dev.culebra.engine.site.SiteTable;
import dev.culebra.runtime.Unchecked;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** {@code Jit.run} and {@code Jit.compile}. */
public final class DirectCalls {
    private static final SiteTable.Use RUN = new SiteTable.Use() {
        @Override
        public Root rootFor(Class<?> lambda) {
            return new FunctionRoot(Runnable.class.getMethods()[0], lambda, MethodHandles.publicLookup());
        }
    };

    private DirectCalls() {}

    public static void run(Object task, Options options) {
        HotEntry entry = SiteTable.entryOf(task, RUN, options);
        try {
            if (entry != null) entry.call(task);
            else SiteTable.siteOf(task, RUN, options).call(new Object[] {task});
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    /** The handle alone holds the site, so the code goes when the handle does. */
    public static MethodHandle compile(Method method, Options options) {
        if (!Modifier.isStatic(method.getModifiers())) throw options.api().refusal(method + " is not static", null);
        FunctionRoot root = new FunctionRoot(method, method.getDeclaringClass(), accessTo(method, options));
        Site site = new Site(root, options.withStrict());
        Object[] unknown = new Object[method.getParameterCount()];
        Arrays.fill(unknown, AccessPath.UNKNOWN);
        Kernel kernel = site.selector.compileAhead(unknown).kernel;
        if (kernel.compilation == null) throw kernel.exception(options);
        return site.selector.link().dynamicInvoker().asType(root.declaredType());
    }

    /** Java must be able to call the method too: that is how it throws with a true stack trace. */
    private static Lookup accessTo(Method method, Options options) {
        Class<?> owner = method.getDeclaringClass();
        Lookup access = Lookups.inside(owner, options);
        if (access == null) access = options.lookup() != null ? options.lookup() : MethodHandles.lookup();
        try {
            var _ = access.unreflect(method);
            return access;
        } catch (IllegalAccessException e) {
            throw options.api().refusal("cannot reach " + method + "\n  " + Lookups.advice(owner), e);
        }
    }
}
