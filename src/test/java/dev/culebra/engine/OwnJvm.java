package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs a class of the tests in a JVM of its own, which must succeed, and gives all that it printed. */
final class OwnJvm {
    static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    private OwnJvm() {}

    static String run(Class<?> main, String... options) throws IOException, InterruptedException {
        return run(main, Map.of(), options);
    }

    static String run(Class<?> main, Map<String, String> environment, String... options)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(options));
        command.addAll(List.of(
                "-ea:" + main.getNestHost().getName(), "-cp", System.getProperty("java.class.path"), main.getName()));
        Path output = Files.createTempFile("culebra", ".txt");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            boolean hasEnded = process.waitFor(2, TimeUnit.MINUTES);
            String text = Files.readString(output).replace("\r\n", "\n");
            assertTrue(hasEnded, text);
            assertEquals(0, process.exitValue(), text);
            return text;
        } finally {
            process.destroyForcibly();
            // On Windows the file may stay open a little longer than the process lives.
            output.toFile().deleteOnExit();
        }
    }
}
