package dev.culebra.translate.state;

import dev.culebra.translate.state.Ref.Virtual;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The contents of the virtual objects at one point. An array of contents never changes, so copies share them. */
public final class VirtualHeap {
    /** These are in ascending order of id. */
    private Virtual[] objects;

    private Object[][] contents;
    private int size;

    public VirtualHeap() {
        this(new Virtual[0], new Object[0][], 0);
    }

    private VirtualHeap(Virtual[] objects, Object[][] contents, int size) {
        this.objects = objects;
        this.contents = contents;
        this.size = size;
    }

    public VirtualHeap copy() {
        return new VirtualHeap(Arrays.copyOf(objects, size), Arrays.copyOf(contents, size), size);
    }

    public int size() {
        return size;
    }

    public Virtual objectAt(int place) {
        return objects[place];
    }

    public Object @Nullable [] find(Virtual object) {
        int place = placeOf(object);
        return place < size && objects[place] == object ? contents[place] : null;
    }

    public Object[] get(Virtual object) {
        return Objects.requireNonNull(find(object));
    }

    public void put(Virtual object, Object[] values) {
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

    public void set(Virtual object, int index, Object value) {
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
