package dev.culebra.formula;

import dev.culebra.formula.ChoiceArms.Arm;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Position;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** Emits the IR that computes one row of a tape. A choice with a costly arm becomes a branch. */
final class RowEmitter {
    /** This name stands for the file and the method in a formula's positions. */
    static final String NAME = "formula";

    /** The loop and the store belong to no one operator, so they have this position. */
    static final Position WHOLE = new Position(NAME, NAME, 1, -1, null);

    /** Emits the read of a variable, for one way of passing them. */
    interface Reader {
        /** Only a batch is asked for a rounding error, because it holds a long as two doubles. */
        Value read(int variable, boolean isError);

        /** Tells how the variable is stored. */
        default ColumnType typeOf(int variable) {
            return ColumnType.DOUBLES;
        }
    }

    private final Tape tape;
    private final Builder b;
    private final OperationEmitter emitter;
    private final Reader reader;
    private final ChoiceArms arms;
    private final Value[] values;
    private final @Nullable Value[] variables;
    private final @Nullable Value[] storedErrors;

    private RowEmitter(Tape tape, Builder b, OperationEmitter emitter, Reader reader) {
        this.tape = tape;
        this.b = b;
        this.emitter = emitter;
        this.reader = reader;
        arms = new ChoiceArms(tape.steps);
        values = new Value[tape.steps.length];
        variables = new Value[tape.variableLimit()];
        storedErrors = new Value[variables.length];
    }

    /** Each of these is a double or a boolean. The error is null unless the tape ends in a pair. */
    record Result(Value value, @Nullable Value error) {}

    static Result emit(Tape tape, Builder b, OperationEmitter emitter, Reader reader) {
        RowEmitter row = new RowEmitter(tape, b, emitter, reader);
        row.emit(row.arms.root);
        b.at(WHOLE);
        Step last = tape.steps[tape.steps.length - 1];
        Value error = last.operation() == Operation.PAIR ? row.values[last.operands()[1]] : null;
        return new Result(row.values[row.values.length - 1], error);
    }

    private void emit(Arm arm) {
        for (int k : arm.steps.reversed()) {
            Step step = tape.steps[k];
            Arm[] choice = arms.of(k);
            if (choice != null && (choice[0].isWorthSkipping(step) || choice[1].isWorthSkipping(step))) {
                values[k] = branch(step, choice);
                continue;
            }
            if (choice != null) for (Arm inner : choice) emit(inner);
            b.at(position(step));
            values[k] = switch (step.operation()) {
                case NUMBER -> b.f64(step.number());
                case VARIABLE -> emitter.asDouble(stored(step.variable()), reader.typeOf(step.variable()));
                case ROUNDING_ERROR -> roundingError(step.variable());
                default -> emitter.apply(step.operation(), operands(step));
            };
        }
    }

    /** Reads a variable once, however many steps name it, and returns it in the type that it is stored in. */
    private Value stored(int variable) {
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

    private Value roundingError(int variable) {
        Value error = storedErrors[variable];
        return error != null ? error : emitter.roundingError(stored(variable));
    }

    private Value[] operands(Step step) {
        Value[] operands = new Value[step.operands().length];
        for (int n = 0; n < operands.length; n++) operands[n] = values[step.operands()[n]];
        return operands;
    }

    private Value branch(Step step, Arm[] choice) {
        Block[] targets = {b.block(), b.block()};
        Block join = b.block();
        b.at(position(step));
        b.branch(emitter.condition(values[step.operands()[0]]), targets[0], targets[1]);
        for (int side = 0; side < targets.length; side++) {
            if (!b.tryEnter(targets[side])) continue;
            emit(choice[side]);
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
