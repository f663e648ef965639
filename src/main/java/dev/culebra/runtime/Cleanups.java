package dev.culebra.runtime;

import static java.lang.invoke.MethodType.methodType;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.function.Consumer;

/**
 * The JDK's cleaner holds an action until its segment dies. An action of ours holds the library's loader, and if that
 * also has the user's classes, it holds the segment: so neither would ever go.
 */
final class Cleanups {
    private Cleanups() {}

    /** The action, in a form that holds nothing of a loader that can die. The caller must keep the action itself. */
    @SuppressWarnings("unchecked") // The proxy takes any object.
    static Consumer<MemorySegment> detach(Consumer<MemorySegment> action) {
        if (Cleanups.class.getClassLoader() == ClassLoader.getSystemClassLoader()) return action;
        try {
            MethodHandles.Lookup jdk = MethodHandles.publicLookup();
            MethodHandle get = jdk.findVirtual(Reference.class, "get", methodType(Object.class))
                    .bindTo(new WeakReference<>(action))
                    .asType(methodType(Consumer.class));
            MethodHandle accept = jdk.findVirtual(Consumer.class, "accept", methodType(void.class, Object.class));
            MethodHandle ifAlive = MethodHandles.catchException(
                    MethodHandles.collectArguments(accept, 0, get),
                    NullPointerException.class,
                    MethodHandles.empty(methodType(void.class, NullPointerException.class)));
            return MethodHandleProxies.asInterfaceInstance(Consumer.class, ifAlive);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
