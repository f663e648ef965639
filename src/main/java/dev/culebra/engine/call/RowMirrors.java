package dev.culebra.engine.call;

import dev.culebra.engine.code.Run;
import dev.culebra.engine.trace.Trace;
import dev.culebra.ir.Frame;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves the rows that a call fetches again and again into native memory, where its code finds them without leaving. A
 * time step over short rows would otherwise spend most of its time fetching, and a call cannot be taken back.
 *
 * <p>To the code, this is no different from the collector moving them. Every slot that holds a mirrored array is given
 * the {@link Mirror}, and closing this writes the changes back.
 */
final class RowMirrors implements AutoCloseable {
    /** More often than one pass of a stencil takes a row. */
    private static final int REPEATS = 10;

    private static final long MAX_BYTES = 64 << 20;
    /** Costs are in bytes copied. Each fetch earns about half of its own cost, which bounds what can be wasted. */
    private static final int EARNED_BY_FETCH = 128;

    private static final int COST_OF_MIRROR = 512;

    private final String kernel;
    private final Run run;
    private final @Nullable Object[] slots;

    // Brent's way to find a cycle: watch one row, and take another each time the fetches have doubled.
    private @Nullable Object watched;
    private long fetches;
    private int repeats;

    private @Nullable Arena arena;
    private Map<Object, Mirror> byArray = Map.of();
    private Map<Long, Mirror> byAddress = Map.of();
    private long earned;
    private long spent;

    /** {@code slots} has what each of the run's slots holds, and is kept up to date. */
    RowMirrors(String kernel, Run run, @Nullable Object[] slots) {
        this.kernel = kernel;
        this.run = run;
        this.slots = slots;
    }

    /** Notes the rows that the code has put into slots by itself since it was last entered. */
    void catchUp() {
        for (int k = 0; k < slots.length && arena != null; k++) {
            Mirror mirror = byAddress.get(run.frame.get(Frame.base(k)));
            if (mirror == null) continue;
            slots[k] = mirror.array;
            run.slots[k] = mirror.elements;
        }
    }

    /** To be told whenever Java has put a row into a slot. */
    void noteFetch(Object matrix, int index, Object row) {
        if (arena == null && !begins(row)) return;
        earned = Math.min(earned + EARNED_BY_FETCH, MAX_BYTES);
        Mirror table = mirrorOf(matrix);
        // A row that has a mirror already must get it, whatever became of the table.
        Mirror own = mirrorOf(row);
        if (table != null && own != null) table.link(index, own);
    }

    @SuppressWarnings({"MustBeClosedChecker", "IdentityHashMapUsage"}) // close() frees the arena.
    private boolean begins(Object row) {
        if (Long.bitCount(++fetches) == 1) {
            watched = row;
            repeats = 0;
        }
        if (row != watched || ++repeats != REPEATS || !run.findsRows()) return false;
        // It could be a view of a row, and would not move with it.
        for (Object contents : slots) if (contents instanceof MemorySegment view && !view.isNative()) return false;
        Trace.exited(kernel, "keeps fetching the same rows, which now move to native memory");
        arena = Arena.ofConfined();
        byArray = new IdentityHashMap<>();
        byAddress = new HashMap<>();
        return true;
    }

    /** Makes it if that has been earned, and puts it into the slots that hold the array. */
    private @Nullable Mirror mirrorOf(Object array) {
        Mirror mirror = byArray.get(array);
        if (mirror == null) {
            long cost = COST_OF_MIRROR + 2 * Mirror.bytesFor(array);
            if (arena == null || spent + cost > earned) return null;
            spent += cost;
            mirror = new Mirror(array, arena);
            byArray.put(array, mirror);
            byAddress.put(mirror.elements.address(), mirror);
        }
        for (int k = 0; k < slots.length; k++) if (slots[k] == array) run.slots[k] = mirror.elements;
        return mirror;
    }

    @Override
    public void close() {
        if (arena == null) return;
        try (Arena _ = arena) {
            for (Mirror mirror : byArray.values()) mirror.writeBack();
        }
    }
}
