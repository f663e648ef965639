package dev.culebra.vector.recurrence;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.IterationWindow;
import org.jspecify.annotations.Nullable;

/**
 * Emits arithmetic on the steps of one {@link Chain}, for scalars and vectors alike. Scaling distributes over the op, so
 * a step with factor f and term t, followed by one with g and u, is the step with factor f·g and term {@code t·g op u}.
 *
 * @param kind what the steps compute with, which is an integer where a chain only passes floats on
 * @param scaleOp a multiplication, a rotation, or an {@code AND} with all ones or none; null if there is no factor
 * @param comparison see {@link Chain#comparison}
 * @param cut the link that drops the high bits of a result, if any
 */
record StepAlgebra(
        Kind kind,
        Op op,
        @Nullable Op scaleOp,
        @Nullable Value cut,
        @Nullable Op comparison) {
    static StepAlgebra of(Chain chain) {
        Kind kind = chain.variable().type.kind;
        Op scaleOp = chain.scaleOp == null && chain.resets ? Op.AND : chain.scaleOp;
        if (chain.op != null) return new StepAlgebra(kind, chain.op, scaleOp, chain.cut, chain.comparison);
        return new StepAlgebra(
                kind.bits == Long.SIZE ? Kind.I64 : Kind.I32, Op.OR, scaleOp, chain.cut, chain.comparison);
    }

    /** Gives the bits of the term that changes nothing. For a sum of floats that is -0.0, since 0.0 would change -0.0. */
    static long neutral(Op op, Kind kind) {
        return switch (op) {
            case MIN -> kind.isFloat() ? Evaluator.fromDouble(kind, Double.POSITIVE_INFINITY) : kind.max();
            case MAX -> kind.isFloat() ? Evaluator.fromDouble(kind, Double.NEGATIVE_INFINITY) : kind.min();
            case MUL -> 1;
            case AND -> -1;
            default -> kind.isFloat() ? kind.min() : 0;
        };
    }

    long neutral() {
        return neutral(op, kind);
    }

    /** Gives the factor that changes nothing. */
    long one() {
        return scaleOp == Op.MUL ? 1 : scaleOp == Op.AND ? -1 : 0;
    }

    /** Tells whether a term may be counted twice. */
    boolean isIdempotent() {
        return scaleOp == null && (Chain.isExtreme(op) || op == Op.AND || op == Op.OR);
    }

    /** Emits what a step makes of a value. */
    Value apply(Builder b, Value value, Value factor, Value term) {
        return fold(b, scaleOp == null ? value : b.op(scaleOp, value, factor), term);
    }

    /** Emits the op on a value and a later term. */
    Value fold(Builder b, Value value, Value term) {
        if (comparison == null) return b.op(op, value, term);
        Value wins = op == Op.MIN ? b.op(comparison, term, value) : b.op(comparison, value, term);
        return b.op(Op.SELECT, wins, term, value);
    }

    /** Tells whether two steps may change places. */
    boolean commutes() {
        return scaleOp == null && comparison == null;
    }

    /** Emits the factor of two steps in a row. */
    Value compose(Builder b, Value factor, Value other) {
        return scaleOp == null ? factor : b.op(scaleOp == Op.ROTATE_LEFT ? Op.ADD : scaleOp, factor, other);
    }

    /** Emits the factor of so many like steps. */
    Value repeat(Builder b, Value factor, int steps) {
        if (steps == 1) return factor;
        Value even = repeat(b, compose(b, factor, factor), steps / 2);
        return steps % 2 == 0 ? even : compose(b, even, factor);
    }

    /** Emits a result as the chain's variable holds it. */
    Value result(Builder b, Value value, Type variable) {
        if (value.type.kind != variable.kind) return b.convert(Op.BITCAST, variable.kind, value);
        if (cut == null) return value;
        return cut.op == Op.AND ? b.op(Op.AND, value, cut.args[1].imm) : b.op(cut.op, value);
    }

    /** Emits a value of the chain's variable as the steps compute with it. */
    Value operand(Builder b, Value value) {
        return value.type.isFloat() && kind.isInteger()
                ? b.convert(Op.BITCAST, value.type.kind.bits == Long.SIZE ? Kind.I64 : Kind.I32, value)
                : value;
    }

    /** An iteration that changes nothing makes no cut either, so the variable must start with no bits to lose. */
    void requireCut(IterationWindow window, Builder b, Value initial) {
        if (cut != null) window.require(b.op(Op.EQ, result(b, initial, initial.type), initial));
    }
}
