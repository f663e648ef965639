package dev.culebra.bytecode;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@link Walk} follow one call, to find its {@link DueClass}. Nothing has been stored yet, so whatever the call
 * reads is there to see and becomes a constant. The builder then folds every branch, and loops are simply run. The walk
 * stops at the first effect, and at a branch or check on a value that it does not know.
 */
final class DryRun {
    /** Ends a dry run. */
    static final class Stop extends RuntimeException {
        private static final long serialVersionUID = 1;

        Stop() {
            super(null, null, false, false);
        }
    }

    @Nullable
    DueClass due;

    private final Walk w;
    private final Map<Value, Value> values = new HashMap<>();
    /** By id, the paths that are fields. */
    private final BitSet fields = new BitSet();

    private boolean hasReadMutableField;

    DryRun(Walk w) {
        this.w = w;
    }

    void noteRead(Variable field, Path path) {
        fields.set(path.id);
        hasReadMutableField |= !field.isFinal;
    }

    /** Makes the result of the last instruction a constant, if it can be known. */
    void evaluateResult() {
        Operands operands = w.state.operands;
        if (operands.top > operands.locals && operands.peek() instanceof Value value && !value.isConstant()) {
            operands.pop();
            operands.push(evaluate(value));
        }
    }

    /** Stops unless the check is certain to pass. */
    void require(Value condition) {
        if (!evaluate(condition).isConstant(1)) throw new Stop();
    }

    /** The call has come to something that only Java can do. A handler could catch an initialiser's error. */
    Stop stopAt(Refusal cause) {
        if (cause.awaited != null && !w.exits.isCaught(null, new BitSet())) {
            due = describe(cause.awaited, w.lessons.usesInexactMath || cause.usesInexactMath());
        }
        return new Stop();
    }

    private DueClass describe(Class<?> type, boolean mayUseInexactMath) {
        BitSet ofStatics = new BitSet();
        BitSet inspected = pathsLoadedFrom();
        for (Path path : w.paths.all) {
            boolean isStatic = path.source != Path.Source.ARGUMENT && path.operands.length == 0;
            for (Path operand : path.operands) {
                if (operand.type.isPrimitive()) continue;
                isStatic |= ofStatics.get(operand.id);
                if (!fields.get(path.id)) inspected.set(operand.id);
            }
            ofStatics.set(path.id, isStatic);
        }
        boolean readSharedState = hasReadMutableField || inspected.intersects(ofStatics);
        inspected.andNot(ofStatics);
        return new DueClass(type, readSharedState, !inspected.isEmpty(), mayUseInexactMath);
    }

    /** The call has gone one way, so all that it has run dominates the current point. */
    private BitSet pathsLoadedFrom() {
        BitSet loaded = new BitSet();
        for (Block block = w.b.current(); ; block = block.dominator()) {
            for (Value value : block.body()) {
                Path path = value.op == Op.LOAD ? w.layout.pathInSlot(value.memory()) : null;
                if (path != null) loaded.set(path.id);
            }
            if (block.dominator() == block) return loaded;
        }
    }

    /** A constant, or a value that cannot be known. */
    private Value evaluate(Value value) {
        if (value.isConstant()) return value;
        Value known = values.get(value);
        if (known == null) {
            known = value.op.isLanewise() ? compute(value) : read(value);
            values.put(value, known);
        }
        return known;
    }

    private Value compute(Value value) {
        Value[] operands = new Value[value.args.length];
        for (int k = 0; k < operands.length; k++) {
            operands[k] = evaluate(value.args[k]);
            if (!operands[k].isConstant()) return value;
        }
        return w.b.emit(value.op, value.type, operands);
    }

    private Value read(Value value) {
        if (value.op != Op.LENGTH && value.op != Op.SIZE && value.op != Op.LOAD) return value;
        Path path = w.layout.pathInSlot(value.args[0]);
        Object memory = path == null ? null : w.paths.sampleOf(path);
        if (value.op == Op.SIZE) return memory instanceof MemorySegment segment ? w.b.i64(segment.byteSize()) : value;
        if (path == null || memory == null || !memory.getClass().isArray()) return value;
        if (value.op == Op.LENGTH) return w.b.i32(Array.getLength(memory));

        Value index = evaluate(value.index());
        Access whole = Primitives.accessOf(memory.getClass().getComponentType());
        Access access = value.access();
        boolean isElement = access.element() == whole.element()
                && access.scale() == whole.scale()
                && access.displacement() == whole.displacement();
        if (!isElement || !index.isConstant()) return value;
        return w.b.constant(value.type, Accessor.bits(memory, (int) index.imm));
    }
}
