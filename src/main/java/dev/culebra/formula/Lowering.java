package dev.culebra.formula;

import dev.culebra.formula.Arms.Arm;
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
    /** What stands for the file and the method in a formula's positions. */
    private static final String NAME = "formula";

    /** The position of the loop and the store, which belong to no one operator. */
    private static final Position WHOLE = new Position(NAME, NAME, 1, -1, null);

    /** A row of more variables than this is passed as an array: System V has eight registers for doubles. */
    private static final int MAX_ROW_INPUTS = 8;

    /** {@link Columns} lets a segment overlap the output only as an array can, row for row. So it counts as one. */
    private static final Access DOUBLES = Access.indexed(Element.F64, Region.DOUBLES);

    /** Nothing writes a batch's columns while the loop runs. */
    private static final Access BATCH = Access.indexed(Element.F64, Region.CONSTANT);

    /** Emits the read of a variable, for one way of passing them. */
    private interface Reader {
        Value read(int variable);
    }

    private final Tape tape;
    private final Builder b;
    private final Arithmetic arithmetic;
    private final Arms arms;
    private final Value[] values;
    private final @Nullable Value[] variables;

    private Lowering(Tape tape, Routines routines, Type result) {
        this.tape = tape;
        b = new Builder(new Function(NAME, List.of(), result, false));
        arithmetic = new Arithmetic(b, routines);
        arms = new Arms(tape.steps);
        values = new Value[tape.steps.length];
        variables = new Value[tape.variables.size()];
    }

    /** Whether {@link #row} reads variable k from input k. If not, it reads element k of the array in slot 0. */
    public static boolean rowIsInInputs(Tape tape) {
        return tape.variables.size() <= MAX_ROW_INPUTS;
    }

    /** Returns the value of one row. */
    public static Program row(Tape tape, Routines routines) {
        Lowering lowering = new Lowering(tape, routines, Type.F64);
        Builder b = lowering.b;
        boolean inInputs = rowIsInInputs(tape);
        b.ret(lowering.result(
                k -> inInputs ? b.emit(Op.INPUT, Type.F64, k, null) : b.load(DOUBLES, b.i32(0), b.i32(k))));
        return new Program(List.of(b.finish()), inInputs ? 0 : 1);
    }

    /** Fills the output from columns that are read in place. */
    public static Program overColumns(Tape tape, Layout layout, Block.Role role, Routines routines) {
        Lowering lowering = new Lowering(tape, routines, Type.VOID);
        Builder b = lowering.b;
        Value row = lowering.openLoop(role);
        Value result = lowering.result(k -> lowering.readColumn(layout.kinds[k], layout.places[k], row));
        b.store(DOUBLES, b.i32(Layout.OUTPUT_SLOT), row, result);
        return lowering.closeLoop(row, layout.slots);
    }

    /** Fills the output from the columns of a batch. */
    public static Program overBatch(Tape tape, Batch batch, Routines routines) {
        Lowering lowering = new Lowering(tape, routines, Type.VOID);
        Builder b = lowering.b;
        Value row = lowering.openLoop(Block.Role.PLAIN);
        Value result =
                lowering.result(k -> b.load(BATCH.plus(batch.start(k) * Double.BYTES), b.i32(Batch.COLUMNS_SLOT), row));
        b.store(DOUBLES, b.i32(Layout.OUTPUT_SLOT), row, result);
        return lowering.closeLoop(row, Batch.COLUMNS_SLOT + 1);
    }

    /** Gives the row's index, in the loop's body. */
    private Value openLoop(Block.Role role) {
        b.at(WHOLE);
        Value rows = b.emit(Op.INPUT, Type.I32, Layout.ROWS_INPUT, null);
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

    private Value readColumn(Columns.Kind kind, int place, Value row) {
        return switch (kind) {
            case DOUBLES -> b.load(DOUBLES, b.i32(place), row);
            case FLOATS -> widened(Access.indexed(Element.F32, Region.FLOATS), place, row);
            case INTS -> widened(Access.indexed(Element.I32, Region.INTS), place, row);
            case LONGS -> widened(Access.indexed(Element.I64, Region.LONGS), place, row);
            case SCALAR -> b.emit(Op.INPUT, Type.F64, place, null);
            case UNUSED -> throw new IllegalArgumentException("a step reads an unused variable");
        };
    }

    private Value widened(Access access, int slot, Value row) {
        return b.convert(Op.CONVERT, Kind.F64, b.load(access, b.i32(slot), row));
    }

    private Value result(Reader reader) {
        emit(arms.root, reader);
        Value result = arithmetic.number(values[values.length - 1]);
        b.at(WHOLE);
        return result;
    }

    private void emit(Arm arm, Reader reader) {
        for (int k : arm.steps.reversed()) {
            Step step = tape.steps[k];
            Arm[] choice = arms.of(k);
            if (choice != null && (choice[0].isCostly || choice[1].isCostly)) {
                values[k] = branch(step, choice, reader);
                continue;
            }
            if (choice != null) for (Arm inner : choice) emit(inner, reader);
            b.at(position(step));
            values[k] = switch (step.operation()) {
                case NUMBER -> b.f64(step.number());
                case VARIABLE -> variable(step.variable(), reader);
                default -> arithmetic.apply(step.operation(), operands(step));
            };
        }
    }

    private Value variable(int index, Reader reader) {
        Value value = variables[index];
        if (value == null) value = reader.read(index);
        variables[index] = value;
        return value;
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
        b.branch(arithmetic.condition(values[step.operands()[0]]), targets[0], targets[1]);
        for (int side = 0; side < targets.length; side++) {
            if (!b.tryEnter(targets[side])) continue;
            emit(choice[side], reader);
            b.at(position(step));
            b.jump(join, arithmetic.number(values[step.operands()[1 + side]]));
        }
        return b.enter(join)[0];
    }

    private Position position(Step step) {
        return position(tape.source, step.offset());
    }

    static Position position(Source source, int offset) {
        return new Position(NAME, NAME, source.line(offset), offset, null);
    }
}
