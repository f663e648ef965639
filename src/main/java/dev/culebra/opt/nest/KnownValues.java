package dev.culebra.opt.nest;

import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What is in registers at a point of the code being emitted. Each value is one scalar, or a vector for each strip of lanes.
 */
final class KnownValues {
    final Map<Storage, Value[]> variables;
    /** This holds the elements that were loaded, and that nothing can have changed since. */
    final Map<Cell, Value[]> loaded;

    KnownValues() {
        this(new LinkedHashMap<>(), new HashMap<>());
    }

    KnownValues(Map<Storage, Value[]> variables, Map<Cell, Value[]> loaded) {
        this.variables = variables;
        this.loaded = loaded;
    }

    KnownValues copy() {
        return new KnownValues(new LinkedHashMap<>(variables), new HashMap<>(loaded));
    }

    Value[] of(Storage variable) {
        return Objects.requireNonNull(variables.get(variable));
    }

    void forget(Storage written) {
        for (Cell cell : List.copyOf(loaded.keySet())) if (cell.storage() == written) loaded.remove(cell);
    }

    /** Lists some variables as the arguments of a jump, after any others. */
    Value[] flatten(Collection<Storage> chosen, Value... first) {
        List<Value> arguments = new ArrayList<>(List.of(first));
        for (Storage variable : chosen) Collections.addAll(arguments, of(variable));
        return arguments.toArray(Value.NONE);
    }

    /** Sets some variables to a block's parameters, from some place among those on. */
    void bind(Collection<Storage> chosen, Value[] params, int start) {
        int next = start;
        for (Storage variable : chosen) {
            int count = of(variable).length;
            variables.put(variable, Arrays.copyOfRange(params, next, next + count));
            next += count;
        }
    }
}
