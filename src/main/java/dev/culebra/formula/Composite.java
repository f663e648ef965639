package dev.culebra.formula;

import static dev.culebra.formula.Operation.*;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The built-in functions that are written as steps of other operations, so that no tier needs to know them. */
enum Composite {
    IS_NAN(1, "isnan", "isnull"),
    IS_INFINITE(1, "isinf", "isinfinite"),
    IS_FINITE(1, "isfinite"),
    /** A call may have any number of arguments, which are combined from the left. */
    COALESCE(2, "coalesce", "ifnull", "nvl"),
    ASINH(1, "asinh", "arcsinh"),
    ACOSH(1, "acosh", "arccosh"),
    ATANH(1, "atanh", "arctanh"),

    // These are the meanings of round that are no operation.
    ROUND_TO_PLACES(2),
    NUMPY_ROUND_TO_PLACES(2),
    JAVA_ROUND(1);

    /** From here on 1 counts for nothing beside x, and well before x * x overflows. */
    private static final double HUGE = 0x1p60;

    /** From here on every double is a whole number. */
    private static final double NO_FRACTION = 0x1p52;

    private static final Map<String, Composite> BY_NAME = new HashMap<>();

    static {
        for (Composite composite : values()) for (String name : composite.names) BY_NAME.put(name, composite);
    }

    final int arity;

    @SuppressWarnings("ImmutableEnumChecker") // Never written.
    private final String[] names;

    Composite(int arity, String... names) {
        this.arity = arity;
        this.names = names;
    }

    /** Returns the function of that name in lower case, or null if there is none. */
    static @Nullable Composite named(String name) {
        return BY_NAME.get(name);
    }

    static Set<String> functionNames() {
        return BY_NAME.keySet();
    }

    /** Adds the steps, and returns the last. */
    int write(TapeBuilder t, int... arguments) {
        int x = arguments[0];
        return switch (this) {
            case IS_NAN -> t.write(NOT_EQUAL, x, x);
            case IS_INFINITE -> t.write(EQUAL, t.write(ABS, x), t.constant(Double.POSITIVE_INFINITY));
            case IS_FINITE -> t.write(LESS, t.write(ABS, x), t.constant(Double.POSITIVE_INFINITY));
            case COALESCE -> t.write(IF, t.write(EQUAL, x, x), x, arguments[1]);
            case ASINH -> asinh(t, asDouble(t, x));
            case ACOSH -> acosh(t, asDouble(t, x));
            case ATANH -> atanh(t, asDouble(t, x));
            case ROUND_TO_PLACES -> roundToPlaces(t, x, t.write(TRUNC, arguments[1]));
            case NUMPY_ROUND_TO_PLACES -> numpyRound(t, x, t.write(TRUNC, arguments[1]));
            case JAVA_ROUND -> javaRound(t, x);
        };
    }

    /** A quotient is never a whole number, so what is computed from it needs no steps for exactness. */
    private static int asDouble(TapeBuilder t, int x) {
        return t.write(DIVIDE, x, t.constant(1));
    }

    /** This is log(a + sqrt(a^2 + 1)), with the 1 taken out so that a small a keeps its digits. */
    private static int asinh(TapeBuilder t, int x) {
        int one = t.constant(1);
        int a = t.write(ABS, x);
        int rest = t.write(DIVIDE, t.write(MULTIPLY, a, a), t.write(ADD, one, t.write(SQRT, t.write(FMA, a, a, one))));
        return t.write(COPY_SIGN, logOfOnePlus(t, t.write(ADD, a, rest), a), x);
    }

    /** This is log(x + sqrt(x^2 - 1)), in terms of x - 1, which is exact near 1. */
    private static int acosh(TapeBuilder t, int x) {
        int above = t.write(SUBTRACT, x, t.constant(1));
        int root = t.write(SQRT, t.write(FMA, above, above, t.write(ADD, above, above)));
        int result = logOfOnePlus(t, t.write(ADD, above, root), x);
        return t.write(IF, t.write(LESS, above, t.constant(0)), t.constant(Double.NaN), result);
    }

    /** Takes {@code sum}, which comes to twice {@code x} where that is huge, and then may have overflowed. */
    private static int logOfOnePlus(TapeBuilder t, int sum, int x) {
        int isHuge = t.write(LESS, t.constant(HUGE), x);
        int logarithm = t.write(LOG1P, t.write(IF, isHuge, x, sum));
        return t.write(ADD, logarithm, t.write(IF, isHuge, t.constant(StrictMath.log(2)), t.constant(0)));
    }

    /** This is log((1 + a) / (1 - a)) / 2. */
    private static int atanh(TapeBuilder t, int x) {
        int a = t.write(ABS, x);
        int ratio = t.write(DIVIDE, t.write(ADD, a, a), t.write(SUBTRACT, t.constant(1), a));
        return t.write(COPY_SIGN, t.write(MULTIPLY, t.constant(0.5), t.write(LOG1P, ratio)), x);
    }

    /**
     * Rounds the decimal that a double was read from, with halves away from zero. The double of 2.675 is a little less
     * than that, so it is compared with the double of the halfway point, which one division of exact numbers gives.
     */
    private static int roundToPlaces(TapeBuilder t, int x, int places) {
        int a = t.write(ABS, x);
        int scale = t.write(POW, t.constant(10), t.write(ABS, places));
        int isLeftOfPoint = t.write(LESS, places, t.constant(0));
        return t.write(COPY_SIGN, t.write(IF, isLeftOfPoint, toMultiple(t, a, scale), toFraction(t, a, scale)), x);
    }

    private static int toFraction(TapeBuilder t, int a, int scale) {
        int scaled = t.write(MULTIPLY, asDouble(t, a), scale);
        int units = t.write(FLOOR, scaled);
        int below = t.write(DIVIDE, units, scale);
        int halfway = t.write(DIVIDE, t.write(ADD, units, t.constant(0.5)), scale);
        int goesUp = t.write(AND, t.write(LESS_OR_EQUAL, halfway, a), t.write(LESS, below, a));
        int rounded = t.write(DIVIDE, t.write(ADD, units, goesUp), scale);
        // A whole number is passed on as it is, and so stays exact.
        int staysAsItIs = t.write(
                OR, t.write(LESS_OR_EQUAL, t.constant(NO_FRACTION), scaled), t.write(EQUAL, a, t.write(FLOOR, a)));
        return t.write(IF, t.write(AND, staysAsItIs, t.write(EQUAL, scale, scale)), a, rounded);
    }

    /** Every step here is exact for whole numbers. */
    private static int toMultiple(TapeBuilder t, int a, int scale) {
        int unit = t.write(MIN, scale, t.constant(Double.MAX_VALUE));
        int units = t.write(FLOOR_DIV, a, unit);
        int halfway = t.write(FMA, units, unit, t.write(FLOOR_DIV, unit, t.constant(2)));
        int rounded = t.write(MULTIPLY, t.write(ADD, units, t.write(LESS_OR_EQUAL, halfway, a)), unit);
        return t.write(IF, t.write(LESS_OR_EQUAL, t.constant(0x1p62), units), a, rounded);
    }

    /** NumPy scales, rounds halves to even, and scales back. */
    private static int numpyRound(TapeBuilder t, int x, int places) {
        int scale = t.write(POW, t.constant(10), t.write(ABS, places));
        int left = t.write(MULTIPLY, t.write(RINT, t.write(DIVIDE, x, scale)), scale);
        int right = t.write(DIVIDE, t.write(RINT, t.write(MULTIPLY, x, scale)), scale);
        return t.write(IF, t.write(LESS, places, t.constant(0)), left, right);
    }

    /** Halves go up. Adding 0.5 first would round 0.49999999999999994 up too. */
    private static int javaRound(TapeBuilder t, int x) {
        int below = t.write(FLOOR, x);
        int fraction = t.write(SUBTRACT, asDouble(t, x), below);
        return t.write(ADD, below, t.write(LESS_OR_EQUAL, t.constant(0.5), fraction));
    }
}
