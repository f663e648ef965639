package dev.culebra.opt;

import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.Arrays;

/**
 * Computes a value that only cold paths need on those paths. A check that hands out such a value becomes a branch to a
 * cold block, so that the hot path does nothing for an exception's message or a redo's state.
 */
final class Sinker extends Copier {
    /** Each cold user gets its own copy of a sunk expression, so it must be small. */
    private static final int MAX_TREE_SIZE = 24;

    /** This marks, by value id, the values that move to cold paths. */
    private final boolean[] isSunk;

    private Sinker(Function source, boolean[] isSunk) {
        super(source);
        this.isSunk = isSunk;
    }

    static Function run(Function function) {
        Usage usage = new Usage(function);
        boolean[] isSunk = findMovable(function, usage);
        boolean found = false;
        for (Block block : function.blocks().reversed()) {
            boolean isRare = isRare(block);
            if (!isRare) for (Value arg : block.terminator().args) isSunk[arg.id] = false;
            for (Value value : block.body().reversed()) {
                found |= isSunk[value.id];
                if (isRare || isSunk[value.id] || !usage.isLive(value)) continue;
                int needed = value.op == Op.CHECK ? 1 : value.args.length;
                for (int k = 0; k < needed; k++) isSunk[value.args[k].id] = false;
            }
        }
        return found ? new Sinker(function, isSunk).run() : function;
    }

    /** Tells whether a block seldom runs. A cold loop does not count: it may run for long, as when arrays overlap. */
    private static boolean isRare(Block block) {
        Loop loop = block.loop();
        return block.isCold() && (loop == null || !loop.header.isCold());
    }

    private static boolean[] findMovable(Function function, Usage usage) {
        boolean[] isMovable = new boolean[function.valueCount()];
        boolean[] isAddress = new boolean[function.valueCount()];
        int[] treeSize = new int[function.valueCount()];
        for (Block block : function.blocks()) {
            for (Value value : block.body()) {
                int size = 1;
                isAddress[value.id] = value.op == Op.BASE;
                for (Value arg : value.args) {
                    size += treeSize[arg.id];
                    isAddress[value.id] |= isAddress[arg.id];
                }
                // A later fetch may change the length in a slot, and a later poll any address.
                boolean isTimeless =
                        value.op.isPure() && value.op != Op.LENGTH && value.op != Op.SIZE && !isAddress[value.id];
                isMovable[value.id] = isTimeless
                        && !value.op.isSource()
                        && !isRare(block)
                        && usage.isLive(value)
                        && size <= MAX_TREE_SIZE;
                treeSize[value.id] = isMovable[value.id] ? size : 0;
            }
        }
        return isMovable;
    }

    @Override
    public Value map(Value old) {
        return isSunk[old.id] ? b.emit(old.op, old.type, old.imm, old.aux, mapAll(old.args)) : super.map(old);
    }

    @Override
    protected void copyValue(Value old) {
        if (isSunk[old.id]) return;
        boolean handsOutSunk = false;
        if (old.op == Op.CHECK) for (Value arg : old.args) handsOutSunk |= isSunk[arg.id];
        if (!handsOutSunk) {
            super.copyValue(old);
            return;
        }
        Block passes = b.block();
        Block fails = b.coldBlock();
        b.branch(map(old.args[0]), passes, fails);
        if (b.tryEnter(fails)) b.exit((int) old.imm, mapAll(Arrays.copyOfRange(old.args, 1, old.args.length)));
        b.tryEnter(passes);
    }
}
