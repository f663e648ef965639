package dev.culebra.vector.narrow;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Op;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.narrow.Dataflow.LeafKind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives a look-up in large constant tables, such as those behind {@link Character#isLetter(char)}, a short cut for
 * small elements. If it depends on one element alone, it is computed here for each of the first 128, where it mostly
 * comes to a few ranges that comparisons can tell apart. A trip takes the short cut if all its elements are that small.
 */
final class AsciiShortcut {
    private static final int COUNT = 128;
    private static final int MAX_RANGES = 6;
    private static final int MAX_SIZE = 24;

    private final Dataflow flow;
    private final Builder b;

    /** This lists the steps from the element to the look-up, each after its operands. */
    private final List<Value> steps = new ArrayList<>();

    private @Nullable Value element;

    private AsciiShortcut(Dataflow flow) {
        this.flow = flow;
        b = flow.b;
    }

    /** Gives the look-up behind its short cut, or as it is. All its indices must be in bounds in every lane. */
    static Value around(Value lookUp, Dataflow flow, Narrower narrower) {
        AsciiShortcut shortcut = new AsciiShortcut(flow);
        Value element = shortcut.collect(lookUp) ? shortcut.element : null;
        Value quick = element == null ? null : shortcut.byRanges(element);
        if (element == null || quick == null) return lookUp;
        Value isSmall = flow.b.op(Op.EQ, flow.b.op(Op.AND, element, -COUNT), 0);
        Value either = flow.b.op(Op.SELECT, isSmall, narrower.rewrite(quick), lookUp);
        flow.shortcuts.add(either);
        return either;
    }

    private boolean collect(Value value) {
        if (value.isConstant() || steps.contains(value)) return true;
        if (value.op == Op.INPUT) {
            if (element != null
                    || value.type != Type.I32
                    || flow.originOf(value).kind() != LeafKind.STREAM) return false;
            element = value;
        } else if (value.op == Op.LOAD) {
            if (flow.constantTable(value) == null || !collect(value.index())) return false;
        } else {
            for (Value arg : value.args) if (!collect(arg)) return false;
        }
        steps.add(value);
        return steps.size() <= MAX_SIZE;
    }

    /** Computes the look-up for one element. */
    private long at(long number) {
        long[] results = new long[steps.size()];
        for (int k = 0; k < results.length; k++) {
            Value step = steps.get(k);
            long[] args = new long[3];
            for (int n = step.op == Op.LOAD ? 1 : 0; n < step.args.length; n++) {
                args[n] = step.args[n].isConstant() ? step.args[n].imm : results[steps.indexOf(step.args[n])];
            }
            Table table = step.op == Op.LOAD ? flow.constantTable(step) : null;
            if (step.op == Op.INPUT) results[k] = number;
            else if (table != null)
                results[k] = step.access().element().cut(table.get(Math.clamp(args[1], 0, table.length() - 1)));
            else
                results[k] = Evaluator.evaluate(
                        step.op, step.type.kind, step.args[step.args.length - 1].type.kind, args[0], args[1], args[2]);
        }
        return results[results.length - 1];
    }

    /** Gives a choice among ranges, over each of which the result is constant or rises with the element. */
    private @Nullable Value byRanges(Value element) {
        long[] results = new long[COUNT];
        for (int k = 0; k < COUNT; k++) results[k] = at(k);
        Value chosen = b.i32((int) results[0]);
        int ranges = 0;
        for (int low = 0, high; low < COUNT; low = high + 1) {
            long slope = results[low] != results[0] && low + 2 < COUNT && results[low + 2] == results[low] + 2 ? 1 : 0;
            high = low;
            while (high + 1 < COUNT && results[high + 1] == results[high] + slope) high++;
            if (results[low] == results[0]) continue;
            if (++ranges > MAX_RANGES) return null;
            Value isInside = b.op(Op.AND, b.op(Op.LE, b.i32(low), element), b.op(Op.LE, element, high));
            Value result = b.op(Op.ADD, b.op(Op.MUL, element, slope), results[low] - slope * low);
            chosen = b.op(Op.SELECT, isInside, result, chosen);
        }
        return chosen;
    }
}
