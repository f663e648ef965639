package dev.culebra.formula;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked formula as a list of steps, with its definitions expanded. Each step is needed, comes after its operands,
 * and the last is the result. So whatever reads a tape is a loop, however deep the formula.
 */
public final class Tape {
    /** The {@link #firstUse} of a declared variable that the text never names. */
    static final int UNUSED = -1;

    public final Source source;
    public final List<String> variables;

    /** Roughly how many instructions one row takes. */
    public final long weight;

    final Step[] steps;
    private final int[] firstUses;

    Tape(Source source, List<String> variables, int[] firstUses, Step[] steps) {
        this.source = source;
        this.variables = variables;
        this.firstUses = firstUses;
        this.steps = steps;
        long sum = 0;
        for (Step step : steps) sum += step.operation().weight();
        this.weight = sum;
    }

    /**
     * Reads a formula, or throws its first {@link Mistake}.
     *
     * @param declared its variables, all different; or null to take them from the text
     */
    public static Tape of(Source source, @Nullable List<String> declared) {
        return Expander.expand(source, Parser.parse(Lexer.tokens(source.text)), declared);
    }

    /** Where the text first names a variable. */
    int firstUse(int variable) {
        return firstUses[variable];
    }

    /** Throws unless there is one value for each variable. */
    public void checkRow(double[] values) {
        if (values.length == variables.size()) return;
        int missing = values.length < variables.size() ? values.length : UNUSED;
        throw new Mistake(
                missing == UNUSED ? 0 : Math.max(0, firstUse(missing)),
                "expected " + variables.size() + (variables.size() == 1 ? " value" : " values") + " but got "
                        + values.length
                        + (missing == UNUSED ? "" : ", with none for " + Mistake.quote(variables.get(missing))));
    }
}
