package dev.culebra.engine.wrap;

import dev.culebra.binding.AccessPath;
import dev.culebra.classfile.ClassCache;
import dev.culebra.engine.classgen.Lookups;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.WrappedLambdas;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.site.FunctionRoot;
import dev.culebra.engine.site.Site;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Makes the objects that {@code Jit.wrap} returns, and knows them again. */
public final class Wrappers {
    private static final ClassValue<Known> KNOWN = new ClassCache<>() {
        @Override
        protected Known computeValue(Class<?> type) {
            return new Known();
        }
    };

    /** What has become of the objects of one class that were given to be wrapped. */
    private static final class Known {
        /** If it is a lambda's class, its wrappers: one for each choice of options. */
        final List<WrapperClass> wrappers = new CopyOnWriteArrayList<>();
        /** Set if its objects could not be wrapped, and were handed back as they are. */
        volatile @Nullable Kernel declined;

        @Nullable
        WrapperClass find(Options options) {
            for (WrapperClass wrapper : wrappers) {
                if (wrapper.site.options.sharesCodeWith(options)) return wrapper;
            }
            return null;
        }
    }

    private Wrappers() {}

    public static Object wrap(Object function, Options options) {
        Class<?> type = function.getClass();
        Known known = KNOWN.get(type);
        WrapperClass wrapper = known.find(options);
        if (wrapper != null) return wrapper.wrap(function);
        WrappedLambdas.Wrapper itself = WrappedLambdas.of(type);
        if (itself != null) return wrap(itself.unwrap(function), options);
        boolean isSpun = type.isHidden() && type.isSynthetic();
        Method kotlinMethod = isSpun ? null : KotlinLambdas.methodOf(type);
        if (!isSpun && kotlinMethod == null) {
            return decline(function, options, "it is not a lambda or method reference\n  Wrap a lambda that calls it.");
        }
        List<Method> methods = new ArrayList<>();
        List<Class<?>> named = new ArrayList<>(List.of(type.getInterfaces()));
        for (Method method : kotlinMethod == null ? type.getDeclaredMethods() : new Method[] {kotlinMethod}) {
            if (!Modifier.isPublic(method.getModifiers())) continue;
            methods.add(method);
            named.add(method.getReturnType());
            named.addAll(List.of(method.getParameterTypes()));
        }
        synchronized (known) {
            wrapper = known.find(options);
            Lookup home = wrapper != null ? null : Lookups.homeFor(named, type, options);
            if (home != null) {
                Site site = new Site(new FunctionRoot(interfaceMethod(type, methods), type, home), options);
                wrapper = new WrapperClass(site, methods, home);
                WrappedLambdas.register(wrapper.type(), wrapper);
                known.wrappers.add(wrapper);
            }
        }
        if (wrapper != null) return wrapper.wrap(function);
        return decline(function, options, "its interface cannot be reached\n  " + Lookups.advice(type));
    }

    private static Method interfaceMethod(Class<?> lambda, List<Method> implemented) {
        for (Class<?> type : lambda.getInterfaces()) {
            for (Method method : type.getMethods()) {
                if (!Modifier.isAbstract(method.getModifiers())) continue;
                for (Method own : implemented) {
                    if (own.getName().equals(method.getName())
                            && own.getReturnType() == method.getReturnType()
                            && Arrays.equals(own.getParameterTypes(), method.getParameterTypes())) return method;
                }
            }
        }
        throw new IllegalArgumentException(lambda.getName() + " implements no interface method");
    }

    private static Object decline(Object function, Options options, String cause) {
        Class<?> type = function.getClass();
        String name = type.isHidden() ? "a lambda in " + type.getNestHost().getName() : "a " + type.getName();
        Kernel kernel = Kernel.inJava(name, "cannot wrap " + name + ": " + cause);
        Known known = KNOWN.get(type);
        boolean isFirst = known.declined == null;
        known.declined = kernel;
        if (options.isOff()) return function;
        if (options.strict()) throw kernel.exception(options);
        if (isFirst) kernel.warn();
        return function;
    }

    public static KernelReport explain(Object wrapped) {
        if (!(WrappedLambdas.of(wrapped.getClass()) instanceof WrapperClass wrapper)) {
            Kernel declined = KNOWN.get(wrapped.getClass()).declined;
            if (declined != null) return new KernelReport(declined, null);
            throw new IllegalArgumentException("expected a result of Jit.wrap or a Formula, not a "
                    + wrapped.getClass().getName());
        }
        Site site = wrapper.site;
        Object[] arguments = new Object[site.root.type.parameterCount()];
        Arrays.fill(arguments, AccessPath.UNKNOWN);
        arguments[0] = wrapper.unwrap(wrapped);
        return site.report(site.selector.compileAhead(arguments).kernel, arguments);
    }
}
