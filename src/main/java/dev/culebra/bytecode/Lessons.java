package dev.culebra.bytecode;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * What earlier walks of a kernel found out. A walk assumes the best, and when it learns otherwise it is marked stale
 * and repeated. Lessons are only ever added, so this ends.
 */
final class Lessons {
    /** How to walk one loop. */
    static final class Plan {
        /** The locations that differ between iterations. */
        final Set<Long> varying = new HashSet<>();
        /** The locations under {@code Jit.constant}: the body is copied for each set of their values. */
        final List<Long> keys = new ArrayList<>();

        boolean isHintDropped;
        /** Once it is: the keys that may yet be the program counter of a {@link Dispatch}, and the first one's cases. */
        final List<Long> counters = new ArrayList<>();

        final Set<Integer> cases = new TreeSet<>();
        boolean stores;
        /** Positive if the loop is to be unrolled, for at most this many iterations. */
        int unrollLimit;

        boolean isOverObjects;
        boolean cannotUnroll;
    }

    /** Ends a walk that is of no more use. */
    static final class Restart extends RuntimeException {
        private static final long serialVersionUID = 1;

        Restart() {
            super(null, null, false, false);
        }
    }

    /** Whether the walk under way has learned something that it had assumed otherwise. */
    boolean isStale;

    final Budget budget = new Budget();
    final boolean honoursHints;
    boolean hasUsedHints;
    final Set<String> notes = new LinkedHashSet<>();

    /** Whether the paths found so far have a costly step that the kernel will not use after all. */
    boolean hasIdlePaths;

    final Set<Variable> writtenEnums = new HashSet<>();
    WrittenFields fields = new WrittenFields();
    /** The sites of local arrays that must be in memory. */
    final Set<Long> arraysInMemory = new HashSet<>();
    /** Whether Java has to see a local array that was in memory. */
    boolean showsLocalArrays;
    /** Arrays under {@code Jit.constant} that the kernel may write. */
    final Set<Object> writtenArrays = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Nested arrays and strings whose contents the kernel needs in place. */
    final Set<Object> uncopied = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Blocks that count as doomed although a loop follows, since only Java can build their message. */
    final Set<MethodBody.Node> messages = new HashSet<>();

    final Set<Class<?>> comparedByIdentity = new HashSet<>();
    /** The classes whose objects have {@link Serials}. */
    final Set<Class<?>> numbered = new HashSet<>();

    /** For a recursive method, the ordinals of the primitives that each function of it has as constants. */
    final Map<MethodBody, Set<Long>> constantArguments = new HashMap<>();
    /** For a recursive method, the ordinals of the primitives inside its arguments that it changes. */
    final Map<MethodBody, Set<Long>> changedArguments = new HashMap<>();

    /** Classes of which a recursive function may return a bound object. */
    final Set<Class<?>> returnedFromOutside = new HashSet<>();

    boolean recursionStores;
    boolean usesInexactMath;

    private final Map<Long, Plan> plans = new HashMap<>();

    Lessons(boolean honoursHints) {
        this.honoursHints = honoursHints;
    }

    Plan planFor(long site) {
        Plan plan = plans.get(site);
        if (plan == null) {
            plan = new Plan();
            plans.put(site, plan);
        }
        return plan;
    }

    static Set<Long> ordinalsOf(Map<MethodBody, Set<Long>> lessons, MethodBody method) {
        lessons.putIfAbsent(method, new HashSet<>());
        return Objects.requireNonNull(lessons.get(method));
    }
}
