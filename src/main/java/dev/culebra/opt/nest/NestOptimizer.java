package dev.culebra.opt.nest;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.schedule.Change;
import dev.culebra.opt.nest.schedule.NestOptions;
import dev.culebra.opt.nest.schedule.Technique;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Restructures nests of counted loops over arrays. A {@link NestReader} turns a nest into a tree with affine subscripts, the
 * scheduler transforms that, and a {@link NestEmitter} writes the result behind a {@link NestGuard}. This class finds
 * out, quickly and without loading those, whether a function has a loop that is worth their time. It also runs the two
 * transformations of single loops that need no dependence test: the {@link Peeler} and the {@link StrideVersioner}.
 */
public final class NestOptimizer {
    private static final int MAX_SIZE = 600;
    private static final int MAX_DEPTH = 6;
    /** The vectoriser can give each lane its own copy of a local array up to this size, if it finds the loops as they were. */
    private static final int MAX_SCRATCH_BYTES = 2048;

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
        Usage usage = new Usage(function);
        boolean isPromising = false;
        for (Loop loop : function.loops()) isPromising = isPromising || invariantsIfPromising(loop, usage) != null;
        if (isPromising) function = transform(function, recurses(program));
        List<List<Block>> versioned = choose(function, Technique.UNIT_STRIDE);
        return versioned.isEmpty() ? function : StrideVersioner.run(function, versioned);
    }

    /** Chooses the small innermost loops to peel, or to give a version for unit strides. */
    private List<List<Block>> choose(Function function, Technique technique) {
        List<List<Block>> chosen = new ArrayList<>();
        int total = 0;
        for (Loop loop : function.loops()) {
            Block header = loop.header;
            if (!loop.children().isEmpty() || header.isCold() || !isAsWritten(loop) || total + loop.size() > MAX_SIZE)
                continue;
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

    private static boolean isAsWritten(Loop loop) {
        return loop.header.role() == Block.Role.PLAIN || loop.header.role() == Block.Role.RANGE;
    }

    /** A recursion is promised all of the stack, so its program gets no cache tiles. */
    private static boolean recurses(Program program) {
        for (Function function : program.functions) if (!function.isPure && program.isCalled(function)) return true;
        return false;
    }

    private Function transform(Function function, boolean mayRecurse) {
        NestCopier copier = new NestCopier(function, options, mayRecurse);
        Function result = copier.run();
        changes.addAll(copier.changes);
        for (Loop loop : function.loops())
            for (Loop nest : copier.nests) if (nest.contains(loop.header)) copied.add(loop);
        return copier.nests.isEmpty() ? function : result;
    }

    /** Gives null unless a loop has the shape of a nest, and has inner loops or something to hoist or to split at. */
    static @Nullable Invariants invariantsIfPromising(Loop loop, Usage usage) {
        if (loop.header.isCold()
                || loop.blocks().size() > MAX_SIZE
                || loop.size() > MAX_SIZE
                || !isRegular(loop, usage)) return null;
        Invariants invariants = new Invariants(loop, usage);
        // Without a store inside it, a loop around this one may yet be vectorised whole.
        if (invariants.stores.isEmpty()
                && (loop.parent() != null || loop.children().isEmpty())) return null;
        if (!loop.children().isEmpty()) return invariants;
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                if (value.op == Op.LOAD && invariants.contains(value.index()) && invariants.mayBeOverwritten(value))
                    return invariants;
            }
            if (block == loop.header || block.terminator().op != Op.BRANCH) continue;
            Value[] compared = block.terminator().args[0].args;
            if (compared.length == 2 && compared[0].type == Type.I32 && comparesCounter(compared, loop, invariants))
                return invariants;
        }
        return null;
    }

    private static boolean comparesCounter(Value[] sides, Loop loop, Invariants invariants) {
        if (invariants.contains(sides[0]) == invariants.contains(sides[1])) return false;
        Value moving = sides[invariants.contains(sides[0]) ? 1 : 0];
        while (moving.op == Op.ADD || moving.op == Op.SUB)
            moving = moving.args[invariants.contains(moving.args[0]) ? 1 : 0];
        return moving.op == Op.PARAM && moving.block == loop.header;
    }

    /** Tells whether each loop is left only from its header, and nothing but a store or a check has an effect. */
    private static boolean isRegular(Loop nest, Usage usage) {
        for (Block block : nest.blocks()) {
            Loop loop = block.loop();
            if (loop == null || loop.depth() - nest.depth() >= MAX_DEPTH || block.terminator().op == Op.SWITCH)
                return false;
            if (block == loop.header) {
                if (!isAsWritten(loop)
                        || loop.exits().size() != 1
                        || loop.exits().getFirst().dominator() != block) return false;
                if (loop != nest && loop.exits().getFirst().loop() != loop.parent()) return false;
            }
            for (Value value : block.body()) {
                if (value.type.isVector() || (value.hasEffect() && value.op != Op.STORE && value.op != Op.CHECK))
                    return false;
                if (value.op == Op.STORE && (value.data().type.isVector() || isScratch(value, usage))) return false;
            }
        }
        return true;
    }

    /** Tells whether a store is to a small local array that only one nest uses, and so makes in each of its iterations. */
    private static boolean isScratch(Value store, Usage usage) {
        Value local = store.memory();
        Loop outermost = store.block.loop();
        if (local.op != Op.LOCAL || local.imm > MAX_SCRATCH_BYTES || outermost == null) return false;
        for (Loop loop = outermost; loop != null; loop = loop.parent()) outermost = loop;
        int uses = 0;
        for (Block block : outermost.blocks()) {
            for (Value value : block.body())
                if (value.isAccess() && value.memory() == local && usage.isLive(value)) uses++;
        }
        return uses + usage.exitsWith(local).size() >= usage.count(local);
    }
}
