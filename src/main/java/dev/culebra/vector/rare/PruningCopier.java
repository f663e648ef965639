package dev.culebra.vector.rare;

import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.PrivateArrays;
import dev.culebra.vector.plan.VectorPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Puts a {@link Block.Role#TENTATIVE tentative} copy of a loop, without its rare arms, in front of it, and has the two
 * take turns:
 *
 * <pre>
 * for (stint = 16;; stint = count &lt; 32 ? 2 * stint : 16) {
 *     the tentative loop, which does count iterations and stops at or before a rare arm or the loop's end
 *     the whole loop, for a stint of iterations; it alone leaves
 * }
 * </pre>
 *
 * The stints grow while the tentative loop keeps stopping early, so data in which the arms are not rare after all run
 * at nearly the speed of the scalar loop.
 */
final class PruningCopier extends Copier {
    /** A run of vector code that is shorter than this may not have paid for the trip that it abandoned. */
    private static final int PAYING_RUN = 32;

    private static final int MAX_STINT = 1024;

    /** This holds, for each loop that was pruned, the header of its tentative copy. */
    final Map<Loop, Block> tentative = new HashMap<>();

    /** This holds, for the header of each other loop's copy, that loop. */
    final Map<Block, Loop> originals = new HashMap<>();

    private final Map<Loop, Map<Block, Double>> rareArms;
    /** This holds, for the header of each whole loop, what is left of its stint in the next iteration. */
    private final Map<Block, Value> stints = new HashMap<>();

    PruningCopier(Function function, Map<Loop, Map<Block, Double>> rareArms) {
        super(function);
        this.rareArms = rareArms;
    }

    @Override
    protected void enterLoop(Block header) {
        Loop loop = Objects.requireNonNull(header.loop());
        Map<Block, Double> arms = rareArms.get(loop);
        if (arms == null) {
            super.enterLoop(header);
            originals.put(b.current(), loop);
            return;
        }
        Value[] carried = carriedBy(header);
        Value lastStint = openLoop(header, Block.Role.REPLAY, b.i32(VectorPlan.MIN_STINT))[0];
        Block turns = b.current();
        Value count = new TentativeCopy(loop, arms.keySet(), carried).emit();
        Value longer = b.op(Op.MIN, b.op(Op.SHL, lastStint, 1), MAX_STINT);
        Value stint = b.op(Op.SELECT, b.op(Op.LT, count, PAYING_RUN), longer, b.i32(VectorPlan.MIN_STINT));

        Value left = openLoop(header, Block.Role.REPLAY, stint)[0];
        Block goesOn = b.block();
        Block isOver = b.block();
        b.branch(b.op(Op.NE, left, 0), goesOn, isOver);
        b.enter(isOver);
        b.jump(turns, with(mapAll(carried), stint));
        b.enter(goesOn);
        stints.put(header, b.op(Op.ADD, left, -1));
    }

    @Override
    protected Value[] extraArguments(Block from) {
        Value left = stints.get(from.successors()[0]);
        return left == null ? Value.NONE : new Value[] {left};
    }

    private static Value[] with(Value[] values, Value last) {
        Value[] all = Arrays.copyOf(values, values.length + 1);
        all[values.length] = last;
        return all;
    }

    /** One tentative loop, while it is being emitted. */
    private final class TentativeCopy {
        private final Loop loop;
        private final Set<Block> arms;
        private final Value[] carried;
        private final Value[] initial;
        private final Block stopped = b.block();
        /** This holds the variables that change on the usual paths. To the copy, the others are invariants. */
        private Value[] changing;

        TentativeCopy(Loop loop, Set<Block> arms, Value[] carried) {
            this.loop = loop;
            this.arms = arms;
            this.carried = carried;
            initial = mapAll(carried);
            changing = carried;
        }

        /** Leaves the variables bound to their values when the copy stops, and gives how many iterations it did. */
        Value emit() {
            // An array that an iteration makes stays the lanes' own only if no other loop uses it.
            Value[] scratch = new PrivateArrays(loop, usage).addresses();
            Value[] ofWholeLoop = mapAll(scratch);
            for (Value array : scratch) copyValue(array);
            Block header = copyLoop();
            Value[] seenToChange = changedBy(header);
            if (seenToChange.length < changing.length) {
                b.abandon(header);
                changing = seenToChange;
                header = copyLoop();
            }
            tentative.put(loop, header);
            b.enter(stopped);
            bindAll(scratch, ofWholeLoop);
            return header.params()[changing.length];
        }

        private Value[] changedBy(Block header) {
            List<Value> changed = new ArrayList<>();
            for (int k = 0; k < changing.length; k++) if (!header.params()[k].isRedundant()) changed.add(changing[k]);
            return changed.toArray(Value.NONE);
        }

        private Block copyLoop() {
            bindAll(carried, initial);
            b.at(loop.header.position());
            Block header = b.loop(Block.Role.TENTATIVE, with(mapAll(changing), b.i32(0)));
            bindAll(changing, header.params());
            Value count = header.params()[changing.length];
            Block body = b.block();
            Block isFull = b.block();
            b.branch(b.op(Op.LT, count, Integer.MAX_VALUE), body, isFull);
            b.enter(isFull);
            b.jump(stopped);
            b.enter(body);
            for (Block block : loop.blocks()) {
                if ((block != loop.header && !enter(block)) || !copyInstructions(block)) continue;
                if (block.successors()[0] == loop.header) goRound(block, header, count);
                else copyWays(block);
            }
            for (Block block : loop.blocks()) retarget(block, null);
            return header;
        }

        private void goRound(Block latch, Block header, Value count) {
            Value[] next = new Value[changing.length];
            for (int k = 0; k < next.length; k++) next[k] = map(changing[k].argumentFrom(latch));
            b.jump(header, with(next, b.op(Op.ADD, count, 1)));
        }

        /** Copies a terminator, but stops the loop where it would take a rare arm or leave. */
        private void copyWays(Block block) {
            List<Block> cut = new ArrayList<>();
            for (Block way : block.successors()) if (arms.contains(way) || !loop.contains(way)) cut.add(way);
            for (Block way : cut) retarget(way, b.blockLike(way));
            copyTerminator(block);
            for (Block way : cut) {
                if (b.tryEnter(target(way))) b.jump(stopped);
                retarget(way, null);
            }
        }
    }
}
