package dev.culebra.opt.nest.schedule;

import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Cell.Motion;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the order in which a nest's iterations run. It looks at each loop from the outside in, and takes the first of
 * these that helps its innermost loops and that the dependences allow:
 *
 * <ol>
 *   <li>Tiles, where three loops use each operand many times.
 *   <li>Interchange, where the innermost loop goes down columns and this one along rows.
 *   <li>Lanes, where that is so or the innermost loop waits on itself, and it has something to keep in registers.
 *   <li>Unroll-and-jam, where the innermost loop waits on itself, or writes the same row again and again.
 * </ol>
 */
public final class NestScheduler extends LoopRewriter {
    /** A body with more operations than this hides its own latency. */
    private static final int MAX_JAMMED = 24;

    private static final int MAX_LIGHT = 4;
    private static final int FEW_COPIES = 4;
    private static final int MAX_SKEW = 2;

    private final NestContext context;

    private NestScheduler(NestContext context) {
        this.context = context;
    }

    public static List<Statement> run(List<Statement> nest, NestContext context) {
        List<Statement> split = new IndexSplitter(context).rewrite(Simplifier.of(nest, Domain.OUTSIDE), Domain.OUTSIDE);
        List<Statement> ordered = new NestScheduler(context).rewrite(split, Domain.OUTSIDE);
        return new InnerLoopTuner(context).rewrite(ordered, Domain.OUTSIDE);
    }

    @Override
    List<Statement> rewriteLoop(For loop, Domain around) {
        if (loop.height() == 1) return List.of(loop);
        List<Statement> result = tile(loop, around);
        if (result == null) result = interchange(loop, around);
        return result != null ? result : inPlace(loop, around);
    }

    /** Schedules a loop that keeps its place in the nest. */
    private List<Statement> inPlace(For loop, Domain around) {
        List<InnerLoopTraits> inner = InnerLoopTraits.within(loop, around, context);
        For jammed = null;
        if (gainsByLanes(loop, inner)) {
            if (suitsVectoriser(loop, inner)) return List.of(loop);
            jammed = inLanes(loop, inner, around);
        }
        if (jammed == null && loop.height() == 2) jammed = asCopies(loop, inner, around);
        if (jammed == null && loop.height() == 3) jammed = throughTwoLevels(loop, around);
        return List.of(jammed != null ? jammed : rewriteInside(loop, around));
    }

    private @Nullable List<Statement> tile(For loop, Domain around) {
        for (int place = 0; place < loop.body().size(); place++) {
            if (!(loop.body().get(place) instanceof For middle) || middle.height() != 2) continue;
            For ordered = Distribution.canIsolate(loop, place, around, context)
                    ? withAccumulationInside(loop.withBody(List.of(middle)), around)
                    : null;
            For tiled = ordered == null ? null : Tiling.of(ordered, 0, around, context);
            if (tiled != null) return distributed(loop, place, List.of(tiled), around);
            tiled = ordered == null ? Tiling.of(loop, place, around, context) : null;
            if (tiled != null) return List.of(tiled);
        }
        return null;
    }

    /** Orders three loops so that the one in which the stores stay put is the innermost, and they move along the middle one. */
    private @Nullable For withAccumulationInside(For outer, Domain around) {
        For result = outer;
        if (storesAll(result, Motion.NONE)) result = Interchange.of(result, around, context);
        if (result != null && result.body().getFirst() instanceof For middle && storesAll(middle, Motion.NONE)) {
            For swapped = Interchange.of(middle, around.inside(result), context);
            result = swapped == null ? null : result.withBody(List.of(swapped));
        }
        For swapped = result != null && storesAll(result, Motion.UNIT) ? Interchange.of(result, around, context) : null;
        return swapped != null ? swapped : result;
    }

    private static boolean storesAll(For loop, Motion motion) {
        for (CellUse use : CellUse.in(loop)) {
            if (use.isWrite() && !use.cell().isVariable() && use.cell().motionIn(loop.counter()) != motion)
                return false;
        }
        return true;
    }

    /** Gives a loop as up to three, with a replacement for the one that has the statement at some place. */
    private List<Statement> distributed(For loop, int place, List<Statement> replacement, Domain around) {
        List<Statement> body = loop.body();
        if (body.size() > 1) context.record(loop, Technique.DISTRIBUTE);
        List<Statement> result = new ArrayList<>();
        if (place > 0) result.addAll(rewriteLoop(loop.withBody(body.subList(0, place)), around));
        result.addAll(replacement);
        if (place + 1 < body.size())
            result.addAll(rewriteLoop(loop.withBody(body.subList(place + 1, body.size())), around));
        return result;
    }

    private @Nullable List<Statement> interchange(For loop, Domain around) {
        for (int place = 0; place < loop.body().size(); place++) {
            if (!(loop.body().get(place) instanceof For child)) continue;
            boolean gains = false;
            boolean loses = false;
            for (InnerLoopTraits inner : InnerLoopTraits.within(child, around.inside(loop), context)) {
                gains |= inner.jumps() > 0;
                loses |= inner.jumpsIn(loop.counter()) > 0 || (inner.accumulates && inner.mix.suitsLanes);
            }
            if (!gains || loses || !Distribution.canIsolate(loop, place, around, context)) continue;
            For swapped = Interchange.of(loop.withBody(List.of(child)), around, context);
            if (swapped == null) continue;
            context.record(loop, Technique.INTERCHANGE);
            return distributed(loop, place, inPlace(swapped, around), around);
        }
        return null;
    }

    private static boolean gainsByLanes(For loop, List<InnerLoopTraits> inner) {
        boolean gains = false;
        for (InnerLoopTraits traits : inner) {
            // A transposition has to gather or to scatter, and to gather is cheaper.
            boolean transposes = !traits.accumulates && !traits.isDenseIn(traits.loop.counter(), true);
            if (!traits.isDenseIn(loop.counter(), transposes)) return false;
            gains |= traits.jumps() > 0 || traits.waits || (traits.accumulates && traits.stores);
        }
        return gains;
    }

    /** Tells whether the vectoriser can take an outer loop by itself, since the loops inside only read. */
    private static boolean suitsVectoriser(For loop, List<InnerLoopTraits> inner) {
        for (InnerLoopTraits traits : inner) {
            if (traits.stores) return false;
            for (CellUse write : CellUse.in(loop)) {
                for (CellUse read : traits.moving)
                    if (write.isWrite() && write.storage() == read.storage()) return false;
            }
        }
        return true;
    }

    private @Nullable For inLanes(For loop, List<InnerLoopTraits> inner, Domain around) {
        int operations = 0;
        for (InnerLoopTraits traits : inner) operations = Math.max(operations, traits.mix.operations);
        int lanes = new InstructionMix(loop.body()).lanes(context.options.target());
        For jammed = new Jam(loop, lanes * (operations <= 2 * MAX_LIGHT ? 4 : 2), around, context).inLanes(lanes);
        if (jammed == null) return null;
        context.record(loop, Technique.LANES, lanes);
        for (InnerLoopTraits traits : inner) context.record(traits.loop, Technique.INSIDE_LANES);
        return jammed;
    }

    /**
     * Jams a loop through two levels. That suits a triangle that waits on itself, where to jam the middle loop would leave a
     * tail in each block, and an elimination, which rewrites the same rows at each step.
     */
    private @Nullable For throughTwoLevels(For loop, Domain around) {
        for (For middle : loop.children()) {
            if (middle.height() != 2) continue;
            List<InnerLoopTraits> inner = InnerLoopTraits.within(middle, around.inside(loop), context);
            InnerLoopTraits traits = inner.getLast();
            boolean waits = traits.waits && Affine.anyMentions(traits.loop.bounds(), middle.counter());
            boolean eliminates = !traits.waits
                    && traits.reusesRowIn(loop.counter())
                    && Affine.anyMentions(middle.bounds(), loop.counter());
            if (!(waits || eliminates) || gainsByLanes(middle, inner) || !isJammable(traits)) continue;
            for (int margin = 0; margin <= (eliminates ? 1 : 0); margin++) {
                Jam jam = new Jam(loop, waits ? copiesFor(traits.mix.operations) : FEW_COPIES, around, context);
                For jammed = jam.withMargin(margin).asCopies(List.of(middle.counter(), traits.loop.counter()), 0);
                if (jammed == null) continue;
                context.record(loop, Technique.JAM);
                return jammed;
            }
        }
        return null;
    }

    private static boolean isJammable(InnerLoopTraits traits) {
        return traits.mix.operations <= MAX_JAMMED
                && !traits.mix.hasWhen
                && (traits.mix.suitsLanes || !traits.mix.isSlow);
    }

    /** Gives enough copies to hide the latency of a sum. */
    private static int copiesFor(int operations) {
        return operations <= MAX_LIGHT / 2 ? 2 * FEW_COPIES : FEW_COPIES;
    }

    private @Nullable For asCopies(For loop, List<InnerLoopTraits> inner, Domain around) {
        List<Integer> wanted = new ArrayList<>();
        boolean recurs = false;
        int operations = 0;
        for (InnerLoopTraits traits : inner) {
            if (!(traits.waits || traits.reusesRowIn(loop.counter())) || !isJammable(traits)) continue;
            wanted.add(traits.loop.counter());
            recurs |= traits.recurs;
            operations = Math.max(operations, traits.mix.operations);
        }
        for (int skew = 0; !wanted.isEmpty() && skew <= (recurs ? MAX_SKEW : 0); skew++) {
            For jammed = new Jam(loop, copiesFor(operations), around, context).asCopies(wanted, skew);
            if (jammed == null) continue;
            context.record(loop, skew == 0 ? Technique.JAM : Technique.SKEW);
            return jammed;
        }
        return null;
    }
}
