package dev.culebra.translate.state;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Access;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.probe.JdkClasses;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Chars;
import dev.culebra.translate.state.Ref.Grid;
import dev.culebra.translate.state.Ref.Local;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.Ref.Virtual;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Says where the elements of an array are and how many it has, and which arrays must not be virtual or copied. */
public final class ArrayMemory implements CurrentPoint.Rewindable {
    /** The local array that is made at a site must be in memory, not in separate values. */
    private static final Fact<Long> IN_MEMORY = new Fact<>();

    /** The array that is made at a site shares a variable with one that a loop makes and passes to its next iteration. */
    private static final Fact<Long> ON_HEAP = new Fact<>();

    /** Java has to see a local array that is in memory, so Java must make it. */
    private static final Fact<Void> SHOWS_LOCALS = new Fact<>();

    /** The kernel stores into the result of a {@code toCharArray}, or lets Java see it. */
    private static final Fact<Void> NEEDS_OWN_CHARS = new Fact<>();

    /** By the age of each array on the native stack, this has the site that made it. */
    private final Map<Integer, Long> sites = new HashMap<>();

    private int stackBytes;

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final OutsideValues outside;
    private final StagedValues staged;

    public ArrayMemory(
            CurrentPoint here, Findings findings, PathTable paths, OutsideValues outside, StagedValues staged) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.outside = outside;
        this.staged = staged;
    }

    /**
     * Gives the length of an array, a list or a string. Here and below, that is decided and not null, and any index has
     * been checked.
     */
    public Value lengthOf(Ref array) {
        if (array instanceof Virtual virtual)
            return here.b().i32(here.state().heap.get(virtual).length);
        if (array instanceof Local local) return local.length;
        if (array instanceof Chars chars) return lengthOf(chars.string);
        if (array instanceof Grid grid) return grid.lengths.get(grid.depth);
        if (array instanceof Staged container) return staged.lengthOf(container);
        if (array instanceof Row row) {
            // The length that it was made with says more than its slot does: it may be constant, or fixed for the call.
            return row.isFresh && row.slot.op == Op.FETCH
                    ? row.slot.args[2]
                    : here.b().emit(Op.LENGTH, Type.I32, row.slot);
        }
        Bound bound = (Bound) array;
        if (bound.isConstant()
                && (bound.type.isArray() || bound.type == String.class || JdkClasses.isImmutable(bound.type))) {
            return here.b().i32(PathStep.size(Objects.requireNonNull(bound.sample)));
        }
        if (Primitives.isArray(bound.type) && bound.type != boolean[].class)
            return here.b().emit(Op.LENGTH, Type.I32, outside.slotOf(bound));
        AccessPath size = paths.step(PathStep.SIZE, paths.pathOf(bound));
        return bound.isHinted ? here.b().i32((int) paths.pin(size, true)) : outside.input(size);
    }

    public Value memoryOf(Ref array) {
        if (array instanceof Local local) return local.address;
        if (array instanceof Grid row) return memoryOf(row.flat);
        if (array instanceof Staged row) return staged.slotOf(staged.primitivesOf(row));
        return array instanceof Row row ? row.slot : outside.slotOf((Bound) array);
    }

    public Value placeIn(Ref array, Value index) {
        if (array instanceof Staged row) return staged.positionIn(row, index);
        return array instanceof Grid grid
                ? here.b().op(Op.ADD, here.b().op(Op.MUL, grid.position, lengthOf(grid)), index)
                : index;
    }

    public Access accessOf(Ref array) {
        if (array instanceof Grid row) return accessOf(row.flat);
        if (array instanceof Staged row) return StagedValues.accessOf(staged.primitivesOf(row));
        Access access = Primitives.accessOf(Ref.classOf(array).getComponentType());
        if (!(array instanceof Local local)) return access;
        return Access.indexed(access.element(), local.age == Local.TABLE ? Region.CONSTANT : Region.PRIVATE);
    }

    public Local table(Class<?> type, Table table) {
        return new Local(
                type, here.b().emit(Op.TABLE, Type.I64, 0, table), here.b().i32(table.length()), Local.TABLE);
    }

    /** Gives value k where the index is k. */
    public Value select(Value index, Object[] values) {
        Value chosen = (Value) values[0];
        for (int k = 1; k < values.length; k++) chosen = where(index, k, (Value) values[k], chosen);
        return chosen;
    }

    public Value where(Value index, int k, Value then, Value otherwise) {
        return here.b().op(Op.SELECT, here.b().op(Op.EQ, index, k), then, otherwise);
    }

    /** Loads an element of an array of primitives that is not virtual. The index has been checked. */
    public Value load(Ref array, Value index) {
        if (array instanceof Staged row) return staged.loadElement(row, index);
        if (index.isConstant() && array instanceof Local local && local.address.op == Op.TABLE) {
            Type type = Primitives.typeOf(local.type.getComponentType());
            return here.b().constant(type, local.address.table().get((int) index.imm));
        }
        return here.b().load(accessOf(array), memoryOf(array), placeIn(array, index));
    }

    /** Has the next walk keep this array in memory, and lets this one go on to learn more. */
    public void moveToMemory(Virtual array) {
        findings.learn(IN_MEMORY, array.site);
        findings.markStale();
    }

    public boolean mustBeInMemory(long site) {
        return findings.holds(IN_MEMORY, site);
    }

    /** Notes that the current instruction has made an array on the native stack. */
    public void noteMade(Local array) {
        sites.put(array.age, here.frame().site());
    }

    /** Has the next walk let Java make this array, if the kernel has made it. Tells whether that is new. */
    public boolean moveToHeap(Ref array) {
        Long site = array instanceof Local local ? sites.get(local.age) : null;
        if (array instanceof Virtual virtual) site = virtual.site;
        // A boolean[] is held as bytes, and its slot cannot be told from that of a byte[].
        if (site == null || !Primitives.isArray(Ref.classOf(array)) || Ref.classOf(array) == boolean[].class)
            return false;
        return findings.learn(ON_HEAP, site);
    }

    public boolean mustBeOnHeap(long site) {
        return findings.holds(ON_HEAP, site);
    }

    public boolean areLocalsShown() {
        return findings.holds(SHOWS_LOCALS);
    }

    /** Has the next walk let Java make the kernel's arrays where it can. */
    public Restart restartShowingLocals() {
        findings.learn(SHOWS_LOCALS);
        return new Restart();
    }

    public boolean mayViewChars() {
        return !findings.holds(NEEDS_OWN_CHARS);
    }

    /** Has the next walk leave {@code toCharArray} to Java. */
    public Restart restartWithoutViewingChars() {
        findings.learn(NEEDS_OWN_CHARS);
        return new Restart();
    }

    /** Gives the size of the local arrays so far. */
    public int stackBytes() {
        return stackBytes;
    }

    /** Gives the address of some more bytes on the native stack. */
    public Value reserve(int bytes) {
        stackBytes += bytes;
        return here.b().emit(Op.LOCAL, Type.I64, Math.max(Long.BYTES, (bytes + 7) & -8), null);
    }

    @Override
    public int mark() {
        return stackBytes;
    }

    @Override
    public void rewind(int mark) {
        stackBytes = mark;
    }
}
