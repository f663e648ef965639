package dev.culebra.opt.nest.schedule;

import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.Cell.Motion;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import java.util.ArrayList;
import java.util.List;

/** What keeps an innermost loop from running fast as it stands. */
final class InnerLoopTraits {
    final For loop;
    final InstructionMix mix;
    /** These are its uses of the array elements that change with each iteration. */
    final List<CellUse> moving = new ArrayList<>();
    /** Whether all iterations write one element or variable. */
    final boolean accumulates;
    /** Whether an iteration needs an element that an earlier one has written. */
    final boolean recurs;
    /** Whether each iteration waits for the one before, so that it cannot be vectorised. */
    final boolean waits;
    /** Whether it stores to an array. */
    final boolean stores;

    InnerLoopTraits(For loop, Domain around, NestContext context) {
        this.loop = loop;
        mix = new InstructionMix(loop.body());
        boolean writesFixed = false;
        boolean writesFixedFloat = false;
        boolean writesArray = false;
        List<CellUse> writes = new ArrayList<>();
        for (CellUse use : CellUse.in(loop)) {
            Cell cell = use.cell();
            boolean moves = cell.mentions(loop.counter());
            if (moves && !cell.isVariable()) moving.add(use);
            if (!use.isWrite()) continue;
            if (moves && !cell.isVariable()) writes.add(use);
            writesArray |= !cell.isVariable();
            writesFixed |= !moves;
            writesFixedFloat |= !moves && cell.type().isFloat();
        }
        accumulates = writesFixed;
        stores = writesArray;
        recurs = recurs(writes, around, context);
        // The vectoriser can reorder a reduction of integers, and a minimum of anything.
        waits = recurs || (writesFixedFloat && !context.options.reordersSums() && !mix.chooses && !mix.hasIf);
    }

    /** A dependence at an unknown distance does not count, since the vectoriser can test for it at run time. */
    private boolean recurs(List<CellUse> writes, Domain around, NestContext context) {
        for (CellUse write : writes) {
            List<CellUse> neighbours = new ArrayList<>();
            for (CellUse use : moving)
                if (!use.isWrite() && use.cell().isNeighbourOf(write.cell())) neighbours.add(use);
            if (context.conflicts.inLaterIteration(List.of(write), neighbours, loop, around)) return true;
        }
        return false;
    }

    /** Lists the traits of the innermost loops in a loop. */
    static List<InnerLoopTraits> within(For loop, Domain around, NestContext context) {
        if (loop.height() == 1) return List.of(new InnerLoopTraits(loop, around, context));
        List<InnerLoopTraits> all = new ArrayList<>();
        for (For child : loop.children()) all.addAll(within(child, around.inside(loop), context));
        return List.copyOf(all);
    }

    /** Weighs the accesses that would jump from row to row if this counter's loop were the innermost. */
    int jumpsIn(int counter) {
        int weight = 0;
        for (CellUse use : moving) if (use.cell().motionIn(counter) == Motion.FAR) weight += use.isWrite() ? 2 : 1;
        return weight;
    }

    int jumps() {
        return jumpsIn(loop.counter());
    }

    /** Tells whether each moving element is adjacent, or the same, in adjacent iterations of some loop. */
    boolean isDenseIn(int counter, boolean onlyWrites) {
        for (CellUse use : moving) {
            Motion motion = use.cell().motionIn(counter);
            if ((use.isWrite() || !onlyWrites) && motion != Motion.UNIT && motion != Motion.NONE) return false;
        }
        return true;
    }

    /** Tells whether each iteration of an outer loop writes the same row again. */
    boolean reusesRowIn(int counter) {
        for (CellUse use : moving) if (use.isWrite() && !use.cell().mentions(counter)) return !accumulates;
        return false;
    }
}
