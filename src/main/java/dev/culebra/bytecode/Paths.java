package dev.culebra.bytecode;

import dev.culebra.bytecode.Assumption.Test;
import dev.culebra.bytecode.Ref.Bound;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The paths that a kernel reads, what they give in the call being translated, and what was assumed of them. */
final class Paths {
    final List<Path> all = new ArrayList<>();
    final List<Assumption> assumptions = new ArrayList<>();
    Class<?> anchor;

    private final Budget budget;
    private final List<@Nullable Object> samples = new ArrayList<>();
    private final Map<List<Object>, Path> steps = new HashMap<>();
    private final IdentityHashMap<Object, Path> constantPaths = new IdentityHashMap<>();
    private final IdentityHashMap<Object, Bound> constants = new IdentityHashMap<>();
    private final IdentityHashMap<Object, Bound> hintedConstants = new IdentityHashMap<>();
    private final Map<Path, Bound> bounds = new HashMap<>();
    private final IdentityHashMap<Object, Bound> firstBounds = new IdentityHashMap<>();
    private final Set<Path> pinned = new HashSet<>();
    private final Set<Path> sizes = new HashSet<>();
    private final Set<List<Path>> compared = new HashSet<>();

    Paths(Class<?> root, Budget budget) {
        this.budget = budget;
        anchor = root;
    }

    private Path add(Path path, @Nullable Object sample) {
        if (all.size() == Limits.PATHS) {
            throw Refusal.ofLimit(
                    "a kernel that reads more than " + Limits.PATHS + " fields and objects",
                    "Keep the data in primitive arrays.");
        }
        budget.spend(Budget.PATH);
        all.add(path);
        samples.add(sample);
        return path;
    }

    @Nullable
    Object sampleOf(Path path) {
        return samples.get(path.id);
    }

    boolean hasSample(Path path) {
        return sampleOf(path) != Translator.UNKNOWN;
    }

    Path argument(int index, Class<?> type, @Nullable Object sample) {
        return add(Path.argument(all.size(), index, type), sample);
    }

    Path constant(int value) {
        List<Object> key = List.of(value);
        Path path = steps.get(key);
        if (path == null) {
            path = add(Path.constant(all.size(), int.class, value, true), value);
            steps.put(key, path);
        }
        return path;
    }

    /** The step that was taken before with this key and these operands, if there was one. */
    @Nullable
    Path known(Object key, Path... operands) {
        return steps.get(List.of(key, Arrays.asList(operands)));
    }

    /** The key stands for the reader. What keeps the reader from throwing must be assumed already. */
    Path step(Object key, String name, MethodHandle reader, Path... operands) {
        return step(key, name, key instanceof Accessor accessor ? accessor.cost() : Cost.FIXED, reader, operands);
    }

    Path step(Object key, String name, Cost cost, MethodHandle reader, Path... operands) {
        Path path = known(key, operands);
        if (path != null) return path;
        @Nullable Object[] values = new Object[operands.length];
        boolean isKnown = true;
        for (int k = 0; k < values.length; k++) {
            values[k] = sampleOf(operands[k]);
            isKnown &= hasSample(operands[k]);
        }
        Object sample = isKnown ? Handles.call(reader, values) : Translator.UNKNOWN;
        path = add(Path.step(all.size(), name, cost, reader, operands), sample);
        steps.put(List.of(key, Arrays.asList(operands)), path);
        return path;
    }

    Path step(Accessor accessor, Path... operands) {
        Path path = step(accessor, accessor.title(), accessor.handle(), operands);
        if (accessor == Accessor.SIZE) sizes.add(path);
        return path;
    }

    /** A call of one of the JDK's accessors. */
    Path query(Bound receiver, Class<?> owner, String name, Class<?> result) {
        Path path = pathOf(receiver);
        Path known = known(name, path);
        return known != null ? known : step(name, name, Library.method(owner, name, result), path);
    }

    /** Whether it counts the objects in an array or list. */
    boolean isSize(Path path) {
        return sizes.contains(path);
    }

    // Objects

    Bound bound(Path path, Class<?> declared) {
        Bound bound = bounds.get(path);
        if (bound == null) {
            bound = new Bound(path, sampleOf(path), declared, false);
            bounds.put(path, bound);
            if (bound.sample != null) firstBounds.putIfAbsent(bound.sample, bound);
        }
        return bound;
    }

    /**
     * The first name under which a node of a linked structure was met, with the assumption that both stay one object.
     * A loop that goes round a ring would otherwise meet ever longer paths.
     */
    Bound firstNameOf(Bound object) {
        if (object.sample == null || object.sample == Translator.UNKNOWN || object.type.isArray()) return object;
        Bound first = firstBounds.getOrDefault(object.sample, object);
        return first != object && isLinked(object) && areSame(object, first) ? first : object;
    }

    /** Whether the way to it leads through another object of its class. */
    private boolean isLinked(Bound object) {
        for (Path path = pathOf(object); path.operands.length > 0; path = path.operands[0]) {
            budget.spend(1);
            Object earlier = sampleOf(path.operands[0]);
            if (earlier != null && earlier.getClass() == object.type) return true;
        }
        return false;
    }

    /** An object that cannot be another at a later call. */
    Ref constant(@Nullable Object value, boolean isHinted) {
        if (value == null) return Ref.NULL;
        IdentityHashMap<Object, Bound> known = isHinted ? hintedConstants : constants;
        Bound bound = known.get(value);
        if (bound == null) {
            bound = new Bound(null, value, Object.class, isHinted);
            known.put(value, bound);
        }
        return bound;
    }

    /** The result of a pure call on constants, which nothing else may hold. */
    Ref computed(@Nullable Object value, boolean isHinted) {
        if (value != null && Library.isValue(value)) constantPath(value, true);
        return constant(value, isHinted);
    }

    Path pathOf(Bound bound) {
        if (bound.path == null) bound.path = constantPath(Objects.requireNonNull(bound.sample), false);
        return bound.path;
    }

    private Path constantPath(Object value, boolean isOurs) {
        Path path = constantPaths.get(value);
        if (path == null) {
            path = add(Path.constant(all.size(), Object.class, value, isOurs), value);
            constantPaths.put(value, path);
        }
        return path;
    }

    /** Assumes that it is null, or the same enum constant, or of the same class, and gives what it then is. */
    Ref examine(Bound bound) {
        if (bound.isConstant()) return bound;
        if (bound.examined != null) return bound.examined;
        if (bound.sample == null || bound.sample instanceof Enum) return pin(bound, false);
        if (!bound.type.isArray() && Modifier.isAbstract(bound.type.getModifiers())) {
            throw Refusal.ofKernel(
                    "a use of a " + Classes.nameOf(bound.type) + " before any call has shown its class",
                    "Call the function once first.");
        }
        hold(bound.type);
        assume(Test.CLASS, bound.type, false, pathOf(bound));
        bound.examined = bound;
        return bound;
    }

    /** Assumes that it is this very object. It must have a sample. */
    Ref pin(Bound bound, boolean isHint) {
        Ref constant = constant(bound.sample, isHint);
        if (!bound.isConstant() && pinned.add(pathOf(bound))) {
            if (constant instanceof Bound object) assume(Test.SAME, null, isHint, pathOf(bound), pathOf(object));
            else assume(Test.NULL, null, false, pathOf(bound));
        }
        if (bound.examined == null) bound.examined = constant(bound.sample, false);
        return constant;
    }

    /** Assumes that two objects stay the same, or stay different. Both have been examined. */
    boolean areSame(Bound a, Bound b) {
        if (a == b || a.type != b.type) return a == b;
        boolean same = a.sample == b.sample && a.sample != Translator.UNKNOWN;
        if (!(a.isConstant() && b.isConstant()) && compared.add(List.of(pathOf(a), pathOf(b)))) {
            assume(same ? Test.SAME : Test.DISTINCT, null, false, pathOf(a), pathOf(b));
        }
        return same;
    }

    // Primitives

    /** Assumes that a primitive path keeps its sample's bits. */
    long pin(Path path, boolean isHint) {
        if (!hasSample(path)) {
            throw Refusal.ofKernel(
                    "a use of " + path + " before any call has shown it", "Call the function once first.");
        }
        if (path.source != Path.Source.CONSTANT && pinned.add(path)) assume(Test.BITS, sampleOf(path), isHint, path);
        return Primitives.bitsOf(sampleOf(path));
    }

    boolean isPinned(Path path) {
        return path.source == Path.Source.CONSTANT || pinned.contains(path);
    }

    private void assume(Test test, @Nullable Object expected, boolean isHint, Path... paths) {
        if (assumptions.size() == Limits.ASSUMPTIONS) {
            throw Refusal.ofLimit(
                    "a kernel that needs more than " + Limits.ASSUMPTIONS + " checks of objects before each call",
                    "Keep the data in primitive arrays.");
        }
        budget.spend(Budget.PATH);
        assumptions.add(new Assumption(test, paths, expected, isHint));
    }

    /** Notes that the translation will hold this class strongly. */
    void hold(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        for (ClassLoader longer = anchor.getClassLoader(); longer != null; longer = longer.getParent()) {
            if (longer == loader) return;
        }
        if (loader != null) anchor = type;
    }

    /** These and the assumptions so far, in the order in which Java must check them. */
    List<Assumption> ordered(List<Assumption> more) {
        List<@Nullable List<Assumption>> byPath = new ArrayList<>(Collections.nCopies(all.size(), null));
        List<Assumption> unordered = new ArrayList<>(assumptions);
        unordered.addAll(more);
        for (Assumption assumption : unordered) {
            if (byPath.get(assumption.after()) == null) byPath.set(assumption.after(), new ArrayList<>());
            Objects.requireNonNull(byPath.get(assumption.after())).add(assumption);
        }
        List<Assumption> ordered = new ArrayList<>();
        for (List<Assumption> some : byPath) if (some != null) ordered.addAll(some);
        return ordered;
    }
}
