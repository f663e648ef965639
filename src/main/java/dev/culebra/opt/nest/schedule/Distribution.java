package dev.culebra.opt.nest.schedule;

import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds where a loop's body can be cut, so that all iterations of one part run before any of the next. */
final class Distribution {
    private Distribution() {}

    /** Cuts a loop's body wherever the dependences allow. The parts may still {@link #sharedVariables share variables}. */
    static List<List<Statement>> finest(For loop, Domain around, NestContext context) {
        List<List<Statement>> parts = new ArrayList<>();
        int start = 0;
        for (int end = 1; end <= loop.body().size(); end++) {
            if (end < loop.body().size() && runsBackwards(loop, end, around, context)) continue;
            parts.add(loop.body().subList(start, end));
            start = end;
        }
        return parts;
    }

    /** Tells whether a loop can become three: before one of its statements, that statement, and after it. */
    static boolean canIsolate(For loop, int place, Domain around, NestContext context) {
        List<Statement> body = loop.body();
        List<List<Statement>> parts =
                List.of(body.subList(0, place), body.subList(place, place + 1), body.subList(place + 1, body.size()));
        return sharedVariables(loop, parts).isEmpty()
                && !runsBackwards(loop, place, around, context)
                && !runsBackwards(loop, place + 1, around, context);
    }

    /** Tells whether something after a cut must precede something before it, in a later iteration. */
    private static boolean runsBackwards(For loop, int cut, Domain around, NestContext context) {
        List<CellUse> before = CellUse.in(loop.withBody(loop.body().subList(0, cut)));
        List<CellUse> after =
                CellUse.in(loop.withBody(loop.body().subList(cut, loop.body().size())));
        return context.conflicts.inLaterIteration(after, before, loop, around);
    }

    /**
     * Lists the variables of an iteration's own that several parts use. One register no longer does for such a variable,
     * so it must be expanded into a buffer.
     */
    static Set<Cell> sharedVariables(For loop, List<List<Statement>> parts) {
        Set<Cell> shared = new LinkedHashSet<>();
        Set<Cell> earlier = new HashSet<>();
        for (List<Statement> part : parts) {
            List<Cell> own = new ArrayList<>();
            for (CellUse use : CellUse.in(part)) {
                boolean isOwn = use.cell().isVariable() && use.cell().mentions(loop.counter());
                // The pieces of an inner loop that was cut have the same variables, but pass nothing in them.
                for (int inner : use.domain().counters()) isOwn &= !use.cell().mentions(inner);
                if (isOwn) own.add(use.cell());
            }
            for (Cell cell : own) if (earlier.contains(cell)) shared.add(cell);
            earlier.addAll(own);
        }
        return shared;
    }
}
