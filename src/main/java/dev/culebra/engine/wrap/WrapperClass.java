package dev.culebra.engine.wrap;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.PUTFIELD;

import dev.culebra.classgen.HiddenClass;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.engine.compile.WrappedLambdas;
import dev.culebra.engine.site.Site;
import dev.culebra.runtime.Unchecked;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The class of one site's wrapped functions. It may lie in a user's package, so it names nothing of the library's:
 *
 * <pre>{@code
 * final class Wrapped implements LongBinaryOperator, Serializable {
 *     private final Object lambda;
 *     public long applyAsLong(long a, long b) { return (long) LINK.getTarget().invokeExact(lambda, a, b); }
 *     private Object writeReplace() { return SERIAL_FORM.apply(lambda); }
 * }
 * }</pre>
 */
final class WrapperClass implements WrappedLambdas.Wrapper, UnaryOperator<Object> {
    private static final MethodType CONSTRUCTOR = MethodType.methodType(void.class, Object.class);

    final Site site;

    private final Lookup inside;
    private final MethodHandle constructor;
    private final MethodHandle getter;

    /** {@code methods} are the lambda's: one, and its bridges. */
    WrapperClass(Site site, List<Method> methods, Lookup home) {
        this.site = site;
        Set<Class<?>> interfaces = new LinkedHashSet<>(List.of(site.root.owner.getInterfaces()));
        if (Serializable.class.isAssignableFrom(site.root.owner)) interfaces.add(Serializable.class);
        HiddenClass wrapper = new HiddenClass(home, "Wrapped", Object.class, interfaces.toArray(new Class<?>[0]));
        wrapper.writer.visitField(ACC_PRIVATE | ACC_FINAL, "lambda", Object.class.descriptorString(), null, null);
        writeConstructor(wrapper);
        for (Method method : methods) writeCall(wrapper, method);
        writeReplace(wrapper);
        this.inside = wrapper.define();
        try {
            this.constructor = inside.findConstructor(type(), CONSTRUCTOR).asType(MethodType.genericMethodType(1));
            this.getter = inside.findGetter(type(), "lambda", Object.class).asType(MethodType.genericMethodType(1));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a wrapper lacks a member", e);
        }
    }

    Class<?> type() {
        return inside.lookupClass();
    }

    Object wrap(Object lambda) {
        try {
            return constructor.invokeExact(lambda);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    @Override
    public Object unwrap(Object wrapper) {
        try {
            return getter.invokeExact(wrapper);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    /** Gives what is serialized in place of a lambda's wrapper. */
    @Override
    public Object apply(Object lambda) {
        return site.options.api().storedForm((Serializable) lambda, site.options);
    }

    private static void writeConstructor(HiddenClass wrapper) {
        MethodWriter code = new MethodWriter(wrapper, ACC_PRIVATE, "<init>", CONSTRUCTOR);
        code.loadThis();
        code.call(INVOKESPECIAL, Object.class, "<init>", MethodType.methodType(void.class));
        code.loadThis();
        code.load(code.parameters.get(0));
        code.field(PUTFIELD, "lambda");
        code.returns(void.class);
        code.end();
    }

    private void writeCall(HiddenClass wrapper, Method method) {
        MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        MethodWriter code = new MethodWriter(wrapper, ACC_PUBLIC, method.getName(), type);
        code.pushTarget(site.selector.link());
        code.loadThis();
        code.field(GETFIELD, "lambda");
        for (MethodWriter.Variable parameter : code.parameters) code.load(parameter);
        code.invokeExact(site.root.type);
        if (!type.returnType().isPrimitive()) code.cast(type.returnType());
        code.returns(type.returnType());
        code.end();
    }

    private void writeReplace(HiddenClass wrapper) {
        MethodWriter code = new MethodWriter(wrapper, ACC_PRIVATE, "writeReplace", MethodType.genericMethodType(0));
        code.push(UnaryOperator.class, this);
        code.loadThis();
        code.field(GETFIELD, "lambda");
        code.callVirtual(UnaryOperator.class, "apply", Object.class, Object.class);
        code.returns(Object.class);
        code.end();
    }
}
