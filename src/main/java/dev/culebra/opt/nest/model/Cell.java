package dev.culebra.opt.nest.model;

import dev.culebra.ir.Access;
import dev.culebra.ir.Element;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An element of a {@link Storage}. As a computation, it is what the element holds.
 *
 * @param access how it lies in memory; null for a variable
 */
public record Cell(Storage storage, @Nullable Access access, List<Affine> subscripts) implements Computation {
    /** How far a cell moves in memory from one iteration of a loop to the next. */
    public enum Motion {
        NONE,
        /** It moves to the next element. */
        UNIT,
        /** It moves a few elements either way. */
        NEAR,
        FAR
    }

    private static final int MAX_NEAR = 4;

    public static Cell inBuffer(Storage buffer, Affine... subscripts) {
        return new Cell(buffer, Access.indexed(Element.of(buffer.type.kind), Region.PRIVATE), List.of(subscripts));
    }

    @Override
    public Type type() {
        return storage.type;
    }

    public boolean isVariable() {
        return storage.isVariable();
    }

    /** Tells whether a store to it drops some bits. */
    public boolean isNarrow() {
        return access != null && access.element().bytes < Integer.BYTES;
    }

    public boolean mentions(int counter) {
        return Affine.anyMentions(subscripts, counter);
    }

    /** Tells whether it lies at a constant distance from another. */
    public boolean isNeighbourOf(Cell other) {
        if (storage != other.storage) return false;
        for (int k = 0; k < subscripts.size(); k++)
            if (!subscripts.get(k).isParallelTo(other.subscripts.get(k))) return false;
        return true;
    }

    /** Tells whether only this call can see it, so that storing what it holds already cannot undo another thread's store. */
    public boolean isPrivate() {
        return access == null || access.region() == Region.STAGED || access.region() == Region.PRIVATE;
    }

    public Motion motionIn(int counter) {
        if (!mentions(counter)) return Motion.NONE;
        long step = subscripts.getLast().coefficient(counter);
        boolean changesRow = Affine.anyMentions(subscripts.subList(0, subscripts.size() - 1), counter);
        return changesRow || Math.abs(step) > MAX_NEAR ? Motion.FAR : step == 1 ? Motion.UNIT : Motion.NEAR;
    }

    // A record's own versions of these two cost a cold JVM milliseconds.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Cell cell
                && storage == cell.storage
                && (access == null || cell.access == null || access.sameAs(cell.access))
                && subscripts.equals(cell.subscripts);
    }

    @Override
    public int hashCode() {
        return 31 * storage.hashCode() + subscripts.hashCode();
    }
}
