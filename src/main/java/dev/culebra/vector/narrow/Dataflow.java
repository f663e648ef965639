package dev.culebra.vector.narrow;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One iteration of a loop as scalar expressions with no control flow. They are ordinary IR values in a function of
 * their own, so that the builder folds them. Each {@link Op#INPUT} is a leaf that stands for a value of the loop, and
 * each {@link Op#LOAD} is a look-up in a table.
 */
final class Dataflow {
    enum LeafKind {
        /** The value is the same throughout the loop. */
        INVARIANT,
        /** The value is loaded from the same place in each iteration. */
        REPEATED,
        /** The value moves by a constant in each iteration. */
        SEQUENCE,
        /** The value is loaded from a place that moves by a constant. */
        STREAM,
        /** The value is carried over from the iteration before. */
        VARIABLE
    }

    /** What a leaf stands for. The stride is that of a sequence, or the bytes by which a stream moves. */
    record Origin(LeafKind kind, Value value, long stride) {}

    final Builder b = new Builder(new Function("iteration", List.of(), Type.VOID, false));
    final List<Origin> origins = new ArrayList<>();

    /** This holds each variable that is not computed from any variable, with what an iteration makes of it. */
    final Map<Value, Value> delayed = new HashMap<>();

    /**
     * These selects are branches for the whole trip: the second arm is right for any lane, and the first is quicker.
     */
    final Set<Value> shortcuts = new HashSet<>();

    private final Map<Value, Value> leaves = new HashMap<>();
    private final Map<Value, Boolean> uniformity = new HashMap<>();

    Value leaf(LeafKind kind, Value value, long stride) {
        Value leaf = leaves.get(value);
        if (leaf == null) {
            leaf = b.emit(Op.INPUT, value.type, origins.size(), null);
            origins.add(new Origin(kind, value, stride));
            leaves.put(value, leaf);
        }
        return leaf;
    }

    Origin originOf(Value leaf) {
        return origins.get((int) leaf.imm);
    }

    /** Tells whether an expression is the same in all iterations of a trip. */
    boolean isUniform(Value value) {
        if (value.op == Op.INPUT)
            return originOf(value).kind == LeafKind.INVARIANT || originOf(value).kind == LeafKind.REPEATED;
        Boolean known = uniformity.get(value);
        if (known != null) return known;
        boolean isUniform = value.op != Op.LOAD;
        for (Value arg : value.args) isUniform &= isUniform(arg);
        uniformity.put(value, isUniform);
        return isUniform;
    }

    /** Gives the constant table of ints or less whose entries a look-up reads, if that is what it does. */
    @Nullable
    Table constantTable(Value lookUp) {
        Value memory = originOf(lookUp.memory()).value;
        Element element = lookUp.access().element();
        boolean isPlain = element.kind == Kind.I32 && lookUp.access().sameAs(Access.indexed(element, Region.CONSTANT));
        return isPlain && memory.op == Op.TABLE && memory.table().element.bytes == element.bytes
                ? memory.table()
                : null;
    }

    /** Tells whether an expression needs any variable. {@code seen} collects the values that have been looked at. */
    boolean readsVariable(Value value, Set<Value> seen) {
        if (value.op == Op.INPUT) return originOf(value).kind == LeafKind.VARIABLE;
        for (Value arg : value.args) if (seen.add(arg) && readsVariable(arg, seen)) return true;
        return false;
    }

    /** Gives how many steps the longest expression has. */
    int depth() {
        int[] depths = new int[b.valueCount()];
        int deepest = 0;
        for (Value value : b.current().body()) {
            for (Value arg : value.args) depths[value.id] = Math.max(depths[value.id], depths[arg.id] + 1);
            deepest = Math.max(deepest, depths[value.id]);
        }
        return deepest;
    }

    /** Tells whether an expression is known before the loop. */
    boolean isInvariant(Value value) {
        return value.isConstant() || (value.op == Op.INPUT && originOf(value).kind == LeafKind.INVARIANT);
    }
}
