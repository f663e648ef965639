package dev.culebra.opt.nest;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.Computation;
import dev.culebra.opt.nest.model.Computation.Applied;
import dev.culebra.opt.nest.model.Computation.Counted;
import dev.culebra.opt.nest.model.Computation.Fixed;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Statement;
import dev.culebra.opt.nest.model.Statement.Assign;
import dev.culebra.opt.nest.model.Statement.If;
import dev.culebra.opt.nest.model.Statement.When;
import dev.culebra.opt.nest.model.Symbols;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a nest of the IR as a tree of statements, and tells a {@link NestGuard} what must hold for that to be right.
 *
 * <p>A block's parameter becomes a variable, and so does a load of an array that the nest writes. Everything else is
 * computed where it is used, so that it ties no statements together. A check becomes a part of the guard. Where the arms of
 * branches share blocks, as those of {@code a && b} do, the blocks are read once for each.
 */
final class NestReader {
    private static final int MAX_BLOCKS_READ = 200;

    final Symbols symbols = new Symbols();
    final NestGuard guard;
    final List<Statement> statements = new ArrayList<>();
    /** This is the outermost loop, with no body. */
    final For range;

    private final Usage usage;
    private final Invariants invariants;
    private final IndexReader indices;
    private final Map<Loop, BoundsReader> headers = new HashMap<>();
    private final ArrayFinder arrays;
    private final Map<Value, Cell> variables = new HashMap<>();
    private final Map<Value, Computation> computations = new HashMap<>();
    /** This holds the values that a loop uses and that are computed before it. */
    private final Set<Value> usedDeeper = new HashSet<>();

    private int blocksRead;

    NestReader(Loop nest, Usage usage, Invariants invariants) throws Obstacle {
        this.usage = usage;
        this.invariants = invariants;
        indices = new IndexReader(nest, symbols, invariants);
        guard = new NestGuard(symbols, invariants);
        for (Block block : nest.blocks()) {
            Loop loop = Objects.requireNonNull(block.loop());
            if (block.isLoopHeader()) headers.put(loop, new BoundsReader(loop, indices, invariants, symbols));
            for (Value value : block.body()) {
                for (Value arg : value.args) {
                    // A header is read as standing before its loop, where its variables have only their first values.
                    if (arg.block.loopDepth() < block.loopDepth() && !arg.block.isLoopHeader()) usedDeeper.add(arg);
                }
            }
        }
        range = Objects.requireNonNull(headers.get(nest)).range;
        arrays = findArrays(nest);
        readLoop(nest, Domain.OUTSIDE, statements);
    }

    /** Gives the variable of a parameter of the outermost loop, or null if that is an induction variable. */
    @Nullable
    Cell variableOf(Value param) {
        return variables.get(param);
    }

    private ArrayFinder findArrays(Loop nest) throws Obstacle {
        List<Value> accesses = new ArrayList<>();
        List<Affine> tests = new ArrayList<>();
        for (BoundsReader header : headers.values()) tests.addAll(header.range.bounds());
        for (Block block : nest.blocks()) {
            for (Value value : block.body()) {
                if (!value.isAccess() || !usage.isLive(value)) continue;
                guard.addAccess(value);
                if (!invariants.contains(value)) accesses.add(value);
            }
            Affine[] sides = block.terminator().op == Op.BRANCH ? sidesOf(block.terminator().args[0]) : null;
            if (sides != null) tests.addAll(List.of(sides));
        }
        return new ArrayFinder(accesses, tests, symbols, indices);
    }

    /** Gives the two sides of a signed comparison, if both are affine. */
    private Affine @Nullable [] sidesOf(Value test) {
        Affine left = test.op.isComparison() && test.op != Op.BELOW ? indices.linear(test.args[0]) : null;
        Affine right = left == null ? null : indices.linear(test.args[1]);
        return left == null || right == null || !right.minus(left).isTame() ? null : new Affine[] {left, right};
    }

    /** Reads a loop. Its header runs even if its body does not, so what that checks or loads is read as standing before it. */
    private void readLoop(Loop loop, Domain around, List<Statement> out) throws Obstacle {
        BoundsReader header = Objects.requireNonNull(headers.get(loop));
        Domain inside = around.inside(header.range);
        for (Affine form : header.compared()) inScope(form, inside);
        header.requireExact(around, guard);
        declare(loop.header, around);
        readJump(loop.preheader(), around, out);
        for (Value value : loop.header.body()) {
            boolean isOrdered = value.op == Op.STORE || (value.op == Op.LOAD && invariants.isStored(value.memory()));
            if (isOrdered) throw new Obstacle("a loop's test uses memory that the nest writes");
        }
        readInstructions(loop.header, around, out);
        out.add(header.range.withBody(readUpTo(header.body, loop.header, inside)));
    }

    /** Reads the paths from one block to another, or to the end of an iteration if that is the loop's header. */
    private List<Statement> readUpTo(Block start, Block end, Domain domain) throws Obstacle {
        List<Statement> out = new ArrayList<>();
        for (Block block = start; block != end; ) {
            if (++blocksRead > MAX_BLOCKS_READ) throw new Obstacle("it has too many paths");
            readInstructions(block, domain, out);
            Block next = block.successors()[0];
            if (block.terminator().op == Op.BRANCH) {
                next = joinOf(block);
                if (next.id() > block.id() && next != end) declare(next, domain);
                out.addAll(readBranch(block, next, domain));
            } else if (next.isLoopHeader() && next != end) {
                Loop inner = Objects.requireNonNull(next.loop());
                readLoop(inner, domain, out);
                next = inner.exits().getFirst();
            } else {
                if (next != end) declare(next, domain);
                readJump(block, domain, out);
            }
            block = next;
        }
        return out;
    }

    /** Gives the first block that all paths from a branch lead to within the iteration, or else the loop's header. */
    private static Block joinOf(Block fork) {
        Loop loop = Objects.requireNonNull(fork.loop());
        List<Block> blocks = loop.blocks();
        BitSet open = new BitSet();
        open.set(fork.id() - loop.header.id());
        while (true) {
            Block block = blocks.get(open.nextSetBit(0));
            open.clear(open.nextSetBit(0));
            if (block != fork && open.isEmpty()) return block;
            for (Block next : block.successors()) {
                if (next == loop.header) return next;
                if (next.id() > block.id()) open.set(next.id() - loop.header.id());
            }
        }
    }

    private List<Statement> readBranch(Block fork, Block join, Domain domain) throws Obstacle {
        Value test = fork.terminator().args[0];
        boolean isNegated = test.op == Op.NE;
        Block yes = fork.successors()[isNegated ? 1 : 0];
        Block no = fork.successors()[isNegated ? 0 : 1];
        List<Affine> conditions = constraintsOf(test, domain);
        if (conditions != null) return readWhen(conditions, yes, no, join, domain);
        Computation condition = computationOf(test, domain);
        List<Statement> then = readUpTo(fork.successors()[0], join, domain);
        return List.of(new If(
                condition, then, readUpTo(fork.successors()[1], join, domain), List.of(fork.successors()), false));
    }

    private List<Statement> readWhen(List<Affine> conditions, Block yes, Block no, Block join, Domain domain)
            throws Obstacle {
        if (conditions.isEmpty()) return readUpTo(yes, join, domain);
        Affine first = conditions.getFirst();
        List<Statement> then =
                readWhen(conditions.subList(1, conditions.size()), yes, no, join, domain.where(List.of(first)));
        return List.of(new When(first, then, readUpTo(no, join, domain.where(List.of(first.negation())))));
    }

    /** Gives the constraints that together say what a comparison does, or for {@code !=} the opposite; null if there are none. */
    private @Nullable List<Affine> constraintsOf(Value test, Domain domain) throws Obstacle {
        Affine[] sides = sidesOf(test);
        if (sides == null) return null;
        for (Affine side : sides) guard.requireInt(inScope(side, domain), domain);
        Affine excess = sides[1].minus(sides[0]);
        return test.op == Op.LT
                ? List.of(excess.plus(-1))
                : test.op == Op.LE ? List.of(excess) : List.of(excess, excess.times(-1));
    }

    private void declare(Block block, Domain domain) {
        for (Value param : block.params()) {
            if (usage.isLive(param) && !indices.isInduction(param) && !variables.containsKey(param)) {
                variables.put(param, domain.newVariable(param.type));
            }
        }
    }

    /** A jump sets its parameters all at once, so an argument that reads one of them is saved before any is set. */
    private void readJump(Block from, Domain domain, List<Statement> out) throws Obstacle {
        List<Statement> assignments = new ArrayList<>();
        List<Computation> assigned = new ArrayList<>();
        for (Value param : from.successors()[0].params()) {
            Cell variable = variables.get(param);
            if (variable == null || param.argumentFrom(from) == param) continue;
            Computation argument = computationOf(param.argumentFrom(from), domain);
            boolean readsAssigned = false;
            for (Computation part : argument.parts()) readsAssigned |= part instanceof Cell && assigned.contains(part);
            assignments.add(new Assign(variable, readsAssigned ? saved(argument, domain, out) : argument));
            assigned.add(variable);
        }
        out.addAll(assignments);
    }

    private static Cell saved(Computation value, Domain domain, List<Statement> out) {
        Cell copy = domain.newVariable(value.type());
        out.add(new Assign(copy, value));
        return copy;
    }

    private void readInstructions(Block block, Domain domain, List<Statement> out) throws Obstacle {
        for (Value value : block.body()) {
            if (!usage.isLive(value) || invariants.contains(value)) continue;
            if (value.op == Op.CHECK) readCheck(value.args[0], domain);
            if (usedDeeper.contains(value) && value.isPure() && indices.read(value) == null) keep(value, domain, out);
            if (!value.isAccess()) continue;
            Cell cell = arrays.cellOf(value, domain);
            for (Affine subscript : cell.subscripts()) inScope(subscript, domain);
            guard.requireElement(cell, value.op == Op.STORE, domain);
            if (value.op == Op.STORE) {
                out.add(new Assign(cell, computationOf(value.data(), domain)));
            } else if (arrays.isWritten(cell)) {
                variables.putIfAbsent(value, domain.newVariable(value.type));
                out.add(new Assign(Objects.requireNonNull(variables.get(value)), cell));
            } else {
                computations.put(value, cell);
            }
        }
    }

    /** Keeps what an inner loop needs in a variable, if it is a call or is tied to its place by a variable anyway. */
    private void keep(Value value, Domain domain, List<Statement> out) throws Obstacle {
        Computation whole = inScope(applied(value), domain);
        boolean isKept = false;
        for (Computation part : whole.parts()) {
            isKept |= part instanceof Cell cell ? cell.isVariable() : part instanceof Applied op && op.op() == Op.CALL;
        }
        if (!isKept || value.type.isBool()) return;
        variables.putIfAbsent(value, domain.newVariable(value.type));
        out.add(new Assign(Objects.requireNonNull(variables.get(value)), whole));
    }

    private void readCheck(Value condition, Domain domain) throws Obstacle {
        if (invariants.contains(condition)) {
            guard.requireTrue(condition);
        } else if (condition.op == Op.BELOW && invariants.contains(condition.args[1])) {
            Polynomial index = indices.require(condition.args[0]);
            ArrayShape shape = new ArrayShape(List.of(index), symbols);
            List<Affine> subscripts = ArrayShape.withinRows(shape.subscriptsOf(index), shape.widths, domain);
            for (Affine subscript : subscripts) inScope(subscript, domain);
            guard.requireBelow(shape.widths, subscripts, condition.args[1], domain);
        } else {
            List<Affine> constraints = condition.op == Op.NE ? null : constraintsOf(condition, domain);
            if (constraints == null) throw new Obstacle("a check depends on data");
            for (Affine constraint : constraints) guard.requireConstraint(constraint, domain);
        }
    }

    private Computation computationOf(Value value, Domain domain) throws Obstacle {
        return inScope(computationOf(value), domain);
    }

    private Computation inScope(Computation whole, Domain domain) throws Obstacle {
        for (Computation part : whole.parts()) if (part instanceof Counted counted) inScope(counted.form(), domain);
        return whole;
    }

    private Computation computationOf(Value value) throws Obstacle {
        Computation known = computations.get(value);
        if (known == null) {
            known = translate(value);
            computations.put(value, known);
        }
        return known;
    }

    private Computation translate(Value value) throws Obstacle {
        if (invariants.contains(value)) return new Fixed(value);
        Cell variable = variables.get(value);
        if (variable != null) return variable;
        Affine form = value.op == Op.PARAM ? indices.linear(value) : null;
        return form != null ? new Counted(form) : applied(value);
    }

    private Computation applied(Value value) throws Obstacle {
        if (!value.op.isLanewise() && value.op != Op.CALL)
            throw new Obstacle("it uses an op that has no form in a nest");
        List<Computation> operands = new ArrayList<>();
        for (Value arg : value.args) operands.add(computationOf(arg));
        return new Applied(value.op, value.type, operands, value);
    }

    private Affine inScope(Affine form, Domain domain) throws Obstacle {
        for (int symbol = 0; symbol < form.symbolCount(); symbol++) {
            if (form.mentions(symbol)
                    && symbols.isCounter(symbol)
                    && !domain.counters().contains(symbol)) {
                throw new Obstacle("a counter is used after its loop");
            }
        }
        return form;
    }
}
