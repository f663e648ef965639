package dev.culebra.translate.state;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Translation.Slot;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.staging.Column;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives out the frame's input words and slots. */
public final class FrameLayout implements CurrentPoint.Rewindable {
    public final List<AccessPath> inputs = new ArrayList<>();

    private final Map<AccessPath, Integer> inputNumbers = new HashMap<>();
    private final Map<AccessPath, Integer> slotNumbers = new HashMap<>();
    private final List<@Nullable AccessPath> slotPaths = new ArrayList<>();
    private final List<Class<?>> slotTypes = new ArrayList<>();
    /** Nothing from outside can be in these slots, so a store through one of them concerns no other array. */
    private final BitSet fresh = new BitSet();

    private final BitSet written = new BitSet();
    /** The types of arrays that are written through a slot that is computed. */
    private final Set<Class<?>> writtenTypes = new HashSet<>();

    /** The slots that fetches fill, in the order of taking, and those that an abandoned attempt gave back. */
    private final List<Integer> taken = new ArrayList<>();

    private final List<Integer> free = new ArrayList<>();

    private int emptySlot = -1;

    int inputOf(AccessPath path) {
        Integer known = inputNumbers.get(path);
        if (known != null) return known;
        if (inputs.size() == Frame.MAX_INPUTS) {
            throw Refusal.ofLimit(
                    "a kernel that reads more than " + Frame.MAX_INPUTS + " primitive fields and captures",
                    "Keep the data in primitive arrays.");
        }
        inputNumbers.put(path, inputs.size());
        inputs.add(path);
        return inputs.size() - 1;
    }

    public int slotOf(AccessPath path, Class<?> type) {
        Integer known = slotNumbers.get(path);
        if (known != null) return known;
        slotNumbers.put(path, slotPaths.size());
        return newSlot(path, type);
    }

    /** Gives a slot that never holds an array. */
    public int emptySlot() {
        if (emptySlot < 0) emptySlot = newSlot(null, Object[].class);
        return emptySlot;
    }

    public int slotOfFresh(Class<?> type) {
        int slot = newSlot(null, type);
        fresh.set(slot);
        return slot;
    }

    /** Gives a slot for a column of staged data, whose path is only known when the walk has ended. */
    int slotOfColumn(Column column) {
        int slot = slotOfFresh(column.storage());
        written.set(slot, column.isWritten);
        return slot;
    }

    public void setPath(int slot, AccessPath path) {
        slotPaths.set(slot, path);
    }

    /** Gives the class that a slot's array has. */
    public Class<?> typeOf(int slot) {
        return slotTypes.get(slot);
    }

    /** Tells whether a slot may hold a row that is fetched from a nested array. */
    public boolean isFetchedInto(int slot) {
        return taken.contains(slot);
    }

    private int newSlot(@Nullable AccessPath path, Class<?> type) {
        if (slotPaths.size() == Frame.MAX_SLOTS) {
            throw Refusal.ofLimit(
                    "a kernel that uses more than " + Frame.MAX_SLOTS + " arrays", "Split it, or join some arrays.");
        }
        slotPaths.add(path);
        slotTypes.add(type);
        return slotPaths.size() - 1;
    }

    public int slotToFetchInto(Class<?> type) {
        int place = 0;
        while (place < free.size() && slotTypes.get(free.get(place)) != type) place++;
        taken.add(place < free.size() ? free.remove(/* index */ place) : newSlot(null, type));
        return taken.getLast();
    }

    @Override
    public int mark() {
        return taken.size();
    }

    public int fetchSlotCount() {
        return taken.size();
    }

    @Override
    public void rewind(int keep) {
        while (taken.size() > keep) free.add(taken.removeLast());
    }

    public @Nullable AccessPath pathInSlot(Value slot) {
        return slot.isConstant() ? slotPaths.get((int) slot.imm) : null;
    }

    public void markWritten(Value slot, Class<?> type) {
        Value number = slot.op == Op.FETCH ? slot.args[0] : slot;
        if (number.isConstant()) written.set((int) number.imm);
        else writtenTypes.add(type);
    }

    public List<Slot> slots() {
        List<Slot> slots = new ArrayList<>();
        for (int k = 0; k < slotPaths.size(); k++) {
            Class<?> type = slotTypes.get(k);
            boolean holdsRows = type.isArray() && type.getComponentType().isArray();
            boolean isWritten = written.get(k) || (writtenTypes.contains(type) && !fresh.get(k));
            slots.add(new Slot(slotPaths.get(k), holdsRows ? Object[].class : type, isWritten));
        }
        return slots;
    }
}
