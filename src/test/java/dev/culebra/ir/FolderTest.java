package dev.culebra.ir;

import static dev.culebra.ir.Op.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

/**
 * Random programs are folded as they are made, so they cannot show the folder's mistakes. Here each expression is also
 * computed as it was written. Few ops, operands and constants in each round make the rules' patterns likely.
 */
class FolderTest {
    private static final int CASES = 12;
    private static final List<Op> OPS =
            Arrays.stream(Op.values()).filter(Op::isLanewise).toList();

    /** A value, and what it should be for each set of arguments. */
    private record Node(Value value, Type type, long[] expected, String text) {}

    @Provide
    Arbitrary<Round> rounds() {
        return Choices.arbitrary(Round::new);
    }

    @Property(tries = 2500, seed = "1")
    void foldingChangesNoResult(@ForAll("rounds") Round round) {
        round.check();
    }

    @Test
    void aFloatIsComparedWithADoubleConstantInFloats() {
        for (double limit : new double[] {0.1, -0.1, 0.7, 1e300, -1e300, 1e-300, -1e-300, 16777217}) {
            Builder b = new Builder(new Function("f", List.of(Type.F32), Type.VOID, true));
            Value wide = b.convert(CONVERT, Kind.F64, b.parameters()[0]);
            Value below = b.op(LT, wide, b.f64(limit));
            Value above = b.op(LE, b.f64(limit), wide);
            float near = (float) limit;
            for (float x : new float[] {Math.nextDown(near), near, Math.nextUp(near), Float.NaN, 0f, -0f}) {
                assertEquals(x < limit, holds(below, x), x + " < " + limit);
                assertEquals(limit <= x, holds(above, x), limit + " <= " + x);
            }
        }
    }

    private static boolean holds(Value comparison, float parameter) {
        assertEquals(Type.F32, comparison.args[0].type);
        long[] bits = Arrays.stream(comparison.args)
                .mapToLong(arg -> arg.isConstant() ? arg.imm : Float.floatToRawIntBits(parameter))
                .toArray();
        return Evaluator.evaluate(comparison.op, Kind.BOOL, Kind.F32, bits[0], bits[1], bits[1]) != 0;
    }

    private static final class Round {
        private final Choices random;
        private final List<Type> types = new ArrayList<>(List.of(Type.BOOL));
        private final List<Op> ops = new ArrayList<>(List.of(SELECT));
        private final List<Node> nodes = new ArrayList<>();
        private final List<Node> parameters = new ArrayList<>();
        private final List<Node> results = new ArrayList<>();
        private final Builder b;

        Round(Choices random) {
            this.random = random;
            for (int k = random.nextInt(1, 3); k > 0; k--) types.add(Type.of(Sample.KINDS.get(random.nextInt(4)), 1));
            if (random.nextInt(4) == 3) {
                Type narrow = random.oneOf(Type.of(Kind.I8, 32), Type.of(Kind.I16, 16));
                types.clear();
                types.addAll(List.of(narrow.withKind(Kind.BOOL), narrow, narrow));
            }
            types.addAll(List.copyOf(types));
            b = new Builder(new Function("f", types, Type.VOID, true));
            for (Value param : b.parameters()) {
                long[] arguments = new long[CASES];
                Arrays.setAll(arguments, _ -> random.part(() -> RandomBits.next(random, param.type.kind)));
                parameters.add(new Node(param, param.type, arguments, param.toString()));
            }
            nodes.addAll(parameters);
            for (int k = 0; k < 5; k++) ops.add(oneOf(OPS));
            for (int k = 0; k < 3; k++)
                ops.add(oneOf(List.of(ADD, SUB, MUL, NEG, AND, OR, NOT, SHL, USHR, LT, EQ, CONVERT)));
            for (int k = 0; k < 60; k++) random.removable(() -> grow(oneOf(ops), oneOf(types)));
        }

        private <T> T oneOf(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }

        void check() {
            for (Node result : results) {
                assertEquals(result.type, result.value.type, result.text);
                for (int k = 0; k < CASES; k++) {
                    assertEquals(
                            RandomBits.canonical(result.type.kind, result.expected[k]),
                            RandomBits.canonical(result.type.kind, compute(result.value, k)),
                            result.text);
                }
            }
        }

        @Override
        public String toString() {
            return results.stream().map(Node::text).collect(Collectors.joining("\n"));
        }

        private Node operand(Type type) {
            if (random.nextInt(3) > 0)
                return oneOf(
                        nodes.stream().filter(node -> node.value.type == type).toList());
            long bits = type.isInteger() && random.nextBoolean()
                    ? oneOf(List.of(0L, 1L, 8L, 16L, 24L, 31L, 32L, 56L, 63L, 255L, 65535L, 0xffffffffL))
                    : RandomBits.next(random, type.kind);
            Value constant = b.constant(type, bits);
            long[] expected = new long[CASES];
            Arrays.fill(expected, constant.imm);
            return new Node(constant, type, expected, constant.toString());
        }

        private void grow(Op op, Type from) {
            Type type = op.isComparison() ? from.withKind(Kind.BOOL) : oneOf(List.of(from, oneOf(types)));
            for (int arity = 1; arity <= 3; arity++) {
                Node[] args = new Node[arity];
                Arrays.setAll(args, k -> operand(op == SELECT && k == 0 ? from.withKind(Kind.BOOL) : from));
                Value[] values = Arrays.stream(args).map(Node::value).toArray(Value[]::new);
                Value unfolded = new Value(0, op, type, values, 0, null, b.current(), Position.NONE);
                if (TypeRules.holdFor(unfolded) && isDefined(op, args)) add(op, type, args, b.emit(op, type, values));
            }
        }

        private static boolean isDefined(Op op, Node[] args) {
            Node last = args[args.length - 1];
            if (last.value.type.isFloat()) return op != BITCAST && op != TO_FLOAT16;
            return (op != DIV && op != REM) || Arrays.stream(last.expected).noneMatch(bits -> bits == 0);
        }

        private void add(Op op, Type type, Node[] args, Value folded) {
            String text =
                    op + Arrays.stream(args).map(node -> node.text).toList().toString();
            long[] expected = new long[CASES];
            for (int k = 0; k < CASES; k++) {
                Node last = args[args.length - 1];
                long second = args[Math.min(1, args.length - 1)].expected[k];
                expected[k] = Evaluator.evaluate(
                        op, type.kind, last.value.type.kind, args[0].expected[k], second, last.expected[k]);
            }
            results.add(new Node(folded, type, expected, text));
            if (text.length() < 300) nodes.add(results.getLast());
        }

        private long compute(Value value, int index) {
            if (value.isConstant()) return value.imm;
            if (value.op == PARAM) return parameters.get((int) value.imm).expected[index];
            long[] args = Arrays.stream(value.args)
                    .mapToLong(arg -> compute(arg, index))
                    .toArray();
            Kind from = value.args[args.length - 1].type.kind;
            return Evaluator.evaluate(
                    value.op,
                    value.type.kind,
                    from,
                    args[0],
                    args[Math.min(1, args.length - 1)],
                    args[args.length - 1]);
        }
    }
}
