package dev.culebra.staging;

import dev.culebra.classfile.FieldInfo;
import dev.culebra.staging.StagedSet.Attribute;
import dev.culebra.staging.StagedSet.Contents;
import dev.culebra.staging.StagedSet.Variants;
import java.lang.invoke.MethodHandle;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Says what Java copies for one kernel. The translator adds to it as it meets each use, and then seals it.
 *
 * <p>A <em>source</em> is a set of containers from outside, usually one. Each other set is reached from an earlier one.
 * For {@code for (Option o : options) total += o.market().spot() * o.weights()[k]} the plan is:
 *
 * <pre>
 * source {options} -- contents --> set of options -- market  --> set of markets -- spot     --> column
 *                                                 -- weights --> set of arrays  -- contents --> column
 * </pre>
 *
 * <p>An <em>outsider</em> is an object that the kernel uses in place, and that must not also be staged if either use writes.
 */
public final class StagingPlan {
    /** No call copies more than this. */
    public static final int MAX_BYTES = 64 << 20;

    /** Threads that call one kernel at once mostly find an area of their own. */
    private static final int SPARE_AREAS = 16;

    final List<StagedSet> sets = new ArrayList<>();
    final List<Column> columns = new ArrayList<>();
    final List<AliasCheck> checks = new ArrayList<>();

    int containers;

    /** These are the contents whose width each call gives, in order. */
    final List<Contents> givenWidths = new ArrayList<>();

    /** These are the numbers of the outsiders that have a place in {@link #outsiderIdentities}, in order. */
    final List<Integer> compared = new ArrayList<>();

    int outsiders;
    boolean comparesObjects;

    @Nullable
    Column outsiderIdentities;

    /** By the number of a set, this has the code that copies its fields, if it needs any. */
    @Nullable
    FieldCopier[] copiers = {};

    /** The collector may take a spare area, so that an idle kernel holds neither memory nor the user's objects. */
    final AtomicReferenceArray<@Nullable WeakReference<StagingArea>> spares = new AtomicReferenceArray<>(SPARE_AREAS);

    private final Map<Object, AliasCheck> checksByKey = new LinkedHashMap<>();

    /** Adds a source of so many containers of one class, and gives their contents. */
    public Contents addSource(Class<?> type, int count) {
        StagedSet source = addSet(sets.size(), Variants.ANY, null);
        source.firstContainer = containers;
        source.containerCount = count;
        containers += count;
        Contents contents = new Contents(source, type, Contents.RAGGED);
        source.contents.add(contents);
        return contents;
    }

    private StagedSet addSet(int source, Variants variants, @Nullable Attribute parent) {
        StagedSet set = new StagedSet(sets.size(), source, variants, parent);
        sets.add(set);
        if (variants.count() > 1) set.tags = addColumn(int.class, false);
        return set;
    }

    private Column addColumn(Class<?> type, boolean isWritten) {
        columns.add(new Column(columns.size(), type, isWritten));
        return columns.getLast();
    }

    /**
     * Adds a primitive that is got from each object with this tag.
     *
     * @param key a {@link FieldInfo}, or whatever else names a value that never changes
     * @param setter null unless the kernel writes the field
     */
    public Column addPrimitive(
            StagedSet owner, int tag, Object key, MethodHandle getter, @Nullable MethodHandle setter) {
        Attribute attribute = new Attribute(owner, tag, key, getter);
        owner.attributes.add(attribute);
        attribute.setter = setter;
        attribute.column = addColumn(getter.type().returnType(), setter != null);
        if (key instanceof FieldInfo field) checkOf(field).addStaged(owner, setter != null);
        return attribute.column;
    }

    /** Adds the element at one index of each array with this tag, which is only read. */
    public Column addElement(StagedSet owner, int tag, int index, MethodHandle getter) {
        checkOf(owner.variants.classes().get(tag)).addStaged(owner, false);
        return addPrimitive(owner, tag, index, getter, null);
    }

    /** Adds a reference that is got from each object with this tag. */
    public StagedSet addReference(StagedSet owner, int tag, Object key, MethodHandle getter, Variants variants) {
        Attribute attribute = new Attribute(owner, tag, key, getter);
        owner.attributes.add(attribute);
        attribute.values = addSet(owner.source, variants, attribute);
        if (key instanceof FieldInfo field) checkOf(field).addStaged(owner, false);
        return attribute.values;
    }

    /** Takes the next outsider as an operand of a getter, and gives its number. */
    public int addOperand() {
        return outsiders++;
    }

    /** Says that the getter which was added last to this set takes these outsiders after the object. */
    public void passOperands(StagedSet owner, int[] operands) {
        Attribute attribute = owner.attributes.getLast();
        attribute.operands = operands;
        if (attribute.values != null) attribute.values.keepsObjects = true;
    }

    /** Adds the lengths of the arrays, lists or strings of this class in a set. */
    public Contents addContents(StagedSet owner, Class<?> type, int width) {
        Contents contents = new Contents(owner, type, width);
        owner.contents.add(contents);
        owner.keepsObjects = true;
        if (width == Contents.RAGGED) contents.starts = addColumn(int.class, false);
        if (width == Contents.GIVEN) givenWidths.add(contents);
        return contents;
    }

    /** Has rows of one width copied column by column. The kernel must not write them. */
    public void transpose(Contents contents) {
        contents.stride = addColumn(int.class, false);
    }

    public Column addPrimitives(Contents contents, boolean isWritten) {
        boolean isText = contents.type == String.class;
        contents.primitives = addColumn(isText ? char.class : contents.type.getComponentType(), isWritten);
        if (!isText) checkOf(contents.type).addStaged(contents.owner, isWritten);
        return contents.primitives;
    }

    public StagedSet addReferences(Contents contents, Variants variants, boolean isRearranged) {
        contents.references = addSet(contents.owner.source, variants, null);
        if (isRearranged) contents.order = addColumn(int.class, true);
        checkOf(Object[].class).addStaged(contents.owner, isRearranged);
        return contents.references;
    }

    /** Gives the column whose numbers tell which references are one object, in this set and in all others. */
    public Column identitiesOf(StagedSet set) {
        comparesObjects = true;
        if (set.identities == null) set.identities = addColumn(int.class, false);
        set.keepsObjects = true;
        return set.identities;
    }

    /** Gives the column that has such a number for each outsider that is compared. */
    public Column outsiderIdentities() {
        if (outsiderIdentities == null) outsiderIdentities = addColumn(int.class, false);
        return outsiderIdentities;
    }

    /** Takes the next outsider as one that is compared, and gives its place in {@link #outsiderIdentities}. */
    public int addComparedOutsider() {
        compared.add(outsiders++);
        return compared.size() - 1;
    }

    /**
     * Takes the next outsider if a use of it could collide with a staged use, and tells whether it did.
     *
     * @param key the field that is used, the class of an array of primitives, or {@code Object[]} for any other array
     */
    public boolean addOutsider(Object key, boolean isWritten) {
        AliasCheck check = checksByKey.get(key);
        if (check == null || !(isWritten || check.writesStaged())) return false;
        check.addOutsider(outsiders++, isWritten);
        return true;
    }

    /** Gives the fields and the classes of arrays that are staged, as {@link #addOutsider} takes them. */
    public Set<Object> keys() {
        return checksByKey.keySet();
    }

    public boolean writes(Object key) {
        AliasCheck check = checksByKey.get(key);
        return check != null && check.writesStaged();
    }

    public boolean writes() {
        for (Column column : columns) if (column.isWritten) return true;
        return false;
    }

    public boolean hasListsOtherThan(Class<?> type) {
        for (StagedSet set : sets) {
            for (Contents contents : set.contents)
                if (contents.type != type && List.class.isAssignableFrom(contents.type)) return true;
        }
        return false;
    }

    private AliasCheck checkOf(Object key) {
        checksByKey.putIfAbsent(key, new AliasCheck(key instanceof FieldInfo field ? field.owner : (Class<?>) key));
        return Objects.requireNonNull(checksByKey.get(key));
    }

    public List<Column> columns() {
        return columns;
    }

    /** Ends the additions, and generates the code that copies. */
    public void seal() {
        for (AliasCheck check : checksByKey.values()) {
            boolean isNeeded = check.isNeeded();
            // The fields of one set mostly need the very same check.
            for (AliasCheck earlier : checks) isNeeded &= !earlier.isSameAs(check);
            if (!isNeeded) continue;
            checks.add(check);
            check.keepObjects();
        }
        copiers = new FieldCopier[sets.size()];
        for (StagedSet set : sets) {
            if (!set.isSource() && (set.parent == null || set.writesFields()))
                copiers[set.number] = FieldCopierWriter.write(set);
            for (Contents contents : set.contents) {
                if (contents.primitives != null && contents.type.isArray())
                    contents.copier = RowCopierWriter.copierOf(contents);
            }
        }
    }
}
