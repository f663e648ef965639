package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.Arrays;

/**
 * Numbers immutable objects as they are made. A {@link Merge} copies such objects freely, so one may reach Java under
 * two names. Its number is a last, hidden field, which is copied with it and tells Java that the two are one. Only the
 * classes that need it are numbered.
 */
final class Serials {
    /** It is older than any other object, so that no merge drops it and every recursive call passes it on. */
    private static final Virtual COUNTER =
            new Virtual(-1, Serials.class, Serials.class, State.site(0, -2), false, Virtual.Identity.EXACT);

    private Serials() {}

    /** Prepares the state in which a walk begins. */
    static void start(Walk w) {
        if (!w.lessons.numbered.isEmpty()) w.state.heap.put(COUNTER, new Object[] {w.b.i64(0)});
    }

    /** The contents of a new immutable object: its fields, and a number if its class has them. */
    static Object[] contentsOf(Walk w, Class<?> type, Object[] fields) {
        if (!w.lessons.numbered.contains(type)) return fields;
        Value number = w.b.op(Op.ADD, (Value) w.state.heap.get(COUNTER)[0], 1);
        w.state.heap.set(COUNTER, 0, number);
        Object[] contents = Arrays.copyOf(fields, fields.length + 1);
        contents[fields.length] = number;
        return contents;
    }

    static boolean isNumbered(Walk w, Virtual object) {
        return object.isImmutable && w.lessons.numbered.contains(object.type);
    }

    static Value numberOf(Walk w, Virtual object) {
        Object[] contents = w.state.heap.get(object);
        return (Value) contents[contents.length - 1];
    }
}
