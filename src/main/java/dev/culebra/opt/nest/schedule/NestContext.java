package dev.culebra.opt.nest.schedule;

import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Conflicts;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Symbols;
import java.util.ArrayList;
import java.util.List;

/** What the transformations of one nest share, and what they leave for its guard and its report. */
public final class NestContext {
    /** The transformed nest may run only if these constraints on invariants hold. */
    public final List<Affine> assumptions = new ArrayList<>();

    /** This lists the changes that make the nest worth emitting anew. */
    public final List<Change> changes = new ArrayList<>();

    final Symbols symbols;
    final Conflicts conflicts;
    final NestOptions options;
    /** Whether the nest stands in a loop that is no part of it. */
    final boolean isInLoop;
    /** Cache tiles may take this much more of the stack, in bytes. */
    int room;

    public NestContext(Symbols symbols, NestOptions options, boolean isInLoop, int room) {
        this.symbols = symbols;
        this.conflicts = new Conflicts(symbols);
        this.options = options;
        this.isInLoop = isInLoop;
        this.room = room;
    }

    void record(For loop, Technique technique) {
        record(loop, technique, 1);
    }

    void record(For loop, Technique technique, int lanes) {
        changes.add(new Change(loop.position(), technique, lanes));
    }
}
