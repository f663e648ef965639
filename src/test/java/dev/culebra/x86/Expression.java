package dev.culebra.x86;

import static dev.culebra.ir.Op.*;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.properties.Choices;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A tree of lane-wise ops over three operands of one kind. A leaf is {@code CONST} or {@code PARAM}, with its number.
 */
record Expression(Op op, Kind kind, long number, List<Expression> args) {
    private static final List<List<Op>> INTEGER_FAMILIES = List.of(
            List.of(AND, OR, XOR, NOT),
            List.of(AND, AND, ADD, NEG, NOT),
            List.of(ADD, ADD, MUL, SHL, SUB),
            List.of(MUL, AND, USHR, SHR, ROTATE_LEFT),
            List.of(SELECT, SELECT, ADD, SUB, AND, XOR, SHR, MIN, MAX, ABS));
    private static final List<List<Op>> FLOAT_FAMILIES = List.of(
            List.of(FMA, NEG, NEG), List.of(MIN, MAX, SELECT), List.of(SELECT, SELECT, ADD, SUB, MUL, NEG, ABS));
    private static final long[] INTEGERS = {
        0, 0, 1, 1, -1, -1, 2, 3, 5, 7, 9, 17, 31, 32, 63, 255, -300, 65535, 0xFFFFFFFFL
    };
    private static final double[] FLOATS = {0, 0, -0.0, 1, -2.5, Double.NaN};

    static Expression random(Choices random, Kind kind) {
        List<Op> family = pick(random, kind.isFloat() ? FLOAT_FAMILIES : INTEGER_FAMILIES);
        return number(random, kind, family, 2 + random.nextInt(2));
    }

    private static Expression number(Choices random, Kind kind, List<Op> family, int depth) {
        if (depth == 0) return leaf(random, kind);
        Op op = pick(random, family);
        int arity = op == FMA || op == SELECT ? 3 : op == NOT || op == NEG || op == ABS ? 1 : 2;
        return new Expression(
                op,
                kind,
                0,
                IntStream.range(0, arity)
                        .mapToObj(k -> op == SELECT && k == 0
                                ? condition(random, kind, random.nextInt(3))
                                : random.part(() -> number(random, kind, family, random.nextInt(depth))))
                        .toList());
    }

    private static Expression condition(Choices random, Kind kind, int depth) {
        if (depth == 0) {
            Op op = pick(random, kind.isFloat() ? List.of(EQ, NE, LT, LE) : List.of(EQ, NE, LT, LE, BELOW));
            Expression left = number(random, kind, List.of(kind.isFloat() ? ADD : AND), random.nextInt(2));
            return new Expression(op, Kind.BOOL, 0, List.of(left, leaf(random, kind)));
        }
        Op op = pick(random, List.of(AND, AND, OR, XOR, NOT, NOT));
        return new Expression(
                op,
                Kind.BOOL,
                0,
                IntStream.range(0, op == NOT ? 1 : 2)
                        .mapToObj(k -> condition(random, kind, random.nextInt(depth)))
                        .toList());
    }

    private static Expression leaf(Choices random, Kind kind) {
        if (random.nextInt(3) > 0) return new Expression(PARAM, kind, random.nextInt(3), List.of());
        long bits = kind.isFloat()
                ? Evaluator.fromDouble(kind, FLOATS[random.nextInt(FLOATS.length)])
                : kind.normalize(INTEGERS[random.nextInt(INTEGERS.length)]);
        return new Expression(CONST, kind, bits, List.of());
    }

    private static <T> T pick(Choices random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    Value build(Builder b, Value[] operands) {
        if (op == PARAM) return operands[(int) number];
        if (op == CONST) return b.constant(operands[0].type, number);
        return b.op(op, args.stream().map(arg -> arg.build(b, operands)).toArray(Value[]::new));
    }

    long evaluate(long... operands) {
        if (args.isEmpty()) return op == PARAM ? operands[(int) number] : number;
        long[] values = new long[3];
        for (int k = 0; k < args.size(); k++) values[k] = args.get(k).evaluate(operands);
        return Evaluator.evaluate(op, kind, args.getLast().kind, values[0], values[1], values[2]);
    }

    @Override
    public String toString() {
        return op == PARAM ? "x" + number : op == CONST ? Long.toString(number) : op + args.toString();
    }
}
