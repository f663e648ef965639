package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.pick;
import static dev.culebra.x86.select.NodeBuilder.size;
import static dev.culebra.x86.select.OperandSelector.isImmediate;

import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.regalloc.MachineInstruction;
import dev.culebra.x86.asm.Condition;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.mir.FlagReading;
import dev.culebra.x86.mir.Literal;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.RegisterRoles;
import dev.culebra.x86.mir.VirtualRegister;
import java.util.List;

/**
 * Selects scalar conditions. A comparison is done again wherever its result is tested, so the flags never have to
 * outlive more than the allocator's moves.
 */
final class FlagSelector {
    private final NodeBuilder code;
    private final OperandSelector in;
    private final IntegerSelector integers;
    private final MaskSelector masks;

    FlagSelector(NodeBuilder code, OperandSelector in, IntegerSelector integers, MaskSelector masks) {
        this.code = code;
        this.in = in;
        this.integers = integers;
        this.masks = masks;
    }

    /** Sets the flags, and says how to read a boolean from them. */
    FlagReading test(Value condition) {
        if (in.usage.count(condition) > 1) in.forbidFolding();
        if (condition.op == Op.NOT) return test(condition.args[0]).negated();
        if (isNearby(condition)) return compute(condition);
        code.effect(TEST, 4, in.register(condition), in.register(condition));
        return FlagReading.of(Condition.NE);
    }

    /**
     * Tells whether to compute a condition again here. One from outside the loop stays there, in one register rather
     * than two.
     */
    private boolean isNearby(Value condition) {
        if (condition.op == Op.SPEND) return isSpentByBranch(condition);
        boolean setsFlags = condition.op.isComparison() || condition.op == Op.ANY;
        return setsFlags && condition.block.loop() == in.root().block.loop();
    }

    boolean isSpentByBranch(Value spend) {
        Value end = spend.block.terminator();
        return end.op == Op.BRANCH && end.args[0] == spend && in.usage.count(spend) == 1;
    }

    private FlagReading compute(Value condition) {
        if (condition.op == Op.ANY) return masks.any(condition.args[0]);
        if (condition.op == Op.SPEND) {
            NodeInput cost =
                    condition.args.length == 0 ? imm(Math.min(condition.imm, Integer.MAX_VALUE)) : cost(condition);
            code.effect(SUB, 8, new Literal(RegisterRoles.FUEL), cost);
            return FlagReading.of(Condition.LE);
        }
        Value a = condition.args[0];
        Value b = condition.args[1];
        return a.type.isFloat()
                ? compareFloats(condition.op, a, b)
                : FlagReading.of(compareIntegers(condition.op, a, b));
    }

    private NodeInput cost(Value spend) {
        return isImmediate(spend.args[0]) ? imm(spend.args[0].imm) : in.register(spend.args[0]);
    }

    private FlagReading compareFloats(Op op, Value a, Value b) {
        boolean isEquality = op == Op.EQ || op == Op.NE;
        // "Above" is false for a NaN, and "below" is not.
        Value left = isEquality ? a : b;
        Value right = isEquality ? b : a;
        code.effect(pick(a.type, VUCOMISS, VUCOMISD), size(a.type), in.register(left), in.source(right));
        if (!isEquality) return FlagReading.of(op == Op.LT ? Condition.A : Condition.AE);
        if (a == b) return FlagReading.of(op == Op.EQ ? Condition.NP : Condition.P);
        return new FlagReading(op == Op.EQ ? Condition.E : Condition.NE, true);
    }

    private Condition compareIntegers(Op op, Value a, Value b) {
        Condition condition = switch (op) {
            case EQ -> Condition.E;
            case NE -> Condition.NE;
            case LT -> Condition.L;
            case LE -> Condition.LE;
            default -> Condition.B;
        };
        if (a.isConstant()) {
            compare(b, a);
            return condition.mirrored();
        }
        compare(a, b);
        return condition;
    }

    /** {@code test} leaves the flags as a comparison of its result with zero would. */
    private void compare(Value a, Value b) {
        int size = size(a.type);
        if (b.isConstant(0) && in.isPrivate(a, Op.AND)) {
            Value mask = a.args[1];
            if (isImmediate(mask)) code.effect(TEST, size, in.source(a.args[0]), imm(mask.imm));
            else
                code.effect(TEST, size, in.source(a.args[0]), in.register(mask)).commute();
        } else if (in.canFold(a)) {
            code.effect(CMP, size, in.source(a), isImmediate(b) ? imm(b.imm) : in.register(b));
        } else if (b.isConstant(0)) {
            code.effect(TEST, size, in.register(a), in.register(a));
        } else {
            code.effect(CMP, size, in.register(a), in.sourceOrImmediate(b));
        }
    }

    /** Drops a comparison that repeats the last one, if the flags have only been read since. */
    static void shareComparisons(List<MachineInstruction> block) {
        Node last = null;
        int kept = 0;
        for (MachineInstruction instruction : block) {
            Node node = (Node) instruction;
            if (last != null && node.repeats(last)) {
                last.hasSeveralReaders = true;
                continue;
            }
            if (node.test == null) last = isComparison(node) ? node : null;
            block.set(kept++, node);
        }
        block.subList(kept, block.size()).clear();
    }

    private static boolean isComparison(Node node) {
        if (node.form != Node.Form.PLAIN) return false;
        Mnemonic mnemonic = node.mnemonic();
        return mnemonic == CMP || mnemonic == TEST || mnemonic == VUCOMISS || mnemonic == VUCOMISD;
    }

    /** Computes a comparison, {@code ANY} or {@code SPEND} as 0 or 1. */
    Node materialize(Value condition) {
        if (in.usage.count(condition) > 1) in.forbidFolding();
        return set(compute(condition));
    }

    private Node set(FlagReading test) {
        Node plain = set(test.condition());
        if (!test.heedsParity()) return plain;
        boolean isEqual = test.condition() == Condition.E;
        return code.general(isEqual ? AND : OR, 4, plain, set(isEqual ? Condition.NP : Condition.P))
                .commute()
                .tie();
    }

    private Node set(Condition condition) {
        return code.general(SET, 4, code.constant(Type.I32, 0)).when(condition).tie();
    }

    /** Selects a choice between two integers or booleans. */
    Node select(Value value) {
        int size = size(value.type);
        Value then = value.args[1];
        Value otherwise = value.args[2];
        FlagReading test = test(value.args[0]);
        if (then.isConstant(1) && otherwise.isConstant(0)) return set(test);
        if (then.isConstant(0) && otherwise.isConstant(1)) return set(test.negated());
        VirtualRegister yes = in.register(then);
        VirtualRegister no = in.register(otherwise);
        Node chosen = integers.choose(size, test.condition(), no, yes);
        if (!test.heedsParity()) return chosen;
        return integers.choose(size, Condition.P, chosen, test.condition() == Condition.E ? no : yes);
    }
}
