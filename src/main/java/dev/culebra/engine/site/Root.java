package dev.culebra.engine.site;

import dev.culebra.classgen.MethodWriter;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The method that a site calls, and the way to call it as plain Java. A receiver is the first argument. */
public abstract class Root {
    public final Method method;
    /** The method's type, with every reference as {@code Object}. */
    public final MethodType type;
    /** The lambda's class, or the class of a static method. */
    public final Class<?> owner;

    // Made when first needed: most sites never run as Java. A race only makes them twice.
    private @Nullable MethodHandle java;
    private @Nullable MethodHandle spread;

    protected Root(Method method, Class<?> owner) {
        this.method = method;
        this.owner = owner;
        MethodType declared = declaredType();
        this.type = (isStatic() ? declared : declared.insertParameterTypes(0, Object.class)).erase();
    }

    /** The method's type as it is written, without a receiver. */
    public final MethodType declaredType() {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes());
    }

    final boolean isStatic() {
        return Modifier.isStatic(method.getModifiers());
    }

    protected abstract MethodHandle findJava();

    final MethodHandle java() {
        MethodHandle handle = java;
        if (handle == null) java = handle = findJava().asType(type);
        return handle;
    }

    public final @Nullable Object runInJava(@Nullable Object[] arguments) throws Throwable {
        MethodHandle handle = spread;
        if (handle == null) spread = handle = spread(java());
        return handle.invokeExact(arguments);
    }

    /** Makes a handle of the root's type take an array of boxes, and give a box. */
    final MethodHandle spread(MethodHandle typed) {
        return typed.asType(type.generic()).asSpreader(Object[].class, type.parameterCount());
    }

    /** How much a call asks for, in units of about equal cost. */
    public long work(@Nullable Object[] arguments) {
        return 1;
    }

    /** Writes code that pushes what {@link #work} gives. */
    protected void loadWork(MethodWriter code, List<MethodWriter.Local> arguments) {
        code.push(1L);
    }

    @Override
    public String toString() {
        return (owner.isHidden() ? "a lambda in " + owner.getNestHost().getName() : owner.getName()) + " ("
                + method.getName() + ")";
    }
}
