package dev.culebra.binding;

import dev.culebra.classfile.Classes;
import org.jspecify.annotations.Nullable;

/** The message that HotSpot gives a failed cast. No library method words it the same way. */
public final class CastMessage {
    private CastMessage() {}

    public static String of(Class<?> actual, Class<?> wanted) {
        String homes = actual.getModule() == wanted.getModule()
                ? actual.getName() + " and " + wanted.getName() + " are in " + homeOf(actual)
                : actual.getName() + " is in " + homeOf(actual) + "; " + wanted.getName() + " is in " + homeOf(wanted);
        return "class " + actual.getName() + " cannot be cast to class " + wanted.getName() + " (" + homes + ")";
    }

    private static String homeOf(Class<?> type) {
        Module module = type.getModule();
        String name = module.isNamed() ? "module " + module.getName() : "unnamed module";
        if (module.isNamed()
                && !Classes.isJdk(type)
                && module.getDescriptor().rawVersion().isPresent()) {
            name += "@" + module.getDescriptor().rawVersion().get();
        }
        return name + " of loader " + nameOf(type.getClassLoader());
    }

    private static String nameOf(@Nullable ClassLoader loader) {
        if (loader == null) return "'bootstrap'";
        String name = loader.getName() == null ? loader.getClass().getName() : "'" + loader.getName() + "'";
        boolean isBuiltIn = loader.getClass().getName().startsWith("jdk.internal.loader.ClassLoaders$");
        return isBuiltIn ? name : name + " @" + Integer.toHexString(System.identityHashCode(loader));
    }
}
