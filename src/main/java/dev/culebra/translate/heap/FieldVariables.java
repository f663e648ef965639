package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.WrittenFields;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** Reads and writes the {@link WrittenFields}, which are variables of the abstract state. */
public final class FieldVariables {
    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final WrittenFields writtenFields;
    private final OutsideValues outside;

    public FieldVariables(
            CurrentPoint here, Findings findings, PathTable paths, WrittenFields writtenFields, OutsideValues outside) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.writtenFields = writtenFields;
        this.outside = outside;
    }

    /** Gives the current value of what {@code key} names, given the path of its value before the call. */
    public Object read(@Nullable Bound owner, Object key, AccessPath initial, Class<?> type) {
        int number = writtenFields.numberOf(key, owner, paths);
        return number >= 0 && number < here.state().fields.length
                ? here.state().fields[number]
                : outside.valueOf(initial, type);
    }

    /** Sets the variable of a field, or gives false if no earlier walk has found that the field is written. */
    public boolean write(@Nullable Bound owner, Object key, Value value) {
        int number = writtenFields.numberOf(key, owner, paths);
        if (number >= 0 && number < here.state().fields.length) here.state().fields[number] = value;
        return number >= 0;
    }

    public void addWritten(@Nullable Bound owner, Object key, AccessPath initial, MethodHandle writer) {
        addWritten(owner, key, initial, writer, "writes " + initial);
    }

    void addWritten(@Nullable Bound owner, Object key, AccessPath initial, MethodHandle writer, String effect) {
        writtenFields.add(key, owner, initial, writer, effect, paths);
        findings.markStale();
    }
}
