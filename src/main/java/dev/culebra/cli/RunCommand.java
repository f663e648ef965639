package dev.culebra.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Runs a Java source file against the library, and exits with its status.",
        footer = "%nExample: culebra run examples/Tour.java")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RunCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "FILE.java", description = "It may use other source files beside it.")
    private Path file;

    @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "Passed to its main method.")
    private List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!Files.isRegularFile(file)) throw new CommandFailure("there is no file " + file);
        if (!file.toString().endsWith(".java")) throw new CommandFailure(file + " is not a .java file");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--class-path",
                System.getProperty("java.class.path"),
                // A relative name could be taken for an option, or for a file of options.
                file.toAbsolutePath().toString()));
        command.addAll(arguments);
        Process program = new ProcessBuilder(command).inheritIO().start();
        Runtime.getRuntime().addShutdownHook(new Thread(program::destroy));
        return program.waitFor();
    }
}
