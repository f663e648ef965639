package dev.culebra.staging;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks that no object has two copies of one field, or of its elements, if the kernel writes either. The object itself
 * counts as a copy where the kernel uses it in place. A store to one copy would be missed by the other.
 */
final class AliasCheck {
    /** Only objects of this class have the field or the elements. */
    private final Class<?> type;

    private final List<StagedSet> written = new ArrayList<>();
    private final List<StagedSet> read = new ArrayList<>();
    private final List<Integer> outsiders = new ArrayList<>();
    private final List<Integer> writtenOutsiders = new ArrayList<>();

    AliasCheck(Class<?> type) {
        this.type = type;
    }

    void addStaged(StagedSet set, boolean isWritten) {
        List<StagedSet> sets = isWritten ? written : read;
        if (!sets.contains(set)) sets.add(set);
    }

    void addOutsider(int number, boolean isWritten) {
        outsiders.add(number);
        if (isWritten) writtenOutsiders.add(number);
    }

    boolean writesStaged() {
        return !written.isEmpty();
    }

    boolean isNeeded() {
        return writesStaged() || !writtenOutsiders.isEmpty();
    }

    boolean isSameAs(AliasCheck other) {
        return type == other.type
                && written.equals(other.written)
                && read.equals(other.read)
                && outsiders.equals(other.outsiders);
    }

    void keepObjects() {
        for (StagedSet set : written) set.keepsObjects = true;
        for (StagedSet set : read) set.keepsObjects = true;
    }

    /**
     * Gives a set that shares an object, or null if none does.
     *
     * @param staged holds what it did after this check's last run on these copies
     */
    @Nullable
    StagedSet findShared(
            StagingBuffers buffers, @Nullable Object[] given, IdentityTable staged, IdentityTable scratch) {
        StagedSet repeated = enterWritten(buffers, staged);
        if (repeated != null) return repeated;
        for (int k = 0; k < outsiders.size() && writesStaged(); k++) {
            if (reaches(given[outsiders.get(k)], staged, false)) return written.getFirst();
        }
        scratch.clear();
        for (int k = 0; k < writtenOutsiders.size() && !read.isEmpty(); k++)
            reaches(given[writtenOutsiders.get(k)], scratch, true);
        for (int k = 0; k < read.size(); k++) {
            if (meets(buffers, read.get(k), staged) || meets(buffers, read.get(k), scratch)) return read.get(k);
        }
        return null;
    }

    /** Fills the table with the objects whose copies are written. Gives the set in which one comes again, if any. */
    private @Nullable StagedSet enterWritten(StagingBuffers buffers, IdentityTable table) {
        // Most calls have the objects of the call before.
        if (written.size() == 1
                && table.holdsExactly(buffers.objectsOf(written.get(0)), buffers.countOf(written.get(0)))) return null;
        table.clear();
        for (int s = 0; s < written.size(); s++) {
            @Nullable Object[] objects = buffers.objectsOf(written.get(s));
            for (int k = 0, count = buffers.countOf(written.get(s)); k < count; k++) {
                Object object = objects[k];
                int next = table.size();
                if (object != null && type.isInstance(object) && table.add(object) != next) return written.get(s);
            }
        }
        return null;
    }

    private static boolean meets(StagingBuffers buffers, StagedSet set, IdentityTable table) {
        @Nullable Object[] objects = buffers.objectsOf(set);
        for (int k = 0, count = table.size() == 0 ? 0 : buffers.countOf(set); k < count; k++) {
            Object object = objects[k];
            if (object != null && table.contains(object)) return true;
        }
        return false;
    }

    /** Looks for an outsider in the table, or adds it. A nested array stands for all the rows that could be fetched. */
    private boolean reaches(@Nullable Object outsider, IdentityTable table, boolean adds) {
        if (outsider != null && type.isInstance(outsider)) {
            if (adds) table.add(outsider);
            else if (table.contains(outsider)) return true;
        }
        if (outsider instanceof Object[] rows
                && rows.getClass().getComponentType().isArray()) {
            for (Object row : rows) if (reaches(row, table, adds)) return true;
        }
        return false;
    }
}
