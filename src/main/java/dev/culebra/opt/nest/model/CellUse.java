package dev.culebra.opt.nest.model;

import dev.culebra.opt.nest.model.Statement.Assign;
import dev.culebra.opt.nest.model.Statement.If;
import dev.culebra.opt.nest.model.Statement.When;
import java.util.ArrayList;
import java.util.List;

/**
 * A read or a write of a cell, within some region of a nest.
 *
 * @param domain its loops and constraints within the region
 * @param isUnderIf whether data decide if it happens
 * @param isUnderWhen whether a {@link When} decides if it happens
 */
public record CellUse(Cell cell, boolean isWrite, Domain domain, boolean isUnderIf, boolean isUnderWhen) {
    public static List<CellUse> in(Statement region) {
        return in(List.of(region));
    }

    /** Lists a region's uses in order. */
    public static List<CellUse> in(List<Statement> region) {
        List<CellUse> uses = new ArrayList<>();
        collect(region, Domain.OUTSIDE, false, false, uses);
        return uses;
    }

    private static void collect(
            List<Statement> region, Domain domain, boolean isUnderIf, boolean isUnderWhen, List<CellUse> uses) {
        for (Statement statement : region) {
            for (Computation part : computedBy(statement)) {
                if (part instanceof Cell cell) uses.add(new CellUse(cell, false, domain, isUnderIf, isUnderWhen));
            }
            if (statement instanceof Assign assign)
                uses.add(new CellUse(assign.target(), true, domain, isUnderIf, isUnderWhen));
            List<List<Statement>> bodies = statement.bodies();
            for (int k = 0; k < bodies.size(); k++) {
                if (bodies.get(k).isEmpty()) continue;
                collect(
                        bodies.get(k),
                        domain.inside(statement, k),
                        isUnderIf || statement instanceof If,
                        isUnderWhen || statement instanceof When,
                        uses);
            }
        }
    }

    /** Lists the parts of the computation that a statement makes itself. */
    public static List<Computation> computedBy(Statement statement) {
        if (statement instanceof Assign assign) return assign.value().parts();
        return statement instanceof If choice ? choice.condition().parts() : List.of();
    }

    public Storage storage() {
        return cell.storage();
    }
}
