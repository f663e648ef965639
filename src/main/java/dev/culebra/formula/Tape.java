package dev.culebra.formula;

import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A checked formula as a list of steps, with its definitions expanded. Each step is needed, comes after its operands,
 * and the last is the result. So whatever reads a tape is a loop, however deep the formula.
 */
public final class Tape {
    /** This is the {@link #firstUse} of a declared variable that the text never names. */
    static final int UNUSED = -1;

    public final FormulaText source;
    public final List<String> variables;

    /** One row takes roughly this many instructions. */
    public final long weight;

    final Step[] steps;
    private final int[] firstUses;
    private final BitSet roundingErrors = new BitSet();

    Tape(FormulaText source, List<String> variables, int[] firstUses, Step[] steps) {
        this.source = source;
        this.variables = variables;
        this.firstUses = firstUses;
        this.steps = steps;
        this.weight = weightOf(steps);
        for (Step step : steps) {
            if (step.operation() == Operation.ROUNDING_ERROR) roundingErrors.set(step.variable());
        }
    }

    static long weightOf(Step[] steps) {
        long sum = 0;
        for (Step step : steps) sum += step.operation().weight();
        return sum;
    }

    /**
     * Reads a formula, or throws its first {@link Mistake}. The tape has the operations as they are written, and is
     * {@link #specialisedFor specialised} before it runs.
     *
     * @param declared its variables, all different; or null to take them from the text
     */
    public static Tape of(FormulaText source, @Nullable List<String> declared) {
        return Expander.expand(source, FormulaParser.parse(source), declared);
    }

    /** Returns the tape to run when the variables have these types, with the steps that keep whole numbers exact. */
    public Tape specialisedFor(List<NumberType> types) {
        if (!source.version.hasWholeNumbers()) return this;
        return new Tape(source, variables, firstUses, new WholeNumbers(steps, types).steps());
    }

    /** Returns the tape to run when every variable is a double. */
    public Tape specialisedForDoubles() {
        return specialisedFor(allDoubles());
    }

    /** Returns the formula's exact value if that is a long and depends on no variable. */
    public OptionalLong wholeConstant() {
        return new WholeNumbers(steps, allDoubles()).constant();
    }

    private List<NumberType> allDoubles() {
        return Collections.nCopies(variables.size(), NumberType.DOUBLE);
    }

    /** Tells whether two specialisations of one formula have the same steps, so that they can share their code. */
    public boolean computesSameAs(Tape other) {
        if (other == this) return true;
        if (other.steps.length != steps.length) return false;
        for (int k = 0; k < steps.length; k++) if (!steps[k].computesSameAs(other.steps[k])) return false;
        return true;
    }

    /** Returns the place where the text first names a variable. */
    int firstUse(int variable) {
        return firstUses[variable];
    }

    /** Tells whether a step needs the part of a variable that is lost when it is rounded to a double. */
    boolean readsRoundingError(int variable) {
        return roundingErrors.get(variable);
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
