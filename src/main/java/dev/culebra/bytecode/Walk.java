package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Choice;
import dev.culebra.bytecode.Ref.Row;
import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.bytecode.State.Edge;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Position;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One walk over a kernel's bytecode: an abstract interpretation that emits IR as it goes. A primitive is an IR value,
 * which the builder folds, and a reference is a {@link Ref}. Calls are entered, so the one walk inlines,
 * devirtualises, and removes allocations.
 *
 * <p>This class holds the current point and the few moves that all parts share. {@link Activation} drives the walk
 * through a method, {@link Merge} joins paths, and {@link Loops} finds what a loop changes by trying.
 */
final class Walk {
    /** Thrown where the path being walked cannot go on: its block has ended with an exit. */
    static final class PathEnded extends RuntimeException {
        private static final long serialVersionUID = 1;

        PathEnded() {
            super(null, null, false, false);
        }
    }

    /** Thrown by an instruction that must know which option an operand is, before it has any effect. */
    static final class Undecided extends RuntimeException {
        private static final long serialVersionUID = 1;
        final transient Choice choice;

        Undecided(Choice choice) {
            super(null, null, false, false);
            this.choice = choice;
        }
    }

    /** The start of something that may be abandoned. */
    record Attempt(
            Block header,
            int edges,
            int size,
            int fetchSlots,
            int localBytes,
            @Nullable Refusal cause) {}

    private static final int OBJECTS_COPIED_PER_STEP = 8;

    final Rights rights;
    final UnaryOperator<@Nullable Object> unwrap;
    final Paths paths;
    final Lessons lessons;

    final Layout layout = new Layout();
    final Initialisers initialisers = new Initialisers(this);
    final Exits exits = new Exits(this);
    final Loops loops = new Loops(this);
    final Hints hints = new Hints(this);
    final Calls calls = new Calls(this);
    final Recursion recursion = new Recursion(this);
    final References references = new References(this);
    final FieldAccess fields = new FieldAccess(this);
    final ArrayAccess arrays = new ArrayAccess(this);
    final EnumFields enums = new EnumFields(this);
    final Rows rows = new Rows(this);
    final Matrices matrices = new Matrices(this);
    final Set<MethodBody> methods = new LinkedHashSet<>();

    /** Null unless this walk only follows one call. */
    @Nullable
    DryRun dryRun;

    Builder b;
    State state;

    @SuppressWarnings("NullAway.Init") // Set on entering the root.
    Activation activation;

    /** Where the library's own loops are said to be. */
    Position rootPosition = Position.NONE;

    int nextObject;
    /** Instructions walked that are still part of the kernel. */
    int size;

    int localBytes;
    int storeCount;

    private final BitSet abandonedEdges = new BitSet();
    private int edgeCount;
    private @Nullable Builder charged;
    private int valuesCharged;

    Walk(Rights rights, UnaryOperator<@Nullable Object> unwrap, Paths paths, Lessons lessons, Function function) {
        this.rights = rights;
        this.unwrap = unwrap;
        this.paths = paths;
        this.lessons = lessons;
        b = new Builder(function);
        Value[] initial = new Value[lessons.fields.all.size()];
        for (int k = 0; k < initial.length; k++)
            initial[k] = input(lessons.fields.all.get(k).initial());
        state = new State(new Operands(0, 2), new Heap(), initial, false);
        Serials.start(this);
    }

    /** Charges these steps, and the values of the IR that were made since the last charge. */
    void spend(long steps) {
        int values = b == charged ? b.valueCount() - valuesCharged : 0;
        charged = b;
        valuesCharged = b.valueCount();
        lessons.budget.spend(steps + (long) Budget.VALUE * values);
    }

    /** Counts one instruction. */
    void count() {
        if (dryRun != null && size == Limits.DRY_RUN) throw new DryRun.Stop();
        spend(Budget.INSTRUCTION);
        if (++size > Limits.INSTRUCTIONS) {
            throw Refusal.ofLimit(
                    "a kernel of more than " + Limits.INSTRUCTIONS + " bytecode instructions after inlining",
                    "Split it into smaller kernels.");
        }
    }

    // Paths of control

    /** Sets the current point aside. */
    Edge leave() {
        spend(1 + state.heap.size() / OBJECTS_COPIED_PER_STEP);
        return new Edge(b.suspend(), state, edgeCount++);
    }

    void resume(Edge edge) {
        b.resume(edge.block());
        state = edge.state();
    }

    /** Goes on from where the edges meet, and gives the merge if there were several. */
    @Nullable
    Merge join(List<Edge> edges, @Nullable BitSet live) {
        if (edges.size() == 1) {
            resume(edges.get(0));
            return null;
        }
        Merge merge = new Merge(this, statesOf(edges), live, activation.firstObject, null);
        Block block = b.block();
        for (int k = 0; k < edges.size(); k++) {
            b.resume(edges.get(k).block());
            b.jump(block, merge.arguments(k));
        }
        state = merge.open(b.enter(block));
        return merge;
    }

    static List<State> statesOf(List<Edge> edges) {
        List<State> states = new ArrayList<>(edges.size());
        for (Edge edge : edges) states.add(edge.state());
        return states;
    }

    /** Opens a loop's header, or with no back edge just a block. */
    Attempt attempt(Block.Role role, Value... initial) {
        Block header = b.loop(role, initial);
        return new Attempt(header, edgeCount, size, layout.fetchSlotCount(), localBytes, exits.lastCause);
    }

    /** Goes back to just before the attempt. */
    void abandon(Attempt attempt, State before) {
        b.abandon(attempt.header);
        abandonedEdges.set(attempt.edges, edgeCount);
        layout.releaseFetchSlots(attempt.fetchSlots);
        size = attempt.size;
        localBytes = attempt.localBytes;
        exits.lastCause = attempt.cause;
        state = before;
    }

    boolean isAbandoned(Edge edge) {
        return abandonedEdges.get(edge.serial());
    }

    // Values

    Value input(Path path) {
        Type type = Primitives.typeOf(path.type);
        if (paths.isPinned(path) || (dryRun != null && paths.hasSample(path))) {
            return b.constant(type, Primitives.bitsOf(paths.sampleOf(path)));
        }
        return b.emit(Op.INPUT, type, layout.inputOf(path), null);
    }

    Object valueOf(Path path, Class<?> declared) {
        return path.type.isPrimitive() ? input(path) : objectAt(path, declared);
    }

    Bound objectAt(Path path, Class<?> declared) {
        Bound object = paths.bound(path, declared);
        return loops.isInside() ? paths.firstNameOf(object) : object;
    }

    /** A value that Java has at hand, boxed if its type is primitive. */
    Object constant(Class<?> type, @Nullable Object value, boolean isHinted) {
        if (!type.isPrimitive()) return paths.constant(value, isHinted);
        return b.constant(Primitives.typeOf(type), Primitives.bitsOf(value));
    }

    Object zeroOf(Class<?> type) {
        return type.isPrimitive() ? b.constant(Primitives.typeOf(type), 0) : Ref.NULL;
    }

    /** Java's int for a condition. */
    Value intOf(Value condition) {
        return b.op(Op.SELECT, condition, b.i32(1), b.i32(0));
    }

    /** Stands for a value in a stale walk, which goes on only to learn more. */
    Value anything(Type type) {
        assert lessons.isStale;
        return b.emit(Op.INPUT, type, Frame.MAX_INPUTS + nextObject++, null);
    }

    Value slotOf(Bound array) {
        paths.examine(array);
        if (CopyLimit.holdsBooleans(array.type)) CopyLimit.assume(paths, array);
        return b.i32(layout.slotOf(paths.pathOf(array), array.type));
    }

    /** Never a choice. A bound object that it gives is not null, and has its class assumed. */
    Ref decided(Ref ref) {
        if (ref instanceof Choice choice) throw new Undecided(choice);
        spend(1);
        return ref instanceof Bound bound ? paths.examine(bound) : ref;
    }

    /** As {@link #decided}, and leaves where it is null. */
    Ref nonNull(Ref ref) {
        Ref known = decided(ref);
        if (known == Ref.NULL || (known instanceof Row row && row.mayBeNull)) {
            exits.checkNotNull(b.op(Op.NOT, references.isNull(known)));
        }
        return known;
    }

    Virtual newVirtual(Class<?> type, Object shape, boolean isImmutable, Object[] contents) {
        Virtual object = new Virtual(nextObject++, type, shape, activation.site(), isImmutable, Virtual.Identity.EXACT);
        state.heap.put(object, isImmutable ? Serials.contentsOf(this, type, contents) : contents);
        return object;
    }

    Virtual newVirtual(Virtual like, Virtual.Identity identity) {
        return new Virtual(nextObject++, like.type, like.shape, like.site, like.isImmutable, identity);
    }

    void noteStore() {
        if (dryRun != null) throw new DryRun.Stop();
        state.hasStored = true;
        storeCount++;
    }

    /** Java is about to initialise this class, unless it has. */
    void initialise(Class<?> type) {
        initialisers.require(type);
    }
}
