package dev.culebra.formula;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A formula's variables, in order. Where they are taken from the text, a word such as {@code inf} is an <em>optional</em>
 * variable: it may stand for inflation, and is infinity only if the caller gives it no value.
 */
public final class Variables {
    /** This is the {@link #firstUse} of a declared variable that the text never names. */
    static final int UNUSED = -1;

    public final List<String> names;

    private final int[] firstUses;

    /** This has the value of each optional variable, and null for the others. */
    private final List<@Nullable Double> defaults;

    private final int required;

    Variables(List<String> names, int[] firstUses, List<@Nullable Double> defaults) {
        this.names = names;
        this.firstUses = firstUses;
        this.defaults = defaults;
        int count = names.size();
        for (Double value : defaults) if (value != null) count--;
        required = count;
    }

    public int count() {
        return names.size();
    }

    /** Returns the place where the text first names a variable. */
    int firstUse(int variable) {
        return firstUses[variable];
    }

    /** Returns the value of an optional variable, or null for any other. */
    public @Nullable Double defaultOf(int variable) {
        return variable < defaults.size() ? defaults.get(variable) : null;
    }

    public boolean hasOptional() {
        return required < count();
    }

    /** Tells whether so many values make a row: one for each variable, or for each that is not optional. */
    public boolean takes(int values) {
        return values == count() || values == required;
    }

    /** Returns a value for each variable, or throws unless it {@link #takes} so many. */
    public double[] complete(double[] values) {
        if (values.length == count()) return values;
        if (values.length != required) throw wrongCount(values.length);
        double[] all = new double[count()];
        int next = 0;
        for (int k = 0; k < all.length; k++) {
            Double value = defaultOf(k);
            all[k] = value != null ? value : values[next++];
        }
        return all;
    }

    private Mistake wrongCount(int given) {
        String problem = "expected " + required + (hasOptional() ? " or " + count() : "")
                + (count() == 1 ? " value" : " values") + " but got " + given;
        int passed = 0;
        for (int k = 0; k < count(); k++) {
            if (defaultOf(k) != null || passed++ < given) continue;
            return new Mistake(Math.max(0, firstUse(k)), problem + ", with none for " + Mistake.quote(names.get(k)));
        }
        return new Mistake(0, problem);
    }
}
