package dev.culebra.translate.state;

import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Block;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Virtual;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that the walker knows at one point. A <em>location</em> names a variable in it: an index, and above that an
 * owner, which is {@link #LOCALS}, {@link #FIELDS} or the site of a virtual object.
 */
public final class AbstractState {
    /** A state at the end of a block that is yet to jump somewhere. */
    public record Edge(Block block, AbstractState state, int serial) {}

    public static final long LOCALS = 0;
    public static final long FIELDS = 1;
    private static final int INDEX_BITS = 16;

    /** These belong to the innermost method. Its callers' cannot change while it runs. */
    public LocalsAndStack operands;

    public final VirtualHeap heap;
    /** The written fields of bound objects. Java learns of them only at an exit, so writing one is no store. */
    public final Value[] fields;
    /** This tells whether memory may have changed since the point from which Java can redo. */
    public boolean hasStored;
    /** Of the calls that {@link InlinedCall#opaqueDepth} counts, so many from the outermost on may have changed memory. */
    public int changedCalls;

    public AbstractState(LocalsAndStack operands, VirtualHeap heap, Value[] fields, boolean hasStored) {
        this.operands = operands;
        this.heap = heap;
        this.fields = fields;
        this.hasStored = hasStored;
    }

    public AbstractState copy() {
        AbstractState copy = new AbstractState(operands.copy(), heap.copy(), fields.clone(), hasStored);
        copy.changedCalls = changedCalls;
        return copy;
    }

    public static long location(long owner, int index) {
        return owner << INDEX_BITS | index;
    }

    /** Gives a hash that is fit to be the owner of locations. A collision only costs precision. */
    public static long site(long context, long step) {
        long mixed = (context + step + 1) * 0x9e3779b97f4a7c15L;
        return ((mixed ^ mixed >>> 29) * 0xbf58476d1ce4e5b9L) >>> (INDEX_BITS + 1) | 2;
    }

    /** Gives what is at the locations, leaving out locals that are not {@code live}. */
    public List<Object> at(List<Long> locations, BitSet live) {
        List<Object> found = new ArrayList<>();
        for (long location : locations) {
            long owner = location >>> INDEX_BITS;
            int index = (int) (location - location(owner, 0));
            if (owner == FIELDS && index < fields.length) found.add(fields[index]);
            Object local = owner == LOCALS && live.get(index) ? operands.places[index] : null;
            if (local != null) found.add(local);
            for (int place = 0; place < heap.size(); place++) {
                Virtual object = heap.objectAt(place);
                if (object.site == owner && index < heap.get(object).length) found.add(heap.get(object)[index]);
            }
        }
        return found;
    }

    /** Gives the choices in the live locals, on the stack and in the heap. */
    public Set<Choice> choices(BitSet live) {
        Set<Choice> found = new LinkedHashSet<>();
        for (int place = 0; place < operands.top; place++) {
            boolean isLive = place >= operands.locals || live.get(place);
            if (isLive && operands.places[place] instanceof Choice choice) found.add(choice);
        }
        for (int place = 0; place < heap.size(); place++) {
            Virtual object = heap.objectAt(place);
            if (Primitives.isArray(object.type)) continue;
            for (Object value : heap.get(object)) if (value instanceof Choice choice) found.add(choice);
        }
        return found;
    }

    /** Puts a value wherever one that it equals is. */
    public void replace(Object old, Object equal) {
        replace(operands.places, old, equal);
        replace(fields, old, equal);
        for (int place = 0; place < heap.size(); place++) {
            Object[] contents = heap.get(heap.objectAt(place)).clone();
            replace(contents, old, equal);
            heap.put(heap.objectAt(place), contents);
        }
    }

    private static void replace(@Nullable Object[] values, Object old, Object equal) {
        for (int k = 0; k < values.length; k++) if (values[k] == old) values[k] = equal;
    }
}
