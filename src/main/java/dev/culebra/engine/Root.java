package dev.culebra.engine;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** The method that a site calls, and the way to call it as plain Java. A receiver is the first argument. */
abstract class Root {
    final Method method;
    /** The method's type, with every reference as {@code Object}. */
    final MethodType type;
    /** The lambda's class, or the class of a static method. */
    final Class<?> owner;

    // Made when first needed: most sites never run as Java. A race only makes them twice.
    private @Nullable MethodHandle java;
    private @Nullable MethodHandle spread;

    Root(Method method, Class<?> owner) {
        this.method = method;
        this.owner = owner;
        MethodType declared = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        this.type = (isStatic() ? declared : declared.insertParameterTypes(0, Object.class)).erase();
    }

    final boolean isStatic() {
        return Modifier.isStatic(method.getModifiers());
    }

    abstract MethodHandle findJava();

    final MethodHandle java() {
        MethodHandle handle = java;
        if (handle == null) java = handle = findJava().asType(type);
        return handle;
    }

    final @Nullable Object runInJava(@Nullable Object[] arguments) throws Throwable {
        MethodHandle handle = spread;
        if (handle == null) spread = handle = spread(java());
        return handle.invokeExact(arguments);
    }

    /** Makes a handle of the root's type take an array of boxes, and give a box. */
    final MethodHandle spread(MethodHandle typed) {
        return typed.asType(type.generic()).asSpreader(Object[].class, type.parameterCount());
    }

    /** How much a call asks for, in units of about equal cost. */
    long work(@Nullable Object[] arguments) {
        return 1;
    }

    @Override
    public String toString() {
        return (owner.isHidden() ? "a lambda in " + owner.getNestHost().getName() : owner.getName()) + " ("
                + method.getName() + ")";
    }
}
