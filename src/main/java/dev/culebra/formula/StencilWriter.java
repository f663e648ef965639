package dev.culebra.formula;

import static dev.culebra.formula.StencilKind.key;
import static dev.culebra.formula.StencilKind.source;

import dev.culebra.backend.Patchwork;
import dev.culebra.backend.Stencil;
import dev.culebra.backend.StencilBackend;
import dev.culebra.formula.StencilKind.Action;
import dev.culebra.formula.StencilKind.Source;
import dev.culebra.ir.Frame;
import java.util.EnumSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes a tape's loop by copying a stencil for each step and patching its holes. Constants, scalars and columns of
 * doubles are used where they are. Any other value is computed into the accumulator, and is saved only if it must
 * outlive the next step: to a register if one is free and no call comes before its last use, or else to scratch memory.
 * For {@code a*a - b*b}:
 *
 * <pre>
 * multiply(column, column)   save(accumulator)   multiply(column, column)   subtract(register, accumulator)   write   repeat
 * </pre>
 */
public final class StencilWriter {
    /** Hands out the stencils for one instruction set. */
    public interface Library {
        int lanes();

        /** Returns the stencil of a {@link StencilKind}'s key. */
        Stencil get(long key);

        /** See {@link StencilBackend#jumpUnless}. */
        Stencil jumpUnless();

        /** See {@link StencilBackend#repeat}. */
        Stencil repeat();
    }

    /** A finished loop, with the offset of its constants. */
    public record Written(Patchwork code, int constants) {}

    /** The first places of the scratch memory are for the result and the operands of a routine. */
    private static final int ROUTINE_PLACES = 3;

    private static final int NONE = -1;

    private final ColumnLayout layout;
    private final Library library;
    private final Step[] steps;
    private final @Nullable Operation[] comparisons;
    private final int loopStart;

    /** For a step that starts an arm, this has the last step of that arm. For any other it has 0. */
    private final int[] lastSkipped;

    private final int[] lastUse;

    /** This has the first step from each on that calls a routine, or else the last step. */
    private final int[] nextCall;

    private final Patchwork code = new Patchwork();

    /** Each step's value can be had from this source, other than the accumulator. It is null until there is one. */
    private final @Nullable Source[] sources;

    /** This has what goes into the hole of each of those. */
    private final int[] holes;

    /** For the last step of an arm, this has one more than the index of the jump over the arm. */
    private final int[] jumps;

    private final long[] constants;
    private int constantCount;

    /** These distances from the frame have held a value that is dead now. */
    private final int[] freed;

    private int freedCount;
    private int places = ROUTINE_PLACES;
    private final EnumSet<Source> freeRegisters = EnumSet.of(Source.FIRST_REGISTER, Source.SECOND_REGISTER);

    /** The accumulator has the value of this step. */
    private int held = NONE;

    private StencilWriter(Step[] tape, ColumnLayout layout, Library library) {
        this.layout = layout;
        this.library = library;
        StencilOrder order = new StencilOrder(tape, layout.types);
        steps = order.steps;
        comparisons = order.comparisons;
        loopStart = order.loopStart;
        lastSkipped = new int[steps.length];
        for (int[] skip : order.skips) lastSkipped[skip[0]] = skip[1];
        lastUse = new int[steps.length];
        for (int k = 0; k < steps.length; k++) {
            // What the loop takes from before it is needed again in the next trip.
            for (int operand : steps[k].operands())
                lastUse[operand] = operand < loopStart && k >= loopStart ? steps.length : k;
        }
        nextCall = new int[steps.length];
        for (int k = steps.length - 1, next = steps.length - 1; k >= 0; k--) {
            if (steps[k].operation().isLong()) next = k;
            nextCall[k] = next;
        }
        sources = new Source[steps.length];
        holes = new int[steps.length];
        jumps = new int[steps.length];
        constants = new long[steps.length];
        freed = new int[steps.length];
    }

    /** Returns a loop that fills an output of doubles, or null if the scratch memory is too small for the tape. */
    public static @Nullable Written write(ColumnLayout layout, Library library) {
        Written merged = new StencilWriter(CommonSteps.merge(layout.tape.steps), layout, library).write();
        // A merged step lives from its first use to its last, and there may be thousands.
        return merged != null ? merged : new StencilWriter(layout.tape.steps, layout, library).write();
    }

    private @Nullable Written write() {
        int top = 0;
        for (int k = 0; k < steps.length; k++) {
            if (k == loopStart) top = label(k);
            write(k);
            for (int operand : steps[k].operands()) release(operand, k);
            if (lastSkipped[k] != 0) {
                save(k + 1);
                append(Action.TEST, k);
                jumps[lastSkipped[k]] = 1 + code.append(library.jumpUnless(), 0);
            }
            if (jumps[k] != 0) code.aim(jumps[k] - 1, label(k + 1));
        }
        append(Action.WRITE, steps.length - 1);
        code.aim(code.append(library.repeat(), 0), top);
        if (-scratch(places - 1) > StencilBackend.SCRATCH_BYTES) return null;
        return new Written(code, code.finish(constants, constantCount));
    }

    /** Returns a place before step k to jump to. A trip that does so has something else in the accumulator. */
    private int label(int k) {
        save(k);
        held = NONE;
        return code.length();
    }

    private void write(int k) {
        Step step = steps[k];
        switch (step.operation()) {
            case NUMBER -> {
                sources[k] = Source.CONSTANT;
                holes[k] = constantCount * Long.BYTES;
                constants[constantCount++] = Double.doubleToRawLongBits(step.number());
            }
            case VARIABLE -> read(k, Action.READ);
            case ROUNDING_ERROR -> read(k, Action.READ_ERROR);
            default -> {
                if (step.operation().isLong()) call(k);
                else compute(k);
            }
        }
    }

    private void read(int k, Action action) {
        int variable = steps[k].variable();
        ColumnType type = layout.types[variable];
        int place = layout.places[variable];
        Source source = type.isScalar() ? Source.SCALAR : Source.COLUMN;
        int hole = (type.isScalar() ? Frame.input(place) : Frame.base(place)) * Long.BYTES;
        if (type.isScalar()) type = layout.tape.readsRoundingError(variable) ? ColumnType.ONE_LONG : ColumnType.DOUBLES;
        if (type == ColumnType.DOUBLES) {
            sources[k] = source;
            holes[k] = hole;
            return;
        }
        save(k + 1);
        code.append(library.get(key(action, type) | source(0, source)), hole);
        held = k;
    }

    private void compute(int k) {
        save(k + 1);
        Operation operation = steps[k].operation();
        int[] operands = steps[k].operands();
        boolean isPower = operation == Operation.FIXED_POWER;
        long key = key(operation, comparisons[k], isPower ? steps[operands[1]].number() : 0);
        int[] values = new int[isPower ? 1 : operands.length];
        for (int n = 0; n < values.length; n++) {
            key |= source(n, sourceOf(operands[n]));
            values[n] = holes[operands[n]];
        }
        code.append(library.get(key), values);
        held = k;
    }

    private void call(int k) {
        save(k + 1);
        int[] operands = steps[k].operands();
        for (int n = 0; n < operands.length; n++) copy(operands[n], Source.SCRATCH, scratch(n + 1));
        code.append(library.get(key(steps[k].operation(), null, 0)));
        code.append(library.get(key(Action.READ, ColumnType.DOUBLES) | source(0, Source.SCRATCH)), scratch(0));
        held = k;
    }

    /** Saves the accumulator, if it has the only copy of a value that step {@code from} or a later one needs. */
    private void save(int from) {
        if (held == NONE || sources[held] != null || lastUse[held] < from) return;
        Source place = Source.SCRATCH;
        if (lastUse[held] <= nextCall[from - 1] && !freeRegisters.isEmpty()) {
            place = freeRegisters.iterator().next();
            freeRegisters.remove(place);
        } else {
            holes[held] = freedCount > 0 ? freed[--freedCount] : scratch(places++);
        }
        copy(held, place, holes[held]);
        sources[held] = place;
    }

    private void release(int value, int user) {
        Source place = sources[value];
        if (lastUse[value] != user || place == null) return;
        if (place == Source.SCRATCH) freed[freedCount++] = holes[value];
        else if (place.isPassedOn()) freeRegisters.add(place);
        sources[value] = null;
    }

    private void copy(int value, Source place, int hole) {
        long key = key(Action.SAVE, ColumnType.DOUBLES) | source(0, sourceOf(value)) | source(1, place);
        code.append(library.get(key), holes[value], hole);
    }

    private void append(Action action, int operand) {
        code.append(library.get(key(action, ColumnType.DOUBLES) | source(0, sourceOf(operand))), holes[operand]);
    }

    private Source sourceOf(int value) {
        return value == held ? Source.ACCUMULATOR : Objects.requireNonNull(sources[value]);
    }

    private int scratch(int place) {
        return StencilLowering.scratch(place, library.lanes());
    }
}
