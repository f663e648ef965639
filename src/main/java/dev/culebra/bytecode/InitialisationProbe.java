package dev.culebra.bytecode;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Asks whether a class is initialised, without initialising it. The JDK has no such query, but a new handle on a static
 * field is of a special class until the field's owner has finished without an error.
 */
final class InitialisationProbe {
    /** Nothing uses this class, so it is never initialised, unless making a handle does that. */
    @SuppressWarnings("unused")
    private static final class Untouched {
        static int number;
        static final Object OBJECT = new Object();

        static {
            wasTouched = true;
        }
    }

    private static volatile boolean wasTouched;
    /** Null on a JVM where the technique fails its trial. No class can be asked there. */
    private static final @Nullable Class<?> UNFINISHED = classOfUnfinishedHandles();

    private final Lookup access;
    private final Field field;

    private InitialisationProbe(Lookup access, Field field) {
        this.access = access;
        this.field = field;
    }

    /** Null if the class has no static field within reach. */
    static @Nullable InitialisationProbe of(Class<?> type, Rights rights) {
        if (UNFINISHED == null) return null;
        Lookup access = rights.in(type);
        for (Variable variable : Variable.declaredBy(type)) {
            if (variable.isStatic && classOfHandle(access, variable.field) != null) {
                return new InitialisationProbe(access, variable.field);
            }
        }
        return null;
    }

    boolean hasFinished() {
        return classOfHandle(access, field) != UNFINISHED;
    }

    private static @Nullable Class<?> classOfHandle(Lookup access, Field field) {
        try {
            return access.unreflectVarHandle(field).getClass();
        } catch (IllegalAccessException closed) {
            return null;
        }
    }

    private static @Nullable Class<?> classOfUnfinishedHandles() {
        try {
            Lookup access = MethodHandles.lookup();
            Class<?> onNumber = classOfHandle(access, Untouched.class.getDeclaredField("number"));
            Class<?> onObject = classOfHandle(access, Untouched.class.getDeclaredField("OBJECT"));
            Class<?> finished = classOfHandle(access, Integer.class.getField("MAX_VALUE"));
            return !wasTouched && onNumber == onObject && onNumber != finished ? onNumber : null;
        } catch (NoSuchFieldException stripped) {
            return null;
        }
    }
}
