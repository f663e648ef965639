package dev.culebra.analysis;

import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A loop's variable that goes round as {@code h = (h * factor + term) % modulus}, with a fixed factor and modulus and a term
 * that differs between iterations. It may be widened on the way, and the product may have a remainder of its own.
 *
 * @param product the multiplication or shift by the factor; null if there is none
 * @param scaled the value to which the term is added
 * @param sum the dividend of the last remainder
 * @param links all the instructions from the variable to its next value
 */
public record ModularStep(
        Value variable, @Nullable Value product, Value modulus, Value scaled, Value sum, List<Value> links) {
    private static final int MAX_ADDITIONS = 3;

    /** Gives null unless a parameter of a loop's header is one. */
    public static @Nullable ModularStep of(Value variable) {
        Loop loop = Objects.requireNonNull(variable.block.loop());
        if (!variable.type.isInteger() || loop.latches().size() > 1) return null;
        List<Value> links = new ArrayList<>();
        Value remainder = variable.argumentFrom(loop.latches().get(0));
        if (remainder.op == Op.CONVERT && remainder.type == Type.I32) remainder = pass(remainder, 0, links);
        if (remainder.op != Op.REM || loop.defines(remainder.args[1])) return null;
        Value sum = pass(remainder, 0, links);
        return after(sum, sum, false, variable, remainder.args[1], links);
    }

    /** Looks for the scaled variable among the additions that make a value. */
    private static @Nullable ModularStep after(
            Value value, Value sum, boolean hasTerm, Value variable, Value modulus, List<Value> later) {
        Loop loop = Objects.requireNonNull(variable.block.loop());
        if (value.op == Op.ADD || value.op == Op.SUB) {
            for (int k = 0; k < (value.op == Op.ADD ? 2 : 1) && later.size() < 2 + MAX_ADDITIONS; k++) {
                List<Value> links = new ArrayList<>(later);
                boolean varies = hasTerm || loop.defines(value.args[1 - k]);
                ModularStep step = after(pass(value, k, links), sum, varies, variable, modulus, links);
                if (step != null) return step;
            }
            return null;
        }
        Value link = value.op == Op.REM && value.args[1] == modulus ? pass(value, 0, later) : value;
        Value product = null;
        if (link.op == Op.MUL || (link.op == Op.SHL && link.args[1].isConstant())) {
            int own = loop.defines(link.args[0]) ? 0 : 1;
            product = link;
            if (loop.defines(link.args[1 - own])) return null;
            link = pass(link, own, later);
        }
        if (link.op == Op.CONVERT || link.op == Op.ZERO_EXTEND) link = pass(link, 0, later);
        return link == variable && hasTerm ? new ModularStep(variable, product, modulus, value, sum, later) : null;
    }

    private static Value pass(Value link, int operand, List<Value> links) {
        links.add(link);
        return link.args[operand];
    }

    /** Lists the remainders that are links of such variables in a function's innermost loops. */
    public static List<Value> remaindersIn(Function function) {
        List<Value> remainders = new ArrayList<>();
        for (Loop loop : function.loops()) {
            for (Value param : loop.children().isEmpty() ? loop.header.params() : Value.NONE) {
                ModularStep step = of(param);
                for (Value link : step == null ? List.<Value>of() : step.links)
                    if (link.op == Op.REM) remainders.add(link);
            }
        }
        return remainders;
    }
}
