package dev.culebra.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Shows, for one call, that no iteration of a {@code Range} touches memory that another writes, so that threads may
 * share the iterations out. It works with the call's real sizes and offsets, which makes {@code out[y * stride + x]}
 * for {@code x < width} as easy as {@code out[i]}.
 *
 * <p>It sees memory only. The caller must know that the kernel writes no field, and must merge the results.
 */
public final class Independence {

    /** Each call compares every store with every access. */
    private static final int MAX_PAIRS = 1_000_000;

    private final @Nullable Loop range;
    private final List<Value> stores = new ArrayList<>();
    private final List<Value> accesses = new ArrayList<>();
    /** These are the loads and stores in recursive methods, whose arguments are not followed. */
    private final Set<Value> inCallees = new HashSet<>();

    private Independence(Program program) {
        Loop found = null;
        for (Loop loop : program.entry().loops())
            if (found == null && loop.header.role() == Block.Role.RANGE) found = loop;
        range = found;
        for (Function function : program.functions) {
            for (Block block : function.blocks()) {
                for (Value value : block.body()) {
                    if (!value.isAccess() || value.memory().type != Type.I32) continue;
                    accesses.add(value);
                    if (value.op == Op.STORE) stores.add(value);
                    if (function != program.entry()) inCallees.add(value);
                }
            }
        }
    }

    /** Takes a program that is not vectorised yet. */
    public static Independence of(Program program) {
        return new Independence(program);
    }

    /** Says why the iterations from {@code from} up to {@code to} must run in order; empty if they need not. */
    public String obstacle(BoundValues call, int from, int to) {
        if ((long) stores.size() * accesses.size() > MAX_PAIRS) {
            return "more than " + MAX_PAIRS + " pairs of accesses would have to be compared";
        }
        try {
            for (Value store : stores) {
                if (range == null || inCallees.contains(store)) throw new Obstacle("a recursive method stores", store);
                IndexBounds spans = new IndexBounds(range, call, from, to);
                Set<Object> rows = store.memory().op == Op.FETCH ? ownRows(store, spans, call) : null;
                for (Value access : accesses) {
                    if (!access.access().region().mayOverlap(store.access().region())) continue;
                    boolean isClear = !inCallees.contains(access)
                            && (rows == null
                                    ? isClear(access, store, spans, call)
                                    : isClear(access, store, rows, spans, call));
                    if (!isClear) throw new Obstacle("an iteration may use or overwrite what another stores", store);
                }
            }
            return "";
        } catch (Obstacle obstacle) {
            return obstacle.cause();
        }
    }

    private static boolean isClear(Value access, Value store, IndexBounds spans, BoundValues call) {
        Value mine = store.memory();
        Value other = access.memory();
        if (!mine.isConstant()) return false;
        if (other.op == Op.FETCH) {
            Object[] rows = rowsOf(other, call);
            Object array = call.array((int) mine.imm);
            return rows != null
                    && !store.access().region().isUntyped()
                    && !Arrays.asList(rows).contains(array);
        }
        if (!other.isConstant()) return false;
        if (other != mine && !call.overlap((int) mine.imm, (int) other.imm)) return true;
        boolean startTogether = other == mine || Aliases.areLikeArrays(access, store);
        return startTogether && spans.keepApart(access, store);
    }

    /** Gives the rows that the iterations write through a store, and refuses unless each iteration has its own. */
    private static Set<Object> ownRows(Value store, IndexBounds spans, BoundValues call) throws Obstacle {
        Value fetch = store.memory();
        Object[] rows = rowsOf(fetch, call);
        IndexBounds.LinearBounds index = spans.of(fetch.args[2], fetch.block);
        Obstacle shared = new Obstacle("two iterations may store to the same row", store);
        if (rows == null || index == null || index.slope() == 0 || index.low() != index.high()) throw shared;
        Set<Object> written = Collections.newSetFromMap(new IdentityHashMap<>());
        for (long k = 0; k < spans.iterations; k++) {
            long place = index.low() + k * index.slope();
            // An iteration without a row throws or does not store.
            if (place >= 0 && place < rows.length && rows[(int) place] != null && !written.add(rows[(int) place]))
                throw shared;
        }
        return written;
    }

    private static boolean isClear(
            Value access, Value store, Set<Object> written, IndexBounds spans, BoundValues call) {
        Value mine = store.memory();
        Value other = access.memory();
        if (other.isConstant())
            return !access.access().region().isUntyped() && !written.contains(call.array((int) other.imm));
        Object[] rows = other.op == Op.FETCH ? rowsOf(other, call) : null;
        if (rows == null) return false;
        IndexBounds.LinearBounds index = spans.of(other.args[2], other.block);
        if (rows == rowsOf(mine, call) && index != null && index.equals(spans.of(mine.args[2], mine.block)))
            return true;
        for (Object row : rows) if (written.contains(row)) return false;
        return true;
    }

    /** Gives the array of arrays from which a fetch takes its row, or null if that is not known. */
    private static Object @Nullable [] rowsOf(Value fetch, BoundValues call) {
        return fetch.args[1].isConstant() && call.array((int) fetch.args[1].imm) instanceof Object[] rows ? rows : null;
    }
}
