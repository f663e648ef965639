package dev.culebra.opt;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.LoopWrites;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a load by the value that an earlier load or store, on every path to it, had at the same place. One walk
 * carries a short list of the accesses whose values memory still holds: a write drops those that it may change, a merge
 * keeps those that all paths have, and a loop's header drops those that the loop may change.
 */
final class LoadEliminator extends Copier {
    private static final int MAX_REMEMBERED = 48;
    private static final int MAX_ROUNDS = 2;

    /** This holds, by the id of a load, the access that has its value. */
    private final @Nullable Value[] providers;

    private LoadEliminator(Function source, @Nullable Value[] providers) {
        super(source);
        this.providers = providers;
    }

    static Function run(Function function) {
        return run(function, MAX_ROUNDS);
    }

    private static Function run(Function function, int rounds) {
        @Nullable Value[] providers = new Value[function.valueCount()];
        boolean found = false;
        boolean foundIndex = false;
        LoopWrites writes = new LoopWrites(function);
        List<List<Value>> heldAtEnd = new ArrayList<>();
        for (Block block : function.blocks()) {
            List<Value> held = heldAtStart(block, heldAtEnd, writes);
            for (Value value : block.body()) {
                if (value.op == Op.LOAD) providers[value.id] = providerOf(value, held);
                if (Aliases.writes(value)) forget(held, value);
                foundIndex |= providers[value.id] != null && value.type == Type.I32;
                if (providers[value.id] != null) found = true;
                else if (value.op == Op.LOAD || isPlainStore(value)) remember(held, value);
            }
            heldAtEnd.add(held);
        }
        Function result = found ? new LoadEliminator(function, providers).run() : function;
        // Equal loads now are one value, so the loads that they index can be seen to be equal too.
        return foundIndex && rounds > 1 ? run(result, rounds - 1) : result;
    }

    private static List<Value> heldAtStart(Block block, List<List<Value>> heldAtEnd, LoopWrites writes) {
        List<Value> held = new ArrayList<>();
        if (block.predecessors().isEmpty()) return held;
        for (Value access : heldAtEnd.get(block.predecessors().get(0).id())) {
            boolean survives = true;
            if (block.isLoopHeader()) survives = !writes.mayChange(Objects.requireNonNull(block.loop()), access);
            else if (block.predecessors().size() > 1) survives = isHeldByAll(access, block.predecessors(), heldAtEnd);
            if (survives) held.add(access);
        }
        return held;
    }

    private static boolean isHeldByAll(Value access, List<Block> blocks, List<List<Value>> heldAtEnd) {
        for (Block block : blocks) if (!heldAtEnd.get(block.id()).contains(access)) return false;
        return true;
    }

    /**
     * Tells whether a store leaves its value in memory. A scatter may overwrite its own lanes, and a mask leaves some
     * as they were.
     */
    private static boolean isPlainStore(Value value) {
        return value.op == Op.STORE
                && value.mask() == null
                && !value.index().type.isVector();
    }

    private static void remember(List<Value> held, Value access) {
        if (held.size() == MAX_REMEMBERED) held.removeFirst();
        held.add(access);
    }

    private static void forget(List<Value> held, Value write) {
        for (int k = held.size() - 1; k >= 0; k--) if (Aliases.mayChange(write, held.get(k))) held.remove(k);
    }

    private static @Nullable Value providerOf(Value load, List<Value> held) {
        for (Value access : held) {
            if (access.data().type == load.type
                    && access.access().element().bytes == load.access().element().bytes
                    && access.mask() == load.mask()
                    && Aliases.coincide(access, load)) {
                return access;
            }
        }
        return null;
    }

    @Override
    protected void copyValue(Value old) {
        Value provider = providers[old.id];
        if (provider == null || !usage.isLive(provider)) super.copyValue(old);
        else if (provider.op == Op.LOAD
                && provider.access().element() == old.access().element()) bind(old, map(provider));
        else bind(old, b.asLoaded(old.access().element(), map(provider.data())));
    }
}
