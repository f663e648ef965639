package dev.culebra.ir;

import org.jspecify.annotations.Nullable;

/** The {@link Folder}'s rules for booleans, masks and choices. */
final class LogicRules {
    /** This depth is enough for the three results of {@code Long.compare}. */
    private static final int MAX_CHOICE_DEPTH = 2;

    private final Builder b;

    LogicRules(Builder builder) {
        b = builder;
    }

    /** Folds a logical op on booleans, or gives null. For {@link Op#NOT}, {@code y} is {@code x}. */
    @Nullable
    Value combine(Op op, Value x, Value y) {
        if (op == Op.NOT) return x.op == Op.NOT ? x.args[0] : null;
        if (op == Op.XOR) {
            if (y.isConstant()) return y.imm == 0 ? x : b.op(Op.NOT, x);
            return x == y ? b.constant(x.type, 0) : areOpposite(x, y) ? b.constant(x.type, 1) : null;
        }
        long decisive = op == Op.OR ? 1 : 0;
        Op dual = op == Op.OR ? Op.AND : Op.OR;
        if (y.isConstant()) return y.imm == decisive ? y : x;
        if (x == y) return x;
        if (areOpposite(x, y)) return b.constant(x.type, decisive);
        if (x.op == Op.NOT && y.op == Op.NOT) return b.op(Op.NOT, b.op(dual, x.args[0], y.args[0]));
        if (x.type.isVector()
                && y.op == op
                && comparedBits(x) > 0
                && comparedBits(x) == comparedBits(y.args[0])
                && comparedBits(y.args[1]) > 0
                && comparedBits(y.args[1]) != comparedBits(x)) {
            // Masks of one width meet first, so that only their result need change its width.
            return b.op(op, b.op(op, x, y.args[0]), y.args[1]);
        }
        Value absorbed = absorb(op, dual, x, y);
        if (absorbed == null) absorbed = absorb(op, dual, y, x);
        return absorbed == null && x.op == dual && y.op == dual ? reconverge(x, y) : absorbed;
    }

    /** Gives the width of what a comparison, or its negation, compares; 0 for any other condition. */
    private static int comparedBits(Value condition) {
        Value test = condition.op == Op.NOT ? condition.args[0] : condition;
        return test.op.isComparison() ? test.args[0].type.kind.bits : 0;
    }

    private static boolean areOpposite(Value x, Value y) {
        return (x.op == Op.NOT && x.args[0] == y) || (y.op == Op.NOT && y.args[0] == x);
    }

    /** Folds {@code x op pair}, where one operand of the pair is x or its negation. */
    private @Nullable Value absorb(Op op, Op dual, Value x, Value pair) {
        if (pair.op != op && pair.op != dual) return null;
        for (int k = 0; k < 2; k++) {
            if (pair.args[k] == x) return pair.op == op ? pair : x;
            if (!areOpposite(pair.args[k], x)) continue;
            return pair.op == op ? b.constant(x.type, op == Op.OR ? 1 : 0) : b.op(op, x, pair.args[1 - k]);
        }
        return null;
    }

    /** Folds {@code (m & c) | (m & !c)} to m, as where the two arms of a masked branch meet, and likewise its dual. */
    private static @Nullable Value reconverge(Value x, Value y) {
        for (int i = 0; i < 2; i++) {
            for (int j = 0; j < 2; j++) {
                if (x.args[i] == y.args[j] && areOpposite(x.args[1 - i], y.args[1 - j])) return x.args[i];
            }
        }
        return null;
    }

    @Nullable
    Value select(Value condition, Value yes, Value no) {
        if (yes == no) return yes;
        if (condition.op == Op.NOT) return b.op(Op.SELECT, condition.args[0], no, yes);
        if (condition.type == Type.BOOL && b.settled(condition) != condition)
            return b.settled(condition).imm != 0 ? yes : no;
        if (yes.op == Op.SELECT && yes.args[0] == condition) return b.op(Op.SELECT, condition, yes.args[1], no);
        if (no.op == Op.SELECT && no.args[0] == condition) return b.op(Op.SELECT, condition, yes, no.args[2]);
        if (yes.type.isBool()) return selectTruth(condition, yes, no);
        Value nested = yes.type.isVector() ? unnest(condition, yes, no) : null;
        if (nested != null) return nested;
        return yes.type.isInteger() && condition.op.isComparison() ? selectInteger(condition, yes, no) : null;
    }

    /**
     * Makes one blend of the two that {@code &&} or {@code ||} gives. Masks combine more cheaply than vectors blend.
     */
    private @Nullable Value unnest(Value condition, Value yes, Value no) {
        for (int k = 1; k <= 2; k++) {
            if (yes.op == Op.SELECT && yes.args[k] == no) {
                return b.op(Op.SELECT, b.op(Op.AND, condition, taking(yes, 3 - k)), yes.args[3 - k], no);
            }
            if (no.op == Op.SELECT && no.args[k] == yes) {
                return b.op(Op.SELECT, b.op(Op.AND, b.op(Op.NOT, condition), taking(no, 3 - k)), no.args[3 - k], yes);
            }
        }
        return null;
    }

    private Value taking(Value select, int arm) {
        return arm == 1 ? select.args[0] : b.op(Op.NOT, select.args[0]);
    }

    private @Nullable Value selectTruth(Value condition, Value yes, Value no) {
        if (yes.isConstant(1) || yes == condition) return b.op(Op.OR, condition, no);
        if (no.isConstant(0) || no == condition) return b.op(Op.AND, condition, yes);
        if (yes.isConstant(0)) return b.op(Op.AND, b.op(Op.NOT, condition), no);
        return no.isConstant(1) ? b.op(Op.OR, b.op(Op.NOT, condition), yes) : null;
    }

    private @Nullable Value selectInteger(Value comparison, Value yes, Value no) {
        Op op = comparison.op;
        Value left = comparison.args[0];
        Value right = comparison.args[1];
        boolean isOrder = op == Op.LT || op == Op.LE;
        if ((left == yes && right == no) || (left == no && right == yes)) {
            if (isOrder) return b.op(left == yes ? Op.MIN : Op.MAX, left, right);
            return op == Op.EQ ? no : op == Op.NE ? yes : null;
        }
        if (isOrder && right.isConstant(0) && left == no && yes.op == Op.NEG && yes.args[0] == no)
            return b.op(Op.ABS, no);
        if (isOrder && left.isConstant(0) && right == yes && no.op == Op.NEG && no.args[0] == yes)
            return b.op(Op.ABS, yes);
        return null;
    }

    /**
     * Moves a unary or binary op into a choice among constants, where it folds. This undoes Java's booleans, which are
     * {@code c ? 1 : 0}, and its three-way comparisons.
     */
    @Nullable
    Value throughChoice(Op op, Type type, Value[] args) {
        Value x = args[0];
        Value y = args[args.length - 1];
        boolean mayTrap = op.trapsOnZero(type) && (!y.isConstant() || y.imm == 0);
        if ((x.op != Op.SELECT && y.op != Op.SELECT) || mayTrap) return null;
        if (args.length == 2 && isBit(x) && isBit(y)) return combineBits(op, x, y);
        int place = x.op == Op.SELECT ? 0 : 1;
        if (!isChoice(args[place], MAX_CHOICE_DEPTH) || (args.length == 2 && !args[1 - place].isConstant()))
            return null;
        Value[] ifYes = args.clone();
        Value[] ifNo = args.clone();
        ifYes[place] = args[place].args[1];
        ifNo[place] = args[place].args[2];
        return b.op(Op.SELECT, args[place].args[0], b.emit(op, type, ifYes), b.emit(op, type, ifNo));
    }

    private static boolean isChoice(Value value, int depth) {
        if (value.isConstant()) return true;
        return depth > 0
                && value.op == Op.SELECT
                && isChoice(value.args[1], depth - 1)
                && isChoice(value.args[2], depth - 1);
    }

    /** Tells whether it chooses between the integers 0 and 1. */
    private static boolean isBit(Value value) {
        return value.op == Op.SELECT
                && value.type.isInteger()
                && isChoice(value, 1)
                && (value.args[1].imm | value.args[2].imm) == 1
                && value.args[1] != value.args[2];
    }

    private @Nullable Value combineBits(Op op, Value x, Value y) {
        return switch (op) {
            case AND, OR, XOR ->
                b.op(Op.SELECT, b.op(op, truthOf(x), truthOf(y)), b.constant(x.type, 1), b.constant(x.type, 0));
            case NE -> b.op(Op.XOR, truthOf(x), truthOf(y));
            case EQ -> b.op(Op.NOT, b.op(Op.XOR, truthOf(x), truthOf(y)));
            default -> null;
        };
    }

    private Value truthOf(Value bit) {
        return bit.args[1].imm != 0 ? bit.args[0] : b.op(Op.NOT, bit.args[0]);
    }
}
