package dev.culebra.cli;

import dev.culebra.Formula;
import dev.culebra.FormulaException;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.formula.FormulaText;
import dev.culebra.formula.LanguageVersion;
import dev.culebra.formula.Query;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "eval",
        description = "Prints a formula's value.",
        footer = "%nExample: culebra eval 'a*a - b*b' a=2 b=3")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class EvalCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Mixin
    private FormulaArgument formula;

    @Parameters(
            index = "1..*",
            paramLabel = "NAME=VALUE",
            description = "A variable's value: a number, NaN, Infinity, or a formula without variables, such as pi/2.")
    private List<String> assignments = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        String text = formula.text();
        Map<String, Number> values = new LinkedHashMap<>();
        for (String assignment : assignments) {
            int sign = assignment.lastIndexOf('=');
            if (sign <= 0)
                throw misuse("Expected NAME=VALUE but found '" + assignment + "'. Is the formula in quotes?");
            String name = assignment.substring(0, sign);
            if (values.put(name, value(name, assignment.substring(sign + 1))) != null) {
                throw misuse("'" + name + "' is given two values");
            }
        }
        double[] result = new double[1];
        Formula.parse(text, values.keySet().toArray(new String[0])).evaluate(values, result);
        command.commandLine().getOut().println(result[0]);
        return ExitCode.OK;
    }

    /** Returns a Long for a whole number, which the formula then keeps exact, and a Double for any other value. */
    private Number value(String name, String text) {
        try {
            Formula constant = Jit.engine().isa(Isa.JAVA).formula(text, new String[0]);
            double value = constant.evaluate();
            OptionalLong whole = Query.of(new FormulaText(text, LanguageVersion.CURRENT, List.of()))
                    .result
                    .wholeConstant();
            if (whole.isPresent()) return whole.getAsLong();
            return value;
        } catch (FormulaException e) {
            throw misuse("Invalid value for '" + name + "': " + e.getMessage());
        }
    }

    private ParameterException misuse(String message) {
        return new ParameterException(command.commandLine(), message);
    }
}
