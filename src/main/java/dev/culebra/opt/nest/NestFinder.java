package dev.culebra.opt.nest;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the loops that are worth reading as nests. It is quick, and loads none of the classes that read them, so that a
 * simple loop costs a cold JVM no more for them.
 */
final class NestFinder {
    private static final int MAX_SIZE = 600;
    private static final int MAX_LEVELS = 6;
    private static final int MAX_INDEX_DEPTH = 3;
    private static final int MAX_SCRATCH_BYTES = 2048;

    private final Function function;
    private final Usage usage;
    /**
     * This holds the small local arrays that some loop makes in each iteration. The vectoriser can give each lane its own, but
     * only if it finds the loops as they were.
     */
    private final Set<Value> scratch = new HashSet<>();

    NestFinder(Function function) {
        this.function = function;
        usage = new Usage(function);
        if (function.hasLocals()) for (Loop loop : function.loops()) if (loop.parent() == null) findScratch(loop);
    }

    /** An array is cleared where it is made, so one whose every use is in a loop is made there. */
    private void findScratch(Loop outermost) {
        Map<Value, Integer> uses = new HashMap<>();
        for (Block block : outermost.blocks()) {
            for (Value value : block.body()) {
                Value local = value.isAccess() && usage.isLive(value) ? value.memory() : value;
                if (local.op != Op.LOCAL || local.imm > MAX_SCRATCH_BYTES) continue;
                int count = uses.getOrDefault(local, 0) + 1;
                uses.put(local, count);
                if (count + usage.exitsWith(local).size() >= usage.count(local)) scratch.add(local);
            }
        }
    }

    boolean findsAny() {
        for (Loop loop : function.loops()) if (invariantsIfPromising(loop) != null) return true;
        return false;
    }

    /** Gives null unless a loop has the shape of a nest, and has something to gain. */
    @Nullable
    Invariants invariantsIfPromising(Loop loop) {
        if (loop.header.isCold() || loop.blocks().size() > MAX_SIZE || loop.size() > MAX_SIZE || !isRegular(loop))
            return null;
        Invariants invariants = new Invariants(loop, usage);
        boolean isNest = !loop.children().isEmpty();
        // Without a store inside it, a loop around this one may yet be vectorised whole.
        if (invariants.stores.isEmpty()) return isNest && loop.parent() == null ? invariants : null;
        return isNest || hasLoadToHoist(loop, invariants) || testsCounter(loop, invariants) ? invariants : null;
    }

    static boolean isAsWritten(Loop loop) {
        return loop.header.role() == Block.Role.PLAIN || loop.header.role() == Block.Role.RANGE;
    }

    /** Tells whether each loop is left only from its header, and nothing but a store or a check has an effect. */
    private boolean isRegular(Loop nest) {
        for (Block block : nest.blocks()) {
            Loop loop = block.loop();
            if (loop == null || loop.depth() - nest.depth() >= MAX_LEVELS || block.terminator().op == Op.SWITCH)
                return false;
            if (block == loop.header) {
                if (!isAsWritten(loop) || loop.exits().size() != 1) return false;
                Block exit = loop.exits().getFirst();
                if (exit.dominator() != block || (loop != nest && exit.loop() != loop.parent())) return false;
            }
            for (Value value : block.body()) {
                if (value.type.isVector() || (value.hasEffect() && value.op != Op.STORE && value.op != Op.CHECK))
                    return false;
                if (value.op == Op.STORE && (value.data().type.isVector() || scratch.contains(value.memory())))
                    return false;
            }
        }
        return true;
    }

    /**
     * Tells whether a single loop loads one element throughout, which its stores may change, and loses by that. The
     * vectoriser has a test of its own for an element that is only an operand, but that costs a short loop too much.
     */
    private static boolean hasLoadToHoist(Loop loop, Invariants invariants) {
        if (needsStuckLoad(loop.header.terminator(), loop, invariants, MAX_INDEX_DEPTH)) return true;
        for (Block block : loop.blocks()) {
            for (Value access : block.body()) {
                if (!access.isAccess()) continue;
                if (needsStuckLoad(access.index(), loop, invariants, MAX_INDEX_DEPTH)) return true;
                if (!isStuck(access, loop, invariants)) continue;
                for (Value store : invariants.stores) {
                    boolean sweeps = store.memory() == access.memory() && !invariants.contains(store.index());
                    if (sweeps || loop.parent() != null) return true;
                }
            }
        }
        return false;
    }

    private static boolean needsStuckLoad(Value value, Loop loop, Invariants invariants, int depth) {
        if (value.op == Op.LOAD) return isStuck(value, loop, invariants);
        if (depth > 0) for (Value arg : value.args) if (needsStuckLoad(arg, loop, invariants, depth - 1)) return true;
        return false;
    }

    private static boolean isStuck(Value access, Loop loop, Invariants invariants) {
        return access.op == Op.LOAD
                && loop.defines(access)
                && invariants.contains(access.index())
                && invariants.mayBeOverwritten(access);
    }

    private static boolean testsCounter(Loop loop, Invariants invariants) {
        for (Block block : loop.blocks()) {
            if (block == loop.header || block.terminator().op != Op.BRANCH) continue;
            Value[] sides = block.terminator().args[0].args;
            if (sides.length != 2
                    || sides[0].type != Type.I32
                    || invariants.contains(sides[0]) == invariants.contains(sides[1])) continue;
            Value moving = sides[invariants.contains(sides[0]) ? 1 : 0];
            while (moving.op == Op.ADD || moving.op == Op.SUB)
                moving = moving.args[invariants.contains(moving.args[0]) ? 1 : 0];
            if (moving.op == Op.PARAM && moving.block == loop.header) return true;
        }
        return false;
    }
}
