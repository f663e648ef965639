package dev.culebra.opt.nest.schedule;

import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.For.Pacing;
import dev.culebra.opt.nest.model.Statement;
import dev.culebra.opt.nest.model.Statement.If;
import java.util.ArrayList;
import java.util.List;

/**
 * Finishes the innermost loops of a nest whose order is settled. It keeps elements in registers, and gives each loop the
 * form that suits it: lanes if it just streams through rows, and no branches if it recurs. A loop that it leaves
 * plain goes to the vectoriser.
 */
final class InnerLoopTuner extends LoopRewriter {
    /** A loop is given more vectors a trip until its body has about this many operations. */
    private static final int TRIP_OPERATIONS = 16;

    private static final int MAX_STRIPS = 4;
    private static final int MAX_FLATTENED = 48;

    private final NestContext context;
    private boolean isInLanes;

    InnerLoopTuner(NestContext context) {
        this.context = context;
    }

    @Override
    List<Statement> rewriteLoop(For loop, Domain around) {
        if (loop.pacing() == Pacing.LANES) {
            isInLanes = true;
            Statement result = rewriteInside(loop, around);
            isInLanes = false;
            return List.of(result);
        }
        if (loop.height() > 1 || loop.pacing() == Pacing.BLOCKS) return List.of(rewriteInside(loop, around));
        Promotion promotion = Promotion.acrossLoop(loop, around, context);
        if (promotion.variables.isEmpty()) return List.of(tune(loop, around));
        if (!isInLanes && gainsBy(promotion, loop)) context.record(loop, Technique.PROMOTE);
        List<Statement> result = new ArrayList<>();
        Domain entered = around.where(loop.runsAtLeast(1));
        for (Statement statement : promotion.result())
            result.add(statement instanceof For inner ? tune(inner, entered) : statement);
        return Simplifier.when(loop.runsAtLeast(1), result, around);
    }

    /** Tells whether any promoted cell is one that plain hoisting would leave in the loop. */
    private static boolean gainsBy(Promotion promotion, For loop) {
        for (CellUse use : CellUse.in(loop)) {
            if (!use.isWrite() || use.cell().isVariable()) continue;
            for (Cell cell : promotion.variables.keySet()) {
                if (cell.access() != null
                        && use.cell().access() != null
                        && cell.access().region().mayOverlap(use.cell().access().region())) return true;
            }
        }
        return false;
    }

    private Statement tune(For original, Domain around) {
        InstructionMix mix = new InstructionMix(original.body());
        For loop = mix.isStraight() ? withBodyPromoted(original, around) : original;
        if (loop.pacing() == Pacing.TUNED || isInLanes) return loop;
        InnerLoopTraits traits = new InnerLoopTraits(loop, around, context);
        boolean canFlatten = mix.hasIf && !mix.hasWhen && !mix.isSlow && mix.operations <= MAX_FLATTENED;
        if (traits.recurs) return canFlatten ? flattened(loop) : loop;
        // The vectoriser aligns a long loop, but takes longer to start one.
        boolean isRepeated = context.isInLoop || !around.counters().isEmpty();
        boolean streams = !traits.accumulates && traits.stores && traits.isDenseIn(loop.counter(), false);
        if (!isRepeated || !streams || !mix.suitsLanes) return loop;
        if (!mix.isStraight() && !(canFlatten && storesPrivately(loop))) return loop;
        if (context.conflicts.isCarriedBy(loop, around)) return loop;
        int lanes = mix.lanes(context.options.target());
        context.record(loop, Technique.LANES, lanes);
        return streamed(loop, lanes, stripsFor(mix), around);
    }

    private For withBodyPromoted(For loop, Domain around) {
        return loop.withBody(
                Promotion.acrossBody(loop.body(), around.inside(loop), context).result());
    }

    /** Tells whether the stores under a branch can all be made in any case, so that none needs a mask. */
    private static boolean storesPrivately(For loop) {
        for (CellUse use : CellUse.in(loop))
            if (use.isWrite() && use.isUnderIf() && !use.cell().isPrivate()) return false;
        return true;
    }

    private static int stripsFor(InstructionMix mix) {
        return Integer.highestOneBit(Math.clamp(TRIP_OPERATIONS / Math.max(mix.operations, 1), 1, MAX_STRIPS));
    }

    /** Gives a loop of several vectors a trip, then one of single vectors, and a last vector under a mask. */
    private For streamed(For loop, int lanes, int strips, Domain around) {
        Jam jam = new Jam(loop, lanes * strips, around, context);
        For rest = strips == 1
                ? jam.remainder().inLanes(lanes, lanes)
                : streamed(jam.remainder(), lanes, 1, jam.aroundRemainder());
        return jam.blocks(List.of(jam.wholeInLanes(lanes)), List.of(rest));
    }

    /** Later passes cannot do this where an arm loads, since they do not know that the load is in bounds. */
    private For flattened(For loop) {
        List<Statement> body = new ArrayList<>();
        for (Statement statement : loop.body()) {
            boolean isFlat = statement instanceof If && storesNothing(statement);
            if (isFlat) context.record(loop, Technique.FLATTEN);
            body.add(
                    isFlat && statement instanceof If choice
                            ? new If(choice.condition(), choice.then(), choice.otherwise(), choice.ways(), true)
                            : statement);
        }
        return loop.withBody(body);
    }

    private static boolean storesNothing(Statement statement) {
        for (CellUse use : CellUse.in(statement))
            if (use.isWrite() && !use.cell().isVariable()) return false;
        return true;
    }
}
