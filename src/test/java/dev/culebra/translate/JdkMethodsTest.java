package dev.culebra.translate;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.Exit;
import dev.culebra.classfile.Refusal;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** The JDK's own bytecode is walked as users' is. */
class JdkMethodsTest {
    @Test
    void everyPrimitiveMethodButRandomTranslatesWhole() {
        Set<String> refused = new TreeSet<>();
        for (Class<?> owner : List.of(
                Math.class,
                StrictMath.class,
                Integer.class,
                Long.class,
                Float.class,
                Double.class,
                Short.class,
                Byte.class)) {
            for (Method method : owner.getDeclaredMethods()) {
                boolean isEligible = Modifier.isStatic(method.getModifiers())
                        && Modifier.isPublic(method.getModifiers())
                        && method.getReturnType().isPrimitive()
                        && Arrays.stream(method.getParameterTypes()).allMatch(Class::isPrimitive);
                String cause = isEligible ? causeOf(method) : null;
                if (cause != null) refused.add(method.getName().equals("random") ? "random" : method + ": " + cause);
            }
        }
        assertEquals(Set.of("random"), refused);
    }

    private static String causeOf(Method method) {
        Object[] samples = new Object[method.getParameterCount()];
        Arrays.fill(samples, AccessPath.UNKNOWN);
        try {
            for (Exit exit : new Translator(null, object -> null, Feedback.NONE)
                    .translate(EntryPoint.of(method), samples)
                    .exits()) {
                if (exit instanceof Exit.Redo redo && redo.cause() != null)
                    return redo.cause().getMessage();
            }
            return null;
        } catch (Refusal refusal) {
            return refusal.getMessage();
        }
    }
}
