package dev.culebra.opt.nest;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Target;
import dev.culebra.opt.nest.schedule.Change;
import dev.culebra.opt.nest.schedule.NestOptions;
import dev.culebra.opt.nest.schedule.Technique;
import java.util.ArrayList;
import java.util.List;

/**
 * Restructures nests of counted loops over arrays. A {@link NestReader} turns a nest into a tree with affine subscripts, the
 * scheduler transforms that, and a {@link NestEmitter} writes the result behind a {@link NestGuard}. This class also runs the two
 * transformations of single loops that need no dependence test: the {@link Peeler} and the {@link StrideVersioner}.
 */
public final class NestOptimizer {
    /** Peeling may copy this many of a function's instructions, and so may versions for unit strides. */
    private static final int BUDGET = 600;

    /** This lists what was done to each loop. */
    public final List<Change> changes = new ArrayList<>();

    /** This lists the loops of the source that now have more than one copy. */
    public final List<Loop> copied = new ArrayList<>();

    private final NestOptions options;

    public NestOptimizer(Target target, boolean reordersSums) {
        this(NestOptions.of(target, reordersSums));
    }

    NestOptimizer(NestOptions options) {
        this.options = options;
    }

    /** Gives the same program if there is nothing to do. */
    public Program run(Program program) {
        List<Function> bodies = new ArrayList<>();
        for (Function function : program.functions) bodies.add(function.isPure ? function : run(function, program));
        return bodies.equals(program.functions) ? program : new Program(bodies, program.slots);
    }

    private Function run(Function source, Program program) {
        if (source.loops().isEmpty()) return source;
        List<List<Block>> peeled = choose(source, Technique.PEEL);
        Function function = peeled.isEmpty() ? source : Peeler.run(source, peeled);
        NestFinder finder = new NestFinder(function);
        if (finder.findsAny()) function = transform(function, finder, recurses(program));
        List<List<Block>> versioned = choose(function, Technique.UNIT_STRIDE);
        return versioned.isEmpty() ? function : StrideVersioner.run(function, versioned);
    }

    /** Chooses the small innermost loops to peel, or to give a version for unit strides. */
    private List<List<Block>> choose(Function function, Technique technique) {
        List<List<Block>> chosen = new ArrayList<>();
        int total = 0;
        for (Loop loop : function.loops()) {
            Block header = loop.header;
            if (!loop.children().isEmpty()
                    || header.isCold()
                    || !NestFinder.isAsWritten(loop)
                    || total + loop.size() > BUDGET) continue;
            if (header.terminator().op != Op.BRANCH
                    || loop.contains(header.successors()[0]) == loop.contains(header.successors()[1])) continue;
            if (technique == Technique.PEEL
                    ? !Peeler.hasTrailingIndex(loop)
                    : StrideVersioner.stridesOf(loop).isEmpty()) continue;
            total += loop.size();
            chosen.add(loop.blocks());
            copied.add(loop);
            changes.add(new Change(header.position(), technique, 1));
        }
        return chosen;
    }

    /** A recursion is promised all of the stack, so its program gets no cache tiles. */
    private static boolean recurses(Program program) {
        for (Function function : program.functions) if (!function.isPure && program.isCalled(function)) return true;
        return false;
    }

    private Function transform(Function function, NestFinder finder, boolean mayRecurse) {
        NestCopier copier = new NestCopier(function, finder, options, mayRecurse);
        Function result = copier.run();
        changes.addAll(copier.changes);
        for (Loop loop : function.loops())
            for (Loop nest : copier.nests) if (nest.contains(loop.header)) copied.add(loop);
        return copier.nests.isEmpty() ? function : result;
    }
}
