package dev.culebra.binding;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The work of binding a call that grows with its data, and that plain Java would not do. */
public final class BindingCost {
    private final List<AccessPath> steps = new ArrayList<>();
    /** The arrays that are copied or compared whole. */
    private final List<AccessPath> arrays = new ArrayList<>();

    private BindingCost() {}

    public static BindingCost of(Translation translation) {
        BindingCost cost = new BindingCost();
        for (AccessPath path : translation.paths()) if (path.isCostly()) cost.steps.add(path);
        for (Assumption assumption : translation.assumptions()) {
            if (assumption.test() == Assumption.Test.CONTENTS)
                cost.arrays.add(assumption.paths()[0]);
        }
        return cost;
    }

    /** Tells whether {@link #bytes} is always zero. */
    public boolean isFixed() {
        return steps.isEmpty() && arrays.isEmpty();
    }

    /** Gives the bytes that a call copies or looks through, given the values of a binding whose assumptions held. */
    public long bytes(@Nullable Object[] values) {
        long bytes = 0;
        for (AccessPath step : steps) bytes += step.cost.bytes(step, values);
        for (AccessPath array : arrays) bytes += PathCost.bytesIn(values[array.id]);
        return bytes;
    }
}
