package dev.culebra.opt.nest;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Symbols;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Emits affine forms as longs, in which they cannot wrap. It adds the terms from the outermost loop's to the innermost's,
 * so that most of a sum can be hoisted, and a constant last, so that it can go into an address.
 */
final class FormEmitter {
    private final Symbols symbols;
    private final Copier outer;
    private final Builder b;
    /** This holds the values of the counters of the open loops, outermost first. */
    private final Map<Integer, Value> counters = new LinkedHashMap<>();

    FormEmitter(Symbols symbols, Copier outer, Builder b) {
        this.symbols = symbols;
        this.outer = outer;
        this.b = b;
    }

    void open(int counter, Value value) {
        counters.put(counter, value);
    }

    void close(int counter) {
        counters.remove(counter);
    }

    Value emit(Affine form) {
        return index(List.of(), List.of(form));
    }

    /** Emits the flat index that some subscripts stand for. */
    Value index(List<Affine> widths, List<Affine> subscripts) {
        List<Value> extents = new ArrayList<>();
        for (Affine width : widths) extents.add(emit(width));
        Value row = b.i64(0);
        for (int k = 0; k < extents.size(); k++)
            row = b.op(Op.MUL, b.op(Op.ADD, row, subscripts.get(k).constant), extents.get(k));
        Value sum = row.isConstant() ? b.i64(0) : row;
        for (int symbol = 0; symbol < symbols.count(); symbol++) {
            if (symbols.isCounter(symbol) || !Affine.anyMentions(subscripts, symbol)) continue;
            sum = b.op(Op.ADD, sum, b.op(Op.MUL, invariant(symbol), stride(extents, subscripts, symbol)));
        }
        for (Map.Entry<Integer, Value> counter : counters.entrySet()) {
            sum = b.op(Op.ADD, sum, b.op(Op.MUL, counter.getValue(), stride(extents, subscripts, counter.getKey())));
        }
        return b.op(Op.ADD, sum, subscripts.getLast().constant + (row.isConstant() ? row.imm : 0));
    }

    /** Emits how many elements some subscripts move by when a counter rises by 1. */
    Value strideIn(List<Affine> widths, List<Affine> subscripts, int counter) {
        List<Value> extents = new ArrayList<>();
        for (Affine width : widths) extents.add(emit(width));
        return stride(extents, subscripts, counter);
    }

    private Value stride(List<Value> extents, List<Affine> subscripts, int symbol) {
        Value stride = b.i64(subscripts.getFirst().coefficient(symbol));
        for (int k = 0; k < extents.size(); k++) {
            stride = b.op(
                    Op.ADD,
                    b.op(Op.MUL, extents.get(k), stride),
                    subscripts.get(k + 1).coefficient(symbol));
        }
        return stride;
    }

    private Value invariant(int symbol) {
        Symbols.Quotient quotient = symbols.quotientOf(symbol);
        if (quotient != null) {
            Value raised = b.op(Op.ADD, b.op(Op.MAX, emit(quotient.dividend()), -1), quotient.divisor());
            return b.op(Op.SUB, b.op(Op.DIV, raised, quotient.divisor()), 1);
        }
        Value product = b.i32(1);
        for (Value factor : symbols.factorsOf(symbol)) product = b.op(Op.MUL, outer.map(factor), product);
        return b.convert(Op.CONVERT, Kind.I64, product);
    }

    /** Emits the minimum or the maximum of some forms. */
    Value extreme(Op op, List<Affine> forms) {
        Value result = emit(forms.getFirst());
        for (Affine form : forms.subList(1, forms.size())) result = b.op(op, result, emit(form));
        return result;
    }

    Value first(For loop) {
        return extreme(Op.MAX, solved(loop.lowerBounds(), loop.counter(), 0));
    }

    /** Emits one more than the last value of a loop's counter. */
    Value end(For loop) {
        return extreme(Op.MIN, solved(loop.upperBounds(), loop.counter(), 1));
    }

    private static List<Affine> solved(List<Affine> bounds, int counter, int addend) {
        List<Affine> values = new ArrayList<>();
        for (Affine bound : bounds) values.add(bound.solve(counter).plus(addend));
        return values;
    }
}
