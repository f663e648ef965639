package dev.culebra.vector.recurrence;

import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All the recurrences of one loop. */
public record Recurrences(List<Recurrence> all) {
    /** Gives the recurrence that takes the place of a value or an instruction, if one does. */
    public @Nullable Recurrence ownerOf(Value value) {
        for (Recurrence recurrence : all) if (recurrence.absorbs(value)) return recurrence;
        return null;
    }

    /** Gives the variables of each in turn. */
    public List<Value> variables() {
        List<Value> variables = new ArrayList<>();
        for (Recurrence recurrence : all) variables.addAll(recurrence.variables());
        return variables;
    }

    /** Gives the longest {@link Recurrence#period}, which is a multiple of the others. */
    public int period() {
        int period = 1;
        for (Recurrence recurrence : all) period = Math.max(period, recurrence.period());
        return period;
    }
}
