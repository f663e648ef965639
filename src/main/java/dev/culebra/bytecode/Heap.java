package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Virtual;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The contents of the virtual objects at one point. An array of contents never changes, so copies share them. */
final class Heap {
    /** Ascending by id. */
    private Virtual[] objects;

    private Object[][] contents;
    private int size;

    Heap() {
        this(new Virtual[0], new Object[0][], 0);
    }

    private Heap(Virtual[] objects, Object[][] contents, int size) {
        this.objects = objects;
        this.contents = contents;
        this.size = size;
    }

    Heap copy() {
        return new Heap(Arrays.copyOf(objects, size), Arrays.copyOf(contents, size), size);
    }

    int size() {
        return size;
    }

    Virtual objectAt(int place) {
        return objects[place];
    }

    Object @Nullable [] find(Virtual object) {
        int place = placeOf(object);
        return place < size && objects[place] == object ? contents[place] : null;
    }

    Object[] get(Virtual object) {
        return Objects.requireNonNull(find(object));
    }

    void put(Virtual object, Object[] values) {
        int place = placeOf(object);
        if (place == size || objects[place] != object) {
            if (size == objects.length) {
                objects = Arrays.copyOf(objects, 2 * size + 2);
                contents = Arrays.copyOf(contents, 2 * size + 2);
            }
            System.arraycopy(objects, place, objects, place + 1, size - place);
            System.arraycopy(contents, place, contents, place + 1, size++ - place);
            objects[place] = object;
        }
        contents[place] = values;
    }

    void set(Virtual object, int index, Object value) {
        Object[] values = get(object).clone();
        values[index] = value;
        put(object, values);
    }

    private int placeOf(Virtual object) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (objects[middle].id < object.id) low = middle + 1;
            else high = middle;
        }
        return low;
    }
}
