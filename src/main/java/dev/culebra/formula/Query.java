package dev.culebra.formula;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A checked formula, as a tape for each aggregate in it and one for the result. To a tape, an aggregate is one more
 * scalar variable, numbered after the formula's own. For {@code x - mean(x)}:
 *
 * <pre>
 * variable 1 = mean of (variable 0)        result = variable 0 - variable 1
 * </pre>
 */
public final class Query {
    /**
     * An operation over all the rows.
     *
     * @param isMean whether the sum is to be divided by the number of rows
     * @param round how many aggregates nest in its argument; those of one round can share a pass over the rows
     * @param offset where it is written in the text
     */
    public record Aggregate(Ending ending, boolean isMean, Tape argument, int round, int offset) {}

    public final FormulaText source;
    public final Variables variables;

    /** Each aggregate comes after those that it needs. */
    public final List<Aggregate> aggregates = new ArrayList<>(0);

    public final Tape result;

    Query(FormulaText source, Variables variables, Step[] steps) {
        this.source = source;
        this.variables = variables;
        Tape whole = new Tape(source, steps);
        result = whole.hasAggregates ? new Tape(source, withoutAggregates(steps)) : whole;
    }

    /** Reads a formula, or throws its first {@link Mistake}. */
    public static Query of(FormulaText source) {
        try {
            return Expander.expand(source, FormulaParser.parse(source));
        } catch (Mistake mistake) {
            throw Hints.inName(mistake, source.text, source.declaredNames());
        }
    }

    /** Collects the aggregates, and returns the steps of the result with a variable in place of each. */
    private Step[] withoutAggregates(Step[] steps) {
        TapeBuilder rest = new TapeBuilder(steps.length, "");
        int[] rounds = new int[steps.length];
        long total = 0;
        int count = 0;
        for (int k = 0; k < steps.length; k++) {
            Step step = steps[k];
            for (int operand : step.operands()) rounds[k] = Math.max(rounds[k], rounds[operand]);
            if (step.operation().isAggregate()) {
                if (++count > FormulaLimits.AGGREGATES) {
                    throw new Mistake(
                            step.offset(),
                            "the formula passes the limit of " + FormulaLimits.AGGREGATES + " aggregates");
                }
                Tape argument = new Tape(source, rest.neededFor(step.operands()[0]));
                total += argument.steps.length;
                if (total > FormulaLimits.STEPS) {
                    throw TapeBuilder.tooMany("with each aggregate computed apart", FormulaLimits.STEPS, step.offset());
                }
                step = Step.variable(variables.count() + indexOf(step, argument, rounds[k]++), step.offset());
            }
            rest.add(step);
        }
        return rest.neededFor(steps.length - 1);
    }

    /** Returns the index of an aggregate, which is added unless the same has been written before. */
    private int indexOf(Step step, Tape argument, int round) {
        Operation operation = step.operation();
        Ending ending = operation == Operation.MIN_OF_ROWS
                ? Ending.MIN
                : operation == Operation.MAX_OF_ROWS ? Ending.MAX : Ending.SUM;
        boolean isMean = operation == Operation.MEAN_OF_ROWS;
        for (int k = 0; k < aggregates.size(); k++) {
            Aggregate known = aggregates.get(k);
            if (known.ending == ending && known.isMean == isMean && known.argument.computesSameAs(argument)) return k;
        }
        aggregates.add(new Aggregate(ending, isMean, argument, round, step.offset()));
        return aggregates.size() - 1;
    }

    /** Returns an array with room for the column of each variable and each aggregate. */
    public ColumnData[] noColumns() {
        ColumnData[] columns = new ColumnData[variables.count() + aggregates.size()];
        Arrays.fill(columns, ColumnData.UNUSED);
        return columns;
    }

    /** Throws unless the formula can be computed for one row alone. */
    public void checkRow() {
        if (aggregates.isEmpty()) return;
        throw new Mistake(
                aggregates.getFirst().offset,
                "this aggregate runs over all the rows, and would see only one; evaluate the formula over columns");
    }

    /** Throws if the result depends on the row. */
    public void checkOneResult(ColumnData[] columns) {
        for (int k = 0; k < variables.count(); k++) {
            if (!result.reads(k) || !columns[k].type.hasMemory()) continue;
            throw new Mistake(
                    variables.firstUse(k),
                    "the formula has a value for each row, since it uses " + Mistake.quote(variables.names.get(k))
                            + " outside sum, mean, min and max; put it inside one, or call evaluate");
        }
    }

    /** Returns the mistake of a result that an output of whole numbers cannot hold. */
    public Mistake cannotHold(int row, double value, ColumnType output) {
        boolean isFraction = Math.abs(value - Math.rint(value)) > 0;
        String advice =
                Double.isNaN(value) ? "; replace it with coalesce" : isFraction ? "; round it, or use a double[]" : "";
        return new Mistake(
                0,
                "the value in row " + row + " is " + value + ", which an output of " + output.primitive
                        + "s cannot hold" + advice);
    }
}
