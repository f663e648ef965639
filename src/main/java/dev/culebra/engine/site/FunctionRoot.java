package dev.culebra.engine.site;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Method;

/** A static method, or a lambda's interface method. */
public final class FunctionRoot extends Root {
    private final Lookup access;

    public FunctionRoot(Method method, Class<?> owner, Lookup access) {
        super(method, owner);
        this.access = access;
    }

    @Override
    protected MethodHandle findJava() {
        try {
            if (isStatic()) return access.unreflect(method).asFixedArity();
            MethodHandle call = access.findVirtual(interfaceOfOwner(), method.getName(), declaredType())
                    .asFixedArity();
            // The cast to the lambda's own class lets HotSpot inline it.
            return call.asType(call.type().changeParameterType(0, owner));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot call " + method, e);
        }
    }

    /** One that the lambda names itself: the method may be inherited from an interface that is not accessible. */
    private Class<?> interfaceOfOwner() {
        for (Class<?> named : owner.getInterfaces()) {
            if (owner.isHidden() && method.getDeclaringClass().isAssignableFrom(named)) return named;
        }
        return method.getDeclaringClass();
    }
}
