package dev.culebra.probe;

import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Recognises the classes that the JDK does not name, by the samples that its factories give. A class that no sample shows
 * is treated as any user's class is.
 */
public final class JdkClasses {
    private static final List<Class<?>> IMMUTABLE =
            classesOf(List.of(), List.of(0), List.of(0, 1).subList(0, 1), Set.of(), Set.of(0), Map.of(), Map.of(0, 0));

    @SuppressWarnings("JdkObsolete")
    private static final List<Class<?>> OTHER_LISTS = classesOf(
            new ArrayList<>(),
            new LinkedList<>(),
            Arrays.asList(0, 1),
            Collections.singletonList(0),
            Collections.emptyList());

    /** A buffer of this class calls a {@code CharSequence}, and has no memory. */
    private static final Class<?> TEXT_BUFFER = CharBuffer.wrap("").getClass();

    private JdkClasses() {}

    /** The JDK does not name these classes, but its factories show them. */
    private static List<Class<?>> classesOf(Object... samples) {
        List<Class<?>> classes = new ArrayList<>();
        for (Object sample : samples) classes.add(sample.getClass());
        return classes;
    }

    /**
     * Tells whether {@code List.of} or its kin gives such a collection. A lazy one runs the user's code, and is not.
     */
    public static boolean isImmutable(Class<?> collection) {
        return IMMUTABLE.contains(collection);
    }

    public static boolean isPlainList(Class<?> list) {
        return isImmutable(list) || OTHER_LISTS.contains(list);
    }

    /** Tells whether a list of this class keeps its size for life. */
    public static boolean hasFixedSize(Class<?> list) {
        return isPlainList(list) && !isResizableList(list);
    }

    public static boolean isResizableList(Class<?> list) {
        return list == ArrayList.class || list == LinkedList.class;
    }

    public static boolean isPlainTable(Class<?> type) {
        return isImmutable(type)
                || type == HashMap.class
                || type == HashSet.class
                || type == LinkedHashSet.class
                || type == EnumMap.class
                || EnumSet.class.isAssignableFrom(type);
    }

    public static boolean isTextBuffer(Class<?> type) {
        return type == TEXT_BUFFER;
    }
}
