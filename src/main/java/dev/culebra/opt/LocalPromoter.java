package dev.culebra.opt;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Turns a local array into SSA values once all its indices are constants, as after unrolling. Every jump passes every
 * cell; the builder and the next copy drop the parameters that turn out to be needless.
 *
 * <p>An exit that hands out the array's address lets Java read it, so the cells are stored on the way to that exit.
 */
final class LocalPromoter extends Copier {
    private static final int MAX_CELLS = 64;
    /** This bounds the number of cells times the number of blocks. */
    private static final int MAX_WORK = 100_000;

    /** This bounds the number of cells times the number of exits that see them. */
    private static final int MAX_STORES_AT_EXITS = 4000;

    /** This holds, for each cell, an access to it. */
    private final List<Value> cells;

    /** This holds, by the id of an access, its cell's index, plus one. */
    private final int[] cellOf;

    private final Value[][] contentsAtEnd;
    private Value[] contents;

    private LocalPromoter(Function source, List<Value> cells, int[] cellOf) {
        super(source);
        this.cells = cells;
        this.cellOf = cellOf;
        contentsAtEnd = new Value[source.blocks().size()][];
        contents = new Value[cells.size()];
        for (int k = 0; k < contents.length; k++)
            contents[k] = b.constant(cells.get(k).data().type, 0);
    }

    static Function run(Function function) {
        Map<Value, List<Value>> uses = new HashMap<>();
        List<Value> locals = new ArrayList<>();
        for (Value value : function.entry().body()) if (value.op == Op.LOCAL) locals.add(value);
        if (locals.isEmpty()) return function;
        for (Value local : locals) uses.put(local, new ArrayList<>());
        for (Block block : function.blocks()) {
            for (Value value : block.body()) noteUses(value, uses);
            noteUses(block.terminator(), uses);
        }
        List<Value> cells = new ArrayList<>();
        int[] cellOf = new int[function.valueCount()];
        int room = Math.min(MAX_CELLS, MAX_WORK / function.blocks().size());
        for (Value local : locals) {
            List<Value> users = Objects.requireNonNull(uses.get(local));
            int before = cells.size();
            if (assignCells(local, users, cells, cellOf, room)) continue;
            cells.subList(before, cells.size()).clear();
            for (Value user : users) if (user.args[0] == local) cellOf[user.id] = 0;
        }
        return cells.isEmpty() ? function : new Copier(new LocalPromoter(function, cells, cellOf).run()).run();
    }

    private static void noteUses(Value user, Map<Value, List<Value>> uses) {
        for (Value arg : user.args)
            if (arg.op == Op.LOCAL) Objects.requireNonNull(uses.get(arg)).add(user);
    }

    /**
     * Gives each access a cell, or gives false unless all are plain accesses to fixed places that are the same or
     * apart.
     */
    private static boolean assignCells(Value local, List<Value> uses, List<Value> cells, int[] cellOf, int room) {
        int first = cells.size();
        long exits = 0;
        for (Value use : uses) {
            if (use.handsOut()) {
                exits++;
                continue;
            }
            boolean isAccess = use.isAccess() && use.data() != local;
            if (!isAccess
                    || !use.index().isConstant()
                    || use.mask() != null
                    || use.data().type.isVector()) return false;
            int cell = first;
            while (cell < cells.size() && !overlap(cells.get(cell), use)) cell++;
            if (cell == cells.size()) cells.add(use);
            Value other = cells.get(cell);
            boolean isAlike = Aliases.bytesOf(other) == Aliases.bytesOf(use) && other.data().type == use.data().type;
            if (cells.size() > room || !isAlike || !Aliases.coincide(other, use)) return false;
            cellOf[use.id] = cell + 1;
        }
        return exits * (cells.size() - first) <= MAX_STORES_AT_EXITS;
    }

    private static boolean overlap(Value first, Value second) {
        long distance = Aliases.fixedPart(second) - Aliases.fixedPart(first);
        return distance < Aliases.bytesOf(first) && distance > -Aliases.bytesOf(second);
    }

    @Override
    protected boolean enter(Block old) {
        Value[] inherited = contentsAtEnd[old.predecessors().get(0).id()];
        if (inherited != null) contents = inherited.clone();
        return super.enter(old);
    }

    @Override
    protected void acceptExtras(Block old, Value[] extras) {
        contents = extras;
    }

    @Override
    protected void enterLoop(Block header) {
        contents = openLoop(header, header.role(), contents);
    }

    @Override
    protected void copyValue(Value old) {
        int cell = cellOf[old.id] - 1;
        if (old.op == Op.CHECK && seesCells(old)) copyAsBranch(old);
        else if (cell < 0) super.copyValue(old);
        else if (old.op == Op.STORE) contents[cell] = map(old.data());
        else bind(old, b.asLoaded(old.access().element(), contents[cell]));
    }

    private boolean seesCells(Value exit) {
        for (Value arg : exit.args) {
            if (arg.op == Op.LOCAL) for (Value cell : cells) if (cell.memory() == arg) return true;
        }
        return false;
    }

    private void copyAsBranch(Value check) {
        Block passes = b.block();
        Block fails = b.coldBlock();
        b.branch(map(check.args[0]), passes, fails);
        if (b.tryEnter(fails)) {
            storeCellsFor(check);
            b.exit((int) check.imm, mapAll(Arrays.copyOfRange(check.args, 1, check.args.length)));
        }
        b.tryEnter(passes);
    }

    private void storeCellsFor(Value exit) {
        List<Value> handedOut = Arrays.asList(exit.args);
        for (int k = 0; k < contents.length; k++) {
            Value cell = cells.get(k);
            if (handedOut.contains(cell.memory()))
                b.store(cell.access(), map(cell.memory()), map(cell.index()), contents[k]);
        }
    }

    @Override
    protected void copyTerminator(Block old) {
        if (old.terminator().op == Op.EXIT) storeCellsFor(old.terminator());
        contentsAtEnd[old.id()] = contents;
        super.copyTerminator(old);
    }

    @Override
    protected Value[] extraArguments(Block from) {
        return contents;
    }
}
