package dev.culebra.engine;

import dev.culebra.bytecode.Assumption;
import dev.culebra.bytecode.Exit;
import dev.culebra.bytecode.Path;
import dev.culebra.bytecode.Refusal;
import dev.culebra.bytecode.Translation;
import dev.culebra.ir.Frame;
import dev.culebra.vector.Independence;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether threads may share a bound call of a range. {@link Independence} judges its memory. */
final class Sharing implements Independence.Call {
    private final Call call;
    private final Translation translation;

    private Sharing(Call call) {
        this.call = call;
        this.translation = Objects.requireNonNull(call.version.translation);
    }

    /** Why not; empty if they may. */
    static String obstacle(Call call) {
        return new Sharing(call).obstacle();
    }

    private String obstacle() {
        Version version = call.version;
        if (!(version.executable() instanceof NativeCode)) return "the interpreter uses one thread";
        if (((RangeRoot) version.site.root).operation == RangeOperation.FILTER) {
            return "a filter's place in its output depends on every earlier index";
        }
        if (!translation.fields().isEmpty())
            return "the kernel writes " + translation.fields().get(0).initial();
        for (Exit exit : translation.exits()) {
            Refusal cause = exit instanceof Exit.Redo redo ? redo.cause() : null;
            if (cause != null) return "an iteration may have to run as Java (" + cause.summary() + ")";
        }
        if (dependsOnBounds()) return "the code is specialised on the range's bounds";
        return version.independence().obstacle(this, RangeRoot.from(call.arguments), RangeRoot.to(call.arguments));
    }

    private boolean dependsOnBounds() {
        for (Path path : translation.paths()) {
            if (hasBound(path.operands)) return true;
        }
        for (Assumption assumption : translation.assumptions()) {
            if (hasBound(assumption.paths())) return true;
        }
        return false;
    }

    private static boolean hasBound(Path[] paths) {
        for (Path path : paths) {
            if (path.source == Path.Source.ARGUMENT && path.argument <= RangeRoot.TO) return true;
        }
        return false;
    }

    @Override
    public long word(int index) {
        if (index >= Frame.input(0)) {
            return Translation.bitsOf(call.values[translation.inputs().get(index - Frame.input(0)).id]);
        }
        int slot = (index - Frame.base(0)) / Frame.SLOT_WORDS;
        return index == Frame.length(slot) ? Slots.lengthOf(call.slot(slot)) : Slots.sizeOf(call.slot(slot));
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
        if (first instanceof boolean[] || second instanceof boolean[]) return false;
        return Slots.segmentOf(first)
                .asOverlappingSlice(Slots.segmentOf(second))
                .isPresent();
    }
}
