package dev.culebra.opt.nest.schedule;

import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.Computation;
import dev.culebra.opt.nest.model.Computation.Applied;
import dev.culebra.opt.nest.model.Computation.MadeConstant;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Statement;
import dev.culebra.opt.nest.model.Statement.Assign;
import dev.culebra.opt.nest.model.Statement.If;
import dev.culebra.opt.nest.model.Storage;
import dev.culebra.opt.nest.model.TreeCopier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps array elements in variables while a region runs: they are loaded before it, and stored after it. An element that
 * the region may leave alone is stored only if a flag says so, since another thread may own it, unless it
 * is private to the call.
 */
final class Promotion {
    private static final int MAX_CELLS = 32;

    /** This holds the variable for each cell. */
    final Map<Cell, Cell> variables = new LinkedHashMap<>();

    private final List<Statement> region;
    private final List<CellUse> uses;
    private final Domain around;
    private final NestContext context;

    private Promotion(List<Statement> region, Domain around, NestContext context) {
        this.region = region;
        this.uses = CellUse.in(region);
        this.around = around;
        this.context = context;
    }

    /** Promotes the cells that an innermost loop does not move. The result may run only where that has an iteration. */
    static Promotion acrossLoop(For loop, Domain around, NestContext context) {
        Promotion promotion = new Promotion(List.of(loop), around, context);
        Set<Cell> fixed = new LinkedHashSet<>();
        // A cell that only some iterations use may be out of bounds if there is no such iteration.
        for (CellUse use : promotion.uses)
            if (!use.cell().mentions(loop.counter()) && !use.isUnderWhen()) fixed.add(use.cell());
        for (Cell cell : fixed) promotion.consider(cell);
        return promotion;
    }

    /** Promotes the written cells that a run of assignments uses again and again, as the copies of a jammed body do. */
    static Promotion acrossBody(List<Statement> body, Domain around, NestContext context) {
        Promotion promotion = new Promotion(body, around, context);
        Set<Cell> seen = new LinkedHashSet<>();
        Set<Storage> written = new HashSet<>();
        for (CellUse use : promotion.uses) if (use.isWrite()) written.add(use.storage());
        for (CellUse use : promotion.uses)
            if (!seen.add(use.cell()) && written.contains(use.storage())) promotion.consider(use.cell());
        return promotion;
    }

    private void consider(Cell cell) {
        if (cell.isVariable() || variables.containsKey(cell) || variables.size() == MAX_CELLS) return;
        List<CellUse> others = new ArrayList<>();
        for (CellUse use : uses) if (!use.cell().equals(cell)) others.add(use);
        if (cell.isNarrow() && isWritten(cell, false)) return;
        // The load moves ahead of all the region's writes, including those before which it was not made.
        CellUse throughout = new CellUse(cell, isWritten(cell, false), Domain.OUTSIDE, false, false);
        if (!context.conflicts.exist(List.of(throughout), others, around))
            variables.put(cell, around.newVariable(cell.type()));
    }

    boolean isWritten(Cell cell, boolean always) {
        for (CellUse use : uses) {
            if (use.isWrite() && use.cell().equals(cell) && !(always && (use.isUnderIf() || use.isUnderWhen())))
                return true;
        }
        return false;
    }

    /** Gives the loads, the region with variables for the cells, and the stores. */
    List<Statement> result() {
        List<Statement> result = new ArrayList<>();
        List<Statement> stores = new ArrayList<>();
        List<Statement> body = TreeCopier.withCells(region, variables);
        for (Map.Entry<Cell, Cell> each : variables.entrySet()) {
            result.add(new Assign(each.getValue(), each.getKey()));
            Statement store = new Assign(each.getKey(), each.getValue());
            if (isWritten(each.getKey(), !each.getKey().isPrivate())) {
                stores.add(store);
            } else if (isWritten(each.getKey(), false)) {
                Cell flag = around.newVariable(Type.I32);
                Computation zero = new MadeConstant(Type.I32, 0);
                result.add(new Assign(flag, zero));
                body = flagWrites(body, each.getValue(), flag);
                Computation isSet = new Applied(Op.NE, Type.BOOL, List.of(flag, zero), null);
                stores.add(new If(isSet, List.of(store), List.of(), List.of(), false));
            }
        }
        result.addAll(body);
        result.addAll(stores);
        return result;
    }

    private static List<Statement> flagWrites(List<Statement> statements, Cell variable, Cell flag) {
        List<Statement> result = new ArrayList<>();
        for (Statement statement : statements) {
            List<List<Statement>> bodies = new ArrayList<>();
            for (List<Statement> body : statement.bodies()) bodies.add(flagWrites(body, variable, flag));
            result.add(statement.withBodies(bodies));
            if (statement instanceof Assign assign && assign.target().equals(variable)) {
                result.add(new Assign(flag, new MadeConstant(Type.I32, 1)));
            }
        }
        return result;
    }
}
