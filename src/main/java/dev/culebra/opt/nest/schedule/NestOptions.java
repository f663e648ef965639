package dev.culebra.opt.nest.schedule;

import dev.culebra.ir.Target;

/**
 * What a nest is scheduled for.
 *
 * @param reordersSums whether the vectoriser may reorder a floating-point sum, so that its latency needs no hiding
 * @param tileRows about how many iterations of the outer loop a cache tile has
 * @param tileColumns the same for the middle loop
 * @param tileDepth the same for the inner loop
 * @param minTiled with fewer iterations than this in any of the three, packing does not pay
 */
public record NestOptions(
        Target target, boolean reordersSums, int tileRows, int tileColumns, int tileDepth, int minTiled) {
    /** With these sizes, one packed operand of doubles fits a level-2 cache of 512 KB, and packing is a few percent of the work. */
    public static NestOptions of(Target target, boolean reordersSums) {
        return new NestOptions(target, reordersSums, 264, 264, 192, 6);
    }
}
