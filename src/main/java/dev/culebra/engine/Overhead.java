package dev.culebra.engine;

import dev.culebra.Isa;
import dev.culebra.bytecode.Refusal;
import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/**
 * Watches what a version pays that plain Java would not: leaving native code, and copying arrays. Once that is a large
 * share of the time, its {@link Trial} is hurried. The costs are rough, and are added up without locks.
 */
final class Overhead {
    private static final long FETCH_NANOS = 50;
    private static final long EXIT_NANOS = 200;
    /** After a redo, the rest of a range is bound afresh. */
    static final long REDO_NANOS = 500;

    private static final int BYTES_COPIED_PER_NANO = 4;
    private static final int FREE_BYTES_PER_INDEX = 4;

    private static final long REVIEW_NANOS = 500_000;
    private static final int TOLERATED_PERCENT = 15;

    /** About as many instructions as run in the time of a fetch. */
    private static final int FETCH_INSTRUCTIONS = 150;

    private final Version version;
    private long nanos;
    private long since = System.nanoTime();
    private boolean isSuspected;
    private boolean hasRedone;

    Overhead(Version version) {
        this.version = version;
    }

    static boolean isWatchedUnder(Options options) {
        return !options.strict() && options.ceiling() != Isa.INTERPRETER;
    }

    void noteFetch() {
        add(FETCH_NANOS, "it leaves native code too often to fetch a row of a nested array", null);
    }

    void noteExit() {
        add(EXIT_NANOS, "it leaves native code too often to throw or to build its result", null);
    }

    void noteRedo(@Nullable Refusal cause, long wastedNanos) {
        hasRedone = true;
        add(REDO_NANOS + wastedNanos, "it too often throws, or reaches what only Java can do", cause);
    }

    boolean hasRedone() {
        return hasRedone;
    }

    void noteCopy(long bytes, long work) {
        if (bytes > FREE_BYTES_PER_INDEX * work) {
            add(
                    1 + bytes / BYTES_COPIED_PER_NANO,
                    "each call must copy a boolean[] or a nested array; a flat array of numbers needs no copy",
                    null);
        }
    }

    private void add(long cost, String why, @Nullable Refusal detail) {
        if (isSuspected || !isWatchedUnder(version.site.options) || (nanos += cost) < REVIEW_NANOS) return;
        long now = System.nanoTime();
        isSuspected = 100 * nanos > TOLERATED_PERCENT * (now - since);
        nanos = 0;
        since = now;
        if (isSuspected) version.trial.suspect(detail == null ? why + "." : why + ".\n" + detail.getMessage());
    }

    /** Why a program is sure to lose, or nothing. A single long call cannot be taken back, so it is judged now. */
    static String foreseeLoss(Program program) {
        for (Function function : program.functions) {
            for (Loop loop : function.loops()) {
                Value fetch = loop.children().isEmpty() ? fetchThatDominates(loop) : null;
                if (fetch == null) continue;
                return fetch.position + ": plain Java is faster for a loop that does little with each row of a"
                        + " nested array\n  Use one flat array, or make the innermost loop run along a row.";
            }
        }
        return "";
    }

    private static @Nullable Value fetchThatDominates(Loop loop) {
        Value fetch = null;
        int instructions = 0;
        for (Block block : loop.blocks()) {
            if (block.isCold()) continue;
            instructions += block.body().size();
            for (Value value : block.body()) {
                if (value.op == Op.CALL) return null;
                if (value.op == Op.FETCH && loop.alwaysRuns(block)) fetch = value;
            }
        }
        return instructions < FETCH_INSTRUCTIONS ? fetch : null;
    }
}
