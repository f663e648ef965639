package dev.culebra.ir;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the rules that every stage relies on: edges, block order, dominance, types and the lives of addresses. */
public final class Verifier {
    private final Function function;
    private final @Nullable Value[] defined;

    private Verifier(Function function) {
        this.function = function;
        this.defined = new Value[function.valueCount];
    }

    /**
     * Checks every function, and the slots that they name.
     *
     * @throws IllegalStateException naming the first broken rule, with the function's text
     */
    public static void verify(Program program) {
        for (Function function : program.functions) {
            Verifier verifier = new Verifier(function);
            verifier.run();
            for (Block block : function.blocks) for (Value value : block.body) verifier.checkSlot(value, program);
        }
    }

    /**
     * Checks one function.
     *
     * @throws IllegalStateException naming the first broken rule, with the function's text
     */
    public static void verify(Function function) {
        new Verifier(function).run();
    }

    private void run() {
        require(!function.blocks.isEmpty(), function.name, "has no body");
        for (Block block : function.blocks) require(block.terminator != null, block, "is not ended");
        for (Block block : function.blocks) {
            checkSuccessors(block);
            if (block.id > 0) checkPredecessors(block);
            for (Value param : block.params) define(param, block);
            for (Value value : block.body) checkInstruction(value, block);
            checkInstruction(block.terminator(), block);
        }
        Value stale = StaleAddresses.find(function);
        if (stale != null) require(false, stale, "is an address that lives across a poll, fetch or call");
    }

    private void checkSuccessors(Block block) {
        Value end = block.terminator();
        int expected = switch (end.op) {
            case JUMP -> 1;
            case BRANCH -> 2;
            case SWITCH -> end.numbers().length + 1;
            default -> 0;
        };
        require(block.successors.length == expected, block, "has the wrong number of successors");
        for (Block next : block.successors) {
            require(isListed(next), block, "leads to a block that was never entered");
            if (end.op == Op.JUMP) {
                require(next.params.length == end.args.length, block, "passes the wrong number of arguments");
                for (int k = 0; k < end.args.length; k++) {
                    require(end.args[k].type == next.params[k].type, block, "passes an argument of the wrong type");
                }
            } else {
                require(next.predecessors.size() == 1, next, "is a branch's target with another predecessor");
                require(next.params.length == 0, next, "is a branch's target with parameters");
            }
            require(next.id > block.id || next.isLoopHeader(), block, "goes back to a block that heads no loop");
        }
        if (end.op == Op.RETURN) {
            Type type = end.args.length == 0 ? Type.VOID : end.args[0].type;
            require(type == function.result, end, "returns the wrong type");
        }
    }

    private void checkPredecessors(Block block) {
        List<Block> predecessors = block.predecessors;
        Block dominator = predecessors.get(0);
        for (int k = 0; k < predecessors.size(); k++) {
            Block from = predecessors.get(k);
            require(isListed(from), block, "has a predecessor that is not in the function");
            if (k > 0 && block.isLoopHeader()) {
                require(block.dominates(from), block, "heads a loop with a second entry");
            } else {
                require(from.id < block.id, block, "comes before a predecessor");
                dominator = dominator.commonDominator(from);
            }
        }
        require(dominator == block.dominator(), block, "records the wrong dominator");
        for (Loop loop = block.loop; loop != null; loop = loop.parent) {
            require(loop.contains(block), block, "lies apart from its loop");
        }
        Loop previous = function.blocks.get(block.id - 1).loop;
        if (previous != null && previous.contains(block)) {
            require(block.loopDepth() >= previous.depth, block, "lies among the blocks of a loop that it is not in");
        }
    }

    private boolean isListed(Block block) {
        return block.id < function.blocks.size() && function.blocks.get(block.id) == block;
    }

    private void checkInstruction(Value value, Block block) {
        for (Value arg : value.args) {
            boolean isDefined = arg.id < defined.length && defined[arg.id] == arg && arg.block.dominates(block);
            boolean isOwnConstant = arg.isConstant() && arg.block == function.entry();
            require(isDefined || isOwnConstant, value, "has an operand that does not dominate it");
            require(TypeRules.fitsRegister(arg.type), value, "has an operand that fits no register");
        }
        require(TypeRules.holdFor(value), value, "is ill-typed");
        if (function.isPure) require(!leavesTrace(value), value, "is in a pure function");
        if (value.op == Op.SWITCH) {
            int[] keys = value.numbers();
            for (int k = 1; k < keys.length; k++) require(keys[k - 1] < keys[k], value, "has keys out of order");
        }
        define(value, block);
    }

    private static boolean leavesTrace(Value value) {
        return switch (value.op) {
            case CHECK, EXIT, FETCH, SPEND, POLL, INPUT, FRAME, BASE, LENGTH, SIZE -> true;
            case CALL -> !value.isPure();
            case LOAD, STORE -> value.usesSlot();
            default -> false;
        };
    }

    private void define(Value value, Block block) {
        require(value.block == block && defined[value.id] == null, value, "is listed in the wrong place");
        if (value.op == Op.PARAM) {
            require(block.params[(int) value.imm] == value, value, "has the wrong index");
        }
        defined[value.id] = value;
    }

    private void checkSlot(Value value, Program program) {
        boolean takesSlot = switch (value.op) {
            case LENGTH, SIZE, BASE, FETCH, LOAD, STORE -> value.args[0].type == Type.I32;
            default -> false;
        };
        if (takesSlot && value.args[0].isConstant()) {
            require(value.args[0].imm >= 0 && value.args[0].imm < program.slots, value, "names no slot");
        }
    }

    private void require(boolean holds, Object subject, String complaint) {
        if (holds) return;
        Object shown =
                subject instanceof Value value ? "`" + Printer.instruction(value) + "` in " + value.block : subject;
        throw new IllegalStateException(shown + " " + complaint + "\n" + function);
    }
}
