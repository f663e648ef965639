package dev.culebra.translate.state;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses which staged matrices to transpose. Where the loop along a row is short or must run in order, the vectoriser
 * gives each lane a row. Those lanes are neighbours in memory only if the copy goes column by column.
 */
final class RowLayout {
    private record Use(SourceFacts source, Class<?> type, int width, Value row, Value index, Block block) {}

    /** A row up to this wide costs no more to transpose than to copy, and is too short for lanes of its own. */
    private static final int SHORT = 16;

    /** The cache must hold a line for each element of a row. */
    private static final int WIDEST = 256;

    private final List<Use> uses = new ArrayList<>();

    /** Records a use of an element of rows that all have one width, which is the sample's. */
    void note(SourceFacts source, Class<?> type, int width, Value row, Value index, Block block) {
        if (width <= WIDEST) uses.add(new Use(source, type, width, row, index, block));
    }

    /** Looks at the uses of a finished walk, and tells whether the next should transpose more. */
    boolean findsMore() {
        Set<List<Object>> harmed = new HashSet<>();
        for (Use use : uses) if (isHarmed(use)) harmed.add(List.of(use.source, use.type));
        boolean hasFound = false;
        for (Use use : uses) {
            boolean isFree = !use.source.written.contains(use.type) && !harmed.contains(List.of(use.source, use.type));
            if (isFree && gains(use)) hasFound |= use.source.transposed.add(use.type);
        }
        return hasFound;
    }

    private static boolean gains(Use use) {
        Loop along = innermostChanging(use.index, use.block);
        Loop across = innermostChanging(use.row, use.block);
        if (along == null || across == null || across.depth() >= along.depth() || !isCounter(use.row)) return false;
        if (use.width <= SHORT) return true;
        // A longer row repays its slower copy only if the kernel comes back to it. A window that slides along
        // it has lanes of its own.
        return across == along.parent() && across.parent() != null && use.index.op == Op.PARAM && isSummed(use, along);
    }

    /** Tells whether the loop along a row would have run in lanes, or the loop around a walk down a column. */
    private static boolean isHarmed(Use use) {
        Loop along = innermostChanging(use.index, use.block);
        Loop across = innermostChanging(use.row, use.block);
        if (along == null || use.width <= SHORT) return false;
        return (across != null && across.depth() > along.depth()) || !isSummed(use, along);
    }

    private static boolean isSummed(Use use, Loop along) {
        return (use.type == double[].class || use.type == float[].class) && !LoopValues.storesAlong(along);
    }

    /** Rows that are picked by data lie far apart either way, and a transposed one has a cache line for each element. */
    private static boolean isCounter(Value row) {
        if (row.op != Op.ADD && row.op != Op.SUB) return row.op == Op.PARAM || row.op == Op.INPUT || row.isConstant();
        return isCounter(row.args[0]) && isCounter(row.args[1]);
    }

    private static @Nullable Loop innermostChanging(Value value, Block block) {
        Loop loop = block.loop();
        while (loop != null && !LoopValues.varies(value, loop)) loop = loop.parent();
        return loop;
    }
}
