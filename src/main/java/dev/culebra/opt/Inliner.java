package dev.culebra.opt;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/**
 * Replaces calls outside cold blocks by their callees' bodies, within a budget. The front end has inlined all else, so
 * two kinds are left: math routines, which the vectoriser must see into, and recursion.
 */
final class Inliner extends InliningCopier {
    /** In a function that has grown beyond this many values, calls of math routines stay calls. */
    private static final int MATH_BUDGET = 30_000;

    private static final int MAX_MATH_DEPTH = 8;
    /** This is how many values a recursive function may grow to. */
    private static final int RECURSION_BUDGET = 160;

    private static final int MAX_RECURSION_DEPTH = 3;

    private final Program program;
    private final boolean inlinesMath;
    private final int depthLeft;
    /** This is where the user wrote the call being inlined, or null in the outermost function. */
    private final @Nullable Position site;

    private Inliner(
            Function source, Builder into, Program program, boolean inlinesMath, int depth, @Nullable Position site) {
        super(source, into);
        this.program = program;
        this.inlinesMath = inlinesMath;
        this.depthLeft = depth;
        this.site = site;
    }

    static Function inlineMath(Function function, Program program) {
        if (countCalls(function, true) == 0) return function;
        return new Inliner(function, new Builder(function.blank()), program, true, MAX_MATH_DEPTH, null).run();
    }

    /** Inlines to one depth on all paths, as deep as the budget allows: calls are the whole cost of small recursion. */
    static Function inlineRecursion(Function function, Program program) {
        int fanOut = countCalls(function, false);
        boolean isRoot = !program.isCalled(function);
        if (fanOut == 0 || (isRoot && function.loops().isEmpty())) return function;
        int largest = 0;
        for (Function each : program.functions) {
            int calls = countCalls(each, false);
            if (each.isPure || !program.isCalled(each)) continue;
            // Frames several times as large would shorten the recursion that fits the stack.
            if (each.hasLocals()) return function;
            largest = Math.max(largest, each.size());
            fanOut = Math.max(fanOut, calls);
        }
        int depth = 0;
        for (long copies = 1L + fanOut; copies * largest <= RECURSION_BUDGET && depth < MAX_RECURSION_DEPTH; depth++) {
            copies = 1 + copies * fanOut;
        }
        if (depth == 0) return function;
        // One level is enough to save a root's loop the calls that return at once.
        return new Inliner(function, new Builder(function.blank()), program, false, isRoot ? 1 : depth, null).run();
    }

    private static int countCalls(Function function, boolean pure) {
        int calls = 0;
        for (Block block : function.blocks()) {
            if (block.isCold()) continue;
            for (Value value : block.body()) if (value.op == Op.CALL && value.isPure() == pure) calls++;
        }
        return calls;
    }

    /** Keeps the caller's position inside a math routine, which to the user is one operation. */
    @Override
    protected void at(Position position) {
        super.at(inlinesMath && site != null ? site : position);
    }

    @Override
    protected void copyValue(Value old) {
        boolean isWanted =
                old.op == Op.CALL && old.isPure() == inlinesMath && !b.current().isCold();
        if (!isWanted || depthLeft == 0 || (inlinesMath && b.valueCount() > MATH_BUDGET)) {
            super.copyValue(old);
            return;
        }
        Position written = site == null ? old.position : site;
        inline(old, new Inliner(program.resolve(old.callee()), b, program, inlinesMath, depthLeft - 1, written));
    }
}
