package dev.culebra.engine.formula;

import dev.culebra.engine.options.Options;
import dev.culebra.formula.ColumnData;
import dev.culebra.formula.ColumnLayout;
import dev.culebra.formula.ColumnType;
import dev.culebra.formula.Tape;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Specialises a tape as it was written for each mix of column types that it meets. */
final class TapeCode {
    /** Only the newest mixes are kept, so a formula's memory is bounded. */
    private static final int MAX_MIXES = 32;

    /** The loops for one mix of types. */
    final class Mix {
        /** This gives the double nearest to each result. Mixes that need the same steps share it. */
        final ColumnLoop values;

        private final ColumnType[] types;

        /** This is null until it is asked for, since few calls need it. */
        private volatile @Nullable Exactness exactness;

        private Mix(ColumnType[] types, ColumnLoop values) {
            this.types = types;
            this.values = values;
        }

        Exactness exactness() {
            Exactness known = exactness;
            if (known == null) {
                Tape.Specialised tapes = written.specialisedFor(types);
                Rounding rounding =
                        tapes.mayRound() ? new Rounding(loopOf(tapes.errors()), loopOf(tapes.pairs())) : null;
                known = new Exactness(tapes.isWhole(), rounding);
                exactness = known;
            }
            return known;
        }

        private ColumnLoop loopOf(Tape tape) {
            return new ColumnLoop(new ColumnLayout(tape, types), options);
        }
    }

    /**
     * What there is to the results besides their doubles.
     *
     * @param isWhole whether every result but NaN is a whole number
     * @param rounding is null if a double holds every result
     */
    record Exactness(boolean isWhole, @Nullable Rounding rounding) {}

    /** These are the loops of {@link Tape.Specialised#errors} and {@link Tape.Specialised#pairs}. */
    record Rounding(ColumnLoop errors, ColumnLoop pairs) {}

    final Tape written;

    private final Options options;
    private volatile Mix[] mixes = {};

    TapeCode(Tape written, Options options) {
        this.written = written;
        this.options = options;
    }

    Mix mixOf(ColumnData[] columns) {
        ColumnType[] types = written.typesOf(columns);
        Mix known = find(types);
        return known != null ? known : add(types);
    }

    private @Nullable Mix find(ColumnType[] types) {
        for (Mix mix : mixes) if (Arrays.equals(mix.types, types)) return mix;
        return null;
    }

    private synchronized Mix add(ColumnType[] types) {
        Mix mix = find(types);
        if (mix != null) return mix;
        ColumnLayout layout = new ColumnLayout(written.specialisedFor(types).values(), types);
        ColumnLoop loop = null;
        for (Mix other : mixes) if (other.values.layout.matches(layout)) loop = other.values;
        mix = new Mix(types, loop != null ? loop : new ColumnLoop(layout, options));
        Mix[] more = new Mix[Math.min(mixes.length + 1, MAX_MIXES)];
        more[0] = mix;
        System.arraycopy(mixes, 0, more, 1, more.length - 1);
        mixes = more;
        return mix;
    }
}
