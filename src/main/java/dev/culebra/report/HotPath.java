package dev.culebra.report;

import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import java.util.Locale;

/** The blocks in which a function is expected to spend its time. */
final class HotPath {
    /** A block is hot if it runs at least this share as often as the one that runs most. */
    private static final double SHARE = 0.2;

    private final BlockFrequencies frequencies;
    private final double highest;

    HotPath(Function function) {
        frequencies = BlockFrequencies.forDisplay(function);
        double most = 0;
        for (Block block : function.blocks()) most = Math.max(most, frequencies.of(block));
        highest = most;
    }

    boolean contains(Block block) {
        return frequencies.of(block) >= SHARE * highest;
    }

    /** Says how often a block runs, in words that need no escaping. */
    String describe(Block block) {
        return String.format(
                Locale.ROOT, "runs %.1f%% as often as the hottest block", 100 * frequencies.of(block) / highest);
    }
}
