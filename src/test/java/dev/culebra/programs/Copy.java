package dev.culebra.programs;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Loads a program and the {@link Lazy} classes afresh, so that nothing of them is initialised or compiled yet. */
final class Copy extends ClassLoader {
    private final String program;
    private final Function<String, @Nullable InputStream> files;

    private Copy(String program, Function<String, @Nullable InputStream> files) {
        super(Subject.class.getClassLoader());
        this.program = program;
        this.files = files;
        setDefaultAssertionStatus(true);
    }

    /** {@code files} opens a class file of the program by its name, and gives null for any other. */
    static Subject of(String program, Function<String, @Nullable InputStream> files) {
        try {
            Constructor<?> constructor =
                    new Copy(program, files).loadClass(program).getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Subject) constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(program) && !name.startsWith(Lazy.class.getName())) return super.loadClass(name, resolve);
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) return loaded;
        try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file == null) throw new ClassNotFoundException(name);
            byte[] bytes = file.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    @Override
    public @Nullable InputStream getResourceAsStream(String name) {
        InputStream own = files.apply(name);
        return own != null ? own : super.getResourceAsStream(name);
    }
}
