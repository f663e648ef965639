package dev.culebra.translate.state;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Value;
import dev.culebra.probe.JdkClasses;
import dev.culebra.staging.Column;
import dev.culebra.staging.StagedSet;
import dev.culebra.staging.StagedSet.Contents;
import dev.culebra.staging.StagedSet.Variants;
import dev.culebra.staging.StagingPlan;
import dev.culebra.staging.StoredFlags;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Staged;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Translates the uses of staged objects into loads and stores of columns, and adds to the {@link StagingPlan} what each
 * use needs. An element that may have several classes, or be null, is a {@link Choice} that a column of tags selects in.
 */
public final class StagedValues {
    /** Each such column takes a slot. */
    private static final int MAX_COLUMNS_DOWN = 8;

    private final StagingPlan plan = new StagingPlan();
    private final RowLayout layout = new RowLayout();
    private final Map<StagedSet, StagedSamples> samples = new HashMap<>();
    private final Map<Column, Integer> slots = new HashMap<>();

    /** This has the path of each width that a call gives, in the plan's order. */
    private final Map<Contents, AccessPath> widths = new LinkedHashMap<>();

    /** These are the outsiders that the plan has so far, in its order. */
    private final List<AccessPath> outsiders = new ArrayList<>();

    /** For each outsider that is compared with staged objects, this has its place among those. */
    private final Map<AccessPath, Integer> compared = new HashMap<>();

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final FrameLayout frameLayout;
    private final OutsideValues outside;

    public StagedValues(
            CurrentPoint here, Findings findings, PathTable paths, FrameLayout frameLayout, OutsideValues outside) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.frameLayout = frameLayout;
        this.outside = outside;
    }

    public StagingPlan plan() {
        return plan;
    }

    public List<AccessPath> givenWidths() {
        return List.copyOf(widths.values());
    }

    public List<AccessPath> outsiders() {
        return outsiders;
    }

    /** Tells whether the finished walk shows that the next should lay some rows out in another way. */
    public boolean findsBetterLayout() {
        return layout.findsMore();
    }

    /** Gives the slot of a column, or null if native code does not use it. */
    public @Nullable Integer slotIfUsed(Column column) {
        return slots.get(column);
    }

    /** Tells whether some staged objects are lists that can grow. */
    public boolean hasResizableLists() {
        for (StagedSet set : samples.keySet()) {
            for (Class<?> type : set.variants.classes()) if (JdkClasses.isResizableList(type)) return true;
        }
        return false;
    }

    // Columns

    Value slotOf(Column column) {
        if (!slots.containsKey(column)) slots.put(column, frameLayout.slotOfColumn(column));
        return here.b().i32(Objects.requireNonNull(slots.get(column)));
    }

    static Access accessOf(Column column) {
        return Access.indexed(Primitives.elementOf(column.type), column.isWritten ? Region.STAGED : Region.CONSTANT);
    }

    public Value load(Column column, Value position) {
        return here.b().load(accessOf(column), slotOf(column), position);
    }

    /** Stores into a column. One that the walk took to be constant is left alone, since the walk is stale. */
    public void store(Column column, Value position, Value value) {
        here.noteStore();
        if (!column.isWritten) return;
        Value stored = column.type == boolean.class ? Arithmetic.narrow(here.b(), value, boolean.class) : value;
        here.b().store(accessOf(column), slotOf(column), position, stored);
    }

    /** Loads from a column that holds the elements of arrays or strings. */
    public Value loadContents(Column column, Value position) {
        Value loaded = load(column, position);
        return column.type == boolean.class && column.isWritten ? here.b().op(Op.AND, loaded, 1) : loaded;
    }

    /** Stores into a column that holds the elements of arrays. A flag gets the mark of {@link StoredFlags}. */
    public void storeContents(Column column, Value position, Value value) {
        here.noteStore();
        if (!column.isWritten) return;
        Builder b = here.b();
        Value stored = column.type == boolean.class
                ? b.op(Op.OR, Arithmetic.narrow(b, value, boolean.class), StoredFlags.MARK)
                : value;
        b.store(accessOf(column), slotOf(column), position, stored);
    }

    /** Records that the kernel writes a field or the elements of a class of arrays, among what a source leads to. */
    public void noteWrite(SourceFacts source, Object key) {
        if (source.written.add(key)) findings.markStale();
    }

    // References

    /** Adds the set of a source's elements, given a part of each container as the sample call has it. */
    public void addElements(
            Contents contents, SourceFacts facts, List<Object> containers, int start, int end, AccessPath first) {
        List<@Nullable Object> elements = new ArrayList<>();
        for (Object container : containers) StagedSamples.addElements(container, start, end, elements);
        StagedSamples found = new StagedSamples(elements, true, first, facts);
        samples.put(plan.addReferences(contents, variantsOf(found), facts.written.contains(Object[].class)), found);
    }

    private Variants variantsOf(StagedSamples found) {
        here.spend(Budget.PATH);
        Variants variants = samples.size() < Limits.STAGED_SETS ? found.variants() : null;
        if (variants == null) {
            throw unsupported(
                    found.facts(),
                    new Refusal(
                            samples.size() < Limits.STAGED_SETS
                                    ? "elements of more than " + Limits.STAGED_CLASSES
                                            + " classes, or enum constants among other objects"
                                    : "a chain of objects that is different for each element",
                            "Keep the objects' fields in primitive arrays."));
        }
        for (Class<?> type : variants.classes()) {
            paths.hold(type);
            if (isOpaque(type) && !found.facts().isAwkward) throw restartAsAwkward(found.facts());
        }
        if (variants.enumType() != null) paths.hold(variants.enumType());
        return variants;
    }

    /** The methods of such an object, a map or a segment say, are only known where it is fixed for the call. */
    private static boolean isOpaque(Class<?> type) {
        if (type.isHidden()) return !Classes.isLambda(type);
        return Classes.isJdk(type)
                && type != String.class
                && !type.isArray()
                && Primitives.unboxed(type) == null
                && !JdkClasses.isPlainList(type);
    }

    private static Restart restartAsAwkward(SourceFacts source) {
        source.isAwkward = true;
        return new Restart();
    }

    /** Has later walks do without staging an object's source where they can, and tells whether that is new. */
    public boolean prefersOtherWay(Staged object) {
        boolean isNew = !factsOf(object).isAwkward;
        factsOf(object).isAwkward = true;
        return isNew;
    }

    /** Gives what to throw at a use that staging does not cover: first a restart, to try another way, and then the refusal. */
    public RuntimeException unsupported(Staged object, Refusal refusal) {
        return unsupported(factsOf(object), refusal);
    }

    private static RuntimeException unsupported(SourceFacts source, Refusal refusal) {
        return source.isAwkward ? refusal : restartAsAwkward(source);
    }

    private StagedSamples samplesOf(StagedSet set) {
        return Objects.requireNonNull(samples.get(set));
    }

    private SourceFacts factsOf(Staged object) {
        return samplesOf(object.set).facts();
    }

    /** Gives the reference at a position of a set. */
    public Ref at(StagedSet set, Value position) {
        Variants variants = set.variants;
        List<Ref> options = new ArrayList<>();
        for (Class<?> type : variants.classes())
            options.add(new Staged(set, options.size(), position, samplesOf(set).sampleOf(type)));
        if (variants.enumType() != null) {
            for (Object constant : variants.enumType().getEnumConstants()) options.add(paths.constant(constant, false));
        }
        if (variants.hasNull()) options.add(Ref.NULL);
        here.spend(options.size());
        return set.tags == null
                ? options.getFirst()
                : new Choice(load(set.tags, position), options.toArray(new Ref[0]));
    }

    /** Gives the condition that two objects of one class are the same. The second is staged or bound. */
    public Value areSame(Staged object, Ref other) {
        Value identity = load(plan.identitiesOf(object.set), object.position);
        if (other instanceof Staged staged)
            return here.b().op(Op.EQ, identity, load(plan.identitiesOf(staged.set), staged.position));
        AccessPath path = paths.pathOf((Bound) other);
        if (!compared.containsKey(path)) {
            compared.put(path, plan.addComparedOutsider());
            outsiders.add(path);
        }
        return here.b()
                .op(
                        Op.EQ,
                        identity,
                        load(plan.outsiderIdentities(), here.b().i32(Objects.requireNonNull(compared.get(path)))));
    }

    // Fields

    public Object read(Staged owner, FieldInfo field, MethodHandle getter, MemberAccess access) {
        if (!field.type.isPrimitive()) return at(valuesOf(owner, field, getter, List.of()), owner.position);
        return load(columnOf(owner, field, getter, access), owner.position);
    }

    /**
     * Gives the result of a pure call that cannot throw, which Java makes for each object as it stages it.
     *
     * @param name tells the method, and the object's place among its arguments, from any other
     * @param method takes the object and then the operands, which are fixed for the call
     */
    public Object call(Staged object, String name, MethodHandle method, List<AccessPath> operands) {
        Object key = List.of(name, operands);
        if (!method.type().returnType().isPrimitive())
            return at(valuesOf(object, key, method, operands), object.position);
        Column column = object.set.columnOf(object.tag, key);
        if (column == null) {
            column = plan.addPrimitive(object.set, object.tag, key, method, null);
            pass(object.set, operands);
        }
        return load(column, object.position);
    }

    private StagedSet valuesOf(Staged owner, Object key, MethodHandle getter, List<AccessPath> operands) {
        StagedSet values = owner.set.valuesOf(owner.tag, key);
        if (values != null) return values;
        List<@Nullable Object> given = new ArrayList<>();
        for (AccessPath operand : operands) given.add(paths.sampleOf(operand));
        StagedSamples found = samplesOf(owner.set).valuesOf(owner.type, getter, given);
        values = plan.addReference(owner.set, owner.tag, key, getter, variantsOf(found));
        if (!(key instanceof FieldInfo)) pass(owner.set, operands);
        samples.put(values, found);
        return values;
    }

    private void pass(StagedSet owner, List<AccessPath> operands) {
        int[] numbers = new int[operands.size()];
        for (int k = 0; k < numbers.length; k++) numbers[k] = plan.addOperand();
        outsiders.addAll(operands);
        plan.passOperands(owner, numbers);
    }

    /** Writes a primitive field. */
    public void write(Staged owner, FieldInfo field, MethodHandle getter, MemberAccess access, Value value) {
        // A field that is out of reach must refuse this path, before the other uses of the field take it to be written.
        var _ = access.setter(field);
        noteWrite(factsOf(owner), field);
        store(columnOf(owner, field, getter, access), owner.position, value);
    }

    private Column columnOf(Staged owner, FieldInfo field, MethodHandle getter, MemberAccess access) {
        Column column = owner.set.columnOf(owner.tag, field);
        if (column != null) return column;
        MethodHandle setter = factsOf(owner).written.contains(field) ? access.setter(field) : null;
        return plan.addPrimitive(owner.set, owner.tag, field, getter, setter);
    }

    // Arrays, lists and strings

    private Contents contentsOf(Staged container) {
        Contents contents = container.set.contentsOf(container.type);
        if (contents != null) return contents;
        StagedSamples found = samplesOf(container.set);
        contents = plan.addContents(container.set, container.type, found.widthOf(container.type));
        SourceFacts facts = factsOf(container);
        if (contents.starts == null
                && facts.transposed.contains(container.type)
                && !facts.written.contains(container.type)) plan.transpose(contents);
        if (contents.width == Contents.GIVEN)
            widths.put(contents, paths.step(PathStep.WIDTH, Objects.requireNonNull(found.first())));
        return contents;
    }

    public Value lengthOf(Staged container) {
        Contents contents = contentsOf(container);
        if (contents.width == Contents.GIVEN) return outside.input(Objects.requireNonNull(widths.get(contents)));
        if (contents.starts == null) return here.b().i32(contents.width);
        Value end = load(contents.starts, here.b().op(Op.ADD, container.position, 1));
        return here.b().op(Op.SUB, end, load(contents.starts, container.position));
    }

    /** Gives the position of an element among those of all the containers in the set. The index has been checked. */
    public Value positionIn(Staged container, Value index) {
        Contents contents = contentsOf(container);
        Column starts = contents.starts;
        if (starts == null && Primitives.isArray(container.type)) {
            layout.note(
                    factsOf(container),
                    container.type,
                    Array.getLength(container.sample),
                    container.position,
                    index,
                    here.b().current());
        }
        if (contents.stride != null) {
            Value column =
                    here.b().op(Op.MUL, index, load(contents.stride, here.b().i32(0)));
            return here.b().op(Op.ADD, column, container.position);
        }
        Value start = starts != null
                ? load(starts, container.position)
                : here.b().op(Op.MUL, container.position, lengthOf(container));
        return here.b().op(Op.ADD, start, index);
    }

    /** Gives the column with the elements of an array of primitives, or with the characters of a string. */
    public Column primitivesOf(Staged container) {
        Contents contents = contentsOf(container);
        if (contents.primitives != null) return contents.primitives;
        return plan.addPrimitives(contents, factsOf(container).written.contains(container.type));
    }

    /** Loads an element of an array of primitives, or a character of a string. The index has been checked. */
    public Value loadElement(Staged array, Value index) {
        Column column = index.isConstant() && array.type.isArray() ? columnDown(array, (int) index.imm) : null;
        return column != null
                ? load(column, array.position)
                : loadContents(primitivesOf(array), positionIn(array, index));
    }

    /**
     * Gives a column with one element of each row, as if that were a field. It spares the copy of the other elements,
     * and puts neighbouring rows into neighbouring lanes. Gives null if the rows are copied whole anyway, or must be.
     */
    private @Nullable Column columnDown(Staged row, int index) {
        Column column = row.set.columnOf(row.tag, index);
        Contents contents = contentsOf(row);
        if (column != null || contents.primitives != null || contents.starts != null) return column;
        boolean isInside = index >= 0 && index < Array.getLength(row.sample);
        if (!isInside || factsOf(row).written.contains(row.type) || row.set.attributeCount() == MAX_COLUMNS_DOWN)
            return null;
        MethodHandle getter =
                MethodHandles.insertArguments(MemberAccess.erase(MethodHandles.arrayElementGetter(row.type)), 1, index);
        return plan.addElement(row.set, row.tag, index, getter);
    }

    public void storeElement(Staged array, Value index, Value value) {
        noteWrite(factsOf(array), array.type);
        storeContents(primitivesOf(array), positionIn(array, index), value);
    }

    /** Gives an element of a list or of an array of references. The index has been checked. */
    public Ref elementOf(Staged container, Value index) {
        Contents contents = contentsOf(container);
        StagedSet elements = contents.references;
        if (elements == null) {
            StagedSamples owners = samplesOf(container.set);
            AccessPath first = owners.first() == null || contents.starts != null
                    ? null
                    : paths.step(PathStep.ELEMENT, owners.first(), paths.constant(0));
            StagedSamples found = owners.elementsOf(container.type, first);
            elements = plan.addReferences(contents, variantsOf(found), false);
            samples.put(elements, found);
        }
        return at(elements, positionIn(container, index));
    }
}
