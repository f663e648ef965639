package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.VPTERNLOGD;
import static dev.culebra.x86.asm.Mnemonic.VPTERNLOGQ;

import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.x86.mir.Literal;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.NodeInput;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Does a tree of logical ops with at most three inputs in one {@code vpternlog}. The instruction's immediate is the
 * tree's truth table, found by running the tree on the columns 0xF0, 0xCC and 0xAA.
 */
final class TernaryLogic {
    private static final int[] COLUMNS = {0xF0, 0xCC, 0xAA};
    private static final int MAX_OPS = 6;

    private final NodeBuilder code;
    private final OperandSelector in;
    private final List<Value> inner = new ArrayList<>();
    private List<Value> inputs = new ArrayList<>();

    TernaryLogic(NodeBuilder code, OperandSelector in) {
        this.code = code;
        this.in = in;
    }

    /** Gives null if the instruction would do no more than the root's own op. */
    @Nullable
    Node select(Value root) {
        absorb(root);
        for (int k = 0; k < inputs.size() && inner.size() < MAX_OPS; k++) {
            Value input = inputs.get(k);
            if (isLogic(input) && in.isPrivate(input) && absorb(input)) k = -1;
        }
        if (inner.size() == 1) return null;
        order();
        NodeInput first = in.register(inputs.get(0));
        NodeInput second = in.register(inputs.get(1));
        NodeInput third = inputs.get(2) == inputs.get(1) ? second : in.source(inputs.get(2));
        Literal table = Literal.imm(evaluate(root) & 0xFF);
        return code.vector(
                        NodeBuilder.pick(root.type, VPTERNLOGD, VPTERNLOGQ),
                        NodeBuilder.size(root.type),
                        first,
                        second,
                        third,
                        table)
                .tie();
    }

    private static boolean isLogic(Value value) {
        return value.op == Op.AND || value.op == Op.OR || value.op == Op.XOR || value.op == Op.NOT;
    }

    private boolean absorb(Value value) {
        List<Value> wider = new ArrayList<>(inputs);
        wider.remove(value);
        for (Value arg : value.args) if (!wider.contains(arg)) wider.add(arg);
        if (wider.size() > COLUMNS.length) return false;
        inputs = wider;
        inner.add(value);
        return true;
    }

    /** Orders the inputs. The first is overwritten, so it had best die here, and the last can be in memory. */
    private void order() {
        for (Value input : List.copyOf(inputs)) {
            boolean belongsLast = input.isConstant() || in.canFold(input);
            if (!belongsLast && !in.isPrivate(input)) continue;
            inputs.remove(input);
            inputs.add(belongsLast ? inputs.size() : 0, input);
        }
        while (inputs.size() < COLUMNS.length) inputs.add(0, inputs.get(0));
    }

    private int evaluate(Value value) {
        if (!inner.contains(value)) return COLUMNS[inputs.indexOf(value)];
        int a = evaluate(value.args[0]);
        return switch (value.op) {
            case AND -> a & evaluate(value.args[1]);
            case OR -> a | evaluate(value.args[1]);
            case XOR -> a ^ evaluate(value.args[1]);
            default -> ~a;
        };
    }
}
