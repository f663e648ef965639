package dev.culebra.ir;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A copier for passes that copy some regions of blocks more than once. It keeps the result in SSA form.
 *
 * <p>A value that <em>escapes</em> its region then has several copies, and a later use needs the one on its own path.
 * Those paths can meet only at the region's <em>joins</em>: the blocks outside it whose immediate dominator is inside.
 * So each jump to a join passes the escaping values along, and the builder makes parameters of those that differ. A
 * branch cannot pass values, so it reaches a join through a block of its own.
 */
public abstract class Duplicator extends Copier {
    /** The copy of a value, in the blocks that {@code from} dominates. */
    private record ScopedCopy(
            Block from, Value copy, @Nullable ScopedCopy earlier) {}

    /**
     * This holds, by block id, 0 outside every region, and else one more than the region's index in {@link #escaping}.
     */
    private final int[] regionOf;

    private final List<List<Value>> escaping = new ArrayList<>();
    private final boolean[] escapes;
    private final @Nullable ScopedCopy[] bindings;

    /** Prepares to copy some regions repeatedly. They are disjoint, and each is entered at its first block alone. */
    protected Duplicator(Function source, List<List<Block>> regions) {
        super(source);
        regionOf = new int[source.blocks().size()];
        escapes = new boolean[source.valueCount()];
        bindings = new ScopedCopy[source.valueCount()];
        for (List<Block> region : regions) {
            escaping.add(new ArrayList<>());
            for (Block block : region) regionOf[block.id()] = escaping.size();
        }
        for (Block block : source.blocks()) {
            for (Value value : block.body()) if (usage.isLive(value)) findEscapes(value);
            findEscapes(block.terminator());
        }
    }

    private void findEscapes(Value user) {
        for (Value arg : user.args) {
            int region = regionOf[arg.block.id()];
            if (region == 0 || region == regionOf[user.block.id()] || escapes[arg.id] || !usage.isLive(arg)) continue;
            escapes[arg.id] = true;
            escaping.get(region - 1).add(arg);
        }
    }

    protected final boolean isDuplicated(Block old) {
        return regionOf[old.id()] != 0;
    }

    private boolean isJoin(Block old) {
        int region = regionOf[old.dominator().id()];
        return region != 0 && region != regionOf[old.id()];
    }

    /** Gives the escaping values that must be passed to a block. */
    protected final Value[] passedTo(Block old) {
        if (!isJoin(old)) return Value.NONE;
        List<Value> passed = new ArrayList<>();
        for (Value value : escaping.get(regionOf[old.dominator().id()] - 1)) {
            if (value.block.dominates(old)) passed.add(value);
        }
        return passed.toArray(Value.NONE);
    }

    @Override
    public final void bind(Value old, Value copy) {
        if (escapes[old.id]) bindings[old.id] = new ScopedCopy(b.current(), copy, bindings[old.id]);
        else super.bind(old, copy);
    }

    @Override
    public final Value map(Value old) {
        if (!escapes[old.id]) return super.map(old);
        ScopedCopy binding = Objects.requireNonNull(bindings[old.id]);
        while (!binding.from.dominates(b.current())) binding = Objects.requireNonNull(binding.earlier);
        return binding.copy;
    }

    @Override
    protected final Value[] extraArguments(Block from) {
        Block to = from.successors()[0];
        return to.id() > from.id() ? mapAll(passedTo(to)) : Value.NONE;
    }

    @Override
    protected final void acceptExtras(Block old, Value[] extras) {
        bindAll(passedTo(old), extras);
    }

    @Override
    protected void copyTerminator(Block old) {
        Block[] successors = old.successors();
        if (successors.length < 2 || !isDuplicated(old)) {
            super.copyTerminator(old);
            return;
        }
        Block[] targets = new Block[successors.length];
        for (int k = 0; k < targets.length; k++) {
            Block next = successors[k];
            targets[k] = isJoin(next) ? b.blockLike(next) : target(next);
        }
        Value end = old.terminator();
        if (end.op == Op.BRANCH) b.branch(map(end.args[0]), targets[0], targets[1]);
        else b.switchOn(map(end.args[0]), end.numbers(), targets);
        for (int k = 0; k < targets.length; k++) {
            Block next = successors[k];
            if (isJoin(next) && b.tryEnter(targets[k])) b.jump(target(next), mapAll(passedTo(next)));
        }
    }

    /**
     * Copies a loop's header and its branch. Ends in the copy of {@code body}, the successor inside the loop, and says
     * whether that is reached. It has no parameters, so its instructions can follow at once.
     */
    protected final boolean copyTest(Loop loop, Block body) {
        if (!copyInstructions(loop.header)) return false;
        retarget(body, null);
        copyTerminator(loop.header);
        return b.tryEnter(target(body));
    }

    /**
     * Copies the rest of an iteration into the open block, from {@code body} on, where the header leads. Ends at the
     * start of the next iteration, with the header's parameters bound, and says whether that is reached.
     */
    protected final boolean copyRest(Loop loop, Block body) {
        Block next = b.block();
        retarget(loop.header, next);
        if (copyInstructions(body)) copyTerminator(body);
        retarget(body, null);
        List<Block> rest = loop.blocks().subList(1, loop.blocks().size());
        for (Block block : rest) copyBlock(block);
        for (Block block : rest) retarget(block, null);
        if (!b.isReached(next)) return false;
        bindAll(carriedBy(loop.header), b.enter(next));
        return true;
    }
}
