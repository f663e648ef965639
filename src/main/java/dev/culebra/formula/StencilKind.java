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

    private static final int MAX_SOURCES = Operation.MAX_ARITY + 1;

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

    /** If this is not null, the first two sources are compared by it, and that is the operation's first operand. */
    final @Nullable Operation comparison;

    /** This is how the operand of a stencil that reads is stored. */
    final ColumnType type;

    /** This is the exponent of a {@link Operation#FIXED_POWER}. */
    final double exponent;

    final Source[] sources;

    /** No other kind has this number. */
    private final long id;

    private StencilKind(Action action, @Nullable Operation operation, @Nullable Operation comparison, ColumnType type, double exponent, Source... sources) {
        this.action = action;
        this.operation = operation;
        this.comparison = comparison;
        this.type = type;
        this.exponent = exponent;
        this.sources = sources;
        long number = action.ordinal();
        number = number << 8 | (operation == null ? 0 : operation.ordinal());
        number = number << 8 | (comparison == null ? 0 : comparison.ordinal());
        number = number << 8 | type.ordinal();
        number = number << 8 | ((int) (2 * exponent) & 0xFF);
        for (int k = 0; k < MAX_SOURCES; k++) number = number << 4 | (k < sources.length ? sources[k].ordinal() : 0);
        id = number;
    }

    static StencilKind of(Action action, ColumnType type, Source source) {
        return new StencilKind(action, null, null, type, 0, source);
    }

    static StencilKind computing(Operation operation, @Nullable Operation comparison, double exponent, Source... sources) {
        return new StencilKind(Action.COMPUTE, operation, comparison, ColumnType.DOUBLES, exponent, sources);
    }

    static StencilKind calling(Operation operation) {
        return new StencilKind(Action.CALL, operation, null, ColumnType.DOUBLES, 0);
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
        return (int) (id * 0x9E37_79B9_7F4A_7C15L >>> 32);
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
