package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.range.RangeOperation;
import dev.culebra.staging.StripSizer;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.LoopNest.Origin;
import dev.culebra.translate.state.OpenLoop;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.SourceFacts;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the loops whose data can be staged a strip of iterations at a time, and has them leave where a strip ends. Such a
 * loop counts up, and uses the elements at its counter, give or take a few. The kernel's own range then starts again by
 * itself. Any other loop is finished by Java up to its header, and is entered there with a new binding.
 */
public final class Strips {
    /** The counter is known to be from {@code start} to {@code end}, both included, wherever the strip has been entered. */
    record Strip(AccessPath start, AccessPath end) {
        boolean isSameAs(@Nullable Strip other) {
            return other != null && start == other.start && end == other.end;
        }
    }

    /** An index may be so far from the counter. */
    static final int MARGIN = 4;

    /** Going back into an ordinary loop takes a second compile, so a loop that is no longer than this is staged whole. */
    private static final int MAX_WHOLE = 1 << 17;

    /** A strip has at most so many iterations, and an eighth of that for each time that it has proved too large. */
    private static final int LONGEST = 1 << 16;

    private static final int MAX_SHRINKINGS = 3;

    private static final Fact<Void> RANGE_HAS_STRIPS = new Fact<>();
    private static final Fact<Integer> SHRINKINGS = new Fact<>();

    /** The one sizer of a kernel, which lasts as long as the paths that use it. */
    private static final Fact<StripSizer> SIZER = new Fact<>();

    /** These are the counter and the call of the kernel's range, once an iteration has begun. */
    private @Nullable Value rangeIndex;

    private @Nullable InlinedCall range;

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final LoopNest loopNest;
    private final OutsideValues outside;
    private final ExitBuilder exits;
    private final ConstantHints hints;

    public Strips(
            CurrentPoint here,
            Findings findings,
            PathTable paths,
            LoopNest loopNest,
            OutsideValues outside,
            ExitBuilder exits,
            ConstantHints hints) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.loopNest = loopNest;
        this.outside = outside;
        this.exits = exits;
        this.hints = hints;
    }

    /** Starts an iteration of the kernel's range, and leaves if the data for it has not been staged. */
    public void startIteration(Value index) {
        rangeIndex = index;
        range = here.frame();
        Strip strip = findings.holds(RANGE_HAS_STRIPS) ? stripOf(range) : null;
        if (strip != null) exits.restartRangeUnless(here.b().op(Op.LT, index, outside.input(strip.end)));
    }

    private @Nullable Strip stripOf(InlinedCall loop) {
        AccessPath from = hints.pathOf((Value) loop.arguments[0]);
        AccessPath to = hints.pathOf((Value) loop.arguments[1]);
        if (from == null || to == null) return null;
        return strip(
                from,
                to,
                Objects.requireNonNull(RangeOperation.named(loop.method.name)).block());
    }

    private Strip strip(AccessPath start, AccessPath limit, int unit) {
        Set<StripSizer> sizers = findings.subjectsIn(paths, SIZER);
        if (sizers.isEmpty()) sizers.add(new StripSizer());
        AccessPath sizer = paths.pathOf((Bound) paths.computed(sizers.iterator().next(), false));
        return new Strip(
                start,
                paths.step(PathStep.STRIP, sizer, start, limit, paths.constant(longest()), paths.constant(unit)));
    }

    private int longest() {
        return LONGEST >> 3 * findings.subjectsIn(Strips.class, SHRINKINGS).size();
    }

    /** Has the next walk take shorter strips, and tells whether it can. */
    boolean shrink() {
        Set<Integer> shrinkings = findings.subjectsIn(Strips.class, SHRINKINGS);
        return shrinkings.size() < MAX_SHRINKINGS && shrinkings.add(shrinkings.size());
    }

    private static Value counterOf(Value index) {
        boolean isNear = index.op == Op.ADD && index.args[1].isConstant() && Math.abs(index.args[1].imm) <= MARGIN;
        return isNear ? index.args[0] : index;
    }

    /** Gives how many of a container's elements a use at this index would stage at once. */
    int extentOf(Value index, int size, SourceFacts facts) {
        if (facts.isWhole) return size;
        // Strips shrink if they prove too large, so it is a short one that has to fit.
        return counterOf(index) == rangeIndex || limitOf(counterOf(index), size, facts) != null
                ? Math.min(size, longest() >> 6)
                : size;
    }

    /** Estimates how often the current point is reached in the sample call. It is infinite if some loop does not say. */
    double expectedRuns() {
        if (here.isInRecursion()) return Double.POSITIVE_INFINITY;
        double runs = range == null ? 1 : distance((Value) range.arguments[0], (Value) range.arguments[1]);
        int unseen = loopNest.depthOutsideRange();
        for (Block block = here.b().current(); unseen > 0 && block.dominator() != block; ) {
            block = block.dominator();
            Value end = block.terminator();
            Value counter = end.op == Op.BRANCH && end.args[0].op == Op.LT ? end.args[0].args[0] : null;
            Origin origin = counter == null || counter.block != block ? null : loopNest.originOf(counter);
            if (origin == null || origin.initial() == null) continue;
            runs *= distance(origin.initial(), end.args[0].args[1]);
            unseen--;
        }
        return unseen > 0 ? Double.POSITIVE_INFINITY : runs;
    }

    private double distance(Value from, Value to) {
        AccessPath first = hints.pathOf(from);
        AccessPath limit = hints.pathOf(to);
        if (first == null || limit == null || !paths.hasSample(first) || !paths.hasSample(limit))
            return Double.POSITIVE_INFINITY;
        return Math.max(1, Primitives.bitsOf(paths.sampleOf(limit)) - Primitives.bitsOf(paths.sampleOf(first)));
    }

    /** Gives the strip that covers an index into a container of this size, or null if all of it must be staged. */
    @Nullable
    Strip enter(Value index, int size, SourceFacts facts) {
        Value counter = counterOf(index);
        if (facts.isWhole) return null;
        if (counter == rangeIndex) {
            if (findings.learn(RANGE_HAS_STRIPS)) findings.markStale();
            return stripOf(Objects.requireNonNull(range));
        }
        AccessPath limit = limitOf(counter, size, facts);
        if (limit == null) return null;
        Value first = counter.initial();
        Strip strip = strip(Objects.requireNonNull(hints.pathOf(first)), limit, 1);
        Builder b = here.b();
        Value isInside = b.op(Op.AND, b.op(Op.LE, first, counter), b.op(Op.LE, counter, outside.input(strip.end)));
        return exits.leavesStripUnless(isInside) ? strip : null;
    }

    /** Gives what a counter runs up to, if its loop is one that should go by strips. */
    private @Nullable AccessPath limitOf(Value counter, int size, SourceFacts facts) {
        Origin origin = loopNest.originOf(counter);
        if (origin == null || origin.initial() == null || range != null || here.isInRecursion()) return null;
        OpenLoop loop = origin.loop();
        Value test = counter.block != here.b().current() && counter.block.terminator().op == Op.BRANCH
                ? counter.block.terminator().args[0]
                : null;
        if (test == null || (test.op != Op.LT && test.op != Op.LE) || test.args[0] != counter) return null;
        if (loop.parent != null && !facts.needsStrips) return null;
        AccessPath first = hints.pathOf(counter.initial());
        AccessPath limit = hints.pathOf(test.args[1]);
        if (first == null || limit == null || !paths.hasSample(first) || !paths.hasSample(limit)) return null;
        long count = Primitives.bitsOf(paths.sampleOf(limit)) - Primitives.bitsOf(paths.sampleOf(first));
        boolean isWorthIt =
                facts.needsStrips || size > MAX_WHOLE || count < size / 4 || loop.frame.isEnteredAt(loop.header);
        return isWorthIt ? limit : null;
    }
}
