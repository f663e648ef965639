package dev.culebra.opt.nest;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.Statement;
import dev.culebra.opt.nest.schedule.Change;
import dev.culebra.opt.nest.schedule.NestContext;
import dev.culebra.opt.nest.schedule.NestOptions;
import dev.culebra.opt.nest.schedule.NestScheduler;
import dev.culebra.opt.nest.schedule.Technique;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Puts a transformed nest in front of each nest that gains from one. The original stays, and is the only way out:
 *
 * <pre>
 * if (guard) { the transformed nest; i = n; }
 * for (; i &lt; n; i++) the original body
 * </pre>
 */
final class NestCopier extends Copier {
    /** The nests of one function that are read may have this many instructions in all. */
    private static final int BUDGET = 4000;

    /** The cache tiles of a nest may take this much of the stack, which has 8 MB. Those of a function may take thrice that. */
    private static final int MAX_TILE_BYTES = 1800 << 10;

    final List<Change> changes = new ArrayList<>();
    final List<Loop> nests = new ArrayList<>();

    private final NestFinder finder;
    private final NestOptions options;
    private final boolean mayRecurse;
    private final StackBuffers buffers = new StackBuffers(b);
    private @Nullable Loop lastRead;
    private int spent;

    NestCopier(Function source, NestFinder finder, NestOptions options, boolean mayRecurse) {
        super(source);
        this.finder = finder;
        this.options = options;
        this.mayRecurse = mayRecurse;
    }

    @Override
    protected void enterLoop(Block header) {
        Loop loop = Objects.requireNonNull(header.loop());
        boolean isNew = lastRead == null || !lastRead.contains(header);
        Invariants invariants = isNew && spent < BUDGET ? finder.invariantsIfPromising(loop) : null;
        if (invariants != null) {
            spent += loop.size();
            try {
                transform(loop, new NestReader(loop, usage, invariants), invariants);
            } catch (Obstacle _) {
                // The loops inside get their turn.
            }
        }
        if (b.isOpen()) super.enterLoop(header);
    }

    private void transform(Loop loop, NestReader nest, Invariants invariants) {
        lastRead = loop;
        int room = mayRecurse || buffers.bytes() > 2 * MAX_TILE_BYTES ? 0 : MAX_TILE_BYTES;
        NestContext context = new NestContext(nest.symbols, options, loop.parent() != null, room);
        List<Statement> scheduled = NestScheduler.run(nest.statements, context);
        if (invariants.hasStuckLoad()) context.changes.add(new Change(loop.header.position(), Technique.PROMOTE, 1));
        if (context.changes.isEmpty()) return;
        for (Affine assumption : context.assumptions) nest.guard.requireConstraint(assumption, Domain.OUTSIDE);

        Value[] carried = carriedBy(loop.header);
        Block original = b.block();
        FormEmitter forms = new FormEmitter(nest.symbols, this, b);
        b.at(loop.header.position());
        if (nest.guard.emit(this, b, forms, original, mapAll(carried))) {
            buffers.startNest();
            ComputationEmitter values = new ComputationEmitter(b, this, forms, buffers);
            new NestEmitter(b, forms, values).emit(scheduled);
            b.jump(original, finalValues(carried, nest, forms, values.known));
            changes.addAll(context.changes);
            nests.add(loop);
        }
        bindAll(carried, b.enter(original));
    }

    private Value[] finalValues(Value[] carried, NestReader nest, FormEmitter forms, KnownValues known) {
        Value iterations = b.op(Op.MAX, b.op(Op.SUB, forms.end(nest.range), forms.first(nest.range)), 0);
        Value[] result = new Value[carried.length];
        for (int k = 0; k < result.length; k++) {
            Cell variable = nest.variableOf(carried[k]);
            result[k] = variable != null
                    ? known.of(variable.storage())[0]
                    : Objects.requireNonNull(InductionVariable.of(carried[k])).after(b, iterations, this);
        }
        return result;
    }
}
