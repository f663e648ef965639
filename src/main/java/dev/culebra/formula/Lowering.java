package dev.culebra.formula;

import dev.culebra.formula.RowEmitter.Reader;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.Collections;
import java.util.List;

/**
 * Turns a tape into IR: a function of one row, or a counted loop over rows for the vectoriser to widen. Neither has a
 * check, since {@link Columns} has made them all.
 */
public final class Lowering {
    /** A row of more variables than this is passed as an array: System V has eight registers for doubles. */
    private static final int MAX_ROW_INPUTS = 8;

    private static final Access DOUBLES = ColumnType.DOUBLES.access;

    /** Nothing writes a batch's columns while the loop runs. */
    private static final Access BATCH = Access.indexed(Element.F64, Region.CONSTANT);

    /** The target of a filter or an aggregate is our own array, so it shares no memory with a column. */
    private static final Access FOUND_ROWS = Access.indexed(Element.I32, Region.STAGED);

    private static final Access TOTALS = Access.indexed(Element.F64, Region.STAGED);

    private final Tape tape;
    private final Builder b;
    private final OperationEmitter emitter;

    private Lowering(Tape tape, MathFunctions functions, Function declared) {
        this.tape = tape;
        b = new Builder(declared);
        emitter = new OperationEmitter(b, functions);
        b.at(RowEmitter.WHOLE);
    }

    private Lowering(Tape tape, MathFunctions functions, Type result) {
        this(tape, functions, new Function(RowEmitter.NAME, List.of(), result, false));
    }

    /** Tells whether {@link #row} reads variable k from input k. If not, it reads element k of the array in slot 0. */
    public static boolean rowIsInInputs(Tape tape) {
        return tape.variableLimit() <= MAX_ROW_INPUTS;
    }

    /** Builds a program that returns the value of one row. */
    public static Program row(Tape tape, MathFunctions functions) {
        Lowering lowering = new Lowering(tape, functions, Type.F64);
        Builder b = lowering.b;
        boolean inInputs = rowIsInInputs(tape);
        b.ret(lowering.number(
                (k, _) -> inInputs ? b.emit(Op.INPUT, Type.F64, k, null) : b.load(DOUBLES, b.i32(0), b.i32(k))));
        return new Program(List.of(b.finish()), inInputs ? 0 : 1);
    }

    /** Builds a pure function from so many doubles, which the variables {@link Variables#takes take}, to one row's value. */
    public static Function function(Tape tape, String name, Variables variables, int values, MathFunctions functions) {
        Function declared = new Function(name, Collections.nCopies(values, Type.F64), Type.F64, true);
        Lowering lowering = new Lowering(tape, functions, declared);
        Builder b = lowering.b;
        Value[] all = new Value[variables.count()];
        int next = 0;
        for (int k = 0; k < all.length; k++) {
            Double omitted = values < all.length ? variables.defaultOf(k) : null;
            all[k] = omitted != null ? b.f64(omitted) : b.parameters()[next++];
        }
        b.ret(lowering.number((k, _) -> all[k]));
        return b.finish();
    }

    /** Builds a loop that fills an output of doubles from the columns of a batch. */
    public static Program overBatch(Tape tape, ColumnBatch batch, MathFunctions functions) {
        Lowering lowering = new Lowering(tape, functions, Type.I32);
        Builder b = lowering.b;
        OpenRowLoop loop = lowering.new OpenRowLoop(b.i32(0), lowering.rows());
        Value result = lowering.number((k, isError) -> {
            int start = isError ? batch.startOfErrors(k) : batch.start(k);
            return b.load(BATCH.plus(start * Double.BYTES), b.i32(ColumnBatch.COLUMNS_SLOT), loop.index);
        });
        b.store(DOUBLES, lowering.target(), loop.index, result);
        loop.close();
        b.ret(lowering.rows());
        return new Program(List.of(b.finish()), ColumnBatch.COLUMNS_SLOT + 1);
    }

    /** Builds a loop that reads columns in place, and does with the results what {@link Ending#apply} would. */
    public static Program overColumns(ColumnLayout layout, Ending ending, ColumnType target, MathFunctions functions) {
        Lowering lowering = new Lowering(layout.tape, functions, Type.I32);
        Value written = switch (ending) {
            case STORE -> lowering.store(layout, target);
            case FILTER -> lowering.filter(layout);
            case SUM -> lowering.sum(layout);
            case MIN, MAX -> lowering.extreme(layout, ending);
        };
        lowering.b.ret(written);
        return new Program(List.of(lowering.b.finish()), layout.slots);
    }

    private Value store(ColumnLayout layout, ColumnType type) {
        OpenRowLoop loop = new OpenRowLoop(b.i32(0), rows());
        RowEmitter.Result pair = pair(layout, loop.index);
        Value result = pair.value();
        Value error = pair.error();
        Value stored = switch (type) {
            case DOUBLES -> emitter.number(result);
            case FLOATS -> b.convert(Op.CONVERT, Kind.F32, emitter.number(result));
            case BOOLEANS -> b.op(Op.SELECT, emitter.condition(result), b.i32(1), b.i32(0));
            default ->
                error != null
                        ? longOrReturn(result, emitter.number(error), loop.index)
                        : wholeOrReturn(emitter.number(result), type.access.element(), loop.index);
        };
        if (b.isOpen()) b.store(type.access, target(), loop.index, stored);
        loop.close();
        return rows();
    }

    /** Returns a number as a whole one, and makes the program return the row if the element cannot hold it. */
    private Value wholeOrReturn(Value number, Element element, Value row) {
        Value whole = b.asLoaded(element, b.convert(Op.CONVERT, element.kind, number));
        Value fits = b.op(Op.EQ, b.convert(Op.CONVERT, Kind.F64, whole), number);
        // The cast makes the greatest long of 2^63, and that rounds to 2^63 again.
        if (element == Element.I64) fits = b.op(Op.AND, fits, b.op(Op.LT, number, b.f64(ExactPairs.LONG_LIMIT)));
        returnUnless(fits, row);
        return whole;
    }

    /** Does the same for a double and its rounding error, as {@link ExactPairs#isLong} and {@link ExactPairs#toLong} do. */
    private Value longOrReturn(Value nearest, Value error, Value row) {
        Value limit = b.f64(ExactPairs.LONG_LIMIT);
        Value isInside =
                b.op(Op.AND, b.op(Op.LT, b.op(Op.ABS, nearest), limit), b.op(Op.EQ, b.op(Op.RINT, nearest), nearest));
        Value isAtTop = b.op(Op.AND, b.op(Op.EQ, nearest, limit), b.op(Op.LT, error, b.f64(0)));
        Value isAtBottom = b.op(Op.AND, b.op(Op.EQ, b.op(Op.NEG, nearest), limit), b.op(Op.LE, b.f64(0), error));
        Value rest = b.convert(Op.CONVERT, Kind.I32, b.op(Op.ADD, error, emitter.number(isAtTop)));
        Value whole = b.op(Op.ADD, b.convert(Op.CONVERT, Kind.I64, nearest), b.convert(Op.CONVERT, Kind.I64, rest));
        returnUnless(b.op(Op.OR, isInside, b.op(Op.OR, isAtTop, isAtBottom)), row);
        return whole;
    }

    private void returnUnless(Value fits, Value row) {
        Block goesOn = b.block();
        Block stops = b.coldBlock();
        b.branch(fits, goesOn, stops);
        if (b.tryEnter(stops)) b.ret(row);
        b.tryEnter(goesOn);
    }

    private Value filter(ColumnLayout layout) {
        Value firstRow = b.emit(Op.INPUT, Type.I32, ColumnLayout.FIRST_ROW_INPUT, null);
        OpenRowLoop loop = new OpenRowLoop(b.i32(0), rows(), b.i32(0));
        Value found = loop.carried();
        Block passes = b.block();
        Block fails = b.block();
        Block join = b.block();
        b.branch(emitter.condition(result(layout, loop.index)), passes, fails);
        if (b.tryEnter(passes)) {
            b.store(FOUND_ROWS, target(), found, b.op(Op.ADD, loop.index, firstRow));
            b.jump(join, b.op(Op.ADD, found, 1));
        }
        if (b.tryEnter(fails)) b.jump(join, found);
        loop.close(b.enter(join)[0]);
        return found;
    }

    private Value sum(ColumnLayout layout) {
        Value sums = b.emit(Op.LOCAL, Type.I64, (long) Frame.PARTIAL_SUMS * Double.BYTES, null);
        Value count = b.op(Op.DIV, b.op(Op.ADD, rows(), Ending.BLOCK - 1), Ending.BLOCK);
        OpenRowLoop blocks = new OpenRowLoop(b.i32(0), count);
        Value start = b.op(Op.MUL, blocks.index, Ending.BLOCK);
        b.emit(Op.SUM_BEGIN, Type.VOID, sums);
        OpenRowLoop loop = new OpenRowLoop(start, b.op(Op.MIN, b.op(Op.ADD, start, Ending.BLOCK), rows()));
        Value term = emitter.number(result(layout, loop.index));
        b.emit(Op.SUM_ADD, Type.VOID, sums, b.op(Op.SUB, loop.index, start), term);
        loop.close();
        b.store(TOTALS, target(), blocks.index, b.emit(Op.SUM_END, Type.F64, sums));
        blocks.close();
        return count;
    }

    private Value extreme(ColumnLayout layout, Ending ending) {
        OpenRowLoop loop = new OpenRowLoop(b.i32(0), rows(), b.f64(ending.identity()));
        Value value = emitter.number(result(layout, loop.index));
        loop.close(b.op(ending == Ending.MIN ? Op.MIN : Op.MAX, loop.carried(), value));
        b.store(TOTALS, target(), b.i32(0), loop.carried());
        return b.i32(1);
    }

    private Value rows() {
        return b.emit(Op.INPUT, Type.I32, ColumnLayout.ROWS_INPUT, null);
    }

    private Value target() {
        return b.i32(ColumnLayout.OUTPUT_SLOT);
    }

    private Value number(Reader reader) {
        return emitter.number(RowEmitter.emit(tape, b, emitter, reader).value());
    }

    private Value result(ColumnLayout layout, Value row) {
        return pair(layout, row).value();
    }

    private RowEmitter.Result pair(ColumnLayout layout, Value row) {
        return RowEmitter.emit(tape, b, emitter, new Reader() {
            @Override
            public Value read(int variable, boolean isError) {
                int place = layout.places[variable];
                if (typeOf(variable).hasMemory()) return b.load(typeOf(variable).access, b.i32(place), row);
                return b.emit(Op.INPUT, tape.readsRoundingError(variable) ? Type.I64 : Type.F64, place, null);
            }

            @Override
            public ColumnType typeOf(int variable) {
                return layout.types[variable];
            }
        });
    }

    /** A loop whose body is what is emitted between its making and {@link #close}. It may carry one value. */
    private final class OpenRowLoop {
        final Value index;
        private final Block header;
        private final Block done = b.block();

        OpenRowLoop(Value from, Value to, Value... initial) {
            header = initial.length == 0 ? b.loop(Block.Role.PLAIN, from) : b.loop(Block.Role.PLAIN, from, initial[0]);
            index = header.params()[0];
            Block body = b.block();
            b.branch(b.op(Op.LT, index, to), body, done);
            b.enter(body);
        }

        Value carried() {
            return header.params()[1];
        }

        void close(Value... next) {
            if (b.isOpen() && next.length == 0) b.jump(header, b.op(Op.ADD, index, 1));
            if (b.isOpen()) b.jump(header, b.op(Op.ADD, index, 1), next[0]);
            b.enter(done);
        }
    }
}
