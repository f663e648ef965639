package dev.culebra.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.JitException;
import dev.culebra.programs.Values;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Compiles every public static all-primitive method of the JDK's number classes, and compares it with the JVM. */
class JdkMethodsTest {
    private static final int CALLS = 500;

    /** The error that Math's Javadoc allows, in ulps. Two implementations may differ by twice as much. */
    private static final Map<Double, Set<String>> ALLOWED_ERROR = Map.of(
            1.0, Set.of("exp expm1 log log10 log1p pow sin cos asin acos atan cbrt".split(" ")),
            1.5, Set.of("tan", "hypot"),
            2.0, Set.of("atan2"),
            2.5, Set.of("sinh", "cosh", "tanh"));

    private static final List<Method> METHODS = Stream.of(
                    Math.class,
                    StrictMath.class,
                    Integer.class,
                    Long.class,
                    Float.class,
                    Double.class,
                    Short.class,
                    Byte.class)
            .flatMap(type -> Arrays.stream(type.getMethods()))
            .filter(method -> Modifier.isStatic(method.getModifiers())
                    && method.getReturnType().isPrimitive())
            .filter(method -> Arrays.stream(method.getParameterTypes()).allMatch(Class::isPrimitive))
            .sorted(Comparator.comparing(Method::toString))
            .toList();

    @Mode.Each
    void theyCompileAndAgree(Mode mode) throws IllegalAccessException {
        List<String> refused = new ArrayList<>();
        List<String> wrong = new ArrayList<>();
        for (Method method : METHODS) {
            try {
                compare(method, mode.engine().compile(method), wrong);
            } catch (JitException e) {
                if (!method.getName().equals("random")) refused.add(method + ": " + e.getMessage());
            }
        }
        assertEquals("", String.join("\n", wrong));
        assertEquals("", String.join("\n", refused));
        assertTrue(METHODS.size() > 250);
    }

    private static void compare(Method method, MethodHandle compiled, List<String> wrong)
            throws IllegalAccessException {
        MethodHandle original = MethodHandles.publicLookup().unreflect(method);
        assertEquals(original.type(), compiled.type());
        SplittableRandom random = new SplittableRandom(method.toString().hashCode());
        for (int call = 0; call < CALLS; call++) {
            Values values = new Values(random);
            Object[] arguments = Arrays.stream(method.getParameterTypes())
                    .map(type -> next(type, values))
                    .toArray();
            Object expected = outcome(original, arguments);
            Object actual = outcome(compiled, arguments);
            if (!expected.equals(actual) && !isCloseEnough(method, expected, actual)) {
                wrong.add("%s at %s is %s, not %s".formatted(method, Arrays.toString(arguments), actual, expected));
                return;
            }
        }
    }

    private static boolean isCloseEnough(Method method, Object expected, Object actual) {
        // Hot code throws one shared exception without a message.
        if (expected.equals(ArithmeticException.class.getName()))
            return actual.toString().startsWith((String) expected);
        if (actual.equals(ArithmeticException.class.getName()))
            return expected.toString().startsWith((String) actual);
        if (!(method.getDeclaringClass() == Math.class && expected instanceof Double x && actual instanceof Double y)) {
            return false;
        }
        if (x == 0 && y == 0 || !Double.isFinite(x)) return false;
        return ALLOWED_ERROR.entrySet().stream()
                .anyMatch(allowed -> allowed.getValue().contains(method.getName())
                        && Math.abs(x - y) <= 2 * allowed.getKey() * Math.ulp(x));
    }

    private static Object next(Class<?> type, Values values) {
        if (type == double.class) return values.nextDouble();
        if (type == float.class) return (float) values.nextDouble();
        if (type == int.class) return (int) values.nextLong();
        if (type == short.class) return (short) values.nextLong();
        if (type == byte.class) return (byte) values.nextLong();
        return values.nextLong();
    }

    private static Object outcome(MethodHandle method, Object[] arguments) {
        try {
            return method.invokeWithArguments(arguments);
        } catch (Throwable e) {
            return e.toString();
        }
    }
}
