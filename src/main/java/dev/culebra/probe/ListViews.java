package dev.culebra.probe;

import java.io.IOException;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedList;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether an unmodifiable view shows one of the JDK's own lists. Each method of a view calls the list, and so
 * does serializing it, so the field that its serialized form documents is read instead.
 */
public final class ListViews {
    @SuppressWarnings("JdkObsolete") // A list without random access gets a view of another class.
    private static final Class<?> VIEW =
            Collections.unmodifiableList(new LinkedList<>()).getClass();

    private static final Class<?> RANDOM_ACCESS_VIEW =
            Collections.unmodifiableList(new ArrayList<>()).getClass();

    private static final String FIELD = "list";
    /**
     * From this release on, the JDK shows serialization libraries an object's fields, and warns of their using {@code
     * Unsafe}.
     */
    private static final int FIRST_JDK_WITH_FIELD_WRITERS = 24;

    /** A view never changes its list, so the last one that passed need not be looked into again. */
    private volatile WeakReference<Object> passed = new WeakReference<>(this);

    public static boolean isView(Class<?> type) {
        return type == VIEW || type == RANDOM_ACCESS_VIEW;
    }

    public boolean isPlain(Object view) {
        if (passed.refersTo(view)) return true;
        Object shown = shownBy(view);
        boolean isPlain = shown != null && JdkClasses.isPlainList(shown.getClass());
        if (isPlain) passed = new WeakReference<>(view);
        return isPlain;
    }

    /** Gives the list that a view shows, or null if this JVM will not tell. */
    private static @Nullable Object shownBy(Object view) {
        try {
            return Runtime.version().feature() >= FIRST_JDK_WITH_FIELD_WRITERS
                    ? FieldReader.read(view)
                    : Offsets.read(view);
        } catch (VirtualMachineError unrelated) {
            throw unrelated;
        } catch (Throwable denied) {
            return null;
        }
    }

    /** A stream that is handed an object's fields, and enters none of them. */
    private static final class FieldReader extends ObjectOutputStream {
        private static final @Nullable MethodHandle WRITER = SerializationAccess.fieldWriterOf(VIEW);

        private @Nullable Object shown;

        private FieldReader() throws IOException {}

        static @Nullable Object read(Object view) throws Throwable {
            FieldReader fields = new FieldReader();
            if (WRITER != null) WRITER.invoke(view, fields);
            return fields.shown;
        }

        @Override
        public void writeFields() {}

        @Override
        public PutField putFields() {
            return new PutField() {
                @Override
                public void put(String name, Object value) {
                    if (name.equals(FIELD)) shown = value;
                }

                @Override
                public void put(String name, boolean value) {}

                @Override
                public void put(String name, byte value) {}

                @Override
                public void put(String name, char value) {}

                @Override
                public void put(String name, short value) {}

                @Override
                public void put(String name, int value) {}

                @Override
                public void put(String name, long value) {}

                @Override
                public void put(String name, float value) {}

                @Override
                public void put(String name, double value) {}

                @Override
                @SuppressWarnings({"deprecation", "removal"})
                public void write(ObjectOutput out) {}
            };
        }
    }

    /** Older JDKs give serialization libraries only {@code Unsafe}, which cannot be named without a warning. */
    private static final class Offsets {
        static @Nullable Object read(Object view) throws ReflectiveOperationException {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            Object unsafe = instance.get(null);
            Object offset =
                    type.getMethod("objectFieldOffset", Field.class).invoke(unsafe, VIEW.getDeclaredField(FIELD));
            return type.getMethod("getObject", Object.class, long.class).invoke(unsafe, view, offset);
        }
    }
}
