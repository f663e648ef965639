package dev.culebra.vector.rare;

import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import dev.culebra.vector.plan.LoopChooser;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Finds the arms of a loop that are seldom taken and may be what keeps it scalar. */
final class RareArms {
    /** An arm that more iterations take than this would abandon too many trips. */
    private static final double MAX_FREQUENCY = 1.0 / 48;

    private final Loop loop;
    /** These values depend on a variable that the loop carries, other than an induction variable. */
    private final Set<Value> serial = new HashSet<>();

    private RareArms(Loop loop) {
        this.loop = loop;
    }

    /** Gives the first block of each such arm, with how often an iteration takes it. None lies within another. */
    static Map<Block, Double> of(Loop loop, LoopChooser choices) {
        Map<Block, Block> armOf = new HashMap<>();
        for (Block block : loop.blocks().subList(1, loop.blocks().size())) {
            Block arm = armOf.get(block.dominator());
            if (arm == null && isRare(block, loop, choices.frequencies)) arm = block;
            if (arm != null) armOf.put(block, arm);
        }
        Map<Block, Double> found = new LinkedHashMap<>();
        if (armOf.isEmpty()) return found;
        RareArms finder = new RareArms(loop);
        finder.findSerial(choices.usage);
        for (Block block : loop.blocks()) {
            Block arm = armOf.get(block);
            if (arm != null && finder.mayHinder(block, arm))
                found.put(arm, choices.frequencies.perIteration(arm, loop));
        }
        return found;
    }

    private static boolean isRare(Block block, Loop loop, BlockFrequencies frequencies) {
        Block fork = block.dominator();
        if (block.predecessors().size() > 1 || fork.successors().length < 2) return false;
        if (block.isCold() || (!block.isMeasured() && takesNewBest(block, loop))) return true;
        return block.probability() < 0.5 && frequencies.perIteration(block, loop) < MAX_FREQUENCY;
    }

    /** Tells whether an arm passes on a value that has just beaten one of the loop's variables. In most data that soon gets rare. */
    private static boolean takesNewBest(Block arm, Loop loop) {
        Value branch = arm.dominator().terminator();
        Value test = branch.args[0];
        if (branch.op != Op.BRANCH || (test.op != Op.LT && test.op != Op.LE) || arm.terminator().op != Op.JUMP)
            return false;
        for (int k = 0; k < 2; k++) {
            Value best = test.args[k];
            if (best.op != Op.PARAM || best.block != loop.header || InductionVariable.of(best) != null) continue;
            for (Value param : arm.successors()[0].params()) {
                if (param.argumentFrom(arm) == test.args[1 - k] && keepsElsewhere(param, best)) return true;
            }
        }
        return false;
    }

    private static boolean keepsElsewhere(Value merge, Value variable) {
        for (Block from : merge.block.predecessors()) if (merge.argumentFrom(from) == variable) return true;
        return false;
    }

    private void findSerial(Usage usage) {
        for (Value param : loop.header.params()) {
            if (usage.isLive(param) && InductionVariable.of(param) == null) serial.add(param);
        }
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) for (Value arg : value.args) if (serial.contains(arg)) serial.add(value);
            if (block.terminator().op != Op.JUMP || block.successors()[0] == loop.header) continue;
            for (Value param : block.successors()[0].params()) {
                if (serial.contains(param.argumentFrom(block))) serial.add(param);
            }
        }
    }

    /** Arithmetic on an iteration's own values runs under a mask, which is cheaper than a replay. */
    private boolean mayHinder(Block block, Block arm) {
        if (block.isLoopHeader()) return true;
        boolean callsMath = false;
        for (Value value : block.body()) {
            if (value.hasEffect() && value.op != Op.CHECK) return true;
            if (value.op == Op.LOAD && value.access().region() != Region.CONSTANT) return true;
            callsMath |= value.op == Op.CALL;
        }
        // A math routine's slow case computes the same function as its fast one, from the same values.
        if (callsMath && arm.isCold()) return false;
        for (Value value : block.body()) if (value.op != Op.CHECK && serial.contains(value)) return true;
        if (block.terminator().op != Op.JUMP) return serial.contains(block.terminator().args[0]);
        for (Value param : block.successors()[0].params()) if (serial.contains(param)) return true;
        return false;
    }
}
