package dev.culebra.classfile;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ClassValue} that does not tie the library to the classes that outlive it. A value that hung from {@code
 * Math.class} would keep the library's loader for ever, and with it the whole application that bundled the library.
 */
public abstract class ClassCache<T> extends ClassValue<T> {
    private final Map<Class<?>, T> ofElders = new ConcurrentHashMap<>();

    protected ClassCache() {}

    @Override
    public final T get(Class<?> type) {
        if (!outlivesLibrary(type.getClassLoader())) return super.get(type);
        // Computing one value may ask for another, which computeIfAbsent does not allow.
        T known = ofElders.get(type);
        if (known != null) return known;
        T computed = computeValue(type);
        return Objects.requireNonNullElse(ofElders.putIfAbsent(type, computed), computed);
    }

    @Override
    public final void remove(Class<?> type) {
        ofElders.remove(type);
        super.remove(type);
    }

    private static boolean outlivesLibrary(@Nullable ClassLoader loader) {
        for (ClassLoader own = ClassCache.class.getClassLoader(); own != null; own = own.getParent()) {
            if (own.getParent() == loader) return true;
        }
        return false;
    }
}
