package dev.culebra.formula;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every operator and built-in function: its operands, the names that call it, and its meaning in Java. */
enum Operation {
    /** The leaves of a {@link Tape}. */
    NUMBER(0),
    VARIABLE(0),
    /** Stands for an argument in a function's body, until a call replaces it. */
    PARAMETER(0),

    NEGATE(1),
    ADD(2),
    SUBTRACT(2),
    MULTIPLY(2),
    DIVIDE(2),
    REMAINDER(2, "fmod"),
    POW(2, "pow", "power"),
    FLOOR_DIV(2, "floordiv"),
    FLOOR_MOD(2, "floormod"),
    IEEE_REMAINDER(2, "ieeeremainder"),

    EQUAL(2),
    NOT_EQUAL(2),
    LESS(2),
    LESS_OR_EQUAL(2),
    GREATER(2),
    GREATER_OR_EQUAL(2),
    NOT(1, "not"),
    AND(2, "and"),
    OR(2, "or"),
    IF(3, "if", "where"),

    ABS(1, "abs", "fabs"),
    SIGN(1, "sign", "signum", "sgn"),
    COPY_SIGN(2, "copysign"),
    MIN(2, "min", "minimum"),
    MAX(2, "max", "maximum"),
    CLAMP(3, "clamp", "clip"),
    FLOOR(1, "floor"),
    CEIL(1, "ceil", "ceiling"),
    TRUNC(1, "trunc"),
    RINT(1, "rint"),
    ROUND(1, "round"),
    FMA(3, "fma"),
    SQRT(1, "sqrt"),
    DEGREES(1, "degrees", "todegrees"),
    RADIANS(1, "radians", "toradians"),

    ULP(1, "ulp"),
    NEXT_UP(1, "nextup"),
    NEXT_DOWN(1, "nextdown"),
    NEXT_AFTER(2, "nextafter"),
    GET_EXPONENT(1, "getexponent"),
    SCALB(2, "scalb"),

    CBRT(1, "cbrt"),
    HYPOT(2, "hypot"),
    EXP(1, "exp"),
    EXPM1(1, "expm1"),
    LOG(1, "log", "ln"),
    LOG2(1, "log2"),
    LOG10(1, "log10"),
    LOG1P(1, "log1p"),
    SIN(1, "sin"),
    COS(1, "cos"),
    TAN(1, "tan"),
    ASIN(1, "asin", "arcsin"),
    ACOS(1, "acos", "arccos"),
    ATAN(1, "atan", "arctan"),
    ATAN2(2, "atan2", "arctan2"),
    SINH(1, "sinh"),
    COSH(1, "cosh"),
    TANH(1, "tanh");

    static final double LOG2_OF_E = 1.4426950408889634;
    /** The bits of a double that are clear in a power of two. */
    static final long FRACTION_BITS = (1L << 52) - 1;

    private static final Map<String, Operation> BY_NAME = new HashMap<>();

    static {
        for (Operation operation : values()) {
            for (String name : operation.names) BY_NAME.put(name, operation);
        }
    }

    final int arity;

    @SuppressWarnings("ImmutableEnumChecker") // Never written.
    private final String[] names;

    Operation(int arity, String... names) {
        this.arity = arity;
        this.names = names;
    }

    /** The function of that name, in any letter case. */
    static @Nullable Operation named(String name) {
        return BY_NAME.get(name.toLowerCase(Locale.ROOT));
    }

    static Set<String> functionNames() {
        return BY_NAME.keySet();
    }

    /** Whether a call may have any number of arguments, which are combined from the left. */
    boolean isVariadic() {
        return this == MIN || this == MAX || this == AND || this == OR;
    }

    /** Whether it takes a routine of dozens of instructions, which is worth a branch to avoid. */
    boolean isCostly() {
        return switch (this) {
            case POW, CBRT, HYPOT, EXP, EXPM1, LOG, LOG2, LOG10, LOG1P -> true;
            case SIN, COS, TAN, ASIN, ACOS, ATAN, ATAN2, SINH, COSH, TANH -> true;
            default -> isRemainder();
        };
    }

    /** These call a routine, and yet are exact. */
    boolean isRemainder() {
        return this == REMAINDER || this == FLOOR_MOD || this == IEEE_REMAINDER;
    }

    /** Roughly how many instructions it takes. The remainder of a huge number is a long division. */
    int weight() {
        return isRemainder() ? 128 : isCostly() || this == SCALB || this == NEXT_AFTER ? 32 : 1;
    }

    /** Operands beyond its arity are ignored. */
    double apply(double a, double b, double c) {
        return switch (this) {
            case NUMBER, VARIABLE, PARAMETER -> throw new IllegalStateException(this + " has no operands");
            case NEGATE -> -a;
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> a / b;
            case REMAINDER -> a % b;
            case POW -> Math.pow(a, b);
            case FLOOR_DIV -> floorDiv(a, b);
            case FLOOR_MOD -> floorMod(a, b);
            case IEEE_REMAINDER -> Math.IEEEremainder(a, b);
            case EQUAL -> a == b ? 1 : 0;
            case NOT_EQUAL -> a != b ? 1 : 0;
            case LESS -> a < b ? 1 : 0;
            case LESS_OR_EQUAL -> a <= b ? 1 : 0;
            case GREATER -> a > b ? 1 : 0;
            case GREATER_OR_EQUAL -> a >= b ? 1 : 0;
            case NOT -> a == 0 ? 1 : 0;
            case AND -> a != 0 && b != 0 ? 1 : 0;
            case OR -> a != 0 || b != 0 ? 1 : 0;
            case IF -> a != 0 ? b : c;
            case ABS -> Math.abs(a);
            case SIGN -> Math.signum(a);
            case COPY_SIGN -> StrictMath.copySign(a, b);
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case CLAMP -> Math.min(Math.max(a, b), c);
            case FLOOR -> Math.floor(a);
            case CEIL -> Math.ceil(a);
            case TRUNC -> a < 0 ? Math.ceil(a) : Math.floor(a);
            case RINT -> Math.rint(a);
            case ROUND -> Math.abs(a - Math.rint(a)) == 0.5 ? a + Math.copySign(0.5, a) : Math.rint(a);
            case FMA -> Math.fma(a, b, c);
            case SQRT -> Math.sqrt(a);
            case DEGREES -> Math.toDegrees(a);
            case RADIANS -> Math.toRadians(a);
            case ULP -> Math.ulp(a);
            case NEXT_UP -> Math.nextUp(a);
            case NEXT_DOWN -> Math.nextDown(a);
            case NEXT_AFTER -> Math.nextAfter(a, b);
            case GET_EXPONENT -> Math.getExponent(a);
            case SCALB -> Math.scalb(a, (int) b);
            case CBRT -> Math.cbrt(a);
            case HYPOT -> Math.hypot(a, b);
            case EXP -> Math.exp(a);
            case EXPM1 -> Math.expm1(a);
            case LOG -> Math.log(a);
            case LOG2 -> log2(a);
            case LOG10 -> Math.log10(a);
            case LOG1P -> Math.log1p(a);
            case SIN -> Math.sin(a);
            case COS -> Math.cos(a);
            case TAN -> Math.tan(a);
            case ASIN -> Math.asin(a);
            case ACOS -> Math.acos(a);
            case ATAN -> Math.atan(a);
            case ATAN2 -> Math.atan2(a, b);
            case SINH -> Math.sinh(a);
            case COSH -> Math.cosh(a);
            case TANH -> Math.tanh(a);
        };
    }

    /** The quotient may have been rounded up to a whole number. Adding 0.0 turns -0.0 into the 0 of integers. */
    private static double floorDiv(double a, double b) {
        double quotient = Math.floor(a / b);
        return quotient + (haveOppositeSigns(Math.fma(-quotient, b, a), b) ? -1 : 0.0);
    }

    private static double floorMod(double a, double b) {
        double rest = a % b;
        return rest + (haveOppositeSigns(rest, b) ? b : 0.0);
    }

    private static boolean haveOppositeSigns(double x, double y) {
        return Math.min(x, y) < 0 && 0 < Math.max(x, y);
    }

    /** Exact for powers of two, so that {@code floor(log2(x))} is right there. */
    private static double log2(double x) {
        double near = Math.log(x) * LOG2_OF_E;
        return (Double.doubleToRawLongBits(x) & FRACTION_BITS) == 0 ? Math.rint(near) : near;
    }
}
