package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.staging.Column;
import dev.culebra.staging.StagedSet;
import dev.culebra.staging.StagedSet.Contents;
import dev.culebra.staging.StagingArea;
import dev.culebra.staging.StagingArea.Misfit;
import dev.culebra.staging.StagingPlan;
import dev.culebra.translate.heap.Strips.Strip;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.SourceFacts;
import dev.culebra.translate.state.StagedValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The arrays, lists and strings from outside whose elements are staged, and which of their elements are: those that one
 * of the {@link Strips} uses, or else all.
 */
public final class StagedSources {
    /** The part of one container that is staged. */
    record Part(Bound container, AccessPath start, AccessPath end) {}

    /** Containers of one class whose elements are staged end to end. There are several if a variable chooses among them. */
    record Container(
            SourceFacts facts,
            Contents contents,
            List<Part> parts,
            @Nullable Strip strip) {}

    private static final int MIN_UNUSED = 1 << 14;
    private static final int UNUSED_RATIO = 32;
    private static final int MAX_SHORT = 1024;
    private static final int MAX_STRIP_BYTES = 4 << 20;

    /** A nested array is one of several that some variable may hold. */
    private static final Fact<Bound> POOLED = new Fact<>();

    /** The kernel stores into some {@code boolean[]} from outside, which a plain copy of another would not show. */
    private static final Fact<Void> WRITES_FLAGS = new Fact<>();

    private boolean copiesFlags;

    private final List<Container> sources = new ArrayList<>();

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final OutsideValues outside;
    private final StagedValues staged;
    private final Strips strips;

    public StagedSources(
            CurrentPoint here,
            Findings findings,
            PathTable paths,
            OutsideValues outside,
            StagedValues staged,
            Strips strips) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.outside = outside;
        this.staged = staged;
        this.strips = strips;
    }

    List<Container> all() {
        return sources;
    }

    /** Gives what the walks have found out about staging this container. */
    public SourceFacts factsOf(Bound container) {
        if (poolMemberFor(container) != null) return findings.factsOfSource(container.type);
        return findings.factsOfSource(
                container.sample == AccessPath.UNKNOWN ? container : Objects.requireNonNull(container.sample));
    }

    /** Gives the nested arrays of a class that are staged as one source. Bound objects last only as long as their paths. */
    Set<Bound> poolOf(Class<?> type) {
        return findings.subjectsIn(List.of(paths, type), POOLED);
    }

    private @Nullable Bound poolMemberFor(Bound container) {
        for (Bound member : poolOf(container.type)) if (member.sample == container.sample) return member;
        return null;
    }

    /** Tells whether a use at this index would stage far more elements than its loops can touch. */
    boolean isMostlyUnused(Bound container, Value index) {
        int extent = extentOf(container, index);
        return extent > MIN_UNUSED && extent > UNUSED_RATIO * strips.expectedRuns();
    }

    /** Gives how many elements of the sample a use at this index would stage. */
    int extentOf(Bound container, Value index) {
        return poolMemberFor(container) != null
                ? sizeOf(container)
                : strips.extentOf(index, sizeOf(container), factsOf(container));
    }

    private static int sizeOf(Bound container) {
        return container.sample == AccessPath.UNKNOWN ? 0 : PathStep.size(Objects.requireNonNull(container.sample));
    }

    /** Tells whether a string or a {@code boolean[]} is so short that cutting it would cost more than copying it, and if so assumes that. */
    private boolean isShort(Bound container) {
        boolean isNarrow = container.type == boolean[].class || container.type == String.class;
        if (!isNarrow || container.sample == AccessPath.UNKNOWN || sizeOf(container) > MAX_SHORT) return false;
        AccessPath size = paths.step(PathStep.SIZE, paths.pathOf(container));
        return paths.pin(paths.step(PathStep.EXCEEDS, size, paths.constant(MAX_SHORT)), false) == 0;
    }

    private long sampleOf(AccessPath number) {
        return Primitives.bitsOf(paths.sampleOf(number));
    }

    /** Gives the source of a container, which covers this index unless the walk is stale. */
    private Container sourceOf(Bound container, Value index) {
        SourceFacts facts = factsOf(container);
        boolean isPooled = poolMemberFor(container) != null;
        Strip strip = isPooled || isShort(container) ? null : strips.enter(index, sizeOf(container), facts);
        facts.isWhole |= strip == null;
        for (Container source : sources) {
            if (source.facts != facts) continue;
            if (source.strip != null && !source.strip.isSameAs(strip)) {
                facts.isWhole = true;
                findings.markStale();
            }
            return source;
        }
        List<Part> parts = new ArrayList<>();
        for (Bound member : isPooled ? poolOf(container.type) : List.of(container)) {
            if (isPooled && poolMemberFor(member) != member) continue;
            AccessPath size = paths.step(PathStep.SIZE, paths.pathOf(member));
            AccessPath start = strip == null
                    ? paths.constant(0)
                    : paths.step(PathStep.WINDOW, strip.start(), paths.constant(-Strips.MARGIN), size);
            AccessPath end = strip == null
                    ? size
                    : paths.step(PathStep.WINDOW, strip.end(), paths.constant(Strips.MARGIN + 1), size);
            parts.add(new Part(member, start, end));
        }
        facts.isStaged = true;
        sources.add(new Container(facts, staged.plan().addSource(container.type, parts.size()), parts, strip));
        return sources.getLast();
    }

    /** Gives what is added to an index into the container to make a position. */
    private Value baseOf(Container source, Bound container) {
        Builder b = here.b();
        Value base = b.i32(0);
        for (Part part : source.parts) {
            // Two paths that lead to one container share its copy, for as long as they do.
            if (part.container.sample == container.sample && paths.areSame(part.container, container)) {
                return b.op(Op.SUB, base, outside.input(part.start));
            }
            base = b.op(Op.ADD, base, outside.input(part.end));
        }
        throw new IllegalStateException("a container is not part of its own source");
    }

    /** Gives the place of an element among those of a source. The container is bound, or is one of a pool. */
    private Value placeOf(Container source, Ref container, Value index) {
        Builder b = here.b();
        if (container instanceof Bound bound) return b.op(Op.ADD, index, baseOf(source, bound));
        Value base = b.i32(0);
        for (Bound member : poolOf(Ref.classOf(container))) {
            Value isThis = b.op(Op.EQ, ((Row) container).slot, outside.slotOf(member));
            base = b.op(Op.SELECT, isThis, baseOf(source, member), base);
        }
        return b.op(Op.ADD, index, base);
    }

    private Container sourceOf(Ref container, Value index) {
        return sourceOf(
                container instanceof Bound bound
                        ? bound
                        : poolOf(Ref.classOf(container)).iterator().next(),
                index);
    }

    private StagedSet elementsOf(Container source) {
        if (source.contents.references == null) {
            List<Object> containers = new ArrayList<>();
            for (Part part : source.parts) containers.add(Objects.requireNonNull(part.container.sample));
            Part first = source.parts.getFirst();
            int end = source.strip != null ? (int) sampleOf(first.end) : Integer.MAX_VALUE;
            AccessPath firstElement = paths.step(PathStep.ELEMENT, paths.pathOf(first.container), first.start);
            staged.addElements(
                    source.contents, source.facts, containers, (int) sampleOf(first.start), end, firstElement);
        }
        return Objects.requireNonNull(source.contents.references);
    }

    /** Gives an element that is a reference. The index has been checked. */
    Ref elementOf(Ref container, Value index) {
        Container source = sourceOf(container, index);
        StagedSet elements = elementsOf(source);
        Value place = placeOf(source, container, index);
        return staged.at(elements, source.contents.order == null ? place : staged.load(source.contents.order, place));
    }

    /** Loads a character of a string or an element of a {@code boolean[]}. Native code cannot be given either in place. */
    Value load(Bound container, Value index) {
        if (container.type == boolean[].class && !findings.holds(WRITES_FLAGS) && isShort(container)) {
            // A staging area takes longer to open than so few bytes take to copy.
            copiesFlags = true;
            Bound bytes = paths.bound(paths.step(PathStep.FLAGS, paths.pathOf(container)), byte[].class);
            return here.b().load(Primitives.accessOf(byte.class), outside.slotOf(bytes), index);
        }
        Container source = sourceOfPrimitives(container, index);
        return staged.loadContents(
                Objects.requireNonNull(source.contents.primitives), placeOf(source, container, index));
    }

    /** Tells whether this walk has read a plain copy of a {@code boolean[]} that it may also write. The next will not. */
    boolean hasStaleCopies() {
        return copiesFlags && staged.plan().writes(boolean[].class) && findings.learn(WRITES_FLAGS);
    }

    void store(Bound flags, Value index, Value value) {
        staged.noteWrite(factsOf(flags), flags.type);
        Container source = sourceOfPrimitives(flags, index);
        staged.storeContents(Objects.requireNonNull(source.contents.primitives), placeOf(source, flags, index), value);
    }

    private Container sourceOfPrimitives(Bound container, Value index) {
        if (factsOf(container).misfit != null) throw misfitOf(container, "a " + Classes.nameOf(container.type));
        Container source = sourceOf(container, index);
        if (source.contents.primitives == null)
            staged.plan().addPrimitives(source.contents, source.facts.written.contains(container.type));
        return source;
    }

    /** Records that a source needs too large a copy. The next walk tries shorter strips, or any strips, before it gives up. */
    void noteTooLarge(SourceFacts facts, boolean hasStrips) {
        if (hasStrips ? strips.shrink() : !facts.needsStrips) {
            facts.isWhole &= hasStrips;
            facts.needsStrips = true;
        } else {
            facts.misfit = Misfit.TOO_LARGE;
        }
    }

    /** Has the next walk take shorter strips if these are long enough to crowd the cache, and tells whether it will. */
    boolean shrinksStrips(StagingArea filled) {
        for (Container source : sources) if (source.strip == null) return false;
        return filled.bytes() > MAX_STRIP_BYTES && strips.shrink();
    }

    /** Gives the refusal of a container that could not be staged, and keeps it from holding for unlike containers. */
    Refusal misfitOf(Bound container, String construct) {
        if (factsOf(container).misfit == Misfit.TOO_LARGE) {
            AccessPath size = paths.step(PathStep.SIZE, paths.pathOf(container));
            paths.pin(paths.step(PathStep.EXCEEDS, size, paths.constant((int) sampleOf(size) / 2)), false);
            return new Refusal(
                    construct + " that needs a copy of more than " + (StagingPlan.MAX_BYTES >> 20) + " MB",
                    "Work on a part of it at a time, or keep the data in arrays of numbers, which need no copy.");
        }
        paths.pin(container, false);
        return new Refusal(
                construct + " that is written, and reached in two ways",
                "Hold each object once, and use it only as an element.");
    }

    /** Puts one of an array's own elements into another place of it. Gives false if the value may be anything else. */
    boolean rearrange(Ref array, Value index, Ref value) {
        Container source = sourceOf(array, index);
        StagedSet elements = elementsOf(source);
        Ref[] options = value instanceof Choice choice ? choice.options : new Ref[] {value};
        Value position = null;
        for (int k = 0; k < options.length; k++) {
            if (!(options[k] instanceof Staged option && option.set == elements)) return false;
            Value isThis = value instanceof Choice choice ? here.b().op(Op.EQ, choice.selector, k) : null;
            position = position == null || isThis == null
                    ? option.position
                    : here.b().op(Op.SELECT, isThis, option.position, position);
        }
        Column order = Objects.requireNonNull(source.contents.order);
        staged.store(order, placeOf(source, array, index), Objects.requireNonNull(position));
        return true;
    }

    /** Tells whether the elements can be reached without staging: they are rows, or few enough to unroll over. */
    static boolean hasOtherWay(Bound container) {
        if (Primitives.isArrayAtAnyDepth(container.type)) return !Primitives.isArray(container.type);
        if (container.type == String.class) return false;
        return (container.sample != AccessPath.UNKNOWN && sizeOf(container) <= Limits.OBJECTS)
                || rowIn(container.sample) != null;
    }

    /** Gives the middle element if it is a row. */
    static @Nullable Object rowIn(@Nullable Object container) {
        if (!(container instanceof Object[] || container instanceof List)) return null;
        Object element = PathStep.element(container, container instanceof Object[] rows ? rows.length / 2 : 0);
        return element != null && Primitives.isArrayAtAnyDepth(element.getClass()) ? element : null;
    }
}
