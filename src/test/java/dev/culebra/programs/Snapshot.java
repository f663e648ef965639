package dev.culebra.programs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A graph of objects, flattened to a value for each path into it. An object that is reached again is noted by its first
 * path, so two snapshots agree only if their graphs share in the same way. All NaNs are alike.
 */
final class Snapshot {
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = Stream.of(type.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers()))
                    .toList();
            for (Field field : fields) field.setAccessible(true);
            return fields;
        }
    };

    private final Map<String, @Nullable Object> values = new LinkedHashMap<>();
    private final Map<Object, String> firstPaths = new IdentityHashMap<>();

    void add(String path, @Nullable Object object) {
        switch (object) {
            case null -> values.put(path, null);
            case Number _, Boolean _, Character _, String _, Enum<?> _, Thrown _ -> values.put(path, object);
            case StringBuilder text -> values.put(path, text.toString());
            case BitSet bits -> values.put(path, bits + " of " + bits.size());
            // A snapshot is the last use of the inputs.
            case SplittableRandom random -> values.put(path, random.nextLong());
            case Optional<?> optional -> add(path + ".get()", optional.orElse(null));
            default -> {
                String first = firstPaths.putIfAbsent(object, path);
                if (first != null) values.put(path, "the same object as " + first);
                else addContents(path, object);
            }
        }
    }

    private void addContents(String path, Object object) {
        values.put(path, object.getClass().getTypeName());
        switch (object) {
            // The memory behind a C pointer is an input of its own.
            case MemorySegment pointer when pointer.byteSize() == Long.MAX_VALUE -> {}
            case MemorySegment doubles when path.equals("column") -> values.put(path, doubles.toArray(JAVA_DOUBLE));
            case MemorySegment segment -> values.put(path, segment.toArray(JAVA_BYTE));
            case ByteBuffer buffer ->
                values.put(path, MemorySegment.ofBuffer(buffer).toArray(JAVA_BYTE));
            case Object[] array -> {
                for (int k = 0; k < array.length; k++) add(path + "[" + k + "]", array[k]);
            }
            case List<?> list -> add(path + ".toArray()", list.toArray());
            case Iterator<?> rest
            when rest.getClass().getModule() == List.class.getModule() -> {
                for (int k = 0; rest.hasNext(); k++) add(path + ".next(" + k + ")", rest.next());
            }
            default -> {
                if (object.getClass().isArray()) values.put(path, object);
                else if (object.getClass().getName().startsWith(getClass().getPackageName())) addFields(path, object);
            }
        }
    }

    private void addFields(String path, Object object) {
        try {
            for (Field field : FIELDS.get(object.getClass())) add(path + "." + field.getName(), field.get(object));
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** Describes the first place where another snapshot departs from this one, or gives null if there is none. */
    @Nullable
    String difference(Snapshot actual) {
        for (Map.Entry<String, @Nullable Object> entry : values.entrySet()) {
            Object found = actual.values.getOrDefault(entry.getKey(), "absent");
            if (!Objects.deepEquals(entry.getValue(), found)) return entry.getKey() + contrast(entry.getValue(), found);
        }
        return values.size() == actual.values.size() ? null : "result has more parts than it should";
    }

    private static String contrast(@Nullable Object expected, @Nullable Object actual) {
        if (expected != null
                && actual != null
                && expected.getClass().isArray()
                && expected.getClass().isInstance(actual)) {
            for (int k = 0; k < Math.min(Array.getLength(expected), Array.getLength(actual)); k++) {
                Object wanted = Array.get(expected, k);
                if (!wanted.equals(Array.get(actual, k))) return "[" + k + "]" + contrast(wanted, Array.get(actual, k));
            }
            return ".length" + contrast(Array.getLength(expected), Array.getLength(actual));
        }
        Object shown = expected != null && expected.getClass().isArray() ? "an array of its own" : expected;
        return " should be " + shown + ", is " + (actual instanceof Thrown thrown ? thrown.withTrace() : actual);
    }
}
