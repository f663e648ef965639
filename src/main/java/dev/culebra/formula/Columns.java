package dev.culebra.formula;

import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the column of each variable, and checks it so that the code that reads it needs no checks. */
public final class Columns {
    /** Says which column an object stands for, or gives null if it is of no known kind. */
    public interface Adapter {
        @Nullable
        ColumnData columnOf(Object values);
    }

    private Columns() {}

    /**
     * Returns a column for each variable, with room behind them for the aggregates. Throws a {@link Mistake} that names
     * the first that is missing, short or of a wrong type.
     *
     * @param demand what wants the rows, such as "the output has"
     */
    public static ColumnData[] bind(Query query, Map<String, ?> byName, Adapter adapter, int rows, String demand) {
        Objects.requireNonNull(byName, "columns");
        if (rows < 0) throw new IllegalArgumentException("the number of rows is " + rows);
        ColumnData[] columns = query.noColumns();
        Variables variables = query.variables;
        for (int k = 0; k < variables.count(); k++) {
            int use = variables.firstUse(k);
            if (use == Variables.UNUSED) continue;
            String name = variables.names.get(k);
            Object values = byName.get(name);
            if (values == null) values = standIn(query, k, byName);
            ColumnData column = adapter.columnOf(values);
            if (column == null) {
                throw bad(
                        use,
                        name,
                        "is a " + values.getClass().getTypeName()
                                + "; it must be an array of primitives, a MemorySegment, a Formula.Column, a Number or a Boolean");
            }
            String problem = problemOf(column.memory);
            if (problem != null) throw bad(use, name, problem);
            if (column.rows() < rows) {
                boolean mayBeNarrower = values instanceof MemorySegment && column.type == ColumnType.DOUBLES;
                throw bad(
                        use,
                        name,
                        "has " + column.rows() + (column.rows() == 1 ? " row" : " rows") + ", but " + demand + " "
                                + rows
                                + (mayBeNarrower
                                        ? "; pass a segment of another type than double as a Formula.Column"
                                        : ""));
            }
            columns[k] = column;
        }
        return columns;
    }

    /** Returns the number of rows of an output, or throws a {@link Mistake} if it cannot be filled. */
    public static int rowsOfOutput(ColumnData out) {
        String problem = problemOf(out.memory);
        if (out.memory.isReadOnly()) problem = "is a read-only segment";
        if (out.rows() > Integer.MAX_VALUE) problem = "has more rows than the limit of " + Integer.MAX_VALUE;
        else if (out.memory.byteSize() % out.type.bytes() != 0) {
            problem =
                    "has " + out.memory.byteSize() + " bytes, which is no whole number of " + out.type.primitive + "s";
        }
        if (problem != null) throw new Mistake(0, "the output " + problem);
        return (int) out.rows();
    }

    private static @Nullable String problemOf(MemorySegment segment) {
        if (!segment.scope().isAlive()) return "is a segment whose arena is closed";
        return segment.isAccessibleBy(Thread.currentThread()) ? null : "is a segment confined to another thread";
    }

    /** Returns what serves for a variable whose own name is no key, or throws. */
    private static Object standIn(Query query, int variable, Map<String, ?> byName) {
        Variables variables = query.variables;
        String name = variables.names.get(variable);
        Double value = variables.defaultOf(variable);
        if (value != null && Names.otherCaseAmong(name, byName.keySet()) == null) {
            return Constants.isTruth(name) ? (Object) (value != 0) : value;
        }
        String otherForm = Names.otherFormAmong(name, byName.keySet());
        Object values = otherForm == null || variables.names.contains(otherForm) ? null : byName.get(otherForm);
        if (values != null) return values;
        Set<String> unused = new HashSet<>(byName.keySet());
        for (String used : variables.names) unused.remove(used);
        String problem = "there is no column " + Mistake.quote(name) + Spelling.suggestion(name, unused);
        if (Constants.isMissing(name) && value == null) problem += "; " + Hints.TEST_FOR_MISSING;
        throw Hints.inName(new Mistake(variables.firstUse(variable), problem), query.source.text, unused);
    }

    private static Mistake bad(int use, String name, String problem) {
        return new Mistake(use, "column " + Mistake.quote(name) + " " + problem);
    }
}
