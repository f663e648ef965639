package dev.culebra.translate.state;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.CopyLimit;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Choice;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the values that Java reads before each call into inputs, slots and references. */
public final class OutsideValues {
    private final Set<Bound> nestedArrays = new LinkedHashSet<>();

    private final CurrentPoint here;
    private final PathTable paths;
    private final FrameLayout frameLayout;
    private final LoopNest loopNest;

    public OutsideValues(CurrentPoint here, PathTable paths, FrameLayout frameLayout, LoopNest loopNest) {
        this.here = here;
        this.paths = paths;
        this.frameLayout = frameLayout;
        this.loopNest = loopNest;
    }

    public Value input(AccessPath path) {
        Type type = Primitives.typeOf(path.type);
        if (paths.isPinned(path)) {
            return here.b().constant(type, Primitives.bitsOf(paths.sampleOf(path)));
        }
        return here.b().emit(Op.INPUT, type, frameLayout.inputOf(path), null);
    }

    public Object valueOf(AccessPath path, Class<?> declared) {
        return path.type.isPrimitive() ? input(path) : objectAt(path, declared);
    }

    public Bound objectAt(AccessPath path, Class<?> declared) {
        Bound object = paths.bound(path, declared);
        return loopNest.isInside() ? paths.firstNameOf(object) : object;
    }

    /** Gives a constant for a value that Java has at hand, which is boxed if its type is primitive. */
    public Object constant(Class<?> type, @Nullable Object value, boolean isHinted) {
        if (!type.isPrimitive()) return paths.constant(value, isHinted);
        return here.b().constant(Primitives.typeOf(type), Primitives.bitsOf(value));
    }

    public Value slotOf(Bound array) {
        paths.examine(array);
        if (!Primitives.isArray(array.type)) nestedArrays.add(array);
        if (CopyLimit.holdsBooleans(array.type)) paths.assumeCopyable(array);
        return here.b().i32(frameLayout.slotOf(paths.pathOf(array), array.type));
    }

    /** Gives the nested arrays of this class that have a slot. A {@link Row} that was never fetched is one of them. */
    public List<Bound> nestedArraysOf(Class<?> type) {
        List<Bound> found = new ArrayList<>();
        for (Bound array : nestedArrays) if (array.type == type) found.add(array);
        return found;
    }

    /**
     * Gives the reference as one that is not a choice, or throws {@link Undecided}. A bound object that it gives is not
     * null, and has its class assumed.
     */
    public Ref decided(Ref ref) {
        if (ref instanceof Choice choice) throw new Undecided(choice);
        here.spend(1);
        return ref instanceof Bound bound ? paths.examine(bound) : ref;
    }

    /** Gives a slot that never holds an array. */
    public Value emptySlot() {
        return here.b().i32(frameLayout.emptySlot());
    }
}
