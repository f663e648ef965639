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
import java.util.List;
import java.util.Objects;

/**
 * Writes the IR from which the back end makes each stencil. What an operation computes comes from the
 * {@link OperationEmitter}, as it does for a tuned loop. For {@code multiply(accumulator, column)}:
 *
 * <pre>
 * function(frame, row, constants, a0, a1, a2, a3):
 *   column = load frame + hole 1
 *   call next(frame, row, constants, a0 * column[row...], a1 * column[row + 4...], ...)
 * </pre>
 */
public final class StencilLowering {
    private static final List<Type> PASSED_ON = List.of(Type.I64, Type.I64, Type.I64);

    /** Nothing that a stencil writes is read by the same stencil. */
    private static final Access ADDRESS = Access.indexed(Element.I64, Region.CONSTANT);

    private static final Access WRITTEN = Access.indexed(Element.F64, Region.PRIVATE);

    private final StencilKind kind;
    private final Type vector;
    private final Builder b;
    private final Value frame;
    private final Value row;
    private final Value constants;

    private StencilLowering(StencilKind kind, int lanes) {
        this.kind = kind;
        vector = Type.of(Kind.F64, lanes);
        List<Type> parameters = new ArrayList<>(PASSED_ON);
        parameters.addAll(Collections.nCopies(VECTORS, vector));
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
        List<Value> passed = new ArrayList<>(List.of(frame, row, constants));
        Value[] accumulator = new Value[VECTORS];
        for (int v = 0; v < VECTORS; v++) accumulator[v] = b.parameters()[PASSED_ON.size() + v];
        Value[][] operands = new Value[VECTORS][kind.sources.length];
        for (int k = 0; k < kind.sources.length; k++) {
            Value[] vectors = kind.sources[k] == Source.ACCUMULATOR ? accumulator : load(k);
            for (int v = 0; v < VECTORS; v++) operands[v][k] = vectors[v];
        }
        switch (kind.action) {
            case SAVE -> store(frame, b.i64(0), Stencil.hole(1), operands);
            case WRITE -> store(columnAt(Frame.base(ColumnLayout.OUTPUT_SLOT) * Long.BYTES), row, 0, operands);
            case TEST -> passed.add(any(operands));
            default -> {
                Function oneRow = oneRow(operands[0], functions);
                for (int v = 0; v < VECTORS; v++) accumulator[v] = widen(oneRow, operands[v]);
            }
        }
        Collections.addAll(passed, accumulator);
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

    /** Loads the vectors of operand k. */
    private Value[] load(int k) {
        Source source = kind.sources[k];
        Access access = read(kind.type == ColumnType.ONE_LONG ? Element.I64 : kind.type.access.element());
        Type type = vector.withKind(access.element().kind);
        Value[] vectors = new Value[VECTORS];
        if (source == Source.SCALAR || source == Source.CONSTANT) {
            Value value = b.load(access.plus(Stencil.hole(k)), source == Source.SCALAR ? frame : constants, b.i64(0));
            Arrays.fill(vectors, b.emit(Op.BROADCAST, type, value));
            return vectors;
        }
        boolean isColumn = source == Source.COLUMN;
        Value memory = isColumn ? columnAt(Stencil.hole(k)) : frame;
        for (int v = 0; v < VECTORS; v++) {
            Access part = access.plus((isColumn ? 0 : Stencil.hole(k)) + v * vector.lanes * access.scale());
            vectors[v] = b.emit(Op.LOAD, type, 0, part, memory, isColumn ? row : b.i64(0));
        }
        return vectors;
    }

    private static Access read(Element element) {
        return Access.indexed(element, Region.CONSTANT);
    }

    private Value columnAt(int placeInFrame) {
        return b.load(ADDRESS.plus(placeInFrame), frame, b.i64(0));
    }

    private void store(Value memory, Value index, int displacement, Value[][] operands) {
        for (int v = 0; v < VECTORS; v++) {
            b.store(WRITTEN.plus(displacement + v * vector.lanes * Double.BYTES), memory, index, operands[v][0]);
        }
    }

    private Value any(Value[][] operands) {
        Value any = b.constant(vector.withKind(Kind.BOOL), 0);
        for (Value[] operand : operands) any = b.op(Op.OR, any, b.op(Op.NE, operand[0], 0));
        return b.emit(Op.ANY, Type.BOOL, any);
    }

    /** Returns what the stencil computes for one row. */
    private Function oneRow(Value[] operands, MathFunctions functions) {
        List<Type> types = new ArrayList<>();
        for (Value operand : operands) types.add(operand.type.scalar());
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
