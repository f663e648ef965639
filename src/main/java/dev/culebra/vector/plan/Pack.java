package dev.culebra.vector.plan;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Like values of one iteration, its <em>fields</em>, held side by side as the fields of records lie in memory. For a
 * strip, a pack of n fields is n vectors. See {@link PackFinder}.
 */
public final class Pack {
    /** How the vectors are made. */
    public enum Source {
        /** One op, applied to the packs of the operands. */
        OPERATION,
        /** Two ops that take turns, as in a complex product. Both are applied, and each lane keeps its own. */
        ALTERNATION,
        /** Plain loads, since the fields are read from one record. */
        MEMORY,
        /** The states of reductions, which the fast loop keeps packed. */
        VARIABLES,
        /** Shuffles of the fields' own vectors. */
        SHUFFLES
    }

    public final Source source;
    public final List<Value> fields;
    public final List<Pack> operands;

    /** For a pack from memory, this is the load of the record's first element. */
    public final @Nullable Value record;

    /** This is the cycles of shuffling that a strip spends on it, less those that it saves. */
    final double cost;

    Pack(Source source, List<Value> fields, List<Pack> operands, @Nullable Value record, double cost) {
        this.source = source;
        this.fields = fields;
        this.operands = operands;
        this.record = record;
        this.cost = cost;
    }

    /** Gives the op that computes a field. A parameter counts as a select. */
    public Op op(int field) {
        return fields.get(field).op == Op.PARAM ? Op.SELECT : fields.get(field).op;
    }

    /** Gives which element of the record a field is. */
    public int element(int field) {
        Value load = fields.get(field);
        return (int) (Objects.requireNonNull(Aliases.distance(Objects.requireNonNull(record), load))
                / load.access().element().bytes);
    }
}
