package dev.culebra;

import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.formula.FormulaKernel;
import dev.culebra.engine.options.Options;
import dev.culebra.formula.Columns;
import dev.culebra.formula.FormulaText;
import dev.culebra.formula.LanguageVersion;
import dev.culebra.formula.Mistake;
import dev.culebra.formula.Tape;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamException;
import java.io.Serial;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * OperationEmitter that arrives as text, compiled to machine code when it is first evaluated.
 *
 * {@snippet :
 * Formula root = Formula.parse("d = b^2 - 4*a*c; (-b + sqrt(d)) / (2*a)", "a", "b", "c");
 * double one = root.evaluate(1, -3, 2);
 * root.evaluate(Map.of("a", 1.0, "b", bs, "c", cs), out);
 * }
 *
 * <p>The result is a double. On the way there, whole numbers from literals and from {@code int} and {@code long}
 * columns are exact within 64 bits. The language has {@code + - * / % ^}, comparisons, {@code and or not},
 * {@code c ? a : b}, the usual functions, and definitions before the result; {@code docs/formulas.md} describes it. A
 * formula can do nothing but compute a number, in a time that its length bounds.
 *
 * <p>A formula is immutable and thread-safe. It is serialized as its text, its variables' names and the version of the
 * language, and is parsed again by that version, for the default engine, when it is read. Its code is freed when it is
 * no longer reachable.
 */
public final class Formula implements Serializable {
    @Serial
    private static final long serialVersionUID = 1;

    private final transient Tape tape;
    private final transient FormulaKernel kernel;

    /** With null for {@code declared}, the variables are taken from the text. */
    Formula(Options options, String text, String @Nullable [] declared) {
        this(options, text, declared, LanguageVersion.CURRENT);
    }

    private Formula(Options options, String text, String @Nullable [] declared, LanguageVersion version) {
        FormulaText source = new FormulaText(Objects.requireNonNull(text, "text"), version);
        try {
            tape = Tape.of(source, declared == null ? null : distinct(declared));
            kernel = new FormulaKernel(tape, options);
        } catch (Mistake mistake) {
            throw new FormulaException(source, mistake);
        }
    }

    private static List<String> distinct(String[] declared) {
        List<String> names = List.of(declared);
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (!seen.add(name)) throw new IllegalArgumentException("the variable '" + name + "' is declared twice");
        }
        return names;
    }

    /**
     * {@return a formula whose variables are the names that it does not define, in order of first use}
     *
     * @param text the formula
     * @throws FormulaException at the first mistake in the text
     */
    public static Formula parse(String text) {
        return Jit.engine().formula(text);
    }

    /**
     * {@return a formula with the given variables} One named {@code e} or {@code pi} hides that constant.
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
        return tape.variables;
    }

    /**
     * {@return the value for one row of doubles} To keep a {@code long} exact, pass it to
     * {@link #evaluate(Map, double[])}.
     *
     * @param values one for each of the {@link #variables()}
     * @throws FormulaException if there are more or fewer
     */
    public double evaluate(double... values) {
        try {
            tape.checkRow(values);
        } catch (Mistake mistake) {
            throw new FormulaException(tape.source, mistake);
        }
        return kernel.evaluate(values);
    }

    /**
     * Computes every row of {@code out}, with SIMD. The result is as if all the columns were read first, so {@code out}
     * may be one of them or share memory with one.
     *
     * @param columns for each variable that the text names, a {@code double[]}, {@code float[]}, {@code int[]},
     *     {@code long[]} or {@link java.lang.foreign.MemorySegment} of doubles that is at least as long as {@code out},
     *     or a {@link Number} for all rows; other entries are ignored
     * @param out takes the results
     * @throws FormulaException if a column is missing, short or of another type; nothing has been written then
     */
    public void evaluate(Map<String, ?> columns, double[] out) {
        Objects.requireNonNull(columns, "columns");
        Objects.requireNonNull(out, "out");
        try {
            kernel.evaluate(new Columns(tape, columns, out), out);
        } catch (Mistake mistake) {
            throw new FormulaException(tape.source, mistake);
        }
    }

    KernelReport explain() {
        return kernel.report();
    }

    /** {@return the text, as it was given} */
    @Override
    public String toString() {
        return tape.source.text;
    }

    /** {@return the serialized form} */
    @Serial
    private Object writeReplace() {
        return new Stored(toString(), variables().toArray(new String[0]), tape.source.version.number());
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
     * The serialized form. Streams outlive releases, so its name and components must stay as they are.
     *
     * @param text the formula
     * @param variables their names, in order
     * @param version the number of the language version; a stream without it reads as 0, and is of version 1
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Stored(String text, String[] variables, int version) implements Serializable {
        @Serial
        private Object readResolve() throws ObjectStreamException {
            try {
                LanguageVersion language = version == 0 ? LanguageVersion.V1 : LanguageVersion.numbered(version);
                return new Formula(
                        Jit.engine().options(), text, Objects.requireNonNull(variables, "variables"), language);
            } catch (IllegalArgumentException | NullPointerException e) {
                throw new InvalidObjectException("not a valid formula: " + e.getMessage(), e);
            }
        }
    }
}
