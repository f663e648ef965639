package dev.culebra.classfile;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import org.jspecify.annotations.Nullable;

/** Reads the class file that a class's loader offers, which need not be what the JVM runs. */
final class ClassResources {
    private ClassResources() {}

    static byte[] read(Class<?> type) {
        try (InputStream in = type.isHidden() ? null : open(type)) {
            if (in != null) return in.readAllBytes();
        } catch (IOException | IllegalArgumentException unreadable) {
            throw unavailable(type, " (" + unreadable + ")");
        }
        throw unavailable(type, "");
    }

    private static @Nullable InputStream open(Class<?> type) throws IOException {
        String name = type.getName().replace('.', '/') + ".class";
        // The loader's own places come first, since as a resource it may find its parent's class of the same name.
        URL own = type.getClassLoader() instanceof URLClassLoader loader ? loader.findResource(name) : null;
        if (own == null) return type.getResourceAsStream("/" + name);
        URLConnection connection = own.openConnection();
        connection.setUseCaches(false);
        return connection.getInputStream();
    }

    private static Refusal unavailable(Class<?> type, String detail) {
        return new Refusal(
                "code of " + Classes.nameOf(type) + ", whose class file cannot be read" + detail,
                "Its class loader must offer the class file as a resource.");
    }
}
