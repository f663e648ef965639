package dev.culebra.classfile;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** Calls method handles whose types are known only at run time. */
public final class Handles {
    private Handles() {}

    /** Calls a handle that throws no checked exception. */
    public static @Nullable Object call(MethodHandle handle, @Nullable Object... arguments) {
        try {
            return invoke(handle, arguments);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new IllegalStateException(checked);
        }
    }

    /** The short forms spare a cold JVM the classes that spreading an array spins. */
    public static @Nullable Object invoke(MethodHandle handle, @Nullable Object... arguments) throws Throwable {
        return switch (arguments.length) {
            case 0 -> handle.invoke();
            case 1 -> handle.invoke(arguments[0]);
            case 2 -> handle.invoke(arguments[0], arguments[1]);
            case 3 -> handle.invoke(arguments[0], arguments[1], arguments[2]);
            case 4 -> handle.invoke(arguments[0], arguments[1], arguments[2], arguments[3]);
            case 5 -> handle.invoke(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
            default -> handle.invokeWithArguments(arguments);
        };
    }
}
