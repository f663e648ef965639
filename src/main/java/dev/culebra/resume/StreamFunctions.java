package dev.culebra.resume;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.resume.MethodCopies.Mode;
import java.lang.invoke.LambdaConversionException;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * Lets copies reach the functions of a stream, which the JDK's code would call past them. Where a copy passes such a
 * function to a stream, the stream gets an object that calls the function's own copy. No stream shows its functions, so the
 * program cannot tell.
 */
final class StreamFunctions {
    private final InlineCache cache;
    /** This makes the interface's object from the handle that it calls and the function. */
    private final MethodHandle forwarders;

    private final MethodHandle invoker;

    private StreamFunctions(MethodCopies copies, Mode mode, Class<?> type, Method method)
            throws ReflectiveOperationException, LambdaConversionException {
        Lookup ours = MethodHandles.lookup();
        MethodHandle real = MemberAccess.erase(ours.unreflect(method));
        MethodType own = real.type().dropParameterTypes(0, 1);
        Bytecode call = new Bytecode(Opcodes.INVOKEINTERFACE, 0, 0);
        call.calls(method.getName(), own.descriptorString());
        cache = new InlineCache(copies, mode, call, MethodResolver.resolve(type, call.name, call.descriptor), real);
        invoker = cache.site.dynamicInvoker();
        forwarders = MemberAccess.erase(LambdaMetafactory.metafactory(
                        ours,
                        call.name,
                        MethodType.methodType(type, MethodHandle.class, Object.class),
                        own,
                        MethodHandles.exactInvoker(real.type()),
                        own)
                .getTarget());
    }

    /** Gives a handle that calls a method of a stream with its functions replaced, and has the same type as the given one. */
    static MethodHandle forwardIn(MethodHandle real, Bytecode call, MethodCopies copies, Mode mode)
            throws ReflectiveOperationException, LambdaConversionException {
        if (!mode.counts && !copies.host.mayChoosePortableMath()) return real;
        MethodType declared = MemberAccess.typeOf(call.descriptor, Object.class);
        int first = real.type().parameterCount() - declared.parameterCount();
        MethodHandle whole = real;
        for (int k = 0; k < declared.parameterCount(); k++) {
            Method method = methodOf(declared.parameterType(k));
            if (method == null) continue;
            // A parallel stream calls them on other threads, which must not go back into the site's loops.
            var functions = new StreamFunctions(
                    copies, mode.counts ? Mode.COUNTING : Mode.WHOLE, declared.parameterType(k), method);
            MethodHandle replace = MethodHandles.lookup().bind(functions, "replace", MethodType.genericMethodType(1));
            whole = MethodHandles.filterArguments(whole, first + k, replace);
        }
        return whole;
    }

    /** Gives the method of one of the JDK's functional interfaces, and null for any other type. */
    private static @Nullable Method methodOf(Class<?> type) {
        if (type != Comparator.class && !type.getPackageName().equals("java.util.function")) return null;
        for (Method method : type.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers()) && !method.getName().equals("equals")) return method;
        }
        return null;
    }

    @SuppressWarnings("UnusedMethod")
    private @Nullable Object replace(@Nullable Object function) throws Throwable {
        return cache.hasCopyFor(function) ? (Object) forwarders.invokeExact((Object) invoker, function) : function;
    }
}
