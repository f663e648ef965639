package dev.culebra.cli;

import dev.culebra.FormulaException;
import dev.culebra.JitException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The entry point of the command line. */
@Command(
        name = "culebra",
        description = "Compiles formulas and Java lambdas to SIMD machine code.",
        subcommands = {
            EvalCommand.class,
            ExplainCommand.class,
            RunCommand.class,
            InfoCommand.class,
            CommandLine.HelpCommand.class
        },
        mixinStandardHelpOptions = true,
        versionProvider = Main.VersionText.class,
        scope = ScopeType.INHERIT)
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        CommandLine line = new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setPosixClusteredShortOptionsAllowed(false)
                .setExecutionExceptionHandler(Main::explainFailure);
        // A formula may start with a minus sign, and what follows a Java file is its own.
        for (CommandLine command : line.getSubcommands().values()) {
            command.setUnmatchedOptionsArePositionalParams(
                    command.getCommand() instanceof EvalCommand || command.getCommand() instanceof ExplainCommand);
            command.setStopAtPositional(command.getCommand() instanceof RunCommand);
        }
        return line;
    }

    /** Prints one message for a failure that the user can mend. Anything else is a bug, and keeps its stack trace. */
    private static int explainFailure(Exception failure, CommandLine line, ParseResult parsed) throws Exception {
        if (!(failure instanceof FormulaException
                || failure instanceof JitException
                || failure instanceof CommandFailure)) {
            throw failure;
        }
        line.getErr().println("culebra: " + failure.getMessage());
        return ExitCode.SOFTWARE;
    }

    static final class VersionText implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"culebra " + Objects.requireNonNullElse(version, "(not run from its jar)")};
        }
    }
}
