package dev.culebra.translate.exit;

import dev.culebra.binding.AppendLog;
import dev.culebra.binding.AppendPlan;
import dev.culebra.binding.Recipe;
import dev.culebra.classfile.MethodFrames;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.VirtualHeap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An argument that Java will make later, from a recipe and some words. Java makes it once, as it is now, so no object in it
 * may be used again.
 */
public record AppendedValue(Recipe recipe, List<Value> words) {
    /** Describes a primitive of some type, or a reference that is decided. The call's arguments have been popped. */
    static AppendedValue of(RecipeBuilder.Parts parts, Object value, Class<?> type) {
        // Constants are words too, so that all the places which append one type are alike.
        if (value instanceof Value primitive) return new AppendedValue(new Recipe.Word(type, 0), List.of(primitive));
        VirtualHeap heap = parts.here().state().heap;
        if (value instanceof Virtual box && box.identity != Virtual.Identity.MAY_BE_BOUND) {
            Class<?> content = Primitives.unboxed(box.type);
            if (content != null) return of(parts, heap.get(box)[0], content);
        }
        RecipeBuilder recipes = new RecipeBuilder(parts, true, new Value[0]);
        Recipe recipe = recipes.of(value, type);
        if (!AppendPlan.canMake(recipe)
                || recipes.hasChars()
                || recipes.words().length * AppendLog.KINDS.size() >= AppendLog.MAX_COLUMNS) {
            throw new Refusal(
                    "appending an object that is large, or that holds a row or one of several objects",
                    "Append an index, or a record of a few primitives.");
        }
        Set<Virtual> appended = new LinkedHashSet<>();
        addReachable(value, heap, appended);
        Set<Virtual> live = appended.isEmpty() ? Set.of() : liveObjects(parts.here());
        for (Virtual object : appended) {
            for (Virtual other : live) {
                if (mayBeSame(object, other)) {
                    throw new Refusal(
                            "appending a new object that the kernel uses afterwards",
                            "Finish with the object first, and append it last.");
                }
            }
        }
        return new AppendedValue(recipe, List.of(recipes.words()));
    }

    private static boolean mayBeSame(Virtual a, Virtual b) {
        boolean areExact = a.identity == Virtual.Identity.EXACT && b.identity == Virtual.Identity.EXACT;
        return a == b || (a.shape == b.shape && !areExact);
    }

    private static Set<Virtual> liveObjects(CurrentPoint here) {
        Set<Virtual> live = new LinkedHashSet<>();
        LocalsAndStack operands = here.state().operands;
        for (InlinedCall call = here.frame(); call != null; operands = call.outer, call = call.caller) {
            for (int place = 0; place < operands.top; place++) {
                boolean isDead =
                        place < operands.locals && call.method.frames().kindAt(call.index, place) == MethodFrames.DEAD;
                if (!isDead) addReachable(operands.places[place], here.state().heap, live);
            }
        }
        return live;
    }

    /** Boxes are left out, since nothing says whether two of one value are one object. */
    private static void addReachable(@Nullable Object value, VirtualHeap heap, Set<Virtual> found) {
        if (value instanceof Choice choice) for (Ref option : choice.options) addReachable(option, heap, found);
        if (!(value instanceof Virtual object) || Primitives.unboxed(object.type) != null || !found.add(object)) return;
        Object[] contents = heap.find(object);
        if (contents != null) for (Object part : contents) addReachable(part, heap, found);
    }
}
