package dev.culebra.opt.nest.schedule;

import dev.culebra.ir.Target;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.Cell.Motion;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.Computation;
import dev.culebra.opt.nest.model.Computation.Counted;
import dev.culebra.opt.nest.model.Conflicts;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Polyhedron;
import dev.culebra.opt.nest.model.Statement;
import dev.culebra.opt.nest.model.Statement.Assign;
import dev.culebra.opt.nest.model.Storage;
import dev.culebra.opt.nest.model.TreeCopier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tiles two loops of independent iterations, {@code i} and {@code j}, around a loop {@code k} that accumulates. Whatever
 * that computes from {@code i} and {@code k} alone, or from {@code j} and {@code k} alone, is <em>packed</em>: computed
 * into a buffer once for a tile, whichever way its source lies in memory.
 *
 * <pre>
 * for each block of i
 *     for i: what came before j
 *     for each block of j
 *         for i, j: what came before k, with its variables in buffers
 *         for each block of k
 *             pack
 *             for each register tile of i and j
 *                 for k: a few rows of i, each with j in lanes
 *         for i, j: what came after k
 *     for i: what came after j
 * </pre>
 *
 * A register tile touches nothing but buffers, which have room to spare. So at an edge, or on the diagonal of a triangle,
 * it just computes some elements that nothing reads. Each element is still accumulated in the order of {@code k}.
 */
final class Tiling {
    private static final int STRIPS = 2;
    private static final int MAX_ROWS = 8;
    private static final int CACHE_LINE = 64;
    /** The sizes in the options are for this many buffers, and shrink if there are more. */
    private static final int FEWEST_BUFFERS = 3;

    private final NestContext context;
    private final For rows;
    private final For columns;
    private final Domain around;

    /** These are the first iterations of a cache tile. */
    private final Affine top;

    private final Affine left;
    private final Affine front;

    private final List<Statement> beforeRow;
    private final List<Statement> afterRow;
    private final List<Statement> before = new ArrayList<>();
    private final List<Statement> after = new ArrayList<>();
    private final List<Computation> ofRows = new ArrayList<>();
    private final List<Computation> ofColumns = new ArrayList<>();

    private Tiling(For rows, int place, Domain around, NestContext context) {
        this.context = context;
        this.rows = rows;
        this.columns = (For) rows.body().get(place);
        beforeRow = rows.body().subList(0, place);
        afterRow = rows.body().subList(place + 1, rows.body().size());
        this.around = around;
        top = Affine.symbol(context.symbols.newCounter());
        left = Affine.symbol(context.symbols.newCounter());
        front = Affine.symbol(context.symbols.newCounter());
    }

    /** Tiles a loop with the two at some place in its body, or gives null. */
    static @Nullable For of(For rows, int place, Domain around, NestContext context) {
        For columns = (For) rows.body().get(place);
        For inner = columns.children().getFirst();
        boolean hasShape = columns.children().size() == 1
                && placeOfLoop(columns.body()) >= 0
                && Interchange.canProject(rows, columns)
                && !Affine.anyMentions(inner.bounds(), rows.counter())
                && !Affine.anyMentions(inner.bounds(), columns.counter())
                && !new InstructionMix(inner.body()).hasWhen;
        Tiling tiling = hasShape ? new Tiling(rows, place, around, context) : null;
        return tiling != null && tiling.isLegal() ? tiling.tile(inner) : null;
    }

    /** Only what follows {@code k} may depend on an earlier {@code j}, and only what stands around {@code j} on an earlier {@code i}. */
    private boolean isLegal() {
        Conflicts conflicts = context.conflicts;
        List<CellUse> early = CellUse.in(columns.withBody(columns.body().subList(0, placeOfLoop(columns.body()) + 1)));
        List<CellUse> middle = CellUse.in(rows.withBody(List.of(columns)));
        return !conflicts.inOtherIteration(early, CellUse.in(columns), columns, around.inside(rows))
                && !conflicts.inOtherIteration(middle, CellUse.in(rows), rows, around)
                && !conflicts.inLaterIteration(
                        CellUse.in(rows.withBody(afterRow)), CellUse.in(rows.withBody(beforeRow)), rows, around);
    }

    private static int placeOfLoop(List<Statement> statements) {
        for (int k = 0; k < statements.size(); k++) if (statements.get(k) instanceof For) return k;
        return -1;
    }

    private @Nullable For tile(For original) {
        Polyhedron plane = Polyhedron.ALL.with(rows.bounds()).with(columns.bounds());
        For allRows = Interchange.bounded(rows, plane.without(columns.counter()));
        For allColumns = Interchange.bounded(columns, plane.without(rows.counter()));
        if (allRows == null || allColumns == null || Interchange.bounded(rows, plane) == null) return null;
        List<Affine> assumptions = assumptions(plane, List.of(allRows, allColumns, original));
        For inner = separate(original);
        if (assumptions == null || !findOperands(inner)) return null;
        Layout layout = new Layout(inner);
        if (!layout.isPossible || layout.bytes > context.room) return null;

        For tileRows = allRows.withBounds(allRows.bounds(), For.block(rows.counter(), top, layout.height));
        List<Affine> columnBlock = For.block(columns.counter(), left, layout.width);
        For tileColumns = allColumns.withBounds(allColumns.bounds(), columnBlock);
        For tileDepth = inner.withBounds(For.block(inner.counter(), front, layout.depth), inner.upperBounds());
        For ownColumns = columns.withBounds(columns.bounds(), columnBlock);
        Polyhedron band = plane.with(tileRows.bounds());

        For registerTiles = registerTiles(layout, tileDepth, band.with(columnBlock));
        For columnsOfBand = Interchange.bounded(columns, band.without(rows.counter()));
        if (registerTiles == null || columnsOfBand == null) return null;
        List<Statement> block = new ArrayList<>();
        for (Computation operand : ofRows) block.add(pack(operand, layout, tileRows, tileDepth));
        for (Computation operand : ofColumns) block.add(pack(operand, layout, tileDepth, tileColumns));
        block.add(registerTiles);
        List<Statement> tile = List.of(
                tileRows.withBody(List.of(ownColumns.withBody(TreeCopier.withCells(before, layout.variables)))),
                stepping(inner, front, layout.depth, block),
                tileRows.withBody(List.of(ownColumns.withBody(TreeCopier.withCells(after, layout.variables)))));

        For ownRows = rows.withBounds(For.block(rows.counter(), top, layout.height), rows.upperBounds());
        List<Statement> whole = new ArrayList<>(List.of(stepping(columnsOfBand, left, layout.width, tile)));
        if (!beforeRow.isEmpty()) whole.addFirst(ownRows.withBody(beforeRow));
        if (!afterRow.isEmpty()) whole.add(ownRows.withBody(afterRow));

        context.room -= layout.bytes;
        context.assumptions.addAll(assumptions);
        for (For loop : List.of(rows, columns, inner))
            context.record(loop, Technique.TILE, loop == columns ? layout.lanes : 1);
        return stepping(rows, top, layout.height, TreeCopier.withCells(whole, layout.rowVariables));
    }

    /**
     * Gives what must hold for tiles to pay, and for each packed operand to be one that the program computes too. Gives
     * null if that cannot be tested before the nest.
     */
    private @Nullable List<Affine> assumptions(Polyhedron plane, List<For> loops) {
        List<Affine> conditions = new ArrayList<>(plane.without(rows.counter()).without(columns.counter()).constraints);
        for (For loop : loops) conditions.addAll(loop.runsAtLeast(context.options.minTiled()));
        List<Affine> open = new ArrayList<>();
        for (Affine condition : conditions) {
            if (around.points().implies(condition)) continue;
            if (condition.isConstant() || !context.symbols.isInvariant(condition)) return null;
            open.add(condition);
        }
        return open;
    }

    /** Gives the inner loop with its fixed cells promoted, and collects what then comes before and after it. */
    private For separate(For inner) {
        List<Statement> body = new ArrayList<>(columns.body());
        int place = placeOfLoop(body);
        body.remove(place);
        Promotion promotion = Promotion.acrossLoop(inner, around.inside(rows).inside(columns), context);
        for (Cell cell : List.copyOf(promotion.variables.keySet())) {
            boolean isOperand = !cell.mentions(rows.counter()) || !cell.mentions(columns.counter());
            if (isOperand) promotion.variables.remove(cell);
        }
        body.addAll(place, promotion.result());
        place = placeOfLoop(body);
        before.addAll(body.subList(0, place));
        after.addAll(body.subList(place + 1, body.size()));
        return (For) body.get(place);
    }

    /** Finds the largest parts of the inner loop's work that do not vary with both outer loops. Tells whether each has one. */
    private boolean findOperands(For inner) {
        findOperands(inner.body(), new IdentityHashMap<>());
        return !ofRows.isEmpty() && !ofColumns.isEmpty();
    }

    private void findOperands(List<Statement> statements, Map<Computation, Boolean> seen) {
        for (Statement statement : statements) {
            List<Computation> parts = CellUse.computedBy(statement);
            if (!parts.isEmpty()) findOperands(parts.getLast(), seen);
            for (List<Statement> body : statement.bodies()) findOperands(body, seen);
        }
    }

    private void findOperands(Computation part, Map<Computation, Boolean> seen) {
        if (seen.put(part, true) != null) return;
        boolean byRow = variesWith(part, rows);
        boolean byColumn = variesWith(part, columns);
        if (byRow != byColumn && !part.type().isBool() && isSafeAhead(part)) (byRow ? ofRows : ofColumns).add(part);
        else for (Computation operand : part.operands()) findOperands(operand, seen);
    }

    private static boolean variesWith(Computation whole, For loop) {
        for (Computation part : whole.parts()) {
            if (part instanceof Cell cell && cell.mentions(loop.counter())) return true;
            if (part instanceof Counted counted && counted.form().mentions(loop.counter())) return true;
        }
        return false;
    }

    /** A division may stand behind a test of its divisor, which packing would leave behind. */
    private static boolean isSafeAhead(Computation whole) {
        for (Computation part : whole.parts()) {
            if (part instanceof Computation.Applied applied && applied.op().trapsOnZero(applied.type())) return false;
        }
        return true;
    }

    /** The sizes of the tiles, their buffers, and the inner loop's body in terms of those. */
    private final class Layout {
        final Map<Cell, Cell> variables = new HashMap<>();
        final Map<Cell, Cell> rowVariables = new HashMap<>();
        final IdentityHashMap<Computation, Computation> packed = new IdentityHashMap<>();
        final List<Statement> body;
        final int lanes;
        final int registerRows;
        final int registerColumns;
        final int height;
        final int width;
        final int depth;
        boolean isPossible = true;
        int bytes;

        Layout(For inner) {
            NestOptions options = context.options;
            Set<Cell> shared = Distribution.sharedVariables(columns, List.of(before, List.of(inner), after));
            lanes = new InstructionMix(inner.body()).lanes(options.target());
            registerColumns = STRIPS * lanes;
            registerRows = rowsThatFit(inner, options.target());
            int buffers = shared.size() + ofRows.size() + ofColumns.size();
            double scale = Math.sqrt((double) FEWEST_BUFFERS / Math.max(buffers, FEWEST_BUFFERS));
            height = roundUp((int) (scale * options.tileRows()), registerRows);
            width = roundUp((int) (scale * options.tileColumns()), registerColumns);
            depth = (int) Math.ceil(scale * options.tileDepth());
            Affine row = Affine.symbol(rows.counter()).minus(top);
            Affine column = Affine.symbol(columns.counter()).minus(left);
            Affine layer = Affine.symbol(inner.counter()).minus(front);
            int allRows = height + registerRows;
            int allColumns = width + registerColumns;
            for (Cell variable : shared) {
                if (variable.type().isBool()) isPossible = false;
                else variables.put(variable, newCell(variable, allRows, allColumns, row, column));
            }
            for (Cell variable : Distribution.sharedVariables(rows, List.of(beforeRow, List.of(columns), afterRow))) {
                if (variable.type().isBool()) isPossible = false;
                else rowVariables.put(variable, newCell(variable, 1, height, Affine.of(0), row));
            }
            for (Computation operand : ofRows) packed.put(operand, newCell(operand, allRows, depth, row, layer));
            for (Computation operand : ofColumns)
                packed.put(operand, newCell(operand, depth, allColumns, layer, column));
            body = TreeCopier.withCells(TreeCopier.withParts(inner.body(), packed), variables);
            isPossible &= new InstructionMix(body).suitsLanes;
            for (CellUse use : CellUse.in(body)) {
                Cell cell = use.cell();
                boolean isOfTile = cell.mentions(rows.counter()) || cell.mentions(columns.counter());
                if (isOfTile ? cell.storage().memory != null : use.isWrite()) isPossible = false;
            }
        }

        /** Each row needs registers for what it accumulates. The rest hold the columns' operands, a row's, and a product. */
        private int rowsThatFit(For inner, Target target) {
            int accumulators = 0;
            List<Cell> seen = new ArrayList<>();
            for (CellUse use : CellUse.in(inner)) {
                if (!use.cell().isVariable() || use.cell().mentions(inner.counter()) || seen.contains(use.cell()))
                    continue;
                seen.add(use.cell());
                accumulators++;
            }
            int free = target.vectorRegisters() - STRIPS * ofColumns.size() - ofRows.size() - 1;
            return Math.clamp(free / (STRIPS * Math.max(accumulators, 1)), 2, MAX_ROWS);
        }

        /** Makes a buffer whose rows are an odd number of cache lines apart, so that a column falls into all cache sets. */
        private Cell newCell(Computation content, int rowCount, int columnCount, Affine row, Affine column) {
            int elementBytes = content.type().kind.bits / Byte.SIZE;
            int lines = Math.ceilDiv(columnCount * elementBytes, CACHE_LINE) | 1;
            bytes += rowCount * lines * CACHE_LINE;
            return Cell.inBuffer(
                    Storage.buffer(content.type(), rowCount, lines * CACHE_LINE / elementBytes), row, column);
        }

        private static int roundUp(int size, int unit) {
            return Math.ceilDiv(Math.max(size, 1), unit) * unit;
        }
    }

    /** Gives the loops that pack an operand. If its source runs along the outer one, they transpose it a vector at a time. */
    private For pack(Computation operand, Layout layout, For outer, For inner) {
        List<Statement> copy = List.of(new Assign((Cell) Objects.requireNonNull(layout.packed.get(operand)), operand));
        InstructionMix mix = new InstructionMix(copy);
        boolean isAcross = false;
        for (CellUse use : CellUse.in(copy)) isAcross |= use.cell().motionIn(inner.counter()) == Motion.FAR;
        For transposing = null;
        if (isAcross && mix.suitsLanes) {
            For swapped = inner.withBody(List.of(outer.withBody(copy)));
            int lanes = mix.lanes(context.options.target());
            transposing = new Jam(swapped, STRIPS * lanes, around, context).inLanes(lanes);
        }
        return transposing != null
                ? transposing
                : outer.withBody(List.of(inner.withBody(copy))).tuned();
    }

    /** Gives the loops over the register tiles that hold any of some points. */
    private @Nullable For registerTiles(Layout layout, For tileDepth, Polyhedron points) {
        Affine firstRow = Affine.symbol(context.symbols.newCounter());
        Affine firstColumn = Affine.symbol(context.symbols.newCounter());
        List<Affine> lanes = For.block(columns.counter(), firstColumn, layout.registerColumns);
        For panels = Interchange.bounded(columns, points.without(rows.counter()));
        For rowsOfPanel = Interchange.bounded(rows, points.with(lanes).without(columns.counter()));
        if (panels == null || rowsOfPanel == null) return null;
        For depth = tileDepth.withBody(Jam.copies(layout.body, rows.counter(), firstRow, layout.registerRows));
        For tile = columns.withBounds(lanes).withBody(List.of(depth)).inLanes(layout.registerColumns, layout.lanes);
        For panel = stepping(rowsOfPanel, firstRow, layout.registerRows, List.of(tile));
        return stepping(panels, firstColumn, layout.registerColumns, List.of(panel));
    }

    /** Gives a loop over the same range as another, in blocks that need not be whole. */
    private static For stepping(For range, Affine counter, int size, List<Statement> body) {
        return range.inBlocks(counter.symbolCount() - 1, size, body, List.of());
    }
}
