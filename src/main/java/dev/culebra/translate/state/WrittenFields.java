package dev.culebra.translate.state;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Assumption;
import dev.culebra.binding.Translation.WrittenField;
import dev.culebra.classfile.Refusal;
import dev.culebra.translate.state.Ref.Bound;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The primitive fields of bound objects that a kernel writes; each is one variable in the {@link AbstractState}. Two paths may
 * lead to one object, so of all the objects through which such a field is used, it is assumed which are the same.
 */
public final class WrittenFields {
    /** An object through which a written field is used; null for a static field. */
    private static final class FieldOwner {
        final @Nullable Bound object;
        int number = -1;

        FieldOwner(@Nullable Bound object) {
            this.object = object;
        }
    }

    public final List<WrittenField> all = new ArrayList<>();
    /** This has the owners of each field, by its {@link FieldInfo} or by whatever else names it. */
    private final Map<Object, List<FieldOwner>> owners = new LinkedHashMap<>();

    private final Map<List<@Nullable Object>, FieldOwner> found = new HashMap<>();

    /** Gives the number of this object's field, or -1 if no write to it has been seen. */
    public int numberOf(Object field, @Nullable Bound object, PathTable paths) {
        return owners.containsKey(field) ? ownerOf(field, object, paths).number : -1;
    }

    public void add(
            Object field,
            @Nullable Bound object,
            AccessPath initial,
            MethodHandle writer,
            String effect,
            PathTable paths) {
        if (all.size() == Limits.WRITTEN_FIELDS) {
            throw Refusal.ofLimit(
                    "writes to more than " + Limits.WRITTEN_FIELDS + " fields", "Keep the state in primitive arrays.");
        }
        owners.putIfAbsent(field, new ArrayList<>());
        ownerOf(field, object, paths).number = all.size();
        all.add(new WrittenField(object == null ? null : paths.pathOf(object), initial, writer, effect));
    }

    private FieldOwner ownerOf(Object field, @Nullable Bound object, PathTable paths) {
        List<@Nullable Object> key = Arrays.asList(field, object);
        FieldOwner owner = found.get(key);
        if (owner != null) return owner;
        List<FieldOwner> known = Objects.requireNonNull(owners.get(field));
        for (FieldOwner other : known) {
            if (object == null || other.object == null || object.sample != other.object.sample) continue;
            if (object.sample != AccessPath.UNKNOWN && paths.areSame(object, other.object)) owner = other;
        }
        if (owner == null) {
            owner = new FieldOwner(object);
            known.add(owner);
        }
        found.put(key, owner);
        return owner;
    }

    /** Adds that the objects which were taken to be different are so. */
    public void assumeDistinct(PathTable paths, List<Assumption> assumptions) {
        Set<List<AccessPath>> assumed = new HashSet<>();
        for (List<FieldOwner> some : owners.values()) {
            if (some.size() < 2) continue;
            List<AccessPath> objects = new ArrayList<>();
            for (FieldOwner owner : some) if (owner.object != null) objects.add(paths.pathOf(owner.object));
            if (assumed.add(objects)) {
                assumptions.add(
                        new Assumption(Assumption.Test.DISTINCT, objects.toArray(new AccessPath[0]), null, false));
            }
        }
    }
}
