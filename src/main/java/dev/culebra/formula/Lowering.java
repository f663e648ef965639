package dev.culebra.formula;

import dev.culebra.formula.ChoiceArms.Arm;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns a tape into IR: a function of one row, or a counted loop over rows for the vectoriser to widen. Neither has a
 * check, since {@link Columns} has made them all.
 */
public final class Lowering {
    /** This name stands for the file and the method in a formula's positions. */
    private static final String NAME = "formula";

    /** The loop and the store belong to no one operator, so they have this position. */
    private static final Position WHOLE = new Position(NAME, NAME, 1, -1, null);

    /** A row of more variables than this is passed as an array: System V has eight registers for doubles. */
    private static final int MAX_ROW_INPUTS = 8;

    /** {@link Columns} lets a segment overlap the output only as an array can, row for row. So it counts as one. */
    private static final Access DOUBLES = Access.indexed(Element.F64, Region.DOUBLES);

    /** Nothing writes a batch's columns while the loop runs. */
    private static final Access BATCH = Access.indexed(Element.F64, Region.CONSTANT);

    /** Emits the read of a variable, for one way of passing them. */
    private interface Reader {
        /** Only a batch is asked for a rounding error, because it holds a long as two doubles. */
        Value read(int variable, boolean isError);
    }

    private final Tape tape;
    private final Builder b;
    private final OperationEmitter emitter;
    private final ChoiceArms arms;
    private final Value[] values;
    private final @Nullable Value[] variables;
    private final @Nullable Value[] storedErrors;

    private Lowering(Tape tape, MathFunctions functions, Type result) {
        this.tape = tape;
        b = new Builder(new Function(NAME, List.of(), result, false));
        emitter = new OperationEmitter(b, functions);
        arms = new ChoiceArms(tape.steps);
        values = new Value[tape.steps.length];
        variables = new Value[tape.variables.size()];
        storedErrors = new Value[variables.length];
    }

    /** Tells whether {@link #row} reads variable k from input k. If not, it reads element k of the array in slot 0. */
    public static boolean rowIsInInputs(Tape tape) {
        return tape.variables.size() <= MAX_ROW_INPUTS;
    }

    /** Builds a function that returns the value of one row. */
    public static Program row(Tape tape, MathFunctions functions) {
        Lowering lowering = new Lowering(tape, functions, Type.F64);
        Builder b = lowering.b;
        boolean inInputs = rowIsInInputs(tape);
        b.ret(lowering.result(
                (k, _) -> inInputs ? b.emit(Op.INPUT, Type.F64, k, null) : b.load(DOUBLES, b.i32(0), b.i32(k))));
        return new Program(List.of(b.finish()), inInputs ? 0 : 1);
    }

    /** Builds a loop that fills the output from columns that are read in place. */
    public static Program overColumns(ColumnLayout layout, Block.Role role, MathFunctions functions) {
        Lowering lowering = new Lowering(layout.tape, functions, Type.VOID);
        Builder b = lowering.b;
        Value row = lowering.openLoop(role);
        Value result = lowering.result((k, _) -> lowering.readColumn(layout, k, row));
        b.store(DOUBLES, b.i32(ColumnLayout.OUTPUT_SLOT), row, result);
        return lowering.closeLoop(row, layout.slots);
    }

    /** Builds a loop that fills the output from the columns of a batch. */
    public static Program overBatch(Tape tape, ColumnBatch batch, MathFunctions functions) {
        Lowering lowering = new Lowering(tape, functions, Type.VOID);
        Builder b = lowering.b;
        Value row = lowering.openLoop(Block.Role.PLAIN);
        Value result = lowering.result((k, isError) -> {
            int start = isError ? batch.startOfErrors(k) : batch.start(k);
            return b.load(BATCH.plus(start * Double.BYTES), b.i32(ColumnBatch.COLUMNS_SLOT), row);
        });
        b.store(DOUBLES, b.i32(ColumnLayout.OUTPUT_SLOT), row, result);
        return lowering.closeLoop(row, ColumnBatch.COLUMNS_SLOT + 1);
    }

    /** Starts the loop over rows, enters its body and returns the row's index. */
    private Value openLoop(Block.Role role) {
        b.at(WHOLE);
        Value rows = b.emit(Op.INPUT, Type.I32, ColumnLayout.ROWS_INPUT, null);
        Value row = b.loop(role, b.i32(0)).params()[0];
        Block body = b.block();
        Block done = b.block();
        b.branch(b.op(Op.LT, row, rows), body, done);
        b.enter(done);
        b.ret();
        b.enter(body);
        return row;
    }

    private Program closeLoop(Value row, int slots) {
        b.jump(row.block, b.op(Op.ADD, row, 1));
        return new Program(List.of(b.finish()), slots);
    }

    private Value readColumn(ColumnLayout layout, int variable, Value row) {
        int place = layout.places[variable];
        return switch (layout.types[variable]) {
            case DOUBLES -> b.load(DOUBLES, b.i32(place), row);
            case FLOATS -> b.load(Access.indexed(Element.F32, Region.FLOATS), b.i32(place), row);
            case INTS -> b.load(Access.indexed(Element.I32, Region.INTS), b.i32(place), row);
            case LONGS -> b.load(Access.indexed(Element.I64, Region.LONGS), b.i32(place), row);
            case SCALAR -> b.emit(Op.INPUT, tape.readsRoundingError(variable) ? Type.I64 : Type.F64, place, null);
            case UNUSED -> throw new IllegalArgumentException("a step reads an unused variable");
        };
    }

    private Value result(Reader reader) {
        emit(arms.root, reader);
        Value result = emitter.number(values[values.length - 1]);
        b.at(WHOLE);
        return result;
    }

    private void emit(Arm arm, Reader reader) {
        for (int k : arm.steps.reversed()) {
            Step step = tape.steps[k];
            Arm[] choice = arms.of(k);
            if (choice != null && (step.operation() == Operation.BRANCH || choice[0].isCostly || choice[1].isCostly)) {
                values[k] = branch(step, choice, reader);
                continue;
            }
            if (choice != null) for (Arm inner : choice) emit(inner, reader);
            b.at(position(step));
            values[k] = switch (step.operation()) {
                case NUMBER -> b.f64(step.number());
                case VARIABLE -> asDouble(stored(step.variable(), reader));
                case ROUNDING_ERROR -> roundingError(step.variable(), reader);
                default -> emitter.apply(step.operation(), operands(step));
            };
        }
    }

    /** Reads a variable once, however many steps name it, and returns it in the type that it is stored in. */
    private Value stored(int variable, Reader reader) {
        Value value = variables[variable];
        if (value == null) {
            value = reader.read(variable, false);
            // An error that is stored apart is loaded here too, since a load under a branch would need a mask.
            boolean isApart = tape.readsRoundingError(variable) && value.type.kind == Kind.F64;
            if (isApart) storedErrors[variable] = reader.read(variable, true);
        }
        variables[variable] = value;
        return value;
    }

    private Value roundingError(int variable, Reader reader) {
        Value error = storedErrors[variable];
        return error != null ? error : emitter.roundingError(stored(variable, reader));
    }

    private Value asDouble(Value value) {
        return value.type.kind == Kind.F64 ? value : b.convert(Op.CONVERT, Kind.F64, value);
    }

    private Value[] operands(Step step) {
        Value[] operands = new Value[step.operands().length];
        for (int n = 0; n < operands.length; n++) operands[n] = values[step.operands()[n]];
        return operands;
    }

    private Value branch(Step step, Arm[] choice, Reader reader) {
        Block[] targets = {b.block(), b.block()};
        Block join = b.block();
        b.at(position(step));
        b.branch(emitter.condition(values[step.operands()[0]]), targets[0], targets[1]);
        for (int side = 0; side < targets.length; side++) {
            if (!b.tryEnter(targets[side])) continue;
            emit(choice[side], reader);
            b.at(position(step));
            b.jump(join, emitter.number(values[step.operands()[1 + side]]));
        }
        return b.enter(join)[0];
    }

    private Position position(Step step) {
        return position(tape.source, step.offset());
    }

    static Position position(FormulaText source, int offset) {
        return new Position(NAME, NAME, source.line(offset), offset, null);
    }
}
