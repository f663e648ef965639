package dev.culebra.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.Jit;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** Compiles source to class files on disk, as a user's build does. */
final class Compiled {
    private Compiled() {}

    /** The folder or jar that a class came from. */
    static Path home(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    /** Runs one of the JDK's tools, which must succeed. */
    static void tool(String name, Object... arguments) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output);
        String[] words = List.of(arguments).stream().map(Object::toString).toArray(String[]::new);
        assertEquals(0, ToolProvider.findFirst(name).orElseThrow().run(writer, writer, words), output::toString);
    }

    static void javac(Path folder, String className, String source, String... options) {
        try {
            Path file = Files.writeString(folder.resolve(className + ".java"), source);
            List<Object> arguments = new ArrayList<>(List.of(options));
            arguments.addAll(List.of("-proc:none", "-cp", Launch.path(home(Jit.class), folder), "-d", folder, file));
            tool("javac", arguments.toArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Loads a folder's classes as a loader without files would, and shows their bytes with the given major version. */
    static ClassLoader inMemory(Path folder, int shownVersion) {
        return new ClassLoader(Compiled.class.getClassLoader()) {
            @Override
            protected Class<?> findClass(String name) {
                byte[] bytes = read(folder.resolve(name + ".class"));
                return defineClass(name, bytes, 0, bytes.length);
            }

            @Override
            public InputStream getResourceAsStream(String name) {
                byte[] bytes = read(folder.resolve(name));
                bytes[7] = (byte) shownVersion;
                return new ByteArrayInputStream(bytes);
            }
        };
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static URLClassLoader loader(Path folder) throws IOException {
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}, Compiled.class.getClassLoader());
    }
}
