package dev.culebra.translate.state;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Assumption;
import dev.culebra.binding.Assumption.Test;
import dev.culebra.binding.CopyLimit;
import dev.culebra.binding.PathCost;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Handles;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.translate.state.Ref.Bound;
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
public final class PathTable {
    private final List<AccessPath> all = new ArrayList<>();
    private final List<Assumption> assumptions = new ArrayList<>();
    private Class<?> anchor;

    private final Budget budget;
    private final List<@Nullable Object> samples = new ArrayList<>();
    private final Map<List<Object>, AccessPath> steps = new HashMap<>();
    private final IdentityHashMap<Object, AccessPath> constantPaths = new IdentityHashMap<>();
    private final IdentityHashMap<Object, Bound> constants = new IdentityHashMap<>();
    private final IdentityHashMap<Object, Bound> hintedConstants = new IdentityHashMap<>();
    private final Map<AccessPath, Bound> bounds = new HashMap<>();
    private final IdentityHashMap<Object, Bound> firstBounds = new IdentityHashMap<>();
    private final Set<AccessPath> pinned = new HashSet<>();
    private final Set<AccessPath> sizes = new HashSet<>();
    private final Set<List<AccessPath>> compared = new HashSet<>();

    public PathTable(Class<?> root, Budget budget) {
        this.budget = budget;
        anchor = root;
    }

    public List<AccessPath> all() {
        return List.copyOf(all);
    }

    /** Gives one of the classes that the translation holds strongly: one with the shortest-lived loader. */
    public Class<?> anchor() {
        return anchor;
    }

    private AccessPath add(AccessPath path, @Nullable Object sample) {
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

    public @Nullable Object sampleOf(AccessPath path) {
        return samples.get(path.id);
    }

    /** Tells whether all paths so far are arguments, constants and captures, which never change. */
    public boolean readsOnlyCaptures() {
        for (AccessPath path : all) {
            if (path.source != AccessPath.Source.STEP) continue;
            Object owner = path.operands.length == 1 ? sampleOf(path.operands[0]) : null;
            if (owner == null || !Classes.isLambda(owner.getClass())) return false;
        }
        return true;
    }

    public boolean hasSample(AccessPath path) {
        return sampleOf(path) != AccessPath.UNKNOWN;
    }

    public AccessPath argument(int index, Class<?> type, @Nullable Object sample) {
        return add(AccessPath.argument(all.size(), index, type), sample);
    }

    public AccessPath constant(int value) {
        return number(int.class, value);
    }

    /** Gives the path of a primitive constant, which comes boxed. */
    public AccessPath number(Class<?> type, Object value) {
        List<Object> key = List.of(value);
        AccessPath path = steps.get(key);
        if (path == null) {
            path = add(AccessPath.constant(all.size(), type, value, true), value);
            steps.put(key, path);
        }
        return path;
    }

    /** Gives the step that was taken before with this key and these operands, if there was one. */
    public @Nullable AccessPath known(Object key, AccessPath... operands) {
        return steps.get(List.of(key, Arrays.asList(operands)));
    }

    /**
     * Gives the path for a step, which the key names. Whatever keeps the reader from throwing must be assumed already.
     */
    public AccessPath step(Object key, String name, MethodHandle reader, AccessPath... operands) {
        return step(key, name, key instanceof PathStep accessor ? accessor.cost() : PathCost.FIXED, reader, operands);
    }

    public AccessPath step(Object key, String name, PathCost cost, MethodHandle reader, AccessPath... operands) {
        AccessPath path = known(key, operands);
        if (path != null) return path;
        @Nullable Object[] values = new Object[operands.length];
        boolean isKnown = true;
        for (int k = 0; k < values.length; k++) {
            values[k] = sampleOf(operands[k]);
            isKnown &= hasSample(operands[k]);
        }
        Object sample = isKnown ? Handles.call(reader, values) : AccessPath.UNKNOWN;
        path = add(AccessPath.step(all.size(), name, cost, reader, operands), sample);
        steps.put(List.of(key, Arrays.asList(operands)), path);
        return path;
    }

    public AccessPath step(PathStep accessor, AccessPath... operands) {
        AccessPath path = step(accessor, accessor.title(), accessor.handle(), operands);
        Object sample = operands.length == 0 ? null : sampleOf(operands[0]);
        if (accessor == PathStep.SIZE && (sample instanceof Object[] || sample instanceof List)) sizes.add(path);
        return path;
    }

    /** Gives the path for a step that is a static method of some class in {@code binding}. */
    public AccessPath step(Class<?> owner, String name, AccessPath... operands) {
        MethodHandle reader = PathStep.handleOf(owner, name);
        return step(reader, name, reader, operands);
    }

    /** Gives the path for a call of one of the JDK's getters. */
    public AccessPath query(Bound receiver, Class<?> owner, String name, Class<?> result) {
        AccessPath path = pathOf(receiver);
        AccessPath known = known(name, path);
        return known != null ? known : step(name, name, MemberAccess.publicMethod(owner, name, result), path);
    }

    /** Tells whether it counts the objects in an array or list. */
    public boolean isSize(AccessPath path) {
        return sizes.contains(path);
    }

    // Objects

    public Bound bound(AccessPath path, Class<?> declared) {
        Bound bound = bounds.get(path);
        if (bound == null) {
            bound = new Bound(path, sampleOf(path), declared, false);
            bounds.put(path, bound);
            if (bound.sample != null) firstBounds.putIfAbsent(bound.sample, bound);
        }
        return bound;
    }

    /**
     * Gives the first name under which a node of a linked structure was met, with the assumption that both stay one
     * object. A loop that goes round a ring would otherwise meet ever longer paths.
     */
    Bound firstNameOf(Bound object) {
        if (object.sample == null || object.sample == AccessPath.UNKNOWN || object.type.isArray()) return object;
        Bound first = firstBounds.getOrDefault(object.sample, object);
        return first != object && isLinked(object) && areSame(object, first) ? first : object;
    }

    /** Tells whether the way to it leads through another object of its class. */
    private boolean isLinked(Bound object) {
        for (AccessPath path = pathOf(object); path.operands.length > 0; path = path.operands[0]) {
            budget.spend(1);
            Object earlier = sampleOf(path.operands[0]);
            if (earlier != null && earlier.getClass() == object.type) return true;
        }
        return false;
    }

    /** Gives the reference for an object that is the same in every call. */
    public Ref constant(@Nullable Object value, boolean isHinted) {
        if (value == null) return Ref.NULL;
        IdentityHashMap<Object, Bound> known = isHinted ? hintedConstants : constants;
        Bound bound = known.get(value);
        if (bound == null) {
            bound = new Bound(null, value, Object.class, isHinted);
            known.put(value, bound);
        }
        return bound;
    }

    /** Gives the reference for a constant that the translator has made, and so must hold strongly. */
    public Ref computed(Object value, boolean isHinted) {
        constantPath(value, true);
        return constant(value, isHinted);
    }

    public AccessPath pathOf(Bound bound) {
        if (bound.path == null) bound.path = constantPath(Objects.requireNonNull(bound.sample), false);
        return bound.path;
    }

    private AccessPath constantPath(Object value, boolean isOurs) {
        AccessPath path = constantPaths.get(value);
        if (path == null) {
            path = add(AccessPath.constant(all.size(), Object.class, value, isOurs), value);
            constantPaths.put(value, path);
        }
        return path;
    }

    /** Assumes that it is null, or the same enum constant, or of the same class, and gives what it then is. */
    public Ref examine(Bound bound) {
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
    public Ref pin(Bound bound, boolean isHint) {
        Ref constant = constant(bound.sample, isHint);
        if (!bound.isConstant() && pinned.add(pathOf(bound))) {
            if (constant instanceof Bound object) assume(Test.SAME, null, isHint, pathOf(bound), pathOf(object));
            else assume(Test.NULL, null, false, pathOf(bound));
        }
        if (bound.examined == null) bound.examined = constant(bound.sample, false);
        return constant;
    }

    /** Assumes that two objects stay the same, or stay different. Both have been examined. */
    public boolean areSame(Bound a, Bound b) {
        if (a == b || a.type != b.type) return a == b;
        boolean same = a.sample == b.sample && a.sample != AccessPath.UNKNOWN;
        if (!(a.isConstant() && b.isConstant()) && compared.add(List.of(pathOf(a), pathOf(b)))) {
            assume(same ? Test.SAME : Test.DISTINCT, null, false, pathOf(a), pathOf(b));
        }
        return same;
    }

    // Primitives

    /** Assumes that a primitive path keeps its sample's bits. */
    public long pin(AccessPath path, boolean isHint) {
        if (!hasSample(path)) {
            throw Refusal.ofKernel(
                    "a use of " + path + " before any call has shown it", "Call the function once first.");
        }
        if (path.source != AccessPath.Source.CONSTANT && pinned.add(path))
            assume(Test.BITS, sampleOf(path), isHint, path);
        return Primitives.bitsOf(sampleOf(path));
    }

    /** Assumes that a boolean path is true, and tells whether it is so in this call, or may be in the first. */
    public boolean assumeTrue(AccessPath path) {
        if (hasSample(path)) return pin(path, false) != 0;
        assume(Test.BITS, true, false, path);
        return true;
    }

    boolean isPinned(AccessPath path) {
        return path.source == AccessPath.Source.CONSTANT || pinned.contains(path);
    }

    private void assume(Test test, @Nullable Object expected, boolean isHint, AccessPath... paths) {
        if (assumptions.size() == Limits.ASSUMPTIONS) {
            throw Refusal.ofLimit(
                    "a kernel that needs more than " + Limits.ASSUMPTIONS + " checks of objects before each call",
                    "Keep the data in primitive arrays.");
        }
        budget.spend(Budget.PATH);
        assumptions.add(new Assumption(test, paths, expected, isHint));
    }

    /** Notes that the translation will hold this class strongly. */
    public void hold(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        for (ClassLoader longer = anchor.getClassLoader(); longer != null; longer = longer.getParent()) {
            if (longer == loader) return;
        }
        if (loader != null) anchor = type;
    }

    /** Gives the assumptions so far and some more, in the order in which Java must check them. */
    public List<Assumption> ordered(List<Assumption> more) {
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

    /** Assumes that the source is small enough to copy, and refuses the calls in which it is not. */
    public void assumeCopyable(Bound source) {
        boolean isNew = known(PathStep.COPYABLE, pathOf(source)) == null;
        AccessPath fits = step(PathStep.COPYABLE, pathOf(source));
        if (!hasSample(fits)) {
            if (isNew) assumptions.add(new Assumption(Test.BITS, new AccessPath[] {fits}, true, false));
        } else if (pin(fits, false) == 0) {
            throw CopyLimit.exceededBy(source.type).forKernel("");
        }
    }
}
