package dev.culebra.opt;

import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Value;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Guesses whether a recursive function seldom goes more than a few calls deep. Only speed depends on the answer. */
final class RecursionDepth {
    /** If an activation was measured to make no more calls than this, few chains of them are long. */
    private static final double MAX_CALLS = 0.6;

    /** Bringing an argument into range is guessed to take this many steps at most. */
    private static final int GUESSED_STEPS = 3;

    private static final int MAX_SIZE = 400;

    final Function function;
    final BlockFrequencies frequencies;
    /** This holds the calls whose depth is guessed, each with how often a chain of calls is expected to make it at most. */
    final Map<Value, Integer> repeats = new LinkedHashMap<>();

    final boolean isShallow;

    RecursionDepth(Function function, Program program) {
        this.function = function;
        frequencies = BlockFrequencies.forCosts(function);
        boolean isMostlyBase = function.size() <= MAX_SIZE && isMostlyBaseCase(program);
        double calls = 0;
        for (Block block : function.blocks()) {
            for (Value value : block.body()) {
                if (!value.mayRecurse() || block.isCold()) continue;
                Block arm = armOf(value);
                if (arm == null) calls += 1;
                else if (reflects(value) || (!arm.isMeasured() && isMostlyBase)) repeats.put(value, 1);
                else calls += arm.isMeasured() ? frequencies.of(block) : 1;
            }
        }
        // Several calls that each repeat would multiply the copies.
        Value sole = repeats.size() == 1 ? repeats.keySet().iterator().next() : null;
        if (sole != null && !reflects(sole)) repeats.put(sole, GUESSED_STEPS);
        isShallow = calls <= MAX_CALLS && function.size() <= MAX_SIZE;
    }

    /** Gives the way from the last fork before a call, or null if the call is in a loop or is always made. */
    static @Nullable Block armOf(Value call) {
        for (Block block = call.block; block.id() > 0 && block.loop() == null; block = block.dominator()) {
            if (block.predecessors().size() == 1 && block.dominator().successors().length > 1) return block;
        }
        return null;
    }

    /**
     * Tells whether making a call twice would gain nothing, as with {@code f(-x)}, {@code f(1 - x)}, {@code f(1 / x)},
     * {@code f(b, a)} and {@code f(x, false)}.
     */
    private boolean reflects(Value call) {
        if (!call.callee().name.equals(function.name)) return false;
        Value[] params = function.entry().params();
        for (int k = 0; k < params.length; k++) {
            Value arg = call.args[k];
            boolean isMirrored = switch (arg.op) {
                case NEG, NOT, ABS -> isGiven(arg.args[0]);
                case SUB, DIV -> arg.args[1] == params[k] && isGiven(arg.args[0]);
                default -> isGiven(arg);
            };
            if (!isMirrored) return false;
        }
        return !Arrays.equals(call.args, params);
    }

    private boolean isGiven(Value value) {
        return value.isConstant() || (value.op == Op.PARAM && value.block == function.entry());
    }

    /**
     * Tells whether most of the code is on the paths that make no call. Such a function calls itself to bring its
     * arguments into range, whereas one that goes deep does its work on the way.
     */
    private boolean isMostlyBaseCase(Program program) {
        List<Block> blocks = function.blocks();
        boolean[] leadsToCall = new boolean[blocks.size()];
        boolean[] followsCall = new boolean[blocks.size()];
        for (Block block : blocks) {
            for (Value value : block.body()) leadsToCall[block.id()] |= value.mayRecurse();
            followsCall[block.id()] =
                    leadsToCall[block.id()] || followsCall[block.dominator().id()];
        }
        int balance = 0;
        for (Block block : blocks.reversed()) {
            for (Block next : block.successors()) leadsToCall[block.id()] |= leadsToCall[next.id()];
            if (block.isCold()) continue;
            int size = block.body().size();
            for (Value value : block.body()) {
                if (value.op == Op.CALL && value.isPure())
                    size += program.resolve(value.callee()).size();
            }
            // A loop's latch leads to whatever its header does, so the blocks of a loop count for neither side.
            if (block.loop() == null) balance += leadsToCall[block.id()] || followsCall[block.id()] ? -size : size;
        }
        return balance > 0;
    }
}
