package dev.culebra.opt.nest;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Symbols;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a nest's ints as {@link Polynomial}s in its counters and invariants. */
final class IndexReader {
    private static final int MAX_SIZE = 40;
    /** An invariant's own arithmetic is followed to this depth, so that {@code k + 1} is known to be above {@code k}. */
    private static final int MAX_INVARIANT_DEPTH = 6;

    private final Symbols symbols;
    private final Invariants invariants;
    private final Map<Value, @Nullable Polynomial> known = new HashMap<>();
    /** These invariants multiply a counter. Each stays one symbol, even if it is {@code n + 1}, as it may be a row's width. */
    private final Set<Value> widths = new HashSet<>();

    IndexReader(Loop nest, Symbols symbols, Invariants invariants) {
        this.symbols = symbols;
        this.invariants = invariants;
        for (Block block : nest.blocks()) {
            for (Value value : block.body()) {
                if (value.op != Op.MUL || invariants.contains(value)) continue;
                for (Value factor : value.args) if (invariants.contains(factor)) addWidth(factor, MAX_INVARIANT_DEPTH);
            }
        }
    }

    private void addWidth(Value factor, int depth) {
        if (factor.op != Op.MUL && factor.op != Op.SHL) widths.add(factor);
        else if (depth > 0) for (Value arg : factor.args) addWidth(arg, depth - 1);
    }

    /** Says what an induction variable is. */
    void define(Value param, Polynomial value) {
        known.put(param, value);
    }

    boolean isInduction(Value param) {
        return known.get(param) != null;
    }

    @Nullable
    Affine linear(Value value) {
        Polynomial polynomial = read(value);
        return polynomial == null ? null : polynomial.linear(symbols);
    }

    /** Tells whether an invariant multiplies a counter. */
    boolean isWidth(int symbol) {
        return widths.containsAll(symbols.factorsOf(symbol));
    }

    Polynomial require(Value index) throws Obstacle {
        Polynomial polynomial = read(index);
        if (polynomial == null) throw new Obstacle("an index is not affine");
        return polynomial;
    }

    /** Gives null for a value that is no such int. */
    @Nullable
    Polynomial read(Value value) {
        if (value.type != Type.I32) return null;
        if (invariants.contains(value)) return readInvariant(value, MAX_INVARIANT_DEPTH);
        if (!known.containsKey(value)) {
            boolean isKnown = isArithmetic(value);
            Polynomial first = isKnown ? read(value.args[0]) : null;
            Polynomial last = isKnown ? read(value.args[value.args.length - 1]) : null;
            known.put(value, first == null || last == null ? null : combine(value, first, last));
        }
        return known.get(value);
    }

    private Polynomial readInvariant(Value value, int depth) {
        if (value.isConstant()) return Polynomial.constant((int) value.imm);
        Polynomial expanded = null;
        if (depth > 0 && isArithmetic(value) && !widths.contains(value)) {
            Value last = value.args[value.args.length - 1];
            expanded = combine(value, readInvariant(value.args[0], depth - 1), readInvariant(last, depth - 1));
        }
        return expanded != null ? expanded : Polynomial.symbol(symbols.invariant(List.of(value)));
    }

    private static boolean isArithmetic(Value value) {
        return switch (value.op) {
            case ADD, SUB, MUL, NEG, NOT -> true;
            case SHL -> value.args[1].isConstant();
            default -> false;
        };
    }

    private static @Nullable Polynomial combine(Value value, Polynomial first, Polynomial last) {
        Polynomial result = switch (value.op) {
            case ADD -> first.plus(last, 1);
            case SUB -> first.plus(last, -1);
            case MUL -> first.times(last);
            case SHL -> first.times(Polynomial.constant(1 << value.args[1].imm));
            default -> Polynomial.constant(value.op == Op.NOT ? -1 : 0).plus(first, -1);
        };
        return result.size() <= MAX_SIZE ? result : null;
    }
}
