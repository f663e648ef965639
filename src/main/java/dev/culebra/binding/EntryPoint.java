package dev.culebra.binding;

import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Primitives;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says where a kernel starts: at a call of a method, or at the header of a loop that Java has been running. */
public final class EntryPoint {
    private final @Nullable Method method;
    private final @Nullable ResumePoint header;
    private final MethodType type;

    private EntryPoint(@Nullable Method method, @Nullable ResumePoint header, MethodType type) {
        this.method = method;
        this.header = header;
        this.type = type;
    }

    /** The method is static, or an interface's, such as a lambda's. */
    public static EntryPoint of(Method method) {
        MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        boolean isStatic = Modifier.isStatic(method.getModifiers());
        return new EntryPoint(method, null, isStatic ? type : type.insertParameterTypes(0, method.getDeclaringClass()));
    }

    /** The kernel is that one loop. It takes the live locals, and always ends by a {@link Departure}. */
    public static EntryPoint of(ResumePoint header) {
        List<Class<?>> parameters = new ArrayList<>();
        for (int local : header.liveLocals()) {
            char kind = header.kinds().charAt(local);
            parameters.add(kind == 'L' ? Object.class : Primitives.named(kind));
        }
        return new EntryPoint(null, header, MethodType.methodType(Object.class, parameters));
    }

    /** Gives the type of a call, with any receiver first. */
    public MethodType type() {
        return type;
    }

    /** Gives null unless the kernel is a loop. */
    public @Nullable ResumePoint header() {
        return header;
    }

    /** Gives the method that a walk starts in. */
    public MethodBody body() {
        return header != null ? header.method() : Lambdas.callerOf(Objects.requireNonNull(method));
    }

    public Class<?> owner() {
        return header != null
                ? header.method().owner
                : Objects.requireNonNull(method).getDeclaringClass();
    }

    public String name() {
        return header != null ? "the loop" : Objects.requireNonNull(method).getName();
    }
}
