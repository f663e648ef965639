package dev.culebra.probe;

import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import org.jspecify.annotations.Nullable;

/** Uses the access that the JDK gives to serialization libraries. Each method gives null if this JDK does not. */
public final class SerializationAccess {
    private SerializationAccess() {}

    public static @Nullable MethodHandle writeReplaceOf(Class<? extends Serializable> type) {
        return (MethodHandle) fromFactory("writeReplaceForSerialization", new Class<?>[] {Class.class}, type);
    }

    /** Gives a constructor that makes an object of the class without running any of its code. */
    public static @Nullable Constructor<?> allocatorOf(Class<?> type) {
        Class<?>[] parameters = {Class.class, Constructor.class};
        return (Constructor<?>) fromFactory(
                "newConstructorForSerialization", parameters, type, Object.class.getConstructors()[0]);
    }

    /** Gives a handle that passes each field of an object to an {@code ObjectOutputStream}. */
    static @Nullable MethodHandle fieldWriterOf(Class<?> type) {
        return (MethodHandle) fromFactory("defaultWriteObjectForSerialization", new Class<?>[] {Class.class}, type);
    }

    /** The factory is exported, but naming it in source draws a warning. */
    private static @Nullable Object fromFactory(String method, Class<?>[] parameters, Object... arguments) {
        try {
            Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
            return factory.getMethod(method, parameters)
                    .invoke(factory.getMethod("getReflectionFactory").invoke(null), arguments);
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }
}
