package dev.culebra.formula;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What is computed for each row, as a list of steps. Each step comes after its operands, and the last is the
 * result. So whatever reads a tape is a loop, however deep the formula.
 */
public final class Tape {
    public final FormulaText source;

    /** One row takes roughly this many instructions. */
    public final long weight;

    final Step[] steps;
    final boolean hasAggregates;
    private final BitSet variables = new BitSet();
    private final BitSet roundingErrors = new BitSet(0);

    /**
     * A tape that is ready to run.
     *
     * @param values gives the double nearest to the result
     * @param wholeNumbers knows what else there is to the result; it is null where every value is a double
     */
    public record Specialised(Tape values, @Nullable WholeNumbers wholeNumbers) {
        /** Tells whether a result can be a whole number that no double holds. Only then are there the next two tapes. */
        public boolean mayRound() {
            return wholeNumbers != null && wholeNumbers.mayRound();
        }

        /** Returns the tape for what {@code values} lacks of each result. */
        public Tape errors() {
            return new Tape(values.source, Objects.requireNonNull(wholeNumbers).errorSteps());
        }

        /** Returns a tape that ends in the {@link Operation#PAIR} of each double and what it lacks. */
        public Tape pairs() {
            return new Tape(values.source, Objects.requireNonNull(wholeNumbers).pairSteps());
        }

        /** Tells whether every result but NaN is a whole number. */
        public boolean isWhole() {
            return wholeNumbers != null && wholeNumbers.isWhole();
        }
    }

    Tape(FormulaText source, Step[] steps) {
        this.source = source;
        this.steps = steps;
        long sum = 0;
        boolean aggregates = false;
        for (Step step : steps) {
            Operation operation = step.operation();
            sum += operation.weight();
            aggregates |= operation.isAggregate();
            if (operation == Operation.VARIABLE) variables.set(step.variable());
            if (operation == Operation.ROUNDING_ERROR) roundingErrors.set(step.variable());
        }
        weight = sum;
        hasAggregates = aggregates;
    }

    /** Returns the tape whose result is variable 0, with its rounding error in variable 1 if there are errors. */
    public static Tape ofComputedResults(boolean hasErrors) {
        Step[] steps = {Step.variable(0, 0), Step.variable(1, 0), Step.of(Operation.PAIR, 0, 0, 1)};
        return new Tape(
                new FormulaText("x", LanguageVersion.CURRENT, null),
                Arrays.copyOf(steps, hasErrors ? steps.length : 1));
    }

    static long weightOf(Step[] steps) {
        long sum = 0;
        for (Step step : steps) sum += step.operation().weight();
        return sum;
    }

    /**
     * Returns what to run in place of a tape that has the operations as they are written. That has its constants folded,
     * and the steps that keep whole numbers exact in variables of these types.
     */
    public Specialised specialisedFor(ColumnType[] types) {
        if (source.version.hasWholeNumbers()) {
            WholeNumbers exact = new WholeNumbers(steps, types);
            return new Specialised(new Tape(source, exact.steps()), exact);
        }
        TapeBuilder folded = new TapeBuilder(steps.length, "");
        int[] copies = new int[steps.length];
        for (int k = 0; k < steps.length; k++) copies[k] = folded.copy(steps[k], copies);
        return new Specialised(new Tape(source, folded.neededFor(copies[steps.length - 1])), null);
    }

    /** Returns the exact value if that is a long and depends on no variable. */
    public OptionalLong wholeConstant() {
        ColumnType[] types = new ColumnType[variableLimit()];
        Arrays.fill(types, ColumnType.ONE_DOUBLE);
        return new WholeNumbers(steps, types).constant();
    }

    /** Returns the type of each column that the tape reads, and {@link ColumnType#UNUSED} for the others. */
    public ColumnType[] typesOf(ColumnData[] columns) {
        ColumnType[] types = new ColumnType[variables.length()];
        for (int k = 0; k < types.length; k++) types[k] = reads(k) ? columns[k].type : ColumnType.UNUSED;
        return types;
    }

    /** Tells whether two tapes have the same steps, so that they can share their code. */
    public boolean computesSameAs(Tape other) {
        if (other == this) return true;
        if (other.steps.length != steps.length) return false;
        for (int k = 0; k < steps.length; k++) if (!steps[k].computesSameAs(other.steps[k])) return false;
        return true;
    }

    public boolean reads(int variable) {
        return variables.get(variable);
    }

    /** Returns a number above that of every variable that it reads. */
    int variableLimit() {
        return variables.length();
    }

    /** Tells whether a step needs the part of a variable that is lost when it is rounded to a double. */
    boolean readsRoundingError(int variable) {
        return roundingErrors.get(variable);
    }
}
