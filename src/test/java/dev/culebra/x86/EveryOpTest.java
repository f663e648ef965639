package dev.culebra.x86;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.RandomBits;
import dev.culebra.ir.Region;
import dev.culebra.ir.Table;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.properties.Choices;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.IntToLongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

/** Each lane-wise op, at each type, on edge values, with each operand in turn a constant; and the ops across lanes. */
class EveryOpTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 12);
    private static final int LANES = Type.MAX_LANES;
    private static final List<Kind> NUMBERS = List.of(Kind.I32, Kind.I64, Kind.F32, Kind.F64);

    private static final List<Kind> KINDS = List.of(Kind.I8, Kind.I16, Kind.I32, Kind.I64, Kind.F32, Kind.F64);

    private final SplittableRandom random = new SplittableRandom(64);

    /** What to compute from three operands, and what each lane should then hold. */
    private record Case(
            String name, long[][] inputs, BiFunction<Builder, Value[], Value> code, IntToLongFunction lane) {
        @Override
        public String toString() {
            return name;
        }
    }

    /** Cases that one program runs, since a compile for each would be slow. */
    private record Batch(Target target, Type type, List<Case> cases) {}

    @Test
    void laneWiseOps() {
        for (Op op : Op.values()) {
            if (!op.isLanewise() || op == Op.SELECT) continue;
            for (Kind from : KINDS) for (Kind to : KINDS) if (applies(op, from, to)) checkLaneWise(op, from, to);
        }
    }

    private static boolean applies(Op op, Kind from, Kind to) {
        if (from.isNarrow() || to.isNarrow()) return from == to && appliesToNarrow(op, from);
        return switch (op) {
            case MIN_UNSIGNED, MAX_UNSIGNED, AVERAGE_UNSIGNED -> false;
            case ADD_SATURATED, ADD_SATURATED_UNSIGNED, SUB_SATURATED, SUB_SATURATED_UNSIGNED -> false;
            case CONVERT -> from != to;
            case BITCAST -> from != to && from.bits == to.bits;
            case ZERO_EXTEND -> from == Kind.I32 && to == Kind.I64;
            case SIGN_EXTEND_8, SIGN_EXTEND_16 -> from == Kind.I32 && to == Kind.I32;
            case FROM_FLOAT16 -> from == Kind.I32 && to == Kind.F32;
            case TO_FLOAT16 -> from == Kind.F32 && to == Kind.I32;
            case ADD, SUB, MUL, DIV, NEG, ABS, MIN, MAX, EQ, NE, LT, LE -> from == to;
            case SQRT, FMA, FLOOR, CEIL, RINT -> from == to && from.isFloat();
            default -> from == to && from.isInteger();
        };
    }

    private static boolean appliesToNarrow(Op op, Kind kind) {
        return switch (op) {
            case SUB, NEG, ABS, NOT, SHL, SHR, USHR, BIT_COUNT, LT, LE, BELOW, SUB_SATURATED, SUB_SATURATED_UNSIGNED ->
                true;
            case MUL_HIGH, MUL_HIGH_UNSIGNED -> kind == Kind.I16;
            default -> op.isCommutative();
        };
    }

    private static int arity(Op op) {
        return switch (op) {
            case FMA -> 3;
            case SUB_SATURATED, SUB_SATURATED_UNSIGNED -> 2;
            case SUB, DIV, REM, SHL, SHR, USHR, ROTATE_LEFT, COMPRESS_BITS, EXPAND_BITS, LT, LE, BELOW -> 2;
            default -> op.isCommutative() ? 2 : 1;
        };
    }

    private void checkLaneWise(Op op, Kind from, Kind to) {
        forEachType(from, to, (target, type) -> {
            List<Case> cases = new ArrayList<>();
            boolean hasConstantCount = from.isNarrow() && (op == Op.SHL || op == Op.SHR || op == Op.USHR);
            for (int round = 0; round < ROUNDS; round++)
                cases.add(laneWise(op, type, to, hasConstantCount ? 1 : round % (arity(op) + 1)));
            return cases;
        });
    }

    private Case laneWise(Op op, Type type, Kind to, int constant) {
        Kind from = type.kind;
        long[][] in = inputs(random, from);
        if (constant < arity(op)) Arrays.fill(in[constant], in[constant][0]);
        for (int k = 0; k < LANES; k++) {
            if ((op == Op.DIV || op == Op.REM) && from.isInteger() && in[1][k] == 0) in[1][k] = -1;
            if (op == Op.TO_FLOAT16 && Float.isNaN(Float.intBitsToFloat((int) in[0][k]))) in[0][k] = 0;
        }
        // A comparison shows its result by choosing between the last two operands.
        return new Case(
                op + " with constant operand " + constant,
                in,
                (b, loaded) -> {
                    Value[] args = Arrays.copyOf(loaded, arity(op));
                    if (constant < args.length) args[constant] = b.constant(type, in[constant][0]);
                    if (!op.isComparison()) return b.emit(op, type.withKind(to), args);
                    return b.op(Op.SELECT, b.op(op, args), loaded[2], loaded[1]);
                },
                k -> {
                    long result = Evaluator.evaluate(
                            op, op.isComparison() ? Kind.BOOL : to, from, in[0][k], in[1][k], in[2][k]);
                    return op.isComparison() ? in[result != 0 ? 2 : 1][k] : result;
                });
    }

    /** Small trees over a few related ops and telling constants, so that the patterns that fuse ops all occur. */
    @Provide
    Arbitrary<Batch> trees() {
        return Choices.arbitrary(random -> batch(random, 1, 30, (_, type) -> {
            Expression tree = Expression.random(random, type.kind);
            long[][] in = random.part(() -> inputs(random, type.kind));
            return new Case(tree.toString(), in, tree::build, k -> tree.evaluate(in[0][k], in[1][k], in[2][k]));
        }));
    }

    @Property(tries = 200, seed = "1")
    void expressions(@ForAll("trees") Batch batch) {
        run(batch.target, batch.type, batch.cases);
    }

    @Provide
    Arbitrary<Batch> picks() {
        return Choices.arbitrary(random -> batch(random, 4, 8, (target, type) -> shuffle(random, target, type)));
    }

    @Property(tries = 100, seed = "2")
    void shuffles(@ForAll("picks") Batch batch) {
        run(batch.target, batch.type, batch.cases);
    }

    private static Batch batch(Choices random, int leastLanes, int size, BiFunction<Target, Type, Case> generator) {
        Target target = random.oneOf(Native.targets().toArray(Target[]::new));
        Kind kind = NUMBERS.get(random.nextInt(NUMBERS.size()));
        Type type = random.oneOf(Stream.of(1, 4, 8, 16)
                .filter(lanes -> lanes >= leastLanes && lanes * kind.bits <= target.vectorBits())
                .map(lanes -> Type.of(kind, lanes))
                .toArray(Type[]::new));
        List<Case> cases = new ArrayList<>();
        for (int k = 0; k < size; k++) random.removable(() -> cases.add(generator.apply(target, type)));
        return new Batch(target, type, cases);
    }

    private static Case shuffle(Choices random, Target target, Type type) {
        int pattern = random.nextInt(9);
        int block = 128 / type.kind.bits;
        int zeroed = random.nextInt(6);
        int count = Math.min(4 << random.nextInt(3), target.vectorBits() / type.kind.bits);
        int flip = random.nextInt(2 * type.lanes);
        int[] lanes = new int[count];
        Arrays.setAll(lanes, k -> switch (pattern) {
            case 0 -> random.nextInt(2 * type.lanes);
            case 1 -> random.nextInt(type.lanes);
            case 2 -> (k ^ flip) % (2 * type.lanes);
            case 3 -> (k + flip) % (2 * type.lanes);
            case 4 ->
                (k / block * block + k % block / 2 + flip % 2 * block / 2 + (k + flip / 2) % 2 * type.lanes)
                        % (2 * type.lanes);
            case 5 ->
                (k / block * block + random.nextInt(block) + (2 * k / block + flip) % 2 * type.lanes)
                        % (2 * type.lanes);
            case 6 ->
                (k / block * block + (k + flip) % block + (k % block + flip) / block * type.lanes) % (2 * type.lanes);
            case 7 -> ((flip + k / block * (1 + zeroed)) * block + k % block) % (2 * type.lanes);
            default -> (k % (count / 2) + k / (count / 2) * type.lanes) % (2 * type.lanes);
        });
        long[][] in = inputs(random, type.kind);
        if (zeroed < 2) Arrays.fill(in[zeroed], 0);
        return new Case(
                "shuffle " + Arrays.toString(lanes),
                in,
                (b, loaded) -> {
                    if (zeroed < 2) loaded[zeroed] = b.constant(type, 0);
                    return b.emit(Op.SHUFFLE, type.withLanes(count), 0, lanes, loaded[0], loaded[1]);
                },
                k -> in[lanes[k] / type.lanes][lanes[k] % type.lanes]);
    }

    @Test
    void lookUpsInConstantTables() {
        for (Kind kind : NUMBERS) {
            for (Kind indexKind : List.of(Kind.I32, Kind.I64)) {
                forEachType(indexKind, kind, (target, type) -> {
                    List<Case> cases = new ArrayList<>();
                    for (int length : new int[] {1, 3, 4, 8, 9, 16, 20, 32, 64, 70}) {
                        cases.add(lookUp(kind, length, false));
                        cases.add(lookUp(kind, length, true));
                    }
                    return cases;
                });
            }
        }
    }

    private Case lookUp(Kind kind, int length, boolean masksIndex) {
        long[] entries = new long[length];
        long kept = kind.bits == 64 && random.nextBoolean() ? -1L << 32 : -1;
        Arrays.setAll(entries, k -> RandomBits.next(random, kind) & kept);
        int first = random.nextInt(Math.min(3, length));
        long low = masksIndex ? Integer.highestOneBit(length - first) - 1 : -1;
        long[][] in = inputs(random, Kind.I32);
        if (!masksIndex) Arrays.setAll(in[0], k -> random.nextInt(length - first));
        Element element = Element.of(kind);
        Table table = new Table(element, entries);
        return new Case(
                "look-up in " + length + " entries from " + first + ", masked by " + low,
                in,
                (b, loaded) -> b.load(
                        Access.indexed(element, Region.CONSTANT).plus(first * element.bytes),
                        b.emit(Op.TABLE, Type.I64, 0, table),
                        b.op(Op.AND, loaded[0], low)),
                k -> entries[first + (int) (in[0][k] & low)]);
    }

    private static long[][] inputs(RandomGenerator random, Kind kind) {
        long[][] inputs = new long[3][LANES];
        for (long[] lanes : inputs) Arrays.setAll(lanes, k -> RandomBits.next(random, kind));
        for (int k = 0; k < LANES; k++) if (random.nextInt(6) == 0) inputs[1][k] = inputs[0][k];
        return inputs;
    }

    private static void forEachType(Kind from, Kind to, BiFunction<Target, Type, List<Case>> cases) {
        for (Target target : Native.targets()) {
            for (int lanes : new int[] {1, 4, 8, 16, 32, 64}) {
                if (from.isNarrow() && lanes * from.bits < Target.NARROW.vectorBits()) continue;
                if (lanes * Math.max(from.bits, to.bits) > target.vectorBits()) continue;
                Type type = Type.of(from, lanes);
                run(target, type, cases.apply(target, type));
            }
        }
    }

    /** One program runs all the cases. Each has four rows of memory: three operands and the result. */
    private static void run(Target target, Type type, List<Case> cases) {
        MemorySegment memory = MemorySegment.ofArray(new long[cases.size() * 4 * LANES]);
        Builder b = new Builder(new Function("cases", List.of(), Type.VOID, false));
        List<Type> results = new ArrayList<>();
        for (Case each : cases) {
            int row = 4 * results.size();
            Value[] loaded = new Value[3];
            for (int n = 0; n < loaded.length; n++) {
                for (int k = 0; k < LANES; k++) {
                    long offset = rowOffset(row + n) + k * type.kind.bits / 8;
                    memory.set(JAVA_LONG_UNALIGNED, offset, each.inputs[n][k]);
                }
                loaded[n] = b.emit(Op.LOAD, type, 0, rowAccess(type, row + n), b.i32(0), b.i32(0));
            }
            Value result = each.code.apply(b, loaded);
            b.store(rowAccess(result.type, row + 3), b.i32(0), b.i32(0), result);
            results.add(result.type);
        }
        b.ret();
        try (Native machine = new Native(new X86Backend(target).compile(new Program(List.of(b.finish()), 1)))) {
            assertEquals(Frame.RETURNED, machine.start(memory));
        }
        for (int n = 0; n < cases.size(); n++) {
            Kind kind = results.get(n).kind;
            for (int k = 0; k < results.get(n).lanes; k++) {
                long offset = rowOffset(4 * n + 3) + k * kind.bits / 8;
                long actual = memory.get(JAVA_LONG_UNALIGNED, offset);
                Case each = cases.get(n);
                long expected = each.lane.applyAsLong(k);
                if (RandomBits.canonical(kind, expected) == RandomBits.canonical(kind, actual)) continue;
                fail("%s, %s to %s, %s: lane %d of %x, %x is %x, not %x"
                        .formatted(
                                each.name,
                                type,
                                kind,
                                target,
                                k,
                                each.inputs[0][k],
                                each.inputs[1][k],
                                actual,
                                expected));
            }
        }
    }

    private static int rowOffset(int row) {
        return row * LANES * Long.BYTES;
    }

    private static Access rowAccess(Type type, int row) {
        return Access.indexed(Element.of(type.kind), Region.RAW).plus(rowOffset(row));
    }
}
