package dev.culebra.opt.nest.schedule;

import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.For.Pacing;
import dev.culebra.opt.nest.model.Statement;
import dev.culebra.opt.nest.model.Statement.When;
import dev.culebra.opt.nest.model.Storage;
import dev.culebra.opt.nest.model.TreeCopier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs a block of a loop's iterations side by side through the loops inside it: as copies of their bodies
 * (unroll-and-jam), or as the lanes of vectors. Each iteration keeps the order of its own arithmetic.
 *
 * <p>An inner loop whose range differs within the block is first cut into the part that all iterations share, and a head
 * and a tail. The body is then distributed into <em>stages</em>, and a stage that cannot run side by side runs in order:
 *
 * <pre>
 * for (i...) {                                  for (b...; b += 4) {
 *     s = y[i];                                     for (i = b; i &lt; b + 4; i++) s[i - b] = y[i];
 *     for (k = 0; k &lt; i; k++)           ==&gt;         for (k = 0; k &lt; b; k++) { s[0] -= ...; s[1] -= ...; ... }
 *         s -= a[i][k] * x[k];                      for (i = b; i &lt; b + 4; i++) {
 *     x[i] = s / a[i][i];                               for (k = b; k &lt; i; k++) s[i - b] -= ...;
 * }                                                     x[i] = s[i - b] / a[i][i];
 * </pre>
 */
final class Jam {
    private record Stretch(List<Statement> body, boolean isJammed) {}

    /** A stage without loops is unrolled if it has at most this many operations. */
    private static final int MAX_UNROLLED = 8;

    private final NestContext context;
    private final For loop;
    private final int size;
    /** This is the first iteration of a block. */
    private final Affine first;

    private final For blocks;
    private final Domain inBlock;
    /** This is the loop over a whole block. */
    private final For whole;
    /** This is the loop over a block that the end of the range may cut short. */
    private final For any;

    private int margin;

    Jam(For loop, int size, Domain around, NestContext context) {
        this.context = context;
        this.loop = loop;
        this.size = size;
        int counter = context.symbols.newCounter();
        first = Affine.symbol(counter);
        blocks = loop.inBlocks(counter, size, List.of(), List.of());
        inBlock = around.inside(blocks);
        whole = loop.withBounds(For.block(loop.counter(), first, size));
        any = whole.withBounds(whole.bounds(), loop.upperBounds());
    }

    /** Makes heads and tails longer by some iterations, which may take a dependence out of the shared part. */
    Jam withMargin(int iterations) {
        margin = iterations;
        return this;
    }

    /** Gives the loop over blocks, given what it does for a whole one and for what is left. */
    For blocks(List<Statement> body, List<Statement> rest) {
        return (For) blocks.withBodies(List.of(body, rest));
    }

    /** Gives the original loop over the last block. */
    For remainder() {
        return any;
    }

    Domain aroundRemainder() {
        return inBlock;
    }

    /** Gives the body once for each iteration of a block. */
    List<Statement> copies(List<Statement> body) {
        return copies(body, loop.counter(), first, size);
    }

    static List<Statement> copies(List<Statement> body, int counter, Affine first, int count) {
        List<Statement> copies = new ArrayList<>();
        for (int k = 0; k < count; k++) copies.addAll(TreeCopier.withCounter(body, counter, first.plus(k)));
        return copies;
    }

    /** Gives a whole block as lanes, which the caller has shown to be independent. */
    For wholeInLanes(int lanes) {
        return whole.inLanes(size, lanes);
    }

    /** Jams the loop as lanes. Gives null unless some inner loop then runs in them. */
    @Nullable
    For inLanes(int lanes) {
        List<Stretch> stages = new ArrayList<>();
        for (List<Statement> part : distribute(loop.body(), inBlock)) {
            boolean isJammed = fitsLanes(part);
            boolean joins = !stages.isEmpty() && stages.getLast().isJammed == isJammed;
            List<Statement> joined = joins ? concat(stages.getLast().body, part) : part;
            if (joins && (!isJammed || fitsLanes(joined))) stages.set(stages.size() - 1, new Stretch(joined, isJammed));
            else stages.add(new Stretch(part, isJammed));
        }
        List<Statement> body = new ArrayList<>();
        List<Statement> rest = new ArrayList<>();
        for (Stretch stage : expand(stages)) {
            For run = stage.isJammed
                    ? whole.withBody(stage.body).inLanes(size, lanes)
                    : whole.withBody(stage.body).tuned();
            body.add(run);
            rest.add(run.withBounds(any.bounds()));
        }
        return body.isEmpty() ? null : blocks(body, rest);
    }

    private boolean fitsLanes(List<Statement> part) {
        for (CellUse use : CellUse.in(part)) if (use.isWrite() && !use.cell().mentions(loop.counter())) return false;
        return new InstructionMix(part).suitsLanes
                && flowsAlike(part)
                && !context.conflicts.isCarriedBy(any.withBody(part), inBlock);
    }

    /** Tells whether all iterations of the block go through the same loops. */
    private boolean flowsAlike(List<Statement> statements) {
        for (Statement statement : statements) {
            if (statement instanceof For inner && Affine.anyMentions(inner.bounds(), loop.counter())) return false;
            if (statement instanceof When when && when.condition().mentions(loop.counter())) return false;
            for (List<Statement> body : statement.bodies()) {
                if (!flowsAlike(body) || (statement instanceof Statement.If && new InstructionMix(body).hasLoop))
                    return false;
            }
        }
        return true;
    }

    /**
     * Jams the loop as copies, into the inner loops that have some counters. Gives null unless there is such a loop.
     *
     * @param skew by how many of its iterations each copy of an inner loop lags behind the one before
     */
    @Nullable
    For asCopies(List<Integer> wanted, int skew) {
        List<Statement> skewed = new ArrayList<>();
        Affine lag = Affine.symbol(loop.counter()).minus(first).times(skew);
        for (Statement statement : loop.body()) {
            if (statement instanceof For inner && wanted.contains(inner.counter())) {
                Affine own = Affine.symbol(inner.counter()).minus(lag);
                skewed.addAll(TreeCopier.withCounter(List.of(inner), inner.counter(), own));
            } else {
                skewed.add(statement);
            }
        }
        List<Statement> body = jamCopies(skewed, wanted, inBlock);
        return body.isEmpty() ? null : blocks(body, List.of(any.tuned()));
    }

    /** Gives statements for a whole block, or none if no wanted innermost loop among them can be jammed. */
    private List<Statement> jamCopies(List<Statement> statements, List<Integer> wanted, Domain around) {
        List<Stretch> stages = new ArrayList<>();
        for (List<Statement> part : distribute(statements, around)) {
            boolean isJammed = part.size() == 1
                    && part.getFirst() instanceof For inner
                    && wanted.contains(inner.counter())
                    && inner.pacing() == Pacing.PLAIN
                    && !context.conflicts.preventInterchange(any.withBody(part), inner, around);
            boolean joins = !isJammed && !stages.isEmpty() && !stages.getLast().isJammed;
            stages.add(new Stretch(joins ? concat(stages.removeLast().body, part) : part, isJammed));
        }
        List<Statement> body = new ArrayList<>();
        for (Stretch stage : expand(stages)) {
            InstructionMix mix = new InstructionMix(stage.body);
            if (stage.isJammed && stage.body.getFirst() instanceof For inner) {
                List<Statement> inside = inner.height() == 1
                        ? copies(inner.body())
                        : jamCopies(inner.body(), wanted, around.inside(inner));
                if (inside.isEmpty()) return inside;
                // Several sums side by side have no latency left for the vectoriser to hide.
                body.add(accumulates(inner) ? inner.withBody(inside).tuned() : inner.withBody(inside));
            } else if (mix.isStraight() && mix.operations <= MAX_UNROLLED && mix.suitsLanes) {
                body.addAll(copies(stage.body));
            } else {
                body.add(mix.hasLoop ? whole.withBody(stage.body).tuned() : whole.withBody(stage.body));
            }
        }
        return body;
    }

    private static boolean accumulates(For inner) {
        for (CellUse use : CellUse.in(inner)) if (use.isWrite() && !use.cell().mentions(inner.counter())) return true;
        return false;
    }

    private List<List<Statement>> distribute(List<Statement> body, Domain around) {
        List<Statement> cut = new ArrayList<>();
        for (Statement statement : body) {
            if (statement instanceof For inner) cut.addAll(aroundSharedPart(inner, around));
            else cut.add(statement);
        }
        return Distribution.finest(any.withBody(cut), around, context);
    }

    /** Cuts an inner loop into heads, the range that every iteration of the block has, and tails. */
    private List<For> aroundSharedPart(For inner, Domain around) {
        List<For> heads = new ArrayList<>();
        List<For> tails = new ArrayList<>();
        List<Affine> shared = new ArrayList<>();
        For rest = inner;
        for (Affine bound : inner.bounds()) {
            long slope = bound.coefficient(loop.counter());
            Affine strictest = bound.substitute(loop.counter(), slope > 0 ? first : first.plus(size - 1));
            if (slope != 0) strictest = strictest.plus(-margin);
            shared.add(strictest);
            if (slope == 0) continue;
            For edge = rest.withBounds(rest.bounds(), List.of(strictest.negation()))
                    .tuned();
            edge = Simplifier.withNeededBounds(edge, around.inside(any));
            if (bound.coefficient(inner.counter()) > 0) heads.add(edge);
            else tails.addFirst(edge);
            rest = rest.withBounds(rest.bounds(), List.of(strictest));
        }
        heads.add(inner.withBounds(shared));
        heads.addAll(tails);
        return heads;
    }

    /** Moves the variables that pass from stage to stage into buffers. Gives no stages if jamming is futile or impossible. */
    private List<Stretch> expand(List<Stretch> stages) {
        List<List<Statement>> parts = new ArrayList<>();
        boolean jamsLoop = false;
        for (Stretch stage : stages) {
            parts.add(stage.body);
            jamsLoop |= stage.isJammed && new InstructionMix(stage.body).hasLoop;
        }
        if (!jamsLoop) return List.of();
        Map<Cell, Cell> buffers = new HashMap<>();
        for (Cell variable : Distribution.sharedVariables(loop, parts)) {
            if (variable.type().isBool()) return List.of();
            Affine place = Affine.symbol(loop.counter()).minus(first);
            buffers.put(variable, Cell.inBuffer(Storage.buffer(variable.type(), size), place));
        }
        List<Stretch> expanded = new ArrayList<>();
        for (Stretch stage : stages)
            expanded.add(new Stretch(TreeCopier.withCells(stage.body, buffers), stage.isJammed));
        return List.copyOf(expanded);
    }

    private static List<Statement> concat(List<Statement> first, List<Statement> second) {
        List<Statement> both = new ArrayList<>(first);
        both.addAll(second);
        return both;
    }
}
