package dev.culebra.formula;

import dev.culebra.ir.Op;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Every operator and built-in function. Its row gives its number of operands, its IR instruction or else its cost, and
 * the names that call it; {@link #apply} gives its meaning. {@link OperationEmitter} builds the IR of those that are
 * neither one instruction nor a function of {@code PortableMath}.
 */
enum Operation {
    NUMBER(0),
    /** This reads a variable, rounded to a double. */
    VARIABLE(0),
    /** This gives what a long variable, whose step is its operand, loses when it is rounded to a double. */
    ROUNDING_ERROR(1),
    /** This stands for an argument in a function's body, until a call replaces it. */
    PARAMETER(0),

    // These run over all the rows. A {@link Query} puts a variable in place of each.
    SUM_OF_ROWS(1),
    MEAN_OF_ROWS(1),
    MIN_OF_ROWS(1),
    MAX_OF_ROWS(1),

    /** This ends a tape for an output of longs. It gives its first operand, whose rounding error is its second. */
    PAIR(2),

    NEGATE(1, Op.NEG),
    ADD(2, Op.ADD),
    SUBTRACT(2, Op.SUB),
    MULTIPLY(2, Op.MUL),
    DIVIDE(2, Op.DIV),
    REMAINDER(2, Cost.LONG_DIVISION, "fmod"),
    POW(2, Cost.APPROXIMATION, "pow", "power"),
    /** This is a power whose exponent is a number that {@link OperationEmitter#isFixedExponent needs no call}. */
    FIXED_POWER(2, Cost.PRODUCT),
    FLOOR_DIV(2, "floordiv"),
    FLOOR_MOD(2, Cost.LONG_DIVISION, "floormod", "mod"),
    IEEE_REMAINDER(2, Cost.LONG_DIVISION, "ieeeremainder"),

    // The conditions go from here to OR, with the comparisons first.
    EQUAL(2, Op.EQ),
    NOT_EQUAL(2, Op.NE),
    LESS(2, Op.LT),
    LESS_OR_EQUAL(2, Op.LE),
    GREATER(2),
    GREATER_OR_EQUAL(2),
    NOT(1, "not", "logical_not"),
    AND(2, "and", "logical_and"),
    OR(2, "or", "logical_or"),
    IF(3, "if", "iif", "where"),
    /** This choice always skips the arm that it does not take, however cheap the steps in it are. */
    BRANCH(3),

    ABS(1, Op.ABS, "abs", "fabs", "absolute"),
    SIGN(1, "sign", "signum", "sgn"),
    COPY_SIGN(2, "copysign"),
    MIN(2, Op.MIN, "min", "minimum", "least"),
    MAX(2, Op.MAX, "max", "maximum", "greatest"),
    CLAMP(3, "clamp", "clip"),
    FLOOR(1, Op.FLOOR, "floor", "int"),
    CEIL(1, Op.CEIL, "ceil", "ceiling"),
    TRUNC(1, "trunc"),
    RINT(1, Op.RINT, "rint"),
    ROUND(1, "round"),
    FMA(3, Op.FMA, "fma"),
    SQRT(1, Op.SQRT, "sqrt"),
    DEGREES(1, "degrees", "todegrees", "rad2deg"),
    RADIANS(1, "radians", "toradians", "deg2rad"),

    ULP(1, "ulp"),
    NEXT_UP(1, "nextup"),
    NEXT_DOWN(1, "nextdown"),
    NEXT_AFTER(2, Cost.LONG_SEQUENCE, "nextafter"),
    GET_EXPONENT(1, "getexponent"),
    SCALB(2, Cost.LONG_SEQUENCE, "scalb"),

    CBRT(1, Cost.APPROXIMATION, "cbrt"),
    HYPOT(2, Cost.APPROXIMATION, "hypot"),
    EXP(1, Cost.APPROXIMATION, "exp"),
    EXPM1(1, Cost.APPROXIMATION, "expm1"),
    LOG(1, Cost.APPROXIMATION, "log", "ln"),
    LOG2(1, Cost.APPROXIMATION, "log2"),
    LOG10(1, Cost.APPROXIMATION, "log10"),
    LOG1P(1, Cost.APPROXIMATION, "log1p"),
    SIN(1, Cost.APPROXIMATION, "sin"),
    COS(1, Cost.APPROXIMATION, "cos"),
    TAN(1, Cost.APPROXIMATION, "tan"),
    ASIN(1, Cost.APPROXIMATION, "asin", "arcsin"),
    ACOS(1, Cost.APPROXIMATION, "acos", "arccos"),
    ATAN(1, Cost.APPROXIMATION, "atan", "arctan"),
    ATAN2(2, Cost.APPROXIMATION, "atan2", "arctan2"),
    SINH(1, Cost.APPROXIMATION, "sinh"),
    COSH(1, Cost.APPROXIMATION, "cosh"),
    TANH(1, Cost.APPROXIMATION, "tanh");

    /** How much work an operation is, with a weight that is roughly its number of instructions. */
    private enum Cost {
        SHORT_SEQUENCE(1),
        /** The operation is a few multiplications, whose last bit may differ from that of the JVM's {@code pow}. */
        PRODUCT(8),
        LONG_SEQUENCE(32),
        /** The operation calls a function whose last bit may differ from the JVM's. */
        APPROXIMATION(32),
        /** The operation calls the exact remainder, which takes many rounds for a huge quotient. */
        LONG_DIVISION(128);

        final int weight;

        Cost(int weight) {
            this.weight = weight;
        }
    }

    static final int MAX_ARITY = 3;

    static final double LOG2_OF_E = 1.4426950408889634;
    /** These bits of a double are clear in a power of two. */
    static final long FRACTION_BITS = (1L << 52) - 1;

    private static final Map<String, Operation> BY_NAME = new HashMap<>();

    static {
        for (Operation operation : values()) {
            for (String name : operation.names) BY_NAME.put(name, operation);
        }
    }

    final int arity;

    /** This IR instruction does the whole operation on doubles. It is null if no single one does. */
    final @Nullable Op instruction;

    private final Cost cost;

    @SuppressWarnings("ImmutableEnumChecker") // Never written.
    private final String[] names;

    Operation(int arity, String... names) {
        this(arity, null, Cost.SHORT_SEQUENCE, names);
    }

    Operation(int arity, Op instruction, String... names) {
        this(arity, instruction, Cost.SHORT_SEQUENCE, names);
    }

    Operation(int arity, Cost cost, String... names) {
        this(arity, null, cost, names);
    }

    Operation(int arity, @Nullable Op instruction, Cost cost, String[] names) {
        this.arity = arity;
        this.instruction = instruction;
        this.cost = cost;
        this.names = names;
    }

    /** Returns the function of that name in any letter case, or null if there is none. */
    static @Nullable Operation named(String name) {
        return BY_NAME.get(name.toLowerCase(Locale.ROOT));
    }

    static Set<String> functionNames() {
        return BY_NAME.keySet();
    }

    /** Tells whether a call may have any number of arguments, which are combined from the left. */
    boolean isVariadic() {
        return this == MIN || this == MAX || this == AND || this == OR;
    }

    /** Tells whether it calls a function of dozens of instructions, which is worth a branch to avoid. */
    boolean isCostly() {
        return cost == Cost.APPROXIMATION || cost == Cost.LONG_DIVISION;
    }

    /** Tells whether {@link #apply} and the compiled code always give the same bits. */
    boolean isExact() {
        return cost != Cost.APPROXIMATION && cost != Cost.PRODUCT;
    }

    /** Tells whether it has so many instructions that a stencil calls it. */
    boolean isLong() {
        return isCostly() || cost == Cost.LONG_SEQUENCE;
    }

    boolean isAggregate() {
        return this == SUM_OF_ROWS || this == MEAN_OF_ROWS || this == MIN_OF_ROWS || this == MAX_OF_ROWS;
    }

    /** Tells whether it gives 1 or 0. */
    boolean isCondition() {
        return compareTo(EQUAL) >= 0 && compareTo(OR) <= 0;
    }

    boolean isComparison() {
        return isCondition() && compareTo(NOT) < 0;
    }

    boolean isChoice() {
        return this == IF || this == BRANCH;
    }

    /** Returns roughly how many instructions it takes. */
    int weight() {
        return cost.weight;
    }

    /** Computes the operation in Java. Operands beyond its arity are ignored. */
    double apply(double a, double b, double c) {
        return switch (this) {
            case NUMBER, VARIABLE, ROUNDING_ERROR, PARAMETER, SUM_OF_ROWS, MEAN_OF_ROWS, MIN_OF_ROWS, MAX_OF_ROWS ->
                throw new IllegalStateException(this + " is not computed from doubles");
            case PAIR -> a;
            case NEGATE -> -a;
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> a / b;
            case REMAINDER -> a % b;
            case POW, FIXED_POWER -> Math.pow(a, b);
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
            case IF, BRANCH -> a != 0 ? b : c;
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

    /** The result is exact for powers of two, so that {@code floor(log2(x))} is right there. */
    private static double log2(double x) {
        double near = Math.log(x) * LOG2_OF_E;
        return (Double.doubleToRawLongBits(x) & FRACTION_BITS) == 0 ? Math.rint(near) : near;
    }
}
