package dev.culebra.formula;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Names a stencil: what it does, and where its operands are. A loop of stencils works as a machine with one
 * <em>accumulator</em>, which is several vector registers. The place of operand k is patched into hole k.
 */
public final class StencilKind {
    /** A trip takes this many vectors of rows, so that the latency of each instruction is hidden. */
    public static final int VECTORS = 4;

    enum Action {
        /** Puts the result of an operation in the accumulator. */
        COMPUTE,
        /** Calls the routine of an operation, which works on the first places of the scratch memory. */
        CALL,
        /** Puts a column or a scalar in the accumulator, converted to doubles. */
        READ,
        /** Puts what {@link #READ} loses of a long in the accumulator. */
        READ_ERROR,
        /** Copies its operand to the scratch memory at hole 1. */
        SAVE,
        /** Copies its operand to the output. */
        WRITE,
        /** Passes on whether its operand is other than zero in any row. */
        TEST
    }

    /** Says where an operand is, and so what its hole holds. */
    enum Source {
        ACCUMULATOR,
        /** The hole is the distance of the rows from the frame. */
        SCRATCH,
        /** The hole is the place in the frame of the column's address. */
        COLUMN,
        /** The hole is the place in the frame of the value. */
        SCALAR,
        /** The hole is the place of the value among the loop's constants. */
        CONSTANT
    }

    final Action action;

    /** This is null unless the stencil computes or calls. */
    final @Nullable Operation operation;

    /** This is how the operand of a stencil that reads is stored. */
    final ColumnType type;

    /** This is the exponent of a {@link Operation#FIXED_POWER}. */
    final double exponent;

    final Source[] sources;

    /** No other kind has this number. */
    private final long id;

    StencilKind(Action action, @Nullable Operation operation, ColumnType type, double exponent, Source... sources) {
        this.action = action;
        this.operation = operation;
        this.type = type;
        this.exponent = exponent;
        this.sources = sources;
        long number = (long) action.ordinal() << 8 | (operation == null ? 0 : operation.ordinal());
        number = (number << 4 | type.ordinal()) << 8 | ((int) (2 * exponent) & 0xFF);
        for (int k = 0; k < Operation.MAX_ARITY; k++)
            number = number * 7 + (k < sources.length ? sources[k].ordinal() : 0);
        id = number;
    }

    static StencilKind of(Action action, Source source) {
        return new StencilKind(action, null, ColumnType.DOUBLES, 0, source);
    }

    public boolean isCall() {
        return action == Action.CALL;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof StencilKind kind && id == kind.id;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(id);
    }

    /** Gives a name such as {@code multiply(accumulator, column)}. */
    @Override
    public String toString() {
        StringBuilder name = new StringBuilder(operation == null ? action.name() : operation.name());
        if (type != ColumnType.DOUBLES) name.append('_').append(type);
        for (int k = 0; k < sources.length; k++)
            name.append(k == 0 ? "(" : ", ").append(sources[k]);
        if (operation == Operation.FIXED_POWER) name.append(", ").append(exponent);
        return name.append(sources.length == 0 ? "" : ")").toString().toLowerCase(Locale.ROOT);
    }
}
