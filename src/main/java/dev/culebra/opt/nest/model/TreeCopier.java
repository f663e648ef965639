package dev.culebra.opt.nest.model;

import dev.culebra.opt.nest.model.Computation.Applied;
import dev.culebra.opt.nest.model.Computation.Counted;
import dev.culebra.opt.nest.model.Statement.Assign;
import dev.culebra.opt.nest.model.Statement.If;
import dev.culebra.opt.nest.model.Statement.When;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Copies statements with a form in place of a counter, or with some parts of their computations replaced. */
public final class TreeCopier {
    private static final int NO_COUNTER = Integer.MAX_VALUE;

    private final int counter;
    private final Affine value;
    private final Map<Cell, Cell> cells;
    private final IdentityHashMap<Computation, Computation> copies;

    private TreeCopier(
            int counter, Affine value, Map<Cell, Cell> cells, IdentityHashMap<Computation, Computation> copies) {
        this.counter = counter;
        this.value = value;
        this.cells = cells;
        this.copies = copies;
    }

    public static List<Statement> withCounter(List<Statement> statements, int counter, Affine value) {
        return new TreeCopier(counter, value, Map.of(), new IdentityHashMap<>()).copy(statements);
    }

    /** Replaces cells wherever they are read or written. */
    public static List<Statement> withCells(List<Statement> statements, Map<Cell, Cell> cells) {
        return new TreeCopier(NO_COUNTER, Affine.of(0), cells, new IdentityHashMap<>()).copy(statements);
    }

    public static List<Statement> withParts(
            List<Statement> statements, IdentityHashMap<Computation, Computation> parts) {
        return new TreeCopier(NO_COUNTER, Affine.of(0), Map.of(), new IdentityHashMap<>(parts)).copy(statements);
    }

    private List<Statement> copy(List<Statement> statements) {
        List<Statement> result = new ArrayList<>(statements.size());
        for (Statement statement : statements) {
            List<List<Statement>> bodies = new ArrayList<>();
            for (List<Statement> body : statement.bodies()) bodies.add(copy(body));
            result.add(copyHead(statement).withBodies(bodies));
        }
        return result;
    }

    private Statement copyHead(Statement statement) {
        if (statement instanceof Assign assign) return new Assign(copyCell(assign.target()), copyOf(assign.value()));
        if (statement instanceof For loop) return loop.withBounds(Affine.substitute(loop.bounds(), counter, value));
        if (statement instanceof When when) {
            return new When(when.condition().substitute(counter, value), when.then(), when.otherwise());
        }
        If choice = (If) statement;
        return new If(copyOf(choice.condition()), choice.then(), choice.otherwise(), choice.ways(), choice.isFlat());
    }

    private Cell copyCell(Cell cell) {
        if (!cell.mentions(counter)) return cells.getOrDefault(cell, cell);
        return new Cell(cell.storage(), cell.access(), Affine.substitute(cell.subscripts(), counter, value));
    }

    private Computation copyOf(Computation part) {
        Computation copy = copies.get(part);
        if (copy != null) return copy;
        if (part instanceof Cell cell) {
            copy = copyCell(cell);
        } else if (part instanceof Counted counted) {
            copy = new Counted(counted.form().substitute(counter, value));
        } else if (part instanceof Applied applied) {
            List<Computation> operands = new ArrayList<>();
            for (Computation operand : applied.operands()) operands.add(copyOf(operand));
            copy = new Applied(applied.op(), applied.type(), operands, applied.model());
        } else {
            copy = part;
        }
        copies.put(part, copy);
        return copy;
    }
}
