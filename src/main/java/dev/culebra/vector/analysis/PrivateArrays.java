package dev.culebra.vector.analysis;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The arrays that an iteration makes for itself. Each lane gets its own, interleaved so that element k of all lanes is
 * one run of vectors. Nothing else sees them, so they are written at once, even from an inner loop. An exit
 * may hand one out: only the scalar loop leaves, and it has then made the array again.
 */
public final class PrivateArrays {
    /** One lane's arrays may take this many bytes in all. */
    private static final int MAX_BYTES = 2048;

    /** With more bytes than this in a lane, the arrays of several strips would crowd the nearest cache. */
    private static final int LARGE_BYTES = 256;

    private final Set<Value> arrays = new LinkedHashSet<>();
    private long bytes;

    /** Finds the arrays. An array is cleared where it is made, so one whose every use is in the loop is made there. */
    public PrivateArrays(Loop loop, Usage usage) {
        Map<Value, List<Value>> uses = new LinkedHashMap<>();
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                if (!value.isAccess() || value.memory().op != Op.LOCAL || !usage.isLive(value)) continue;
                uses.putIfAbsent(value.memory(), new ArrayList<>());
                Objects.requireNonNull(uses.get(value.memory())).add(value);
            }
        }

        for (Map.Entry<Value, List<Value>> each : uses.entrySet()) {
            Value local = each.getKey();
            Access plain = Access.indexed(each.getValue().get(0).access().element(), Region.PRIVATE);
            boolean isOwn = usage.count(local)
                    == each.getValue().size() + exitsAfter(each.getValue().get(0), loop, usage);
            for (Value access : each.getValue())
                isOwn &= access.access().sameAs(plain) && access.index().type == Type.I32;
            long size = local.imm / plain.scale() * plain.element().kind.bits / Byte.SIZE;
            if (!isOwn || bytes + size > MAX_BYTES) continue;
            bytes += size;
            arrays.add(local);
        }
    }

    /** Counts how often an array is handed out by an iteration that has got past its first access, which makes it. */
    private static int exitsAfter(Value first, Loop loop, Usage usage) {
        Loop clearing = LoopBody.outermostLeft(first.block, loop.header);
        Block made = clearing == null ? first.block : clearing.header;
        int count = 0;
        for (Value exit : usage.exitsWith(first.memory())) {
            boolean isLater = exit.block != first.block || exit.op == Op.EXIT || exit.id > first.id;
            if (isLater && made.dominates(exit.block)) count++;
        }
        return count;
    }

    public Value[] addresses() {
        return arrays.toArray(Value.NONE);
    }

    public boolean isLarge() {
        return bytes > LARGE_BYTES;
    }

    /** Tells whether an instruction loads from or stores to one of the arrays. */
    public boolean holds(Value access) {
        return access.isAccess() && arrays.contains(access.memory());
    }
}
