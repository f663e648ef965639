package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Formula;
import dev.culebra.FormulaException;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole numbers in formulas, against {@link BigInteger}. */
class WholeNumbersTest {
    private static final long[] EDGES = LongStream.concat(
                    LongStream.of(0, 1, 2, 3, 7, 39, 63, 1023, 1L << 31, 3037000499L, 3037000500L, 1L << 32)
                            .flatMap(x -> LongStream.of(x, -x)),
                    LongStream.of(1L << 53, 1L << 62, Long.MAX_VALUE / 3, Long.MAX_VALUE - 512, Long.MAX_VALUE)
                            .flatMap(x -> LongStream.of(x, -x, x - 1, -x - 1)))
            .toArray();

    private static final int ROWS = Integer.getInteger("rows", 3000);
    private static final long[] A = longs(1, 1);
    private static final long[] B = longs(2, EDGES.length);
    private static final int[] K =
            Arrays.stream(longs(3, 7)).mapToInt(x -> (int) x).toArray();
    private static final double[] X = new double[ROWS];
    private static final long SCALAR = (1L << 60) + 1;
    private static final Map<String, Object> COLUMNS = Map.of("a", A, "b", B, "k", K, "x", X, "s", SCALAR);

    static {
        double[] awkward = {0.5, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, 0x1p63, 3};
        Arrays.setAll(X, i -> i % 2 == 0 ? (double) A[i] : awkward[i / 2 % awkward.length]);
    }

    /** The first rows of two columns hold every pair of edges, and the others numbers of every size. */
    private static long[] longs(int seed, int period) {
        Random random = new Random(seed);
        long[] column = new long[ROWS];
        Arrays.setAll(
                column,
                i -> i < EDGES.length * EDGES.length
                        ? EDGES[i / period % EDGES.length]
                        : random.nextLong() >> (random.nextBoolean() ? random.nextInt(12) : random.nextInt(64)));
        return column;
    }

    /** A value as the docs define it. The whole number is null if the value is only a double. */
    private record Value(double rounded, BigInteger whole) {
        static Value of(long whole) {
            return new Value((double) whole, BigInteger.valueOf(whole));
        }

        int compareTo(Value other) {
            if (Double.isInfinite(rounded) || Double.isInfinite(other.rounded)) {
                return Double.compare(rounded, other.rounded);
            }
            return exactly().compareTo(other.exactly());
        }

        private BigDecimal exactly() {
            return whole == null ? new BigDecimal(rounded) : new BigDecimal(whole);
        }
    }

    record Term(String text, IntFunction<Value> value) {
        static Term literal(long value) {
            return new Term("(" + value + ")", _ -> Value.of(value));
        }

        @Override
        public String toString() {
            return text;
        }
    }

    /** How an operation is written. */
    record Form(String pattern, Operation operation) {
        Term of(Term x, Term y, Term z) {
            return new Term(
                    pattern.formatted(x, y, z),
                    i -> meaning(operation, x.value.apply(i), y.value.apply(i), z.value.apply(i)));
        }
    }

    private static final Term TERM_A = new Term("a", i -> Value.of(A[i]));
    private static final Term TERM_B = new Term("b", i -> Value.of(B[i]));
    private static final Term TERM_K = new Term("k", i -> Value.of(K[i]));
    private static final Term TERM_X = new Term("x", i -> new Value(X[i], null));
    private static final Form MODULUS = new Form("floorMod(%s, %s)", Operation.FLOOR_MOD);

    static List<Form> forms() {
        return List.of(
                new Form("(%s + %s)", Operation.ADD),
                new Form("(%s - %s)", Operation.SUBTRACT),
                new Form("(%s * %s)", Operation.MULTIPLY),
                new Form("(%s %% %s)", Operation.REMAINDER),
                MODULUS,
                new Form("floorDiv(%s, %s)", Operation.FLOOR_DIV),
                new Form("(-%s)", Operation.NEGATE),
                new Form("abs(%s)", Operation.ABS),
                new Form("copySign(%s, %s)", Operation.COPY_SIGN),
                new Form("round(%s)", Operation.ROUND),
                new Form("min(%s, %s)", Operation.MIN),
                new Form("max(%s, %s)", Operation.MAX),
                new Form("(%s ? %s : %s)", Operation.IF),
                new Form("fma(%s, %s, %s)", Operation.FMA),
                new Form("(%s < %s)", Operation.LESS),
                new Form("(%s >= %s)", Operation.GREATER_OR_EQUAL),
                new Form("(%s == %s)", Operation.EQUAL),
                new Form("(%s != %s)", Operation.NOT_EQUAL));
    }

    private static Value meaning(Operation operation, Value x, Value y, Value z) {
        double rounded = operation.apply(x.rounded, y.rounded, z.rounded);
        boolean isOrdered = !Double.isNaN(x.rounded) && !Double.isNaN(y.rounded);
        return switch (operation) {
            case IF -> x.rounded != 0 ? y : z;
            case LESS, GREATER_OR_EQUAL, EQUAL, NOT_EQUAL ->
                Value.of((long) (isOrdered ? operation.apply(x.compareTo(y), 0, 0) : rounded));
            case MIN, MAX -> {
                if (!isOrdered) yield new Value(rounded, null);
                boolean takesY = operation == Operation.MIN ? y.compareTo(x) < 0 : y.compareTo(x) > 0;
                yield new Value(rounded, (takesY ? y : x).whole);
            }
            default -> {
                BigInteger whole = x.whole == null ? null : exactly(operation, x.whole, y, z.whole, rounded);
                if (whole == null || whole.bitLength() >= Long.SIZE) yield new Value(rounded, null);
                double zero = switch (operation) {
                    case REMAINDER -> Math.copySign(0, x.rounded);
                    case FLOOR_MOD, FLOOR_DIV -> 0;
                    case FMA -> x.rounded * y.rounded == 0 ? rounded : 0;
                    default -> rounded;
                };
                yield new Value(whole.signum() == 0 ? zero : whole.doubleValue(), whole);
            }
        };
    }

    private static BigInteger exactly(Operation operation, BigInteger x, Value second, BigInteger z, double rounded) {
        BigInteger y = second.whole;
        if (y == null && operation.arity > 1 && operation != Operation.COPY_SIGN) return null;
        return switch (operation) {
            case NEGATE -> x.negate();
            case ABS -> x.abs();
            case ROUND -> x;
            case COPY_SIGN -> rounded < 0 ? x.abs().negate() : x.abs();
            case ADD -> x.add(y);
            case SUBTRACT -> x.subtract(y);
            case MULTIPLY -> x.multiply(y);
            case FMA ->
                z == null || x.multiply(y).bitLength() >= Long.SIZE
                        ? null
                        : x.multiply(y).add(z);
            case REMAINDER -> y.signum() == 0 ? null : x.remainder(y);
            case FLOOR_MOD -> y.signum() == 0 ? null : BigInteger.valueOf(Math.floorMod(x.longValue(), y.longValue()));
            case FLOOR_DIV ->
                y.signum() == 0
                        ? null
                        : x.subtract(BigInteger.valueOf(Math.floorMod(x.longValue(), y.longValue())))
                                .divide(y);
            default -> throw new IllegalArgumentException(operation.toString());
        };
    }

    /** The modulus shows the low bits, which the rounding of the result would hide. */
    private static Term lowBits(Term term) {
        return MODULUS.of(term, Term.literal(4099), term);
    }

    @ParameterizedTest
    @MethodSource("forms")
    void eachOperationIsExactWithin64Bits(Form form) {
        Term term = form.of(TERM_A, TERM_B, TERM_K);
        check(term, List.of(Modes.JAVA, Modes.BEST));
        check(lowBits(term), List.of(Modes.JAVA, Modes.BEST));
        check(lowBits(form.of(TERM_A, TERM_X, TERM_B)), List.of(Modes.JAVA));
        check(lowBits(form.of(TERM_K, TERM_K, TERM_A)), List.of(Modes.JAVA));
        for (long literal : new long[] {0, -16, (1L << 53) + 1, Long.MIN_VALUE}) {
            check(lowBits(form.of(TERM_A, Term.literal(literal), TERM_B)), List.of(Modes.JAVA));
        }
    }

    @Provide
    Arbitrary<Term> terms() {
        Term scalar = new Term("s", _ -> Value.of(SCALAR));
        Arbitrary<Term> literals =
                Arbitraries.of(Arrays.stream(EDGES).mapToObj(Term::literal).toList());
        Arbitrary<Term> wholes = Arbitraries.of(TERM_A, TERM_B, TERM_K, scalar);
        Arbitrary<Term> terms = Arbitraries.of(TERM_A, TERM_B, TERM_K, scalar, TERM_X);
        for (int depth = 0; depth < 2; depth++) {
            Arbitrary<Term> any = Combinators.combine(Arbitraries.of(forms()), terms, terms, terms)
                    .as(Form::of);
            Arbitrary<Term> withLiteral = Combinators.combine(Arbitraries.of(forms()), wholes, literals, terms)
                    .as(Form::of);
            terms = Arbitraries.oneOf(any, any, withLiteral);
        }
        return terms;
    }

    @Property(tries = 8, seed = "1", edgeCases = EdgeCasesMode.NONE)
    void everyModeComputesWhatTheTreeMeans(@ForAll("terms") Term term) {
        check(lowBits(term), Modes.ALL);
    }

    private static void check(Term term, List<Engine> engines) {
        double[] expected = new double[ROWS];
        Arrays.setAll(expected, i -> term.value.apply(i).rounded);
        for (Engine engine : engines) {
            Formula formula = engine.formula(term.text);
            double[] out = new double[ROWS];
            formula.evaluate(COLUMNS, out);
            assertArrayEquals(expected, out, term + " on " + engine);
            if (engine != Modes.BEST) continue;
            Jit.explain(formula); // This puts the tuned loop in place of the stencils.
            formula.evaluate(COLUMNS, out);
            assertArrayEquals(expected, out, term + ", tuned");
        }
    }

    @Test
    void aPowerIsExactIfItFits() {
        List<long[]> cases = new ArrayList<>();
        for (long base : EDGES) {
            for (int n = 0; n < 64; n++) {
                if (BigInteger.valueOf(base).pow(n).bitLength() < Long.SIZE) cases.add(new long[] {base, n});
            }
        }
        long[] a = cases.stream().mapToLong(c -> c[0]).toArray();
        int[] n = cases.stream().mapToInt(c -> (int) c[1]).toArray();
        long[] power = new long[a.length];
        Arrays.setAll(power, i -> BigInteger.valueOf(a[i]).pow(n[i]).longValueExact());
        for (Engine engine : List.of(Modes.JAVA, Modes.BEST)) {
            double[] out = new double[a.length];
            engine.formula("a^n - power").evaluate(Map.of("a", a, "n", n, "power", power), out);
            assertArrayEquals(new double[a.length], out);
        }
    }

    /** Here a is 2^53 + 1, k is 3 and x is 2^53. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            d = a + 2; f(p, q) = p - q; f(d, a) => 2
            a - 2^53 => 1
            a % 1e3 + a % 10^2 + a % (20/2) => 1089
            a == 9007199254740993.0 => 1
            a == 9.007199254740993e15 => 1
            a - 9007199254740992.5 => 0
            9007199254740993 - 9007199254740992 => 1
            (x == 9007199254740993) + 2*(x < a) => 2
            x + 1 - x => 0
            a - x => 0
            (k > 0 ? a : 0/0) - 9007199254740992 => 1
            clamp(a, 0, 2^62) % 2 => 1
            floor(a) % 2 + ceil(a) % 2 + trunc(a) % 2 + rint(a) % 2 => 4
            a + sign(x) - a + (k > 0) => 2
            k^39 % 10 + (k + 999998)^3 % 10 => 8
            k^40 => 12157665459056928801
            k^-1 + 2^-k => 0.4583333333333333
            (-1)^a => -1
            a * a => 8.112963841460668E31
            a % 0 => NaN
            floorDiv(k, 0) + a => Infinity
            -(a - a) => -0.0
            -a % 3 => -0.0
            (k - 3) * -a => -0.0
            -9223372036854775808 + a - -9223372036854775807 - a => -1
            9223372036854775807 + k - 9223372036854775807 => 0
            """)
    void means(String text, double expected) {
        long a = (1L << 53) + 1;
        for (Engine engine : List.of(Modes.JAVA, Modes.BEST)) {
            double[] out = new double[1];
            Formula formula = engine.formula(text);
            formula.evaluate(Map.of("a", new long[] {a}, "k", new int[] {3}, "x", new double[] {0x1p53}), out);
            assertEquals(expected, out[0], engine + ", columns");
            formula.evaluate(Map.of("a", a, "k", 3, "x", 0x1p53), out);
            assertEquals(expected, out[0], engine + ", scalars");
            if (formula.variables().isEmpty()) assertEquals(expected, formula.evaluate(), engine + ", one row");
        }
    }

    @Test
    void anyNumberButAFloatingPointOneIsWholeIfItsValueIsALong() {
        Formula formula = Modes.BEST.formula("n % 10");
        double[] out = new double[1];
        long whole = 9007199254740993L;
        for (Number n : List.of(whole, BigInteger.valueOf(whole), new BigDecimal(whole), new AtomicLong(whole))) {
            formula.evaluate(Map.of("n", n), out);
            assertEquals(3, out[0], n.getClass().getName());
        }
        for (Number n : List.of((double) whole, BigInteger.ONE.shiftLeft(63), new BigDecimal("2.5"), -0.0f)) {
            formula.evaluate(Map.of("n", n), out);
            assertEquals(n.doubleValue() % 10, out[0], n.toString());
        }
    }

    @Test
    void staysExactInBatches() {
        Map<String, Object> columns = new HashMap<>(COLUMNS);
        StringBuilder text = new StringBuilder("a % 10 + s % 10");
        for (int k = 0; k < 80; k++) {
            columns.put("z" + k, new double[ROWS]);
            text.append(" + z").append(k);
        }
        double[] out = new double[ROWS];
        Modes.BEST.formula(text.toString()).evaluate(columns, out);
        assertArrayEquals(
                Arrays.stream(A).mapToDouble(a -> a % 10 + SCALAR % 10).toArray(), out);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a - b", "a % b", "a * k + 1 > b", "floorDiv(a, 1000) % 60", "k * k - k"})
    void runsAsVectors(String text) {
        Formula formula = Modes.BEST.formula(text);
        List<Report> reports = new ArrayList<>(Jit.observe(() -> formula.evaluate(COLUMNS, new double[64])));
        reports.add(Jit.explain(formula));
        for (Report report : reports) assertTrue(report.isNative() && report.lanes() >= 4, report::toString);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x * y + 1 < 1e18",
                "max(x, 1000)^7 * 1e12 + (x > y ? 1e18 : y) - 1",
                "min(x, 9) % 2 + sign(y) * (x > 0)",
                "k * k / 3 + (k + k) % 7",
                "a / 1000 + x * a"
            })
    void addsNoOperationWhereDoublesAreEnough(String text) {
        Tape written = Query.of(new FormulaText(text, LanguageVersion.CURRENT, List.of("x", "y", "k", "a"))).result;
        Tape run = written.specialisedFor(
                        new ColumnType[] {ColumnType.DOUBLES, ColumnType.DOUBLES, ColumnType.INTS, ColumnType.LONGS})
                .values();
        assertEquals(operations(written), operations(run));
    }

    private static List<Operation> operations(Tape tape) {
        return Arrays.stream(tape.steps)
                .map(Step::operation)
                .map(operation -> operation == Operation.FIXED_POWER ? Operation.POW : operation)
                .filter(operation -> operation != Operation.NUMBER)
                .toList();
    }

    @Test
    void refusesAFormulaThatExactnessMakesTooLarge() {
        Formula formula = Modes.JAVA.formula(String.join("%", Collections.nCopies(60_000, "a")));
        FormulaException e = assertThrows(FormulaException.class, () -> formula.evaluate(COLUMNS, new double[1]));
        assertTrue(e.getMessage().contains("limit of 2000000 operations"), e.getMessage());
    }
}
