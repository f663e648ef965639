package dev.culebra;

import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.formula.FormulaKernel;
import dev.culebra.engine.options.Options;
import dev.culebra.formula.ColumnData;
import dev.culebra.formula.Columns;
import dev.culebra.formula.FormulaText;
import dev.culebra.formula.LanguageVersion;
import dev.culebra.formula.Mistake;
import dev.culebra.formula.Query;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamException;
import java.io.Serial;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic that arrives as text, compiled to machine code when it is first evaluated.
 *
 * {@snippet :
 * Formula root = Formula.parse("d = b^2 - 4*a*c; (-b + sqrt(d)) / (2*a)", "a", "b", "c");
 * double one = root.evaluate(1, -3, 2);
 * root.evaluate(Map.of("a", 1.0, "b", bs, "c", cs), out);
 * double mean = Formula.parse("sum(w*x) / sum(w)").aggregate(Map.of("w", w, "x", x), x.length);
 * }
 *
 * <p>Numbers are doubles, but whole numbers from literals and from columns of integers are exact within 64 bits. The
 * language has {@code + - * / % ^}, comparisons, {@code and or not}, {@code c ? a : b}, the usual functions, aggregates
 * over the rows, and definitions before the result; {@code docs/formulas.md} describes it. A formula can do nothing but
 * compute numbers, in a time for each row that its length bounds.
 *
 * <p>A formula is immutable and thread-safe. It is serialized as its text, its variables' names and the version of the
 * language, and is parsed again by that version, for the default engine, when it is read. Its code is freed when it is
 * no longer reachable.
 */
public final class Formula implements Serializable {
    @Serial
    private static final long serialVersionUID = 1;

    private static final Columns.Adapter ADAPTER = new Columns.Adapter() {
        @Override
        public @Nullable ColumnData columnOf(Object values) {
            return values instanceof Column typed ? ColumnData.of(typed.segment, typed.layout) : ColumnData.of(values);
        }
    };

    private final transient Query query;
    private final transient FormulaKernel kernel;
    private final transient boolean isParallel;

    /**
     * A segment with the type of its elements, which may be at any alignment.
     *
     * @param segment one element for each row
     * @param layout such as {@link ValueLayout#JAVA_INT}, in either byte order
     */
    public record Column(MemorySegment segment, ValueLayout layout) {
        /**
         * Checks the layout.
         *
         * @param segment one element for each row
         * @param layout the layout of a primitive
         * @throws IllegalArgumentException if it is that of an address
         */
        public Column {
            Objects.requireNonNull(segment, "segment");
            if (!layout.carrier().isPrimitive()) throw new IllegalArgumentException("a column cannot hold addresses");
        }
    }

    /** With null for {@code declared}, the variables are taken from the text. */
    Formula(Options options, String text, String @Nullable [] declared) {
        this(options, text, declared, LanguageVersion.CURRENT);
    }

    private Formula(Options options, String text, String @Nullable [] declared, LanguageVersion version) {
        FormulaText source = new FormulaText(
                Objects.requireNonNull(text, "text"), version, declared == null ? null : List.of(declared));
        try {
            query = Query.of(source);
            kernel = new FormulaKernel(query, options);
        } catch (Mistake mistake) {
            throw new FormulaException(source, mistake);
        }
        isParallel = false;
    }

    private Formula(Formula sequential) {
        query = sequential.query;
        kernel = sequential.kernel;
        isParallel = true;
    }

    /**
     * {@return a formula whose variables are the names that it does not define, in order of first use} A word such
     * as {@code true} or {@code inf} is among them, since it may name a column, but it needs no value.
     *
     * @param text the formula
     * @throws FormulaException at the first mistake in the text
     */
    public static Formula parse(String text) {
        return Jit.engine().formula(text);
    }

    /**
     * {@return a formula with the given variables} One named {@code e}, {@code pi} or {@code inf} hides that constant.
     *
     * @param text the formula
     * @param variables the names that it may use, in the order that {@link #evaluate(double...)} takes them
     * @throws FormulaException at the first mistake in the text, such as any other name
     * @throws IllegalArgumentException if a name is given twice
     */
    public static Formula parse(String text, String... variables) {
        return Jit.engine().formula(text, variables);
    }

    /** {@return the names of the variables, in order} */
    public List<String> variables() {
        return query.variables.names;
    }

    /**
     * {@return the same formula, which shares long columns between the caller and the common {@code ForkJoinPool}, or
     * the caller's own pool} The results have the same bits. A formula that is serialized is read back without this.
     */
    public Formula parallel() {
        return isParallel ? this : new Formula(this);
    }

    /**
     * {@return the value for one row of doubles} To keep a {@code long} exact, pass it to
     * {@link #evaluate(Map, double[])}. A kernel that calls this has the formula inlined.
     *
     * @param values one for each of the {@link #variables()}
     * @throws FormulaException if there are more or fewer, or if the formula has an aggregate
     */
    public double evaluate(double... values) {
        try {
            query.checkRow();
            return kernel.evaluate(query.variables.complete(values));
        } catch (Mistake mistake) {
            throw new FormulaException(query.source, mistake);
        }
    }

    /**
     * Computes every row of {@code out}, with SIMD. Aggregates run over as many rows. The result is as if all the columns
     * were read first, so {@code out} may be one of them or share memory with one.
     *
     * @param columns for each variable that the text names, an array of primitives, a {@link Column} or a
     *     {@link MemorySegment} that is at least as long as {@code out}, or a {@link Number} or {@link Boolean} for all
     *     rows; other entries are ignored. A segment holds doubles, unless it is writable and over an array of wider
     *     elements than bytes.
     * @param out takes the results
     * @throws FormulaException if a column is missing, short or of another type; nothing has been written then
     */
    public void evaluate(Map<String, ?> columns, double[] out) {
        fill(columns, out);
    }

    /**
     * Computes every row of {@code out}, and rounds each result to a float.
     *
     * @param columns as for {@link #evaluate(Map, double[])}
     * @param out takes the results
     * @throws FormulaException if a column is missing, short or of another type
     */
    public void evaluate(Map<String, ?> columns, float[] out) {
        fill(columns, out);
    }

    /**
     * Computes every row of {@code out}, whose results must be ints.
     *
     * @param columns as for {@link #evaluate(Map, double[])}
     * @param out takes the results
     * @throws FormulaException if a column is missing, short or of another type, or at the first row whose result
     *     the output cannot hold exactly; the rows before it have been written then
     */
    public void evaluate(Map<String, ?> columns, int[] out) {
        fill(columns, out);
    }

    /**
     * Computes every row of {@code out}, whose results must be longs. Whole numbers are exact in all their 64 bits.
     *
     * @param columns as for {@link #evaluate(Map, double[])}
     * @param out takes the results
     * @throws FormulaException if a column is missing, short or of another type, or at the first row whose result
     *     the output cannot hold exactly; the rows before it have been written then
     */
    public void evaluate(Map<String, ?> columns, long[] out) {
        fill(columns, out);
    }

    /**
     * Computes every row of {@code out} as a condition: any result but zero is true.
     *
     * @param columns as for {@link #evaluate(Map, double[])}
     * @param out takes the results
     * @throws FormulaException if a column is missing, short or of another type
     */
    public void evaluate(Map<String, ?> columns, boolean[] out) {
        fill(columns, out);
    }

    /**
     * Fills a segment, which holds doubles unless it is over an array of wider elements than bytes.
     *
     * @param columns as for {@link #evaluate(Map, double[])}
     * @param out takes the results
     * @throws FormulaException if a column is missing, short or of another type, or if the segment cannot be written
     *     or cannot hold a result
     */
    public void evaluate(Map<String, ?> columns, MemorySegment out) {
        fill(columns, out);
    }

    /**
     * Fills a segment of any primitive type, as an array of that type is filled.
     *
     * @param columns as for {@link #evaluate(Map, double[])}
     * @param out takes the results
     * @throws FormulaException if a column is missing, short or of another type, or if the segment cannot be written
     *     or cannot hold a result
     */
    public void evaluate(Map<String, ?> columns, Column out) {
        fill(columns, out);
    }

    private void fill(Map<String, ?> columns, Object out) {
        ColumnData target = Objects.requireNonNull(ADAPTER.columnOf(Objects.requireNonNull(out, "out")));
        try {
            int rows = Columns.rowsOfOutput(target);
            kernel.evaluate(Columns.bind(query, columns, ADAPTER, rows, "the output has"), rows, target, isParallel);
        } catch (Mistake mistake) {
            throw new FormulaException(query.source, mistake);
        }
    }

    /**
     * {@return the numbers of the rows whose result is not zero, in ascending order}
     *
     * @param columns as for {@link #evaluate(Map, double[])}
     * @param rows how many rows to look at, from the first
     * @throws FormulaException if a column is missing, short or of another type
     * @throws IllegalArgumentException if {@code rows} is negative
     */
    public int[] filter(Map<String, ?> columns, int rows) {
        try {
            return kernel.filter(Columns.bind(query, columns, ADAPTER, rows, "the call asks for"), rows, isParallel);
        } catch (Mistake mistake) {
            throw new FormulaException(query.source, mistake);
        }
    }

    /**
     * {@return the one value of a formula such as {@code sum(w*x) / sum(w)}} Sums are added in the order of
     * {@link Range#sumDouble}.
     *
     * @param columns as for {@link #evaluate(Map, double[])}
     * @param rows how many rows the aggregates run over, from the first
     * @throws FormulaException if a column is missing, short or of another type, or is used outside the aggregates
     * @throws IllegalArgumentException if {@code rows} is negative
     */
    public double aggregate(Map<String, ?> columns, int rows) {
        try {
            ColumnData[] bound = Columns.bind(query, columns, ADAPTER, rows, "the call asks for");
            query.checkOneResult(bound);
            return kernel.aggregate(bound, rows, isParallel);
        } catch (Mistake mistake) {
            throw new FormulaException(query.source, mistake);
        }
    }

    KernelReport explain() {
        return kernel.report();
    }

    /** {@return the text, as it was given} */
    @Override
    public String toString() {
        return query.source.text;
    }

    /** {@return the serialized form} */
    @Serial
    private Object writeReplace() {
        return new Stored(
                toString(),
                variables().toArray(new String[0]),
                query.source.version.number(),
                query.variables.hasOptional());
    }

    /**
     * Refuses a stream that would make a formula without parsing it.
     *
     * @param in the stream
     * @throws InvalidObjectException always
     */
    @Serial
    private void readObject(ObjectInputStream in) throws InvalidObjectException {
        throw new InvalidObjectException("a Formula is stored as its text and variables");
    }

    /**
     * The serialized form. Streams outlive releases, so its name must stay, and components can only be added.
     *
     * @param text the formula
     * @param variables their names, in order
     * @param version the number of the language version; a stream without it reads as 0, and is of version 1
     * @param isInferred whether the variables must be taken from the text again, because some are optional
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Stored(String text, String[] variables, int version, boolean isInferred) implements Serializable {
        @Serial
        private Object readResolve() throws ObjectStreamException {
            try {
                LanguageVersion language = version == 0 ? LanguageVersion.V1 : LanguageVersion.numbered(version);
                return new Formula(
                        Jit.engine().options(),
                        text,
                        isInferred ? null : Objects.requireNonNull(variables, "variables"),
                        language);
            } catch (IllegalArgumentException | NullPointerException e) {
                throw new InvalidObjectException("not a valid formula: " + e.getMessage(), e);
            }
        }
    }
}
