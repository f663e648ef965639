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
import dev.culebra.staging.StagingArea.Misfit;
import dev.culebra.staging.StagingPlan;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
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
 * The arrays, lists and strings from outside whose elements are staged, and which of their elements are. If each index
 * into a container is that of the kernel's range, give or take a few, only that <em>window</em> is staged. Otherwise all is.
 */
public final class StagedSources {
    /** The part of one container that is staged. */
    record Part(Bound container, AccessPath start, AccessPath end) {}

    /** Containers of one class whose elements are staged end to end. There are several if a variable chooses among them. */
    record Source(SourceFacts facts, Contents contents, List<Part> parts, boolean isWindow) {}

    /** A window reaches so far beyond the range at each end. */
    private static final int MARGIN = 4;

    /** A nested array is one of several that some variable may hold. */
    private static final Fact<Bound> POOLED = new Fact<>();

    private final List<Source> sources = new ArrayList<>();

    /** These are the index of the kernel's range and its two bounds, once an iteration has begun. */
    private Value[] range = {};

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final OutsideValues outside;
    private final StagedValues staged;
    private final ConstantHints hints;

    public StagedSources(CurrentPoint here, Findings findings, PathTable paths, OutsideValues outside, StagedValues staged, ConstantHints hints) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.outside = outside;
        this.staged = staged;
        this.hints = hints;
    }

    List<Source> all() {
        return sources;
    }

    /** Records that from here on an index lies between two bounds, which are fixed for the call. */
    public void noteRange(Value index, Value from, Value to) {
        range = new Value[] {index, from, to};
    }

    /** Gives what the walks have found out about staging this container. */
    public SourceFacts factsOf(Bound container) {
        Bound member = poolMemberFor(container);
        if (member != null) return findings.factsOfSource(container.type);
        return findings.factsOfSource(container.sample == AccessPath.UNKNOWN ? container : Objects.requireNonNull(container.sample));
    }

    /** Gives the nested arrays of a class that are staged as one source. Bound objects last only as long as their paths. */
    Set<Bound> poolOf(Class<?> type) {
        return findings.subjectsIn(List.of(paths, type), POOLED);
    }

    private @Nullable Bound poolMemberFor(Bound container) {
        for (Bound member : poolOf(container.type)) if (member.sample == container.sample) return member;
        return null;
    }

    /** Gives how many elements of the sample a use at this index would stage. */
    int extentOf(Bound container, Value index) {
        int size = PathStep.size(Objects.requireNonNull(container.sample));
        if (!isInWindow(container, index)) return size;
        return (int) Math.clamp(sampleOf(boundOf(2)) - sampleOf(boundOf(1)), 0, size);
    }

    private long sampleOf(AccessPath number) {
        return Primitives.bitsOf(paths.sampleOf(number));
    }

    private boolean isInWindow(Bound container, Value index) {
        if (range.length == 0 || factsOf(container).isWhole || poolMemberFor(container) != null) return false;
        boolean isNear = index.op == Op.ADD && index.args[1].isConstant() && Math.abs(index.args[1].imm) <= MARGIN;
        return (isNear ? index.args[0] : index) == range[0] && hints.pathOf(range[1]) != null && hints.pathOf(range[2]) != null;
    }

    private AccessPath boundOf(int which) {
        return Objects.requireNonNull(hints.pathOf(range[which]));
    }

    /** Gives the source of a container, which covers this index unless the walk is stale. */
    private Source sourceOf(Bound container, Value index) {
        SourceFacts facts = factsOf(container);
        boolean isWindow = isInWindow(container, index);
        facts.isWhole |= !isWindow;
        for (Source source : sources) {
            if (source.facts != facts) continue;
            if (source.isWindow && !isWindow) findings.markStale();
            return source;
        }
        boolean isPooled = poolMemberFor(container) != null;
        List<Part> parts = new ArrayList<>();
        for (Bound member : isPooled ? poolOf(container.type) : List.of(container)) {
            if (isPooled && poolMemberFor(member) != member) continue;
            AccessPath size = paths.step(PathStep.SIZE, paths.pathOf(member));
            AccessPath start = isWindow ? paths.step(PathStep.WINDOW, boundOf(1), paths.constant(-MARGIN), size) : paths.constant(0);
            AccessPath end = isWindow ? paths.step(PathStep.WINDOW, boundOf(2), paths.constant(MARGIN), size) : size;
            parts.add(new Part(member, start, end));
        }
        facts.isStaged = true;
        sources.add(new Source(facts, staged.plan().addSource(container.type, parts.size()), parts, isWindow));
        return sources.getLast();
    }

    /** Gives what is added to an index into the container to make a position. */
    private Value baseOf(Source source, Bound container) {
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
    private Value placeOf(Source source, Ref container, Value index) {
        Builder b = here.b();
        if (container instanceof Bound bound) return b.op(Op.ADD, index, baseOf(source, bound));
        Value base = b.i32(0);
        for (Bound member : poolOf(Ref.classOf(container))) {
            Value isThis = b.op(Op.EQ, ((Row) container).slot, outside.slotOf(member));
            base = b.op(Op.SELECT, isThis, baseOf(source, member), base);
        }
        return b.op(Op.ADD, index, base);
    }

    private Source sourceOf(Ref container, Value index) {
        return sourceOf(container instanceof Bound bound ? bound : poolOf(Ref.classOf(container)).iterator().next(), index);
    }

    private StagedSet elementsOf(Source source) {
        if (source.contents.references == null) {
            List<Object> containers = new ArrayList<>();
            for (Part part : source.parts) containers.add(Objects.requireNonNull(part.container.sample));
            Part first = source.parts.getFirst();
            int end = source.isWindow ? (int) sampleOf(first.end) : Integer.MAX_VALUE;
            AccessPath firstElement = paths.step(PathStep.ELEMENT, paths.pathOf(first.container), first.start);
            staged.addElements(source.contents, source.facts, containers, (int) sampleOf(first.start), end, firstElement);
        }
        return Objects.requireNonNull(source.contents.references);
    }

    /** Gives an element that is a reference. The index has been checked. */
    Ref elementOf(Ref container, Value index) {
        Source source = sourceOf(container, index);
        StagedSet elements = elementsOf(source);
        Value place = placeOf(source, container, index);
        return staged.at(elements, source.contents.order == null ? place : staged.load(source.contents.order, place));
    }

    /** Loads a character of a string or an element of a {@code boolean[]}. Native code cannot be given either in place. */
    Value load(Bound container, Value index) {
        Source source = sourceOfPrimitives(container, index);
        return staged.load(Objects.requireNonNull(source.contents.primitives), placeOf(source, container, index));
    }

    void store(Bound flags, Value index, Value value) {
        staged.noteWrite(factsOf(flags), flags.type);
        Source source = sourceOfPrimitives(flags, index);
        staged.store(Objects.requireNonNull(source.contents.primitives), placeOf(source, flags, index), value);
    }

    private Source sourceOfPrimitives(Bound container, Value index) {
        if (factsOf(container).misfit != null) throw misfitOf(container, "a " + Classes.nameOf(container.type));
        Source source = sourceOf(container, index);
        if (source.contents.primitives == null) staged.plan().addPrimitives(source.contents, source.facts.written.contains(container.type));
        return source;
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
        return new Refusal(construct + " that is written, and reached in two ways", "Hold each object once, and use it only as an element.");
    }

    /** Puts one of an array's own elements into another place of it. Gives false if the value may be anything else. */
    boolean rearrange(Ref array, Value index, Ref value) {
        Source source = sourceOf(array, index);
        StagedSet elements = elementsOf(source);
        Ref[] options = value instanceof Choice choice ? choice.options : new Ref[] {value};
        Value position = null;
        for (int k = 0; k < options.length; k++) {
            if (!(options[k] instanceof Staged option && option.set == elements)) return false;
            Value isThis = value instanceof Choice choice ? here.b().op(Op.EQ, choice.selector, k) : null;
            position = position == null || isThis == null ? option.position : here.b().op(Op.SELECT, isThis, option.position, position);
        }
        Column order = Objects.requireNonNull(source.contents.order);
        staged.store(order, placeOf(source, array, index), Objects.requireNonNull(position));
        return true;
    }
}
