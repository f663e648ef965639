package dev.culebra.formula;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a stencil does, and where its operands are. A loop of stencils works as a machine with one <em>accumulator</em>
 * and two <em>registers</em>, each of which is several of the processor's. The place of operand k is patched into hole k.
 *
 * <p>A kind is packed into a long, its <em>key</em>, so that finding a stencil makes no object.
 */
public final class StencilKind {
    /** A trip takes this many vectors of rows, so that the latency of each instruction is hidden. */
    public static final int VECTORS = 4;

    enum Action {
        /** Puts the result of an operation in the accumulator. */
        COMPUTE,
        /** Calls the routine of an operation, which works on the first places of the scratch memory. */
        CALL,
        /** Puts its operand in the accumulator, converted to doubles. */
        READ,
        /** Puts what {@link #READ} loses of a long in the accumulator. */
        READ_ERROR,
        /** Copies its first operand to its second, which is a register or in the scratch memory. */
        SAVE,
        /** Copies its operand to the output. */
        WRITE,
        /** Passes on whether its operand is other than zero in any row. */
        TEST;

        boolean fillsAccumulator() {
            return compareTo(SAVE) < 0;
        }
    }

    /** Says where an operand is, and so what its hole holds. */
    enum Source {
        ACCUMULATOR,
        FIRST_REGISTER,
        SECOND_REGISTER,
        /** The hole is the distance of the rows from the frame. */
        SCRATCH,
        /** The hole is the place in the frame of the column's address. */
        COLUMN,
        /** The hole is the place in the frame of the value. */
        SCALAR,
        /** The hole is the place of the value among the loop's constants. */
        CONSTANT;

        /** The sources up to here are passed from stencil to stencil. */
        static final int PASSED_ON = SECOND_REGISTER.ordinal() + 1;

        boolean isPassedOn() {
            return ordinal() < PASSED_ON;
        }
    }

    // The fields of a key start at these bits. An enum that may be absent is stored as one more than its ordinal.
    private static final int OPERATION = 8;
    private static final int COMPARISON = 16;
    private static final int TYPE = 24;
    private static final int EXPONENT = 32;
    private static final int SOURCES = 40;
    private static final int SOURCE_BITS = 4;

    final Action action;

    /** This is null unless the stencil computes or calls. */
    final @Nullable Operation operation;

    /** If this is not null, the first two sources are compared by it, and that is the operation's first operand. */
    final @Nullable Operation comparison;

    /** This is how the operand of a stencil that reads is stored. */
    final ColumnType type;

    /** This is the exponent of a {@link Operation#FIXED_POWER}. */
    final double exponent;

    final Source[] sources;

    public StencilKind(long key) {
        action = Action.values()[(byte) key];
        operation = operationAt(key, OPERATION);
        comparison = operationAt(key, COMPARISON);
        type = ColumnType.values()[(byte) (key >> TYPE)];
        exponent = (byte) (key >> EXPONENT) / 2.0;
        sources = new Source[Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(key >> SOURCES), SOURCE_BITS)];
        for (int k = 0; k < sources.length; k++) {
            sources[k] = Source.values()[(int) (key >> (SOURCES + k * SOURCE_BITS) & ((1 << SOURCE_BITS) - 1)) - 1];
        }
    }

    private static @Nullable Operation operationAt(long key, int field) {
        int number = (int) (key >> field & 0xFF);
        return number == 0 ? null : Operation.values()[number - 1];
    }

    /** Returns a key without sources, for an operand that is stored in some type. */
    static long key(Action action, ColumnType type) {
        return action.ordinal() | (long) type.ordinal() << TYPE;
    }

    /** Returns a key without sources, for a stencil that computes or calls. */
    static long key(Operation operation, @Nullable Operation comparison, double exponent) {
        return key(operation.isLong() ? Action.CALL : Action.COMPUTE, ColumnType.DOUBLES)
                | (operation.ordinal() + 1L) << OPERATION
                | (comparison == null ? 0 : comparison.ordinal() + 1L) << COMPARISON
                | ((long) (2 * exponent) & 0xFF) << EXPONENT;
    }

    /** Returns the bits of a key that say where operand k is. */
    static long source(int k, Source source) {
        return (source.ordinal() + 1L) << (SOURCES + k * SOURCE_BITS);
    }

    public boolean isCall() {
        return action == Action.CALL;
    }

    /** Gives a name such as {@code multiply(accumulator, column)}. */
    @Override
    public String toString() {
        StringBuilder name = new StringBuilder(operation == null ? action.name() : operation.name());
        if (comparison != null) name.append('_').append(comparison);
        if (type != ColumnType.DOUBLES) name.append('_').append(type);
        for (int k = 0; k < sources.length; k++)
            name.append(k == 0 ? "(" : ", ").append(sources[k]);
        if (operation == Operation.FIXED_POWER) name.append(", ").append(exponent);
        return name.append(sources.length == 0 ? "" : ")").toString().toLowerCase(Locale.ROOT);
    }
}
