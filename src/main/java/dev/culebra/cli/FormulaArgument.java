package dev.culebra.cli;

import dev.culebra.formula.FormulaLimits;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Stack;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The formula that a command works on. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class FormulaArgument {
    /** In UTF-8, one byte more than this is sure to be past the limit on characters, which the parser reports. */
    private static final int MAX_BYTES = 3 * FormulaLimits.LENGTH;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Parameters(
            index = "0",
            paramLabel = "FORMULA",
            parameterConsumer = AsWritten.class,
            description = "The text, or - to read it from standard input.")
    private String argument;

    /** Left to itself, picocli refuses a formula that starts like an option, such as {@code -V*I}. */
    static final class AsWritten implements IParameterConsumer {
        @Override
        @SuppressWarnings("JdkObsolete") // picocli's type.
        public void consumeParameters(Stack<String> arguments, ArgSpec formula, CommandSpec command) {
            formula.setValue(arguments.pop());
        }
    }

    String text() throws IOException {
        if (argument.matches("--[a-z]{2,}.*")) {
            throw new ParameterException(command.commandLine(), "Unknown option: '" + argument + "'");
        }
        return argument.equals("-")
                ? new String(System.in.readNBytes(MAX_BYTES + 1), StandardCharsets.UTF_8)
                : argument;
    }
}
