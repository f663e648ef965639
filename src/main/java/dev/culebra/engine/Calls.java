package dev.culebra.engine;

import dev.culebra.JitException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;

/** The calls that need no wrapper. */
public final class Calls {
    private Calls() {}

    public static void run(Runnable task, Options options) {
        task.run();
    }

    public static MethodHandle compile(Method method, Options options) {
        throw new JitException("there is no back end", null);
    }
}
