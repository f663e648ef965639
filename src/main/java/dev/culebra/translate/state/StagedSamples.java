package dev.culebra.translate.state;

import dev.culebra.binding.AccessPath;
import dev.culebra.classfile.Handles;
import dev.culebra.classfile.Initialisers;
import dev.culebra.staging.StagedSet.Contents;
import dev.culebra.staging.StagedSet.Variants;
import dev.culebra.staging.StagingPlan;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * The references that a staged set has in the call being translated. The translation assumes that later calls have no
 * other classes, nulls or widths than these show, and staging checks that.
 *
 * @param objects the references, apart from those whose owner is null or has another class
 * @param isComplete whether none was left out for that reason
 * @param first a path to the first of them, if they are reached through elements alone
 */
record StagedSamples(
        List<@Nullable Object> objects,
        boolean isComplete,
        @Nullable AccessPath first,
        SourceFacts facts) {
    /** Rows up to this wide have code of their own, so that the loops along them can be unrolled. */
    private static final int MAX_CONSTANT_WIDTH = 16;

    /** Gives null if there are too many classes, or if enum constants are mixed with other objects. */
    @Nullable
    Variants variants() {
        List<Class<?>> classes = new ArrayList<>();
        boolean hasNull = objects.isEmpty();
        Class<?> enumType = null;
        for (Object object : objects) {
            hasNull |= object == null;
            if (object == null) continue;
            Class<?> type = object instanceof Enum<?> constant ? constant.getDeclaringClass() : object.getClass();
            if (object instanceof Enum) enumType = type;
            if (!classes.contains(type)) classes.add(type);
            if (classes.size() > Limits.STAGED_CLASSES) return null;
        }
        if (enumType == null) return new Variants(List.copyOf(classes), null, hasNull);
        boolean isPlain = classes.size() == 1
                && Initialisers.isDone(enumType)
                && enumType.getEnumConstants().length < Limits.OBJECTS;
        return isPlain ? new Variants(List.of(), enumType, hasNull) : null;
    }

    /** Gives the first object of a class that occurs. */
    Object sampleOf(Class<?> type) {
        for (Object object : objects) if (object != null && object.getClass() == type) return object;
        throw new IllegalStateException("no " + type + " is staged");
    }

    /** Gives what a getter makes of each object of one class, and of some further operands. */
    StagedSamples valuesOf(Class<?> type, MethodHandle getter, List<@Nullable Object> operands) {
        List<@Nullable Object> values = new ArrayList<>(objects.size());
        @Nullable Object[] arguments = new Object[1 + operands.size()];
        for (int k = 1; k < arguments.length; k++) arguments[k] = operands.get(k - 1);
        for (Object object : objects) {
            arguments[0] = object;
            if (object != null && object.getClass() == type) values.add(Handles.call(getter, arguments));
        }
        return new StagedSamples(values, isComplete && values.size() == objects.size(), null, facts);
    }

    /** Gives the elements of the arrays or lists of one class, or some of them if they are too many to stage. */
    StagedSamples elementsOf(Class<?> type, @Nullable AccessPath firstElement) {
        List<@Nullable Object> elements = new ArrayList<>();
        for (Object object : objects) {
            if (object != null && object.getClass() == type) addElements(object, 0, Integer.MAX_VALUE, elements);
        }
        return new StagedSamples(elements, true, firstElement, facts);
    }

    static void addElements(Object container, int start, int end, List<@Nullable Object> elements) {
        List<?> all = container instanceof List<?> list ? list : Arrays.asList((Object[]) container);
        int room = StagingPlan.MAX_BYTES / Integer.BYTES / 4 - elements.size();
        try {
            for (Iterator<?> each = all.listIterator(start);
                    start < end && room > 0 && each.hasNext();
                    start++, room--) {
                elements.add(each.next());
            }
        } catch (IndexOutOfBoundsException
                | ConcurrentModificationException
                | NoSuchElementException changedMeanwhile) {
            // Staging the sample will fail too, or else show that these are enough.
        }
    }

    /** Gives the {@link Contents#width} of the arrays, lists or strings of one class. */
    int widthOf(Class<?> type) {
        if (!isComplete || !type.isArray()) return Contents.RAGGED;
        int width = Array.getLength(sampleOf(type));
        for (Object object : objects) {
            if (object == null || object.getClass() != type || Array.getLength(object) != width) return Contents.RAGGED;
        }
        if (width <= MAX_CONSTANT_WIDTH) return width;
        return first == null ? Contents.RAGGED : Contents.GIVEN;
    }
}
