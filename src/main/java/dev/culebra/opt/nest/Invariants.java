package dev.culebra.opt.nest;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The values that are the same throughout a nest, given that arrays in different slots are different arrays. The {@link
 * NestGuard} tests that, and computes them.
 */
final class Invariants {
    /** This lists those that the nest computes, in order. */
    final List<Value> inside = new ArrayList<>();

    final List<Value> stores = new ArrayList<>();
    private final Loop nest;
    private final Set<Value> known = new HashSet<>();

    Invariants(Loop nest, Usage usage) {
        this.nest = nest;
        for (Block block : nest.blocks()) for (Value value : block.body()) if (value.op == Op.STORE) stores.add(value);
        for (Block block : nest.blocks()) {
            for (Value value : block.body()) {
                boolean isFixed = usage.isLive(value)
                        && (value.op == Op.LOAD ? !isStored(value.memory()) : value.isSpeculatable());
                for (Value arg : value.args) isFixed &= contains(arg);
                if (isFixed && known.add(value)) inside.add(value);
            }
        }
    }

    boolean contains(Value value) {
        return !nest.defines(value) || known.contains(value);
    }

    boolean isStored(Value memory) {
        for (Value store : stores) if (store.memory() == memory) return true;
        return false;
    }

    /** Tells whether only a test at run time can show that the nest's stores leave a load alone. */
    boolean mayBeOverwritten(Value load) {
        for (Value store : stores) if (Aliases.mayChange(store, load)) return true;
        return false;
    }

    /** Tells whether an invariant load needs such a test, so that plain hoisting would leave it in its loop. */
    boolean hasStuckLoad() {
        for (Value value : inside) if (value.op == Op.LOAD && mayBeOverwritten(value)) return true;
        return false;
    }
}
