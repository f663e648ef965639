package dev.culebra.formula;

import static dev.culebra.formula.StencilKind.VECTORS;

import dev.culebra.backend.Stencil;
import dev.culebra.formula.StencilKind.Action;
import dev.culebra.formula.StencilKind.Source;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Writes the IR from which the back end makes each stencil. What an operation computes comes from the
 * {@link OperationEmitter}, as it does for a tuned loop. For {@code multiply(accumulator, column)}:
 *
 * <pre>
 * function(frame, row, constants, a0, a1, a2, a3, registers...):
 *   column = load frame + hole 1
 *   call next(frame, row, constants, a0 * column[row...], a1 * column[row + 4...], ..., registers...)
 * </pre>
 */
public final class StencilLowering {
    private static final List<Type> POINTERS = List.of(Type.I64, Type.I64, Type.I64);

    /** Nothing that a stencil writes is read by the same stencil. */
    private static final Access ADDRESS = Access.indexed(Element.I64, Region.CONSTANT);

    private static final Access WRITTEN = Access.indexed(Element.F64, Region.PRIVATE);

    private static final int OUTPUT = Frame.base(ColumnLayout.OUTPUT_SLOT) * Long.BYTES;

    private final StencilKind kind;
    private final Type vector;
    private final Builder b;
    private final Value frame;
    private final Value row;
    private final Value constants;
    private final Map<Integer, Value> words = new HashMap<>();

    private StencilLowering(StencilKind kind, int lanes) {
        this.kind = kind;
        vector = Type.of(Kind.F64, lanes);
        List<Type> parameters = new ArrayList<>(POINTERS);
        parameters.addAll(Collections.nCopies(Source.PASSED_ON * VECTORS, vector));
        b = new Builder(new Function(kind.toString(), parameters, Type.VOID, false));
        frame = b.parameters()[0];
        row = b.parameters()[1];
        constants = b.parameters()[2];
    }

    /** Returns how far from the frame a place of the scratch memory is. */
    static int scratch(int place, int lanes) {
        return -(place + 1) * VECTORS * lanes * Double.BYTES;
    }

    /** Returns the function of a stencil that is no call. */
    public static Function stencil(StencilKind kind, int lanes, MathFunctions functions) {
        return new StencilLowering(kind, lanes).build(functions);
    }

    /**
     * Returns the routine behind a call: a loop over the rows of a trip, for the vectoriser to widen. It reads operand
     * k from place k + 1 of the scratch memory, and writes the result to place 0.
     */
    public static Program routine(StencilKind kind, int lanes, MathFunctions functions) {
        Operation operation = Objects.requireNonNull(kind.operation);
        Builder b = new Builder(new Function(kind + " of a trip", List.of(Type.I64), Type.VOID, false));
        Value frame = b.parameters()[0];
        Block header = b.loop(Block.Role.PLAIN, b.i32(0));
        Value row = header.params()[0];
        Block body = b.block();
        Block done = b.block();
        b.branch(b.op(Op.LT, row, (long) VECTORS * lanes), body, done);
        b.enter(done);
        b.ret();
        b.enter(body);
        Value[] operands = new Value[operation.arity];
        for (int k = 0; k < operands.length; k++) {
            operands[k] = b.load(read(Element.F64).plus(scratch(k + 1, lanes)), frame, row);
        }
        b.store(
                WRITTEN.plus(scratch(0, lanes)),
                frame,
                row,
                new OperationEmitter(b, functions).apply(operation, operands));
        b.jump(header, b.op(Op.ADD, row, 1));
        return new Program(List.of(b.finish()), 0);
    }

    private Function build(MathFunctions functions) {
        Value[] held = Arrays.copyOfRange(b.parameters(), POINTERS.size(), b.parameters().length);
        Function oneRow = kind.action.fillsAccumulator() ? oneRow(functions) : null;
        Value any = b.constant(vector.withKind(Kind.BOOL), 0);
        // Each vector is finished before the next is loaded, since few registers are free.
        for (int v = 0; v < VECTORS; v++) {
            Value[] operands = new Value[kind.action == Action.SAVE ? 1 : kind.sources.length];
            for (int k = 0; k < operands.length; k++) {
                operands[k] = kind.sources[k].isPassedOn() ? held[kind.sources[k].ordinal() * VECTORS + v] : load(k, v);
            }
            if (oneRow != null) held[v] = widen(oneRow, operands);
            else if (kind.action == Action.TEST) any = b.op(Op.OR, any, b.op(Op.NE, operands[0], 0));
            else if (kind.action == Action.WRITE) b.store(part(WRITTEN, v), columnAt(OUTPUT), row, operands[0]);
            else if (kind.sources[1].isPassedOn()) held[kind.sources[1].ordinal() * VECTORS + v] = operands[0];
            else b.store(part(WRITTEN, v).plus(Stencil.hole(1)), frame, b.i64(0), operands[0]);
        }
        List<Value> passed = new ArrayList<>(List.of(frame, row, constants));
        if (kind.action == Action.TEST) passed.add(b.emit(Op.ANY, Type.BOOL, any));
        Collections.addAll(passed, held);
        b.call(next(passed), passed.toArray(new Value[0]));
        b.ret();
        return b.finish();
    }

    private static Function next(List<Value> arguments) {
        List<Type> types = new ArrayList<>();
        for (Value argument : arguments) types.add(argument.type);
        Builder next = new Builder(new Function("next", types, Type.VOID, false));
        next.ret();
        return next.finish();
    }

    /** Loads vector v of operand k. */
    private Value load(int k, int v) {
        Access access = read(element());
        Type type = vector.withKind(element().kind);
        return switch (kind.sources[k]) {
            case SCRATCH -> b.emit(Op.LOAD, type, 0, part(access, v).plus(Stencil.hole(k)), frame, b.i64(0));
            case COLUMN -> b.emit(Op.LOAD, type, 0, part(access, v), columnAt(Stencil.hole(k)), row);
            case SCALAR -> b.emit(Op.BROADCAST, type, word(access.plus(Stencil.hole(k)), frame));
            default -> b.emit(Op.BROADCAST, type, word(access.plus(Stencil.hole(k)), constants));
        };
    }

    private Element element() {
        return kind.type == ColumnType.ONE_LONG ? Element.I64 : kind.type.access.element();
    }

    private static Access read(Element element) {
        return Access.indexed(element, Region.CONSTANT);
    }

    private Access part(Access access, int v) {
        return access.plus(v * vector.lanes * access.scale());
    }

    private Value columnAt(int placeInFrame) {
        return word(ADDRESS.plus(placeInFrame), frame);
    }

    /** Loads a scalar, once for all the vectors. */
    private Value word(Access access, Value memory) {
        Value known = words.get(access.displacement());
        if (known == null) {
            known = b.load(access, memory, b.i64(0));
            words.put(access.displacement(), known);
        }
        return known;
    }

    /** Returns what the stencil computes for one row. */
    private Function oneRow(MathFunctions functions) {
        List<Type> types = Collections.nCopies(kind.sources.length, Type.of(element().kind, 1));
        Builder scalar = new Builder(new Function("row", types, Type.F64, true));
        OperationEmitter emitter = new OperationEmitter(scalar, functions);
        Value[] values = scalar.parameters();
        if (kind.operation == Operation.FIXED_POWER) values = new Value[] {values[0], scalar.f64(kind.exponent)};
        if (kind.comparison != null) {
            Value test = emitter.apply(kind.comparison, Arrays.copyOf(values, 2));
            values = Arrays.copyOfRange(values, 1, values.length);
            values[0] = test;
        }
        if (kind.operation != null) scalar.ret(emitter.number(emitter.apply(kind.operation, values)));
        else if (kind.action == Action.READ_ERROR) scalar.ret(emitter.roundingError(values[0]));
        else scalar.ret(emitter.asDouble(values[0], kind.type));
        return scalar.finish();
    }

    /** Emits a function of lane-wise ops with a vector in place of each value. */
    private Value widen(Function oneRow, Value[] arguments) {
        Value[] result = new Value[1];
        new Copier(oneRow, b) {
            @Override
            public Value map(Value old) {
                return old.isConstant() ? b.constant(old.type.withLanes(vector.lanes), old.imm) : super.map(old);
            }

            @Override
            protected void copyValue(Value old) {
                bind(old, b.emit(old.op, old.type.withLanes(vector.lanes), mapAll(old.args)));
            }

            @Override
            protected void copyReturn(Value[] returned) {
                result[0] = returned[0];
            }
        }.copyBody(arguments);
        return result[0];
    }
}
