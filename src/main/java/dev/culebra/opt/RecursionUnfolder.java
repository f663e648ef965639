package dev.culebra.opt;

import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Inlines shallow recursion into the loops that call it, until the calls that are left are rare. The vectoriser can then
 * run the loop in lanes, and leave an iteration that does go deeper to scalar code.
 */
final class RecursionUnfolder extends InliningCopier {
    /** A call that fewer of a loop's iterations make than this stays a call. */
    private static final double MIN_FREQUENCY = 1.0 / 400;

    private static final int MAX_DEPTH = 6;
    /** The pass adds about this many instructions at most. */
    private static final int BUDGET = 2000;

    /** What all the copiers of one run of the pass share. */
    private static final class Unfolding {
        final Program program;
        final Map<String, RecursionDepth> depths = new HashMap<>();
        int budget = BUDGET;

        Unfolding(Program program) {
            this.program = program;
        }

        RecursionDepth calleeOf(Value call) {
            Function callee = program.resolve(call.callee());
            RecursionDepth depth = depths.get(callee.name);
            if (depth == null) {
                depth = new RecursionDepth(callee, program);
                depths.put(callee.name, depth);
            }
            return depth;
        }
    }

    private final Unfolding run;
    private final BlockFrequencies frequencies;
    /** These are the calls that were inlined on the way here, outermost first. */
    private final List<Value> chain;
    /** This is how often an iteration gets to the function being copied. */
    private final double reach;

    private RecursionUnfolder(
            Function source,
            Builder into,
            Unfolding run,
            BlockFrequencies frequencies,
            List<Value> chain,
            double reach) {
        super(source, into);
        this.run = run;
        this.frequencies = frequencies;
        this.chain = chain;
        this.reach = reach;
    }

    static Function run(Function function, Program program) {
        if (program.isCalled(function)) return function;
        Unfolding run = new Unfolding(program);
        for (Block block : function.blocks()) {
            if (block.loop() == null || block.isCold()) continue;
            for (Value value : block.body()) {
                if (!value.mayRecurse() || !run.calleeOf(value).isShallow) continue;
                BlockFrequencies frequencies = BlockFrequencies.forCosts(function);
                return new RecursionUnfolder(function, new Builder(function.blank()), run, frequencies, List.of(), 1)
                        .run();
            }
        }
        return function;
    }

    @Override
    protected void copyValue(Value old) {
        if (!old.mayRecurse() || !isWorthInlining(old)) {
            super.copyValue(old);
            return;
        }
        RecursionDepth callee = run.calleeOf(old);
        run.budget -= callee.function.size();
        List<Value> longer = new ArrayList<>(chain);
        longer.add(old);
        RecursionUnfolder inner =
                new RecursionUnfolder(callee.function, b, run, callee.frequencies, longer, frequencyOf(old));
        for (Map.Entry<Value, Integer> each : callee.repeats.entrySet()) {
            Block arm = Objects.requireNonNull(RecursionDepth.armOf(each.getKey()));
            if (inner.timesMade(each.getKey()) >= each.getValue()) inner.retarget(arm, b.coldBlock());
        }
        inline(old, inner);
    }

    private boolean isWorthInlining(Value call) {
        if (b.current().isCold() || chain.size() == MAX_DEPTH || frequencyOf(call) < MIN_FREQUENCY) return false;
        RecursionDepth callee = run.calleeOf(call);
        return callee.isShallow && callee.function.size() <= run.budget;
    }

    private double frequencyOf(Value call) {
        if (!chain.isEmpty()) return reach * frequencies.of(call.block);
        Loop loop = call.block.loop();
        return loop == null ? 0 : frequencies.perIteration(call.block, loop);
    }

    /** The front end may have inlined a method's first level, so calls are compared by where they were written. */
    private int timesMade(Value call) {
        int times = 0;
        for (Value made : chain) {
            Position place = made.position;
            if (place.offset() == call.position.offset() && place.method().equals(call.position.method())) times++;
        }
        return times;
    }
}
