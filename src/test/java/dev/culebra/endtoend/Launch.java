package dev.culebra.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.objectweb.asm.ClassReader;

/** What a JVM of its own printed. */
record Launch(String out, String err) {
    static final Path JDK = Path.of(System.getProperty("java.home"));
    static final Path JAVA = JDK.resolve("bin/java");

    /** The library and what it cannot run without, as a class path or a module path. */
    static final String LIBRARY = path(Compiled.home(Jit.class), Compiled.home(ClassReader.class));

    /** Joins the parts of a class path or a module path. */
    static String path(Object... parts) {
        return String.join(
                File.pathSeparator, Arrays.stream(parts).map(Object::toString).toList());
    }

    /** Runs a command in a folder, which must succeed. */
    static Launch of(Path folder, Object... command) throws IOException, InterruptedException {
        Path out = Files.createTempFile(folder, "out", ".txt");
        Path err = Files.createTempFile(folder, "err", ".txt");
        Process process = new ProcessBuilder(
                        Arrays.stream(command).map(Object::toString).toList())
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        process.getOutputStream().close();
        boolean ended = process.waitFor(3, TimeUnit.MINUTES);
        process.destroyForcibly();
        Launch launch = new Launch(read(out), read(err));
        assertTrue(ended, launch::toString);
        assertEquals(0, process.exitValue(), launch::toString);
        return launch;
    }

    /** Leaves out a warning that every JVM gives under Wine. */
    private static String read(Path file) throws IOException {
        return Files.readString(file)
                .replace("\r\n", "\n")
                .replaceAll(".*process group affinity.*\n", "")
                .strip();
    }
}
