package dev.culebra.vector.analysis;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The control flow of one iteration of a loop, as a tree. It is the dominator tree, except that an inner loop counts as
 * one node: what follows the loop hangs from the loop, not from the block that left it.
 */
public final class LoopBody {
    private static final int MAX_BLOCKS = 4000;
    private static final int MAX_LOOP_DEPTH = 8;
    private static final int MAX_INNER_LOOPS = 128;
    private static final int MAX_VARIABLES = 256;

    public final Loop loop;
    public final Block header;
    public final List<Block> blocks;
    /** This lists parameters, instructions and terminators, each after its operands, apart from a jump back. */
    public final List<Value> values = new ArrayList<>();

    public final PrivateArrays privateArrays;
    final int firstId;
    final int lastId;
    /** This holds, by block index, where the block's values begin. */
    private final int[] starts;

    private final List<List<Block>> children = new ArrayList<>();
    private final List<List<Block>> sequels = new ArrayList<>();

    public LoopBody(Loop loop, Usage usage) throws Obstacle {
        this.loop = loop;
        header = loop.header;
        blocks = loop.blocks();
        if (blocks.size() > MAX_BLOCKS) throw new Obstacle("it has more than " + MAX_BLOCKS + " basic blocks");
        if (header.params().length > MAX_VARIABLES) {
            throw new Obstacle("it carries more than " + MAX_VARIABLES + " variables");
        }
        starts = new int[blocks.size() + 1];
        int innerLoops = 0;
        for (Block block : blocks) {
            if (block.loopDepth() - loop.depth() > MAX_LOOP_DEPTH) {
                throw new Obstacle("the loops inside it nest more than " + MAX_LOOP_DEPTH + " deep");
            }
            starts[indexOf(block)] = values.size();
            Collections.addAll(values, block.params());
            values.addAll(block.body());
            values.add(block.terminator());
            children.add(new ArrayList<>());
            sequels.add(new ArrayList<>());
            if (block == header) continue;
            if (block.role() == Block.Role.TENTATIVE || block.role() == Block.Role.VECTOR) {
                throw new Obstacle("a loop inside it runs in lanes");
            }
            if (block.isLoopHeader() && ++innerLoops > MAX_INNER_LOOPS) {
                throw new Obstacle("it has more than " + MAX_INNER_LOOPS + " loops inside");
            }
            Loop left = outermostLeft(block.dominator(), block);
            (left == null ? children(block.dominator()) : sequels(left)).add(block);
        }
        starts[blocks.size()] = values.size();
        int low = Integer.MAX_VALUE;
        int high = 0;
        for (Value value : values) {
            low = Math.min(low, value.id);
            high = Math.max(high, value.id);
        }
        firstId = low;
        lastId = high;
        privateArrays = new PrivateArrays(loop, usage);
    }

    /** Gives the outermost loop that is around one block and not around the other. */
    public static @Nullable Loop outermostLeft(Block from, Block to) {
        Loop left = null;
        for (Loop around = from.loop(); around != null && !around.contains(to); around = around.parent()) left = around;
        return left;
    }

    /** Tells whether a value is a parameter of the loop's header. */
    public boolean isVariable(Value value) {
        return value.op == Op.PARAM && value.block == header;
    }

    /** Lists the blocks that an iteration can jump to a block from. For the header, those are the latches. */
    public List<Block> waysInto(Block join) {
        return join == header ? loop.latches() : join.predecessors();
    }

    /** Gives the last block that all the ways into a join have in common. */
    public Block partingOf(Block join) {
        Block top = waysInto(join).get(0);
        for (Block way : waysInto(join)) top = top.commonDominator(way);
        return top;
    }

    /** Gives some blocks, and all that an iteration can run after one of them. */
    public Set<Block> reachedFrom(List<Block> starts) {
        Set<Block> reached = new HashSet<>(starts);
        for (Block block : blocks.subList(1, blocks.size())) {
            if (!Collections.disjoint(reached, block.predecessors())) reached.add(block);
        }
        return reached;
    }

    /** Gives some values with all that the same iteration computes them from, branches aside. */
    public Set<Value> sourcesOf(List<Value> results) {
        Set<Value> sources = new HashSet<>();
        List<Value> work = new ArrayList<>(results);
        while (!work.isEmpty()) {
            Value each = work.removeLast();
            if (loop.defines(each) && sources.add(each) && !isVariable(each)) work.addAll(operands(each));
        }
        return sources;
    }

    /** Lists what a parameter or a select chooses among. */
    public List<Value> choices(Value merge) {
        return merge.op == Op.SELECT ? List.of(merge.args[1], merge.args[2]) : operands(merge);
    }

    /** Numbers the loop's blocks from 0. */
    public int indexOf(Block block) {
        return block.id() - header.id();
    }

    /** Gives the part of {@link #values} that an inner loop defines. */
    public List<Value> valuesOf(Loop inner) {
        int first = indexOf(inner.header);
        return values.subList(starts[first], starts[first + inner.blocks().size()]);
    }

    /** Lists, in order, a block's children in the tree. */
    public List<Block> children(Block block) {
        return children.get(indexOf(block));
    }

    /** Lists, in order, an inner loop's children in the tree, which are the blocks that follow it. */
    public List<Block> sequels(Loop inner) {
        return sequels.get(indexOf(inner.header));
    }

    /** Gives a block's parent in the tree. Where that is an inner loop, it gives the loop's header. */
    public Block parent(Block block) {
        Loop left = outermostLeft(block.dominator(), block);
        return left == null ? block.dominator() : left.header;
    }

    /** Tells whether the block chooses among ways on through the iteration, not just whether to leave. */
    public boolean forks(Block block) {
        int staying = 0;
        for (Block successor : block.successors()) if (loop.contains(successor)) staying++;
        return staying > 1;
    }

    /** Tells whether a check or terminator can end the loop. */
    public boolean mayLeave(Value value) {
        if (!value.op.isTerminator()) return value.op == Op.CHECK;
        for (Block successor : value.block.successors()) if (!loop.contains(successor)) return true;
        return false;
    }

    /** Gives the truth that the condition of a check, or of a branch that may leave, has when the loop goes on. */
    public boolean staysWhen(Value test) {
        return test.op == Op.CHECK || loop.contains(test.block.successors()[0]);
    }

    /**
     * Lists what a value needs: for a parameter, what the jumps inside the loop pass; for a check, its condition alone.
     */
    public List<Value> operands(Value value) {
        if (value.op != Op.PARAM)
            return Arrays.asList(value.args).subList(0, value.op == Op.CHECK ? 1 : value.args.length);
        List<Value> arguments = new ArrayList<>(2);
        for (Block from : value.block.predecessors()) if (loop.contains(from)) arguments.add(value.argumentFrom(from));
        return arguments;
    }
}
