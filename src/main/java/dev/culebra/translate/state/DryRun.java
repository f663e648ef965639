package dev.culebra.translate.state;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.DueClass;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a walk follow one call, to find its {@link DueClass}. Nothing has been stored yet, so whatever the call
 * reads is there to see and becomes a constant. The builder then folds every branch, and loops are simply run. The walk
 * stops at the first effect, and at a branch or check on a value that it does not know.
 */
public final class DryRun {
    private @Nullable DueClass due;

    private final Map<Value, Value> values = new HashMap<>();
    /** By id, the paths that are fields. */
    private final BitSet fields = new BitSet();

    private boolean hasReadMutableField;

    private final CurrentPoint here;
    private final Library library;
    private final Findings findings;
    private final PathTable paths;
    private final FrameLayout frameLayout;

    public DryRun(
            CurrentPoint here,
            Library library,
            Findings findings,
            PathTable paths,
            FrameLayout frameLayout) {
        this.here = here;
        this.library = library;
        this.findings = findings;
        this.paths = paths;
        this.frameLayout = frameLayout;
    }

    /** Gives the class that the call was about to initialise when the run ended, if it was. */
    public @Nullable DueClass due() {
        return due;
    }

    public void noteRead(FieldInfo field, AccessPath path) {
        fields.set(path.id);
        hasReadMutableField |= !field.isFinal;
    }

    /** Makes the result of the last instruction a constant, if it can be known. */
    public void evaluateResult() {
        LocalsAndStack operands = here.state().operands;
        if (operands.top > operands.locals && operands.peek() instanceof Value value && !value.isConstant()) {
            operands.pop();
            operands.push(evaluate(value));
        }
    }

    /** Stops unless the check is certain to pass. */
    public void require(Value condition) {
        if (!evaluate(condition).isConstant(1)) throw new DryRunEnded();
    }

    /** The call has come to something that only Java can do. A handler could catch an initialiser's error. */
    public DryRunEnded stopAt(Refusal cause) {
        if (cause.awaited() != null && !here.frame().isCaught(null, new BitSet())) {
            List<MethodBody> callers = new ArrayList<>();
            for (InlinedCall frame = here.frame(); frame != null; frame = frame.caller) callers.add(frame.method);
            boolean mayUseMath = findings.holds(Findings.USES_INEXACT_MATH) || InexactMathSearch.mayBeReachedFrom(callers, library);
            due = describe(cause.awaited(), mayUseMath);
        }
        return new DryRunEnded();
    }

    private DueClass describe(Class<?> type, boolean mayUseInexactMath) {
        BitSet ofStatics = new BitSet();
        BitSet inspected = pathsLoadedFrom();
        for (AccessPath path : paths.all()) {
            boolean isStatic = path.source != AccessPath.Source.ARGUMENT && path.operands.length == 0;
            for (AccessPath operand : path.operands) {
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
        for (Block block = here.b().current(); ; block = block.dominator()) {
            for (Value value : block.body()) {
                AccessPath path = value.op == Op.LOAD ? frameLayout.pathInSlot(value.memory()) : null;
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
        return here.b().emit(value.op, value.type, operands);
    }

    private Value read(Value value) {
        if (value.op != Op.LENGTH && value.op != Op.SIZE && value.op != Op.LOAD) return value;
        AccessPath path = frameLayout.pathInSlot(value.args[0]);
        Object memory = path == null ? null : paths.sampleOf(path);
        if (value.op == Op.SIZE) return memory instanceof MemorySegment segment ? here.b().i64(segment.byteSize()) : value;
        if (path == null || memory == null || !memory.getClass().isArray()) return value;
        if (value.op == Op.LENGTH) return here.b().i32(Array.getLength(memory));

        Value index = evaluate(value.index());
        Access whole = Primitives.accessOf(memory.getClass().getComponentType());
        Access access = value.access();
        boolean isElement = access.element() == whole.element()
                && access.scale() == whole.scale()
                && access.displacement() == whole.displacement();
        if (!isElement || !index.isConstant()) return value;
        return here.b().constant(value.type, PathStep.bits(memory, (int) index.imm));
    }
}
