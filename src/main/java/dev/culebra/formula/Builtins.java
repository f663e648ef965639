package dev.culebra.formula;

import dev.culebra.formula.Syntax.Application;
import dev.culebra.formula.Syntax.Numeral;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says what a call of a built-in function means, by its name, its prefix and its number of arguments. */
final class Builtins {
    private static final Set<String> AGGREGATES = Set.of("sum", "mean", "avg", "average");

    private final TapeBuilder tape;
    private final LanguageVersion version;
    private final Application call;
    private final String name;
    private final Prefix prefix;
    private final int[] arguments;

    private Builtins(TapeBuilder tape, LanguageVersion version, Application call, int[] arguments) {
        this.tape = tape;
        this.version = version;
        this.call = call;
        this.name = nameOf(call.token());
        this.prefix = Prefix.of(call.token());
        this.arguments = arguments;
    }

    private static String nameOf(Token token) {
        return Prefix.strip(token).toLowerCase(Locale.ROOT);
    }

    /** Tells whether there is a function of that name, in any letter case. */
    static boolean has(Token token) {
        String name = nameOf(token);
        // A spreadsheet's INT rounds down, and NumPy's towards zero.
        if (name.equals("int") && token.kind() == Token.Kind.PREFIXED_NAME) return false;
        return Operation.named(name) != null || Composite.named(name) != null || AGGREGATES.contains(name);
    }

    static List<String> names() {
        List<String> names = new ArrayList<>(Operation.functionNames());
        names.addAll(Composite.functionNames());
        names.addAll(AGGREGATES);
        return names;
    }

    /** Adds the steps of a call of a function that it {@link #has}, and returns the last. */
    static int write(TapeBuilder tape, LanguageVersion version, Application call, int[] arguments) {
        tape.offset = call.token().start();
        return new Builtins(tape, version, call, arguments).write();
    }

    private int write() {
        Operation operation = Operation.named(name);
        if (operation == Operation.ROUND) return round();
        if (operation == Operation.MIN || operation == Operation.MAX) return extreme(operation);
        if (operation != null) return operation.isVariadic() ? fold(operation) : write(operation);
        Composite composite = Composite.named(name);
        if (composite == Composite.COALESCE) return fold(null);
        return composite != null ? write(composite) : total(name.equals("sum"));
    }

    private int round() {
        if (arguments.length == 1 && prefix == Prefix.JAVA) return write(Composite.JAVA_ROUND);
        if (arguments.length == 1) return write(prefix == Prefix.NUMPY ? Operation.RINT : Operation.ROUND);
        if (arguments.length != 2) throw Hints.wrongCount(call, "1 or 2 arguments", 2);
        return write(prefix == Prefix.NUMPY ? Composite.NUMPY_ROUND_TO_PLACES : Composite.ROUND_TO_PLACES);
    }

    private int extreme(Operation operation) {
        boolean isAcrossOnly = name.equals("least") || name.equals("greatest");
        if (name.length() == "max".length()) refuseAxis();
        boolean isOverRows = arguments.length == 1
                && version.hasAggregates()
                && !isAcrossOnly
                && !(call.arguments().getFirst() instanceof Numeral);
        if (!isOverRows) return fold(operation);
        if (prefix == Prefix.JAVA || (prefix == Prefix.NUMPY && name.endsWith("imum")))
            throw Hints.wrongCount(call, "2 arguments", 2);
        return write(operation == Operation.MIN ? Operation.MIN_OF_ROWS : Operation.MAX_OF_ROWS);
    }

    private int total(boolean isSum) {
        refuseAxis();
        if (arguments.length == 1) return write(isSum ? Operation.SUM_OF_ROWS : Operation.MEAN_OF_ROWS);
        int sum = fold(Operation.ADD);
        return isSum ? sum : tape.write(Operation.DIVIDE, sum, tape.constant(arguments.length));
    }

    private void refuseAxis() {
        if (prefix != Prefix.NUMPY || arguments.length < 2) return;
        throw new Mistake(
                call.token().start(),
                "the second argument of " + call.token().describe() + " would be an axis; to work across the"
                        + " arguments, leave out the prefix");
    }

    /** Combines the arguments from the left by an operation, or with none by {@code coalesce}. */
    private int fold(@Nullable Operation operation) {
        if (arguments.length == 0) throw Hints.wrongCount(call, "at least 1 argument", 1);
        if (version.refusesAmbiguities() && operation != Operation.AND && operation != Operation.OR)
            Ambiguities.checkCommas(call);
        int left = arguments[0];
        // A lone argument is combined with itself, so and(5) is 1 and max(5) is 5.
        for (int k = Math.min(1, arguments.length - 1); k < arguments.length; k++) {
            left = operation == null
                    ? Composite.COALESCE.write(tape, left, arguments[k])
                    : tape.write(operation, left, arguments[k]);
        }
        return left;
    }

    private int write(Operation operation) {
        if (arguments.length != operation.arity) throw Hints.wrongCount(call, operation.arity);
        return tape.write(operation, arguments);
    }

    private int write(Composite composite) {
        if (arguments.length != composite.arity) throw Hints.wrongCount(call, composite.arity);
        return composite.write(tape, arguments);
    }
}
