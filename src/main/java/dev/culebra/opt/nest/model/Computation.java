package dev.culebra.opt.nest.model;

import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An expression with no effects. Expressions share their parts, so a walk must remember where it has been. */
public sealed interface Computation
        permits Cell, Computation.Counted, Computation.Fixed, Computation.MadeConstant, Computation.Applied {
    Type type();

    default List<Computation> operands() {
        return List.of();
    }

    /** Lists its distinct parts, each after its operands. The last is itself. */
    default List<Computation> parts() {
        List<Computation> parts = new ArrayList<>();
        collect(this, Collections.newSetFromMap(new IdentityHashMap<>()), parts);
        return parts;
    }

    private static void collect(Computation part, Set<Computation> seen, List<Computation> parts) {
        if (!seen.add(part)) return;
        for (Computation operand : part.operands()) collect(operand, seen, parts);
        parts.add(part);
    }

    /** The low 32 bits of a form. */
    record Counted(Affine form) implements Computation {
        @Override
        public Type type() {
            return Type.I32;
        }
    }

    /** A value of the IR that is the same throughout the nest. */
    record Fixed(Value value) implements Computation {
        @Override
        public Type type() {
            return value.type;
        }
    }

    /** A constant that a transformation has made. */
    record MadeConstant(Type type, long bits) implements Computation {}

    /** A lane-wise op, or a pure call. Its {@code model} in the IR says which function that is, and where it was written. */
    record Applied(
            Op op,
            Type type,
            List<Computation> operands,
            @Nullable Value model) implements Computation {
        /** Tells whether it can run in any lanes, wanted or not, as one instruction or a few. */
        public boolean suitsLanes() {
            return op.isLanewise() && !op.trapsOnZero(type);
        }
    }
}
