package dev.culebra.opt;

import dev.culebra.analysis.AffineForms;
import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.FirstIteration;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Carries a stored value to the next iteration in a parameter, where that iteration would load it back: {@code a[i] =
 * f(a[i - 1])}, or {@code sum[k] += a[i]}. The store stays; the trip through memory leaves the critical path.
 */
final class LoopStoreForwarder extends Copier {
    private record Carry(Value store, Value load, @Nullable FirstIteration guard) {}

    private static final int MAX_SIZE = 150;
    private static final int MAX_CARRIES = 4;

    /** This lists what each loop forwards, by the id of its header. */
    private final List<List<Carry>> carries;

    private final boolean[] isCarriedLoad;

    private LoopStoreForwarder(Function source, List<List<Carry>> carries) {
        super(source);
        this.carries = carries;
        isCarriedLoad = new boolean[source.valueCount()];
    }

    static Function run(Function function) {
        List<List<Carry>> carries = new ArrayList<>();
        boolean found = false;
        for (Block block : function.blocks()) {
            carries.add(block.isLoopHeader() ? find(Objects.requireNonNull(block.loop())) : List.of());
            found |= !carries.getLast().isEmpty();
        }
        return found ? new LoopStoreForwarder(function, carries).run() : function;
    }

    private static List<Carry> find(Loop loop) {
        List<Carry> found = new ArrayList<>();
        if (!ScalarLoops.isTunable(loop) || loop.latches().size() > 1 || loop.size() > MAX_SIZE) return found;
        List<Value> writes = new ArrayList<>();
        List<Value> freshLoads = new ArrayList<>();
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                if (Aliases.writes(value)) writes.add(value);
                if (value.op != Op.LOAD || value.type.isVector() || block.isCold() || loop.defines(value.memory()))
                    continue;
                if (GuardedLoads.isPossible(value) && !anyMayChange(writes, value)) freshLoads.add(value);
            }
        }
        for (Value load : freshLoads) {
            boolean mayFault = load.access().region().mayFault();
            FirstIteration guard = mayFault ? FirstIteration.upTo(load, loop, Set.of()) : null;
            if (mayFault && guard == null) continue;
            for (int k = 0; k < writes.size() && found.size() < MAX_CARRIES; k++) {
                Value store = writes.get(k);
                if (!feedsNext(store, load, loop) || anyMayChange(writes.subList(k + 1, writes.size()), store))
                    continue;
                found.add(new Carry(store, load, guard));
            }
        }
        return found;
    }

    private static boolean anyMayChange(List<Value> writes, Value access) {
        for (Value write : writes) if (Aliases.mayChange(write, access)) return true;
        return false;
    }

    /** Tells whether every iteration's store is to the place that the next iteration's load reads. */
    private static boolean feedsNext(Value store, Value load, Loop loop) {
        if (store.op != Op.STORE || store.data().type != load.type || store.mask() != null) return false;
        Value written = store.index();
        Value read = load.index();
        return loop.alwaysRuns(store.block)
                && store.memory() == load.memory()
                && store.access().sameAs(load.access())
                && Aliases.baseOf(written) == Aliases.baseOf(read)
                && new AffineForms(loop).hasSlope(read, Aliases.offsetOf(written) - Aliases.offsetOf(read));
    }

    @Override
    protected void enterLoop(Block header) {
        List<Carry> chosen = carries.get(header.id());
        AffineForms induction = new AffineForms(Objects.requireNonNull(header.loop()));
        Value[] initial = new Value[chosen.size()];
        for (int k = 0; k < initial.length; k++) {
            Value load = chosen.get(k).load;
            initial[k] = usage.isLive(load)
                    ? GuardedLoads.emit(
                            b,
                            this,
                            load,
                            chosen.get(k).guard,
                            map(load.memory()),
                            induction.emitFirst(load.index(), this, b))
                    : b.constant(load.type, 0);
        }
        Value[] params = openLoop(header, header.role(), initial);
        for (int k = 0; k < params.length; k++) {
            bind(chosen.get(k).load, params[k]);
            isCarriedLoad[chosen.get(k).load.id] = true;
        }
    }

    @Override
    protected void copyValue(Value old) {
        if (!isCarriedLoad[old.id]) super.copyValue(old);
    }

    @Override
    protected Value[] extraArguments(Block from) {
        Block to = from.successors()[0];
        List<Carry> chosen = to.id() <= from.id() ? carries.get(to.id()) : List.of();
        Value[] stored = new Value[chosen.size()];
        for (int k = 0; k < stored.length; k++) {
            Value store = chosen.get(k).store;
            stored[k] = b.asLoaded(store.access().element(), map(store.data()));
        }
        return stored;
    }
}
