package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathCost;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Classes;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref.Bound;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives native code state for an object whose own fields are out of reach. Java makes a <em>companion</em> of the object
 * for each call. The companion has variables, which are written back as fields are, and may have arrays and answer fetches.
 */
public final class Companions {
    /**
     * A variable of one companion.
     *
     * @param writer takes the companion and the last value, and is null if Java has no use for that
     */
    public record Variable(
            Bound companion,
            String name,
            AccessPath initial,
            @Nullable MethodHandle writer) {}

    private static final Fact<Bound> ACCOMPANIED = new Fact<>();

    /** These slots get their paths last, so that staging does not take their arrays for the user's. */
    private final Map<AccessPath, Integer> slots = new LinkedHashMap<>();

    /** This has the class of the object that each companion goes with. */
    private final Map<Bound, Class<?>> objects = new HashMap<>();

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final FrameLayout frameLayout;
    private final ExitBuilder exits;
    private final FieldVariables fieldVariables;

    public Companions(
            CurrentPoint here,
            Findings findings,
            PathTable paths,
            FrameLayout frameLayout,
            ExitBuilder exits,
            FieldVariables fieldVariables) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.frameLayout = frameLayout;
        this.exits = exits;
        this.fieldVariables = fieldVariables;
    }

    /** Gives the name under which an object has a companion of some class, or null. Its other names are assumed to stay so. */
    public @Nullable Bound nameOf(Bound object, Class<?> kind) {
        for (Bound other : findings.subjectsIn(List.of(paths, kind), ACCOMPANIED)) {
            if (paths.areSame(object, other)) return other;
        }
        return null;
    }

    /** Gives an object's companion, which the class's static method {@code open} makes from some constants and the object. */
    public Bound of(Bound object, Class<?> kind, PathCost cost, Object... constants) {
        Bound name = Objects.requireNonNullElse(nameOf(object, kind), object);
        findings.subjectsIn(List.of(paths, kind), ACCOMPANIED).add(name);
        MethodHandle open = MethodHandles.insertArguments(PathStep.handleOf(kind, "open"), 0, constants);
        Bound companion = paths.bound(paths.step(kind, "companion", cost, open, paths.pathOf(name)), Object.class);
        objects.put(companion, object.type);
        return companion;
    }

    public Value read(Variable variable) {
        return (Value) fieldVariables.read(variable.companion, variable.name, variable.initial, variable.initial.type);
    }

    public void write(Variable variable, Value value) {
        if (fieldVariables.write(variable.companion, variable.name, value)) return;
        MethodHandle writer = variable.writer != null
                ? variable.writer
                : MethodHandles.empty(MethodType.methodType(void.class, Object.class, variable.initial.type));
        fieldVariables.addWritten(
                variable.companion,
                variable.name,
                variable.initial,
                writer,
                "changes a " + Classes.nameOf(Objects.requireNonNull(objects.get(variable.companion))));
    }

    /** Gives the slot of an array that only native code and its companion know. */
    public Value slotOf(AccessPath array, Class<?> type) {
        if (!slots.containsKey(array)) slots.put(array, frameLayout.slotOfFresh(type));
        return here.b().i32(Objects.requireNonNull(slots.get(array)));
    }

    /** Has a companion put an array into a slot, and gives the fetch. The walk must not be in a recursive function. */
    public Value ask(Bound companion, Value request, Value slot) {
        Value holder = slotOf(paths.pathOf(companion), Object[].class);
        // What Java does for it cannot be taken back, so the engine must never make the call again.
        frameLayout.markWritten(holder, Object[].class);
        return here.b().emit(Op.FETCH, Type.I32, exits.callOut(), null, slot, holder, request);
    }

    public void finish() {
        for (Map.Entry<AccessPath, Integer> slot : slots.entrySet())
            frameLayout.setPath(slot.getValue(), slot.getKey());
    }
}
