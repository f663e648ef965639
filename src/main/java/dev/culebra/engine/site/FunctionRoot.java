package dev.culebra.engine.site;

import dev.culebra.binding.EntryPoint;
import dev.culebra.resume.MethodCopies;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** A static method, or a lambda's interface method. */
public final class FunctionRoot extends Root {
    private final Method method;
    private final Lookup access;

    public FunctionRoot(Method method, Class<?> owner, Lookup access) {
        super(EntryPoint.of(method), owner);
        this.method = method;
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

    @Override
    protected MethodHandle copyIn(MethodCopies copies, MethodCopies.Mode mode) {
        return copies.entryTo(method, java(), mode);
    }

    boolean isStatic() {
        return Modifier.isStatic(method.getModifiers());
    }

    /** The method's type as it is written, without a receiver. */
    public MethodType declaredType() {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes());
    }

    /** One that the lambda names itself: the method may be inherited from an interface that is not accessible. */
    private Class<?> interfaceOfOwner() {
        for (Class<?> named : owner.getInterfaces()) {
            if (owner.isHidden() && method.getDeclaringClass().isAssignableFrom(named)) return named;
        }
        return method.getDeclaringClass();
    }
}
