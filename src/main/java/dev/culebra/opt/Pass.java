package dev.culebra.opt;

import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The optimiser's passes, and the order in which they run. Each keeps the program's meaning, so any order is right. */
public enum Pass {
    CLEAN,
    THREAD_JUMPS,
    FIND_CHECKS,
    UNROLL,
    PROMOTE_LOCALS,
    ELIMINATE_LOADS,
    NARROW,
    MERGE_BYTES,
    HOIST,
    INLINE_MATH,
    TAIL_CALLS,
    INLINE_RECURSION,
    CONVERT_IFS,
    CARRY_STORES,
    VERSION_LOOPS,
    NARROW_ADDRESSES,
    SINK,
    SAFEPOINTS;

    /** These leave loops top-tested, and branches as branches. */
    public static final List<Pass> BEFORE_VECTORIZING = List.of(
            CLEAN,
            THREAD_JUMPS,
            FIND_CHECKS,
            UNROLL,
            PROMOTE_LOCALS,
            ELIMINATE_LOADS,
            NARROW,
            MERGE_BYTES,
            HOIST,
            INLINE_MATH,
            CLEAN);

    /** These leave a program that the back end can take. */
    public static final List<Pass> AFTER_VECTORIZING = List.of(
            TAIL_CALLS,
            INLINE_RECURSION,
            CONVERT_IFS,
            HOIST,
            CARRY_STORES,
            VERSION_LOOPS,
            ELIMINATE_LOADS,
            NARROW_ADDRESSES,
            SINK,
            SAFEPOINTS,
            CLEAN);

    /** Gives the same program if there is nothing to do. */
    public Program run(Program program) {
        if (this == SAFEPOINTS) return Safepoints.run(program);
        List<Function> bodies = new ArrayList<>(program.functions.size());
        boolean changed = false;
        for (Function function : program.functions) {
            // A pure callee is a math routine's rare case: it never polls, and is not worth the time.
            Function body = function.isPure && function != program.entry() ? function : run(function, program);
            changed |= body != function;
            bodies.add(body);
        }
        return changed ? new Program(bodies, program.slots) : program;
    }

    private Function run(Function function, Program program) {
        return switch (this) {
            case CLEAN -> Cleaner.run(function);
            case THREAD_JUMPS -> JumpThreader.run(function);
            case FIND_CHECKS -> CheckFinder.run(function);
            case UNROLL -> Unroller.run(function);
            case PROMOTE_LOCALS -> LocalPromoter.run(function);
            case ELIMINATE_LOADS -> LoadEliminator.run(function);
            case NARROW -> Narrower.run(function, false);
            case MERGE_BYTES -> ByteMerger.run(function);
            case HOIST -> Hoister.run(function);
            case INLINE_MATH -> Inliner.inlineMath(function, program);
            case TAIL_CALLS -> TailCalls.run(function);
            case INLINE_RECURSION -> Inliner.inlineRecursion(function, program);
            case CONVERT_IFS -> IfConverter.run(function);
            case CARRY_STORES -> StoreCarrier.run(function);
            case VERSION_LOOPS -> LoopVersioner.run(function);
            case NARROW_ADDRESSES -> Narrower.run(function, true);
            case SINK -> Sinker.run(function);
            case SAFEPOINTS -> throw new IllegalStateException("it takes a whole program");
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
