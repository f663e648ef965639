package dev.culebra.engine.classgen;

import dev.culebra.classfile.Residents;
import dev.culebra.engine.options.Options;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the rights to call users' methods and to implement their interfaces. */
public final class Lookups {
    private Lookups() {}

    /** Private access to a class, if its package is open to the library or the user's lookup is from its module. */
    public static @Nullable Lookup inside(Class<?> type, Options options) {
        Lookups.class.getModule().addReads(type.getModule());
        Lookup given = options.lookup();
        Lookup lookup = given == null ? null : privateLookup(type, given);
        return lookup != null ? lookup : privateLookup(type, MethodHandles.lookup());
    }

    private static @Nullable Lookup privateLookup(Class<?> type, Lookup from) {
        try {
            return MethodHandles.privateLookupIn(type, from);
        } catch (IllegalAccessException e) {
            return null;
        }
    }

    public static String advice(Class<?> type) {
        return "Add `opens " + type.getPackageName() + " to dev.culebra;` to " + type.getModule()
                + ", or use Jit.engine().lookup(MethodHandles.lookup()).";
    }

    /** Where a hidden class that names some types can be defined: here if they can be reached, else beside a lambda. */
    public static @Nullable Lookup homeFor(List<Class<?>> types, Class<?> lambda, Options options) {
        Lookup own = MethodHandles.lookup();
        if (reaches(own, types)) return own;
        Lookup beside = inside(lambda.getNestHost(), options);
        return beside == null || beside.hasFullPrivilegeAccess() ? beside : Residents.lookupBeside(beside);
    }

    private static boolean reaches(Lookup own, List<Class<?>> types) {
        try {
            for (Class<?> type : types) {
                if (type.isPrimitive()) continue;
                Lookups.class.getModule().addReads(type.getModule());
                if (own.findClass(type.getName()) != type) return false;
            }
            return true;
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }
}
