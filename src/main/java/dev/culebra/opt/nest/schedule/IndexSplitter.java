package dev.culebra.opt.nest.schedule;

import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Statement;
import dev.culebra.opt.nest.model.Statement.When;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a loop's range into parts that are simpler than the whole. Peeling is the case where a part has one iteration.
 *
 * <ul>
 *   <li>A test of the counter, such as {@code i > 0} or {@code j != k}, goes one way throughout each part.
 *   <li>In {@code a[j] = min(a[j], a[k] + ...)}, only the iteration with {@code j == k} can change {@code a[k]}, so the
 *       parts on either side can keep it in a register.
 * </ul>
 */
final class IndexSplitter extends LoopRewriter {
    /** The cuts in one nest may copy this many uses of cells. */
    private static final int MAX_COPIED = 300;

    private final NestContext context;
    private int copied;

    IndexSplitter(NestContext context) {
        this.context = context;
    }

    @Override
    List<Statement> rewriteLoop(For loop, Domain around) {
        List<CellUse> uses = CellUse.in(loop);
        boolean isInnermost = loop.height() == 1;
        Affine cut = null;
        if (copied + uses.size() <= MAX_COPIED) {
            cut = testOf(loop.counter(), loop.body(), new ArrayList<>());
            if (cut == null && isInnermost) cut = crossing(loop, uses, around);
        }
        if (cut == null) return List.of(rewriteInside(loop, around));
        copied += uses.size() + 1;
        if (isInnermost) context.record(loop, Technique.SPLIT);
        Affine later = cut.coefficient(loop.counter()) > 0 ? cut : cut.negation();
        List<Statement> parts = List.of(
                loop.withBounds(loop.bounds(), List.of(later.negation())),
                loop.withBounds(loop.bounds(), List.of(later)));
        return rewrite(Simplifier.of(parts, around), around);
    }

    /** Finds a condition that can bound a counter, and that mentions none of the counters inside its loop. */
    private static @Nullable Affine testOf(int counter, List<Statement> statements, List<Integer> inner) {
        for (Statement statement : statements) {
            if (statement instanceof When when && Math.abs(when.condition().coefficient(counter)) == 1) {
                boolean isOuter = true;
                for (int other : inner) isOuter &= !when.condition().mentions(other);
                if (isOuter) return when.condition();
            }
            if (statement instanceof For loop) inner.add(loop.counter());
            for (List<Statement> body : statement.bodies()) {
                Affine found = testOf(counter, body, inner);
                if (found != null) return found;
            }
        }
        return null;
    }

    /** Finds a cut next to the one iteration in which a moving write may hit a cell that every iteration reads. */
    private @Nullable Affine crossing(For loop, List<CellUse> uses, Domain around) {
        int counter = loop.counter();
        for (CellUse fixed : uses) {
            if (fixed.isWrite() || fixed.cell().isVariable() || fixed.cell().mentions(counter)) continue;
            for (CellUse write : uses) {
                if (!write.isWrite() || !context.conflicts.exist(List.of(fixed), List.of(write), around)) continue;
                for (int k = 0; k < fixed.cell().subscripts().size(); k++) {
                    Affine gap = write.cell()
                            .subscripts()
                            .get(k)
                            .minus(fixed.cell().subscripts().get(k));
                    if (Math.abs(gap.coefficient(counter)) != 1) continue;
                    return around.inside(loop).points().implies(gap) ? gap.plus(-1) : gap;
                }
            }
        }
        return null;
    }
}
