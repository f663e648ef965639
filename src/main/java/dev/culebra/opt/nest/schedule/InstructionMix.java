package dev.culebra.opt.nest.schedule;

import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.Computation;
import dev.culebra.opt.nest.model.Computation.Applied;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Statement;
import dev.culebra.opt.nest.model.Statement.If;
import dev.culebra.opt.nest.model.Statement.When;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** A count of what some statements compute. */
final class InstructionMix {
    int operations;
    boolean hasLoop;
    boolean hasIf;
    boolean hasWhen;
    /** Whether it picks among values, as a minimum does. */
    boolean chooses;
    /** Whether it divides, takes a root or calls. */
    boolean isSlow;
    /** Whether all of it can be emitted as vectors. Narrow elements are left to the vectoriser, which packs them. */
    boolean suitsLanes = true;

    private int widestBits = Integer.SIZE;
    private final Set<Computation> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    InstructionMix(List<Statement> statements) {
        add(statements);
    }

    private void add(List<Statement> statements) {
        for (Statement statement : statements) {
            hasIf |= statement instanceof If;
            hasWhen |= statement instanceof When;
            hasLoop |= statement instanceof For;
            if (statement instanceof Statement.Assign assign) add(assign.target());
            for (Computation part : CellUse.computedBy(statement)) if (seen.add(part)) add(part);
            for (List<Statement> body : statement.bodies()) add(body);
        }
    }

    private void add(Computation part) {
        widestBits = Math.max(widestBits, part.type().kind.bits);
        if (part instanceof Cell cell) suitsLanes &= !cell.isNarrow();
        if (!(part instanceof Applied applied)) return;
        Op op = applied.op();
        operations++;
        suitsLanes &= applied.suitsLanes();
        chooses |= op == Op.MIN || op == Op.MAX || op == Op.SELECT;
        isSlow |= op == Op.DIV || op == Op.REM || op == Op.SQRT || op == Op.CALL;
    }

    boolean isStraight() {
        return !hasLoop && !hasIf && !hasWhen;
    }

    int lanes(Target target) {
        return target.vectorBits() / widestBits;
    }
}
