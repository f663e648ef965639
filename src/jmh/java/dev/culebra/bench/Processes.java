package dev.culebra.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Runs other programs. */
final class Processes {
    private Processes() {}

    /** Returns the program's standard output, and throws if it fails. */
    static String run(String... command) {
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            int status = process.onExit().join().exitValue();
            if (status != 0) throw new IllegalStateException(command[0] + " ended with status " + status);
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
