package dev.culebra.opt;

import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.opt.safepoint.PollInserter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The optimiser's passes, and the order in which they run. Each keeps the program's meaning, so any order is right. */
public enum Pass {
    CLEAN,
    UNFOLD_RECURSION,
    THREAD_JUMPS,
    FIND_CHECKS,
    UNROLL,
    PROMOTE_LOCALS,
    ELIMINATE_LOADS,
    SIMPLIFY_BY_RANGES,
    MERGE_BYTES,
    HOIST,
    MELD_ARMS,
    INLINE_MATH,
    TAIL_CALLS,
    INLINE_RECURSION,
    CONVERT_IFS,
    FORWARD_STORES,
    VERSION_LOOPS,
    FOLD_ADDRESSES,
    SINK,
    SAFEPOINTS;

    /** These bring loops to the vectoriser in plain form: top-tested, with branches left as branches. */
    public static final List<Pass> BEFORE_VECTORIZING = List.of(
            CLEAN, // Needless parameters would hide counters and constants from all that follows.
            UNFOLD_RECURSION, // The copies then gain by every pass, as the rest of their loop does.
            THREAD_JUMPS, // An inlined boolean method must be a plain branch before it can be a check.
            FIND_CHECKS, // Checks split no blocks, so loops look smaller to the unroller.
            UNROLL, // This makes the constant indices that the next pass needs.
            PROMOTE_LOCALS,
            ELIMINATE_LOADS, // Two loads must be one value before what is known of one holds for the other.
            SIMPLIFY_BY_RANGES, // This makes the unsigned byte loads that the next pass joins.
            MERGE_BYTES, // Hoisting would part the bytes of a word.
            HOIST, // An invariant math call moves as one instruction, so this comes before inlining.
            MELD_ARMS, // Two math calls are easier to pair than their bodies.
            INLINE_MATH, // The vectoriser must see into the routines; no earlier pass gains by it.
            CLEAN); // The vectoriser would count dead values in its costs.

    /** These mostly tune what stayed scalar, and leave a program that a back end can take. */
    public static final List<Pass> AFTER_VECTORIZING = List.of(
            TAIL_CALLS, // A call that can be a jump should not use up the budget for inlining.
            INLINE_RECURSION,
            CONVERT_IFS, // The vectoriser needed the branches, to skip arms and to recognise recurrences.
            HOIST, // Vector loops and inlined routines have invariants of their own.
            FORWARD_STORES, // This wants one copy of the loop's body, so it comes before unrolling.
            VERSION_LOOPS,
            ELIMINATE_LOADS, // The unrolled copies load the same elements.
            FOLD_ADDRESSES, // This hides constants from the loop analyses, so it follows all that use them.
            SINK, // This turns checks back into branches, which no loop pass should see.
            SAFEPOINTS, // Fuel is charged for the code in its final form.
            CLEAN);

    /** Gives the same program if there is nothing to do. */
    public Program run(Program program) {
        if (this == SAFEPOINTS) return PollInserter.run(program);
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
            case UNFOLD_RECURSION -> RecursionUnfolder.run(function, program);
            case THREAD_JUMPS -> JumpThreader.run(function);
            case FIND_CHECKS -> CheckFinder.run(function);
            case UNROLL -> Unroller.run(function);
            case PROMOTE_LOCALS -> LocalPromoter.run(function);
            case ELIMINATE_LOADS -> LoadEliminator.run(function);
            case SIMPLIFY_BY_RANGES -> RangeSimplifier.run(function, false);
            case MERGE_BYTES -> ByteMerger.run(function);
            case HOIST -> Hoister.run(function);
            case MELD_ARMS -> ArmMelder.run(function);
            case INLINE_MATH -> Inliner.inlineMath(function, program);
            case TAIL_CALLS -> TailCalls.run(function);
            case INLINE_RECURSION -> Inliner.inlineRecursion(function, program);
            case CONVERT_IFS -> IfConverter.run(function);
            case FORWARD_STORES -> LoopStoreForwarder.run(function);
            case VERSION_LOOPS -> LoopVersioner.run(function);
            case FOLD_ADDRESSES -> RangeSimplifier.run(function, true);
            case SINK -> Sinker.run(function);
            case SAFEPOINTS -> throw new IllegalStateException("it takes a whole program");
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
