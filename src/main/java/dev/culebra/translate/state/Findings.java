package dev.culebra.translate.state;

import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Refusal;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What earlier walks of a kernel found out. A walk assumes the best. When one of its parts learns otherwise, the part
 * records a fact here, and either throws a {@link Restart} or marks the walk stale and goes on to learn more. Each part
 * declares the kinds of fact that it needs. No fact is ever taken back, and the {@link Budget} bounds all walks together.
 */
public final class Findings {
    /** A kind of fact about subjects of some type, such as that the objects of a class are compared by identity. */
    @SuppressWarnings("UnusedTypeParameter")
    public static final class Fact<T> {}

    /** The kernel calls {@code Jit.constant}. */
    public static final Fact<Void> USES_HINTS = new Fact<>();

    /** The code of a method has turned out to allow no copy, so Java can only make a call of it from its start. */
    public static final Fact<MethodBody> UNCOPYABLE = new Fact<>();
    /** The list that the kernel makes at a site is read too, so it is better virtual than made by Java beforehand. */
    public static final Fact<Long> NOT_PREMADE = new Fact<>();

    /** The kernel inlines some large method more than once. */
    public static final Fact<Void> REPEATS_LARGE_CALL = new Fact<>();
    /** The kernel is too long with every call inlined, so a large method that it calls again becomes a function. */
    public static final Fact<Void> OUTLINES = new Fact<>();
    /** The kernel calls {@code Math.exp} or its kin, whose last place may differ from the JVM's. */
    public static final Fact<Void> USES_INEXACT_MATH = new Fact<>();

    /** Some such call lies where no copy of a method reaches, so that Java would give it the JVM's bits. */
    public static final Fact<Void> HIDES_INEXACT_MATH = new Fact<>();
    /** Java and this kernel take turns at the same work, so it must leave such a hidden call to Java. */
    public static final Fact<Void> SHARES_WORK_WITH_JAVA = new Fact<>();

    private final boolean honoursHints;
    private final Map<Object, Set<?>> facts = new HashMap<>();
    private final Map<Long, LoopPlan> plans = new HashMap<>();
    private final IdentityHashMap<Object, SourceFacts> sources = new IdentityHashMap<>();
    private final Map<Long, Refusal> leftToJava = new HashMap<>();
    private final Map<Integer, @Nullable Refusal> bailouts = new LinkedHashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private boolean isStale;

    public Findings(boolean honoursHints) {
        this.honoursHints = honoursHints;
    }

    /** Tells whether {@code Jit.constant} is obeyed. It is not in the second try at a kernel that it made too large. */
    public boolean honoursHints() {
        return honoursHints;
    }

    public <T> boolean holds(Fact<T> fact, @Nullable T subject) {
        Set<?> subjects = facts.get(fact);
        return subjects != null && subjects.contains(subject);
    }

    /** Tells whether a fact about the whole kernel has been learned. */
    public boolean holds(Fact<Void> fact) {
        return holds(fact, null);
    }

    /** Records a fact, and tells whether it is new. */
    public <T> boolean learn(Fact<T> fact, @Nullable T subject) {
        return subjectsUnder(fact).add(subject);
    }

    /** Records a fact about the whole kernel, and tells whether it is new. */
    public boolean learn(Fact<Void> fact) {
        return learn(fact, null);
    }

    /** Gives the subjects of a fact within some scope, such as one method. The caller may add to them. */
    public <T> Set<T> subjectsIn(Object scope, Fact<T> fact) {
        return subjectsUnder(List.of(scope, fact));
    }

    @SuppressWarnings("unchecked") // The fact in a key fixes the type of its subjects.
    private <T> Set<T> subjectsUnder(Object key) {
        facts.putIfAbsent(key, new LinkedHashSet<>());
        return (Set<T>) Objects.requireNonNull(facts.get(key));
    }

    /** Gives the plan of the loop at an {@link InlinedCall#site}. */
    public LoopPlan planFor(long site) {
        if (!plans.containsKey(site)) plans.put(site, new LoopPlan());
        return Objects.requireNonNull(plans.get(site));
    }

    /** Gives what is known of staging a container, by the identity of its sample or of what else stands for it. */
    public SourceFacts factsOfSource(Object key) {
        if (!sources.containsKey(key)) sources.put(key, new SourceFacts());
        return Objects.requireNonNull(sources.get(key));
    }

    /** Tells whether native code has a call of inexact Math to which Java could not give the same bits. */
    public boolean hidesInexactMath() {
        return holds(USES_INEXACT_MATH) && holds(HIDES_INEXACT_MATH) && !holds(SHARES_WORK_WITH_JAVA);
    }

    /** Gives the reasons for which functions return to have Java make their call, by code. The caller may add to them. */
    public Map<Integer, @Nullable Refusal> bailouts() {
        return bailouts;
    }

    /** Has later walks leave for Java at the instruction with this {@link InlinedCall#site}, and tells whether that is new. */
    public boolean leaveToJava(long site, Refusal cause) {
        return leftToJava.putIfAbsent(site, cause) == null;
    }

    /** Gives null unless the current instruction of a call is left to Java. */
    public @Nullable Refusal whyLeftToJava(InlinedCall call) {
        return leftToJava.isEmpty() ? null : leftToJava.get(call.site());
    }

    /** Adds a remark for the user's report. */
    public void note(String remark) {
        notes.add(remark);
    }

    public List<String> notes() {
        return List.copyOf(notes);
    }

    public void startWalk() {
        isStale = false;
    }

    /** Says that the walk under way has assumed something that is false, so that its result must not be used. */
    public void markStale() {
        isStale = true;
    }

    public boolean isStale() {
        return isStale;
    }
}
