package dev.culebra.engine.range;

import dev.culebra.analysis.BoundValues;
import dev.culebra.analysis.Independence;
import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Assumption;
import dev.culebra.binding.Exit;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Refusal;
import dev.culebra.engine.call.Call;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.code.SlotContents;
import dev.culebra.engine.site.Match;
import dev.culebra.engine.site.Version;
import dev.culebra.ir.Frame;
import dev.culebra.range.RangeOperation;
import dev.culebra.runtime.Segments;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether threads may share a bound call of a range. {@link Independence} judges its memory. */
final class ParallelCheck implements BoundValues {
    private final Version version;
    private final Call call;
    private final Translation translation;

    private ParallelCheck(Match match) {
        this.version = match.version();
        this.call = match.call();
        this.translation = Objects.requireNonNull(version.kernel.translation);
    }

    /** Gives the reason why they may not, or the empty string. */
    static String obstacle(RangeOperation operation, Match match) {
        String inOrder = operation.whyInOrder();
        return inOrder.isEmpty() ? new ParallelCheck(match).obstacle() : inOrder;
    }

    private String obstacle() {
        if (!(Objects.requireNonNull(version.kernel.compilation).executable instanceof NativeCode)) {
            return "the interpreter uses one thread";
        }
        if (!translation.fields().isEmpty())
            return "the kernel " + translation.fields().get(0).effect();
        for (Exit exit : translation.exits()) {
            if (exit instanceof Exit.Put) return "the kernel stores rows into a nested array";
            Refusal cause = exit.cause();
            if (cause != null) return "an iteration may have to run as Java (" + cause.summary() + ")";
        }
        if (dependsOnBounds()) return "the code is specialised on the range's bounds";
        return version.independence()
                .obstacle(
                        this, RangeRoot.from(call.arguments), Math.min(RangeRoot.to(call.arguments), call.stripEnd()));
    }

    private boolean dependsOnBounds() {
        for (AccessPath path : translation.paths()) {
            if (!path.isWindow() && hasBound(path.operands)) return true;
        }
        for (Assumption assumption : translation.assumptions()) {
            if (hasBound(assumption.paths())) return true;
        }
        return false;
    }

    private static boolean hasBound(AccessPath[] paths) {
        for (AccessPath path : paths) {
            if (path.source == AccessPath.Source.ARGUMENT && path.argument <= RangeRoot.TO) return true;
        }
        return false;
    }

    @Override
    public long word(int index) {
        if (index >= Frame.input(0)) return call.input(index - Frame.input(0));
        int slot = (index - Frame.base(0)) / Frame.SLOT_WORDS;
        return index == Frame.length(slot)
                ? SlotContents.lengthOf(call.slot(slot))
                : SlotContents.sizeOf(call.slot(slot));
    }

    @Override
    public @Nullable Object array(int slot) {
        return call.slot(slot);
    }

    @Override
    public boolean overlap(int slot, int other) {
        Object first = call.slot(slot);
        Object second = call.slot(other);
        if (!(first instanceof MemorySegment || second instanceof MemorySegment))
            return first != null && first == second;
        return Segments.overlap(SlotContents.segmentOf(first), SlotContents.segmentOf(second));
    }
}
