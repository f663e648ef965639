package dev.culebra.opt.nest;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.Cell.Motion;
import dev.culebra.opt.nest.model.CellUse;
import dev.culebra.opt.nest.model.Computation;
import dev.culebra.opt.nest.model.Computation.Applied;
import dev.culebra.opt.nest.model.Computation.Counted;
import dev.culebra.opt.nest.model.Computation.Fixed;
import dev.culebra.opt.nest.model.Computation.MadeConstant;
import dev.culebra.opt.nest.model.For;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Emits computations and assignments. Inside a loop that runs in lanes, a result is a vector for each strip, unless it is the
 * same in all lanes.
 */
final class ComputationEmitter {
    KnownValues known = new KnownValues();
    /** This holds the lanes that may store, unless all may. */
    Value @Nullable [] mask;

    /** Whether indices are ints. The vectoriser would give a gather at long indices half as many lanes. */
    boolean hasIntIndices;

    private final Builder b;
    private final Copier outer;
    private final FormEmitter forms;
    private final StackBuffers buffers;

    private @Nullable For inLanes;
    private int lanes = 1;
    private int strips = 1;
    /** This holds the lanes that are iterations of the loop, and so may load, unless all are. */
    private Value @Nullable [] inRange;

    ComputationEmitter(Builder b, Copier outer, FormEmitter forms, StackBuffers buffers) {
        this.b = b;
        this.outer = outer;
        this.forms = forms;
        this.buffers = buffers;
    }

    boolean isInLanes() {
        return inLanes != null;
    }

    void enterLanes(For loop) {
        inLanes = loop;
        lanes = loop.lanes();
        strips = loop.size() / lanes;
        Value first = forms.first(loop);
        if (loop.upperBounds().size() > 1) {
            Value[] count = {narrow(b.op(Op.SUB, forms.end(loop), first))};
            inRange = apply(Op.LT, ramp(b.i32(0), b.i32(1)), count);
        }
        mask = inRange;
        forms.open(loop.counter(), first);
    }

    void leaveLanes() {
        forms.close(Objects.requireNonNull(inLanes).counter());
        inLanes = null;
        inRange = null;
        mask = null;
        lanes = 1;
        strips = 1;
    }

    void narrowMask(Value @Nullable [] wider, Value[] condition) {
        mask = wider == null ? widen(condition) : apply(Op.AND, wider, condition);
    }

    void forgetWrittenIn(For loop) {
        for (CellUse use : CellUse.in(loop)) if (use.isWrite() && !use.cell().isVariable()) known.forget(use.storage());
    }

    Value[] emit(Computation whole) {
        IdentityHashMap<Computation, Value[]> results = new IdentityHashMap<>();
        for (Computation part : whole.parts()) {
            Value[][] operands = new Value[part.operands().size()][];
            for (int k = 0; k < operands.length; k++)
                operands[k] = Objects.requireNonNull(results.get(part.operands().get(k)));
            results.put(part, emit(part, operands));
        }
        return Objects.requireNonNull(results.get(whole));
    }

    private Value[] emit(Computation part, Value[][] operands) {
        if (part instanceof Cell cell) return cell.isVariable() ? known.of(cell.storage()) : load(cell);
        if (part instanceof Fixed fixed) return new Value[] {outer.map(fixed.value())};
        if (part instanceof MadeConstant bits) return new Value[] {b.constant(bits.type(), bits.bits())};
        if (part instanceof Counted counted) {
            long step = inLanes == null ? 0 : counted.form().coefficient(inLanes.counter());
            Value first = narrow(forms.emit(counted.form()));
            return step == 0 ? new Value[] {first} : ramp(first, b.i32((int) step));
        }
        Applied applied = (Applied) part;
        Value model = applied.model();
        if (model != null) b.at(model.position);
        return apply(applied.op(), applied.type(), model == null ? null : model.aux, operands);
    }

    Value[] apply(Op op, Value[]... operands) {
        return apply(
                op, op.isComparison() ? Type.BOOL : operands[operands.length - 1][0].type.scalar(), null, operands);
    }

    private Value[] apply(Op op, Type type, @Nullable Object aux, Value[][] operands) {
        boolean varies = false;
        for (Value[] operand : operands) varies |= operand[0].type.isVector();
        Value[] result = new Value[varies ? strips : 1];
        for (int strip = 0; strip < result.length; strip++) {
            Value[] args = new Value[operands.length];
            for (int k = 0; k < args.length; k++) args[k] = (varies ? widen(operands[k]) : operands[k])[strip];
            result[strip] = b.emit(op, type.withLanes(varies ? lanes : 1), 0, aux, args);
        }
        return result;
    }

    private Value[] widen(Value[] value) {
        if (inLanes == null || value[0].type.isVector()) return value;
        Value[] all = new Value[strips];
        Arrays.fill(all, b.emit(Op.BROADCAST, value[0].type.withLanes(lanes), value[0]));
        return all;
    }

    private Value narrow(Value wide) {
        return b.convert(Op.CONVERT, Kind.I32, wide);
    }

    /** Emits the ints that rise by a step from lane to lane. */
    private Value[] ramp(Value first, Value step) {
        Value[] numbers = new Value[strips];
        Value iota = b.emit(Op.IOTA, Type.I32.withLanes(lanes));
        for (int strip = 0; strip < strips; strip++) numbers[strip] = b.op(Op.ADD, iota, (long) strip * lanes);
        return apply(Op.ADD, apply(Op.MUL, numbers, new Value[] {step}), new Value[] {first});
    }

    private Value[] load(Cell cell) {
        Value[] result = known.loaded.get(cell);
        if (result != null) return result;
        boolean varies = inLanes != null && cell.mentions(inLanes.counter());
        Value[] indices = indicesOf(cell);
        result = new Value[indices.length];
        for (int k = 0; k < result.length; k++) {
            result[k] = varies && inRange != null
                    ? b.emit(
                            Op.LOAD,
                            cell.type().withLanes(lanes),
                            0,
                            cell.access(),
                            memoryOf(cell),
                            indices[k],
                            inRange[k])
                    : b.emit(
                            Op.LOAD,
                            cell.type().withLanes(varies ? lanes : 1),
                            0,
                            cell.access(),
                            memoryOf(cell),
                            indices[k]);
        }
        known.loaded.put(cell, result);
        return result;
    }

    void assign(Cell target, Value[] value) {
        Value[] data = widen(value);
        if (target.isVariable()) {
            known.variables.put(target.storage(), data);
            return;
        }
        // A masked store takes a dozen cycles on some cores.
        boolean blends = mask != null && mask != inRange && target.isPrivate();
        if (blends) data = apply(Op.SELECT, Objects.requireNonNull(mask), data, load(target));
        Value[] active = blends ? inRange : mask;
        Access access = Objects.requireNonNull(target.access());
        Value[] indices = indicesOf(target);
        for (int k = 0; k < data.length; k++) {
            if (active == null) b.store(access, memoryOf(target), indices[k], data[k]);
            else b.emit(Op.STORE, Type.VOID, 0, access, memoryOf(target), indices[k], data[k], active[k]);
        }
        known.forget(target.storage());
    }

    /** Emits the index of a scalar, of each strip's first element if the lanes are adjacent, or else of each lane. */
    private Value[] indicesOf(Cell cell) {
        Value first = forms.index(cell.storage().widths, cell.subscripts());
        if (hasIntIndices) return new Value[] {b.op(Op.ADD, narrow(Aliases.baseOf(first)), Aliases.offsetOf(first))};
        if (inLanes == null || !cell.mentions(inLanes.counter())) return new Value[] {first};
        if (cell.motionIn(inLanes.counter()) != Motion.UNIT) {
            return ramp(
                    narrow(first), narrow(forms.strideIn(cell.storage().widths, cell.subscripts(), inLanes.counter())));
        }
        Value[] indices = new Value[strips];
        for (int strip = 0; strip < strips; strip++) indices[strip] = b.op(Op.ADD, first, (long) strip * lanes);
        return indices;
    }

    private Value memoryOf(Cell cell) {
        Value memory = cell.storage().memory;
        return memory != null ? outer.map(memory) : buffers.addressOf(cell.storage());
    }
}
