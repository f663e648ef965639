package dev.culebra.staging;

import dev.culebra.classfile.Handles;
import dev.culebra.staging.StagedSet.Attribute;
import dev.culebra.staging.StagedSet.Contents;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a {@link StagingPlan} for one call. Binding gives it the call's containers, widths and outsiders, each kind
 * in the plan's order, and then {@link #fill fills} it. That has no effect on the user's objects. Once native code has left,
 * {@link #writeBack} stores what it changed.
 */
public final class StagingArea {
    /** The reasons why a call's data cannot be staged. */
    public enum Misfit {
        /** A reference or a length is not as the plan assumes. */
        SHAPE,
        /** An object whose copy is written is reached in more than one way. */
        SHARED,
        TOO_LARGE
    }

    /** HotSpot compiles a method that is called often sooner than one that loops for long. */
    private static final int POSITIONS_PER_CALL = 256;

    private static final int MIN_TIMED_BYTES = 8 << 10;

    // These costs were measured on a Zen 3, with the data in the cache.
    private static final double NANOS_PER_BYTE = 0.05;
    private static final double NANOS_PER_POSITION = 0.6;
    private static final double NANOS_PER_CALL = 5;

    /**
     * This leads to {@link #tryFill}. It is not final, so that HotSpot cannot inline all that into a binder, which would
     * leave no room to inline the downcall.
     */
    @SuppressWarnings("FieldCanBeFinal")
    private static MethodHandle outOfLine = findTryFill();

    private final StagingPlan plan;
    private final StagingBuffers buffers;
    private final WeakReference<StagingArea> self = new WeakReference<>(this);

    private final @Nullable Object[] containers;

    /** Only the elements of each container from its start up to its end are staged. */
    private final int[] starts;

    private final int[] ends;
    private final int[] widths;
    private final @Nullable Object[] outsiders;
    private int containerCount;
    private int widthCount;
    private int outsiderCount;

    /** This marks the containers that are strings whose characters the last call has left in their column. */
    private final boolean[] isStillStaged;

    private final IdentityTable[] tables;
    private final IdentityTable scratch = new IdentityTable();

    private @Nullable Misfit misfit;
    private int currentSource;

    /** This is cleared after a small copy, since reading the clock would add much to the next one. */
    private boolean isTimed = true;

    private StagingArea(StagingPlan plan) {
        this.plan = plan;
        buffers = new StagingBuffers(plan);
        containers = new Object[plan.containers];
        starts = new int[containers.length];
        ends = new int[containers.length];
        isStillStaged = new boolean[containers.length];
        widths = new int[plan.givenWidths.size()];
        outsiders = new Object[plan.outsiders];
        tables = new IdentityTable[plan.checks.size()];
        for (int k = 0; k < tables.length; k++) tables[k] = new IdentityTable();
    }

    private static MethodHandle findTryFill() {
        try {
            return MethodHandles.lookup()
                    .findVirtual(StagingArea.class, "tryFill", MethodType.methodType(Misfit.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** Gives an area that no other call is using. */
    public static StagingArea open(StagingPlan plan) {
        WeakReference<StagingArea> spare = plan.spares.getAndSet(sparePlace(plan), null);
        StagingArea area = spare == null ? null : spare.get();
        return area == null ? new StagingArea(plan) : area;
    }

    private static int sparePlace(StagingPlan plan) {
        return (int) Thread.currentThread().threadId() & (plan.spares.length() - 1);
    }

    /** Lets a later call use the area. It must have been filled, and nothing may use it afterwards. */
    public void close() {
        containerCount = widthCount = outsiderCount = 0;
        plan.spares.lazySet(sparePlace(plan), self);
    }

    /** Gives the area among the values of a call's paths, if there is one. */
    public static @Nullable StagingArea among(@Nullable Object[] values) {
        for (int k = values.length - 1; k >= 0; k--) if (values[k] instanceof StagingArea area) return area;
        return null;
    }

    public StagingArea addContainer(Object container, int start, int end) {
        int k = containerCount++;
        isStillStaged[k] =
                container instanceof String && containers[k] == container && starts[k] == start && ends[k] == end;
        if (containers[k] != container) containers[k] = container;
        starts[k] = start;
        ends[k] = end;
        return this;
    }

    public StagingArea addWidth(int width) {
        widths[widthCount++] = width;
        return this;
    }

    public StagingArea addOutsider(@Nullable Object outsider) {
        outsiders[outsiderCount++] = outsider;
        return this;
    }

    /** Gives the array of a column. */
    public Object column(int number) {
        return buffers.columns[number];
    }

    /** Gives the reason why {@link #fill} failed. */
    public @Nullable Misfit misfit() {
        return misfit;
    }

    /** Gives the {@link StagedSet#source} whose data made {@link #fill} fail. */
    public int misfitSource() {
        return currentSource;
    }

    /** Copies all that the plan asks for, and tells whether the data allowed that. */
    public boolean fill() {
        long start = isTimed ? System.nanoTime() : 0;
        try {
            misfit = (Misfit) outOfLine.invokeExact(this);
        } catch (StagingBuffers.TooLarge | OutOfMemoryError noRoom) {
            misfit = Misfit.TOO_LARGE;
        } catch (IndexOutOfBoundsException
                | ConcurrentModificationException
                | NoSuchElementException changedMeanwhile) {
            misfit = Misfit.SHAPE;
        } catch (RuntimeException | Error fault) {
            throw fault;
        } catch (Throwable checked) {
            throw new IllegalStateException(checked);
        }
        if (isTimed) StagingMeter.addSince(start);
        isTimed = buffers.bytes() >= MIN_TIMED_BYTES;
        return misfit == null;
    }

    /** A set comes after the one from which it is reached, so each is filled by the time that its turn comes. */
    @SuppressWarnings("UnusedMethod")
    private @Nullable Misfit tryFill() {
        buffers.startCall();
        for (int s = 0; s < plan.sets.size(); s++) {
            StagedSet set = plan.sets.get(s);
            currentSource = set.source;
            if (set.isSource()) fillSource(set);
            else if (set.parent == null && !readFields(set)) return Misfit.SHAPE;
            for (int k = 0; k < set.contents.size() && !set.isSource(); k++) {
                if (!readContents(set.contents.get(k))) return Misfit.SHAPE;
            }
        }
        for (int k = 0; k < tables.length; k++) {
            StagedSet shared = plan.checks.get(k).findShared(buffers, outsiders, tables[k], scratch);
            if (shared == null) continue;
            currentSource = shared.source;
            return Misfit.SHARED;
        }
        if (plan.comparesObjects) numberObjects();
        return null;
    }

    private void fillSource(StagedSet source) {
        int first = source.firstContainer;
        int count = source.containerCount;
        buffers.reserve(source, count);
        for (int k = 0; k < count; k++) {
            // A store of a reference costs the collector's barrier, and most calls have the containers of the last.
            if (buffers.objectsOf(source)[k] != containers[first + k])
                buffers.objectsOf(source)[k] = containers[first + k];
        }
        Contents contents = source.contents.getFirst();
        long total = 0;
        for (int k = first; k < first + count; k++) total += ends[k] - starts[k];
        reserve(contents, total);
        for (int k = first, at = 0; k < first + count; at += ends[k] - starts[k], k++) {
            if (!isStillStaged[k])
                read(contents, Objects.requireNonNull(containers[k]), starts[k], at, ends[k] - starts[k]);
        }
        keepOriginal(contents, (int) total);
    }

    private boolean readFields(StagedSet set) {
        int count = buffers.countOf(set);
        reserveFields(set, count);
        FieldCopier copier = Objects.requireNonNull(plan.copiers[set.number]);
        for (int from = 0; from < count; from += POSITIONS_PER_CALL) {
            if (!copier.read(
                    buffers.objects, buffers.columns, outsiders, from, Math.min(from + POSITIONS_PER_CALL, count)))
                return false;
        }
        keepOriginals(set, count);
        return true;
    }

    private void reserveFields(StagedSet set, int count) {
        if (set.tags != null) buffers.reserve(set.tags, count);
        for (int k = 0; k < set.attributes.size(); k++) {
            Attribute attribute = set.attributes.get(k);
            if (attribute.column != null) buffers.reserve(attribute.column, count);
            if (attribute.values == null) continue;
            buffers.reserve(attribute.values, count);
            // A position whose owner has another class, or is null, must not show an object of an earlier call.
            if (attribute.values.keepsObjects) Arrays.fill(buffers.objectsOf(attribute.values), 0, count, null);
            reserveFields(attribute.values, count);
        }
    }

    private void keepOriginals(StagedSet set, int count) {
        for (int k = 0; k < set.attributes.size(); k++) {
            Attribute attribute = set.attributes.get(k);
            if (attribute.column != null) buffers.keepOriginal(attribute.column, count);
            if (attribute.values != null) keepOriginals(attribute.values, count);
        }
    }

    private boolean readContents(Contents contents) {
        @Nullable Object[] owners = buffers.objectsOf(contents.owner);
        int count = buffers.countOf(contents.owner);
        int width = widthOf(contents);
        if (contents.starts == null && contents.copier != null)
            return readRows(contents, contents.copier, count, width);
        int[] offsets = contents.starts == null ? null : (int[]) buffers.reserve(contents.starts, count + 1L);
        long total = 0;
        for (int k = 0; k < count; k++) {
            Object owner = owners[k];
            boolean isPresent = owner != null && owner.getClass() == contents.type;
            int length = owner != null && isPresent ? ElementCopier.lengthOf(owner) : 0;
            if (offsets == null && (!isPresent || length != width)) return false;
            total += length;
            if (offsets != null) offsets[k + 1] = (int) total;
        }
        if (total > Integer.MAX_VALUE) throw new StagingBuffers.TooLarge();
        if (contents.primitives == null && contents.references == null) return true;
        reserve(contents, total);
        for (int k = 0; k < count; k++) {
            int at = offsets == null ? k * width : offsets[k];
            int length = offsets == null ? width : offsets[k + 1] - at;
            if (length > 0) read(contents, Objects.requireNonNull(owners[k]), 0, at, length);
        }
        keepOriginal(contents, (int) total);
        return true;
    }

    /** Copies rows of primitives that have one width. */
    private boolean readRows(Contents contents, RowCopier copier, int count, int width) {
        // Columns that are a power of two apart would compete for one set of the cache.
        int stride = contents.stride == null ? count : (count + 15 & -16) | 16;
        if (contents.stride != null) ((int[]) buffers.reserve(contents.stride, 1))[0] = stride;
        Object column = buffers.reserve(Objects.requireNonNull(contents.primitives), (long) stride * width);
        @Nullable Object[] rows = buffers.objectsOf(contents.owner);
        for (int from = 0; from < count; from += POSITIONS_PER_CALL) {
            if (!copier.read(rows, from, Math.min(from + POSITIONS_PER_CALL, count), width, column, stride))
                return false;
        }
        keepOriginal(contents, count * width);
        return true;
    }

    private int widthOf(Contents contents) {
        return contents.width == Contents.GIVEN ? widths[plan.givenWidths.indexOf(contents)] : contents.width;
    }

    private void reserve(Contents contents, long total) {
        if (contents.primitives != null) buffers.reserve(contents.primitives, total);
        if (contents.references != null) buffers.reserve(contents.references, total);
        if (contents.order == null) return;
        int[] order = (int[]) buffers.reserve(contents.order, total);
        for (int k = 0; k < total; k++) order[k] = k;
    }

    private void read(Contents contents, Object container, int from, int at, int count) {
        if (contents.primitives != null && container instanceof boolean[])
            Objects.requireNonNull(contents.copier)
                    .copyIn(container, from, column(contents.primitives.number), at, count);
        else if (contents.primitives != null)
            ElementCopier.readPrimitives(container, from, column(contents.primitives.number), at, count);
        if (contents.references != null)
            ElementCopier.readReferences(container, from, buffers.objectsOf(contents.references), at, count);
    }

    private void keepOriginal(Contents contents, int total) {
        if (contents.primitives != null) buffers.keepOriginal(contents.primitives, total);
    }

    private void numberObjects() {
        scratch.clear();
        for (int s = 0; s < plan.sets.size(); s++) {
            StagedSet set = plan.sets.get(s);
            if (set.identities == null) continue;
            int[] numbers = (int[]) buffers.reserve(set.identities, buffers.countOf(set));
            for (int k = 0; k < buffers.countOf(set); k++) numbers[k] = numberOf(buffers.objectsOf(set)[k]);
        }
        if (plan.outsiderIdentities == null) return;
        int[] numbers = (int[]) buffers.reserve(plan.outsiderIdentities, plan.compared.size());
        for (int k = 0; k < plan.compared.size(); k++) numbers[k] = numberOf(outsiders[plan.compared.get(k)]);
    }

    private int numberOf(@Nullable Object object) {
        return object == null ? -1 : scratch.add(object);
    }

    /** Gives the object that is staged at a position. */
    public @Nullable Object objectAt(StagedSet set, int position) {
        Attribute parent = set.parent;
        if (parent == null || set.keepsObjects) return buffers.objectsOf(set)[position];
        return Handles.call(parent.getter, objectAt(parent.owner, position));
    }

    /** Stores the fields and elements that native code has changed. It must be called at most once for each fill. */
    public void writeBack() {
        long start = isTimed ? System.nanoTime() : 0;
        writeBackSets();
        if (isTimed) StagingMeter.addSince(start);
    }

    private void writeBackSets() {
        for (int s = 0; s < plan.sets.size(); s++) {
            StagedSet set = plan.sets.get(s);
            FieldCopier copier = plan.copiers[s];
            int count = copier != null && set.writesFields() ? buffers.countOf(set) : 0;
            for (int from = 0; copier != null && from < count; from += POSITIONS_PER_CALL) {
                copier.write(
                        buffers.objects,
                        buffers.columns,
                        buffers.originals,
                        from,
                        Math.min(from + POSITIONS_PER_CALL, count));
            }
            for (int k = 0; k < set.contents.size(); k++) {
                if (set.contents.get(k).isWritten()) writeBack(set.contents.get(k));
            }
        }
    }

    private void writeBack(Contents contents) {
        @Nullable Object[] owners = buffers.objectsOf(contents.owner);
        int first = contents.owner.firstContainer;
        int width = widthOf(contents);
        int[] offsets = contents.starts == null ? null : (int[]) column(contents.starts.number);
        for (int k = 0, at = 0; k < buffers.countOf(contents.owner); k++) {
            int from = first < 0 ? 0 : starts[first + k];
            int length = first >= 0 ? ends[first + k] - from : offsets == null ? width : offsets[k + 1] - at;
            if (length > 0) write(contents, at, Objects.requireNonNull(owners[k]), from, length);
            at += length;
        }
    }

    private void write(Contents contents, int at, Object array, int from, int count) {
        Column values = contents.primitives;
        if (values != null && array instanceof boolean[] flags) {
            StoredFlags.write(
                    Objects.requireNonNull(contents.copier), (byte[]) column(values.number), at, flags, from, count);
            return;
        }
        if (values != null) {
            Objects.requireNonNull(contents.copier)
                    .write(column(values.number), buffers.originals[values.number], at, array, from, count);
            return;
        }
        int[] order = (int[]) column(Objects.requireNonNull(contents.order).number);
        @Nullable Object[] staged = buffers.objectsOf(Objects.requireNonNull(contents.references));
        for (int k = 0; k < count; k++) {
            if (order[at + k] != at + k) ((Object[]) array)[from + k] = staged[order[at + k]];
        }
    }

    /** Gives how much the last fill has copied. */
    public long bytes() {
        return buffers.bytes();
    }

    /** Estimates how long the last fill and its write-back take, once HotSpot has compiled them. */
    public double nanos() {
        double nanos = buffers.bytes() * NANOS_PER_BYTE;
        for (StagedSet set : plan.sets) {
            int calls = set.contents.size();
            for (Attribute attribute : set.attributes) if (attribute.key instanceof List) calls++;
            nanos += buffers.countOf(set) * (NANOS_PER_POSITION + calls * NANOS_PER_CALL);
        }
        return nanos;
    }
}
