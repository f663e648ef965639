package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.ir.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Puts vector loops in front of the loops that gain from them. Each scalar loop stays as it was and remains the only
 * way out, so the code after it, and every exit to Java, is untouched.
 *
 * <p>{@link Choices} picks the loops, {@link Plan} gathers the analyses of one, and {@link VectorLoops} emits it.
 */
public final class Vectorizer extends Copier {
    static final boolean IGNORES_COST = Boolean.getBoolean("ALWAYS");

    private final Target target;
    private final Choices choices;
    private @Nullable Loop replayed;

    private Vectorizer(Function function, Target target) {
        super(function);
        this.target = target;
        choices = new Choices(function, usage, target);
    }

    /** Also lowers the ops on partial sums, whether or not their loop is vectorised. */
    public static Vectorized run(Function function, Target target) {
        if (function.loops().isEmpty() && !hasPartialSums(function)) return new Vectorized(function, List.of());
        Vectorizer vectorizer = new Vectorizer(function, target);
        boolean changes = !vectorizer.choices.isEmpty() || hasPartialSums(function);
        return new Vectorized(changes ? vectorizer.run() : function, vectorizer.choices.reports());
    }

    private static boolean hasPartialSums(Function function) {
        for (Block block : function.blocks()) {
            for (Value value : block.body()) if (isOnPartialSums(value)) return true;
        }
        return false;
    }

    private static boolean isOnPartialSums(Value value) {
        return value.op == Op.SUM_BEGIN || value.op == Op.SUM_ADD || value.op == Op.SUM_END;
    }

    @Override
    protected void enterLoop(Block header) {
        Loop loop = Objects.requireNonNull(header.loop());
        Plan plan = choices.planFor(loop);
        if (plan != null) {
            new VectorLoops(plan, this, b).emit();
            replayed = loop;
        }
        openLoop(header, replayed != null && replayed.contains(header) ? Block.Role.REPLAY : header.role());
    }

    @Override
    protected void copyValue(Value old) {
        if (!isOnPartialSums(old)) {
            super.copyValue(old);
            return;
        }
        Value result = PartialSums.lower(b, target, old.op, mapAll(old.args));
        if (result != null) bind(old, result);
    }
}
