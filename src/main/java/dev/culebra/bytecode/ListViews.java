package dev.culebra.bytecode;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.LinkedList;
import org.jspecify.annotations.Nullable;

/** Tells whether an unmodifiable view shows one of the JDK's own lists. Only serialization gives that away. */
final class ListViews {
    private static final class Peek extends ObjectOutputStream {
        @Nullable
        Object shown;

        private boolean isInside;

        Peek() throws IOException {
            super(OutputStream.nullOutputStream());
            enableReplaceObject(true);
        }

        /** The view comes first, and then its list, which is not entered. */
        @Override
        protected @Nullable Object replaceObject(Object object) {
            if (isInside) shown = object;
            isInside = true;
            return shown == null ? object : null;
        }
    }

    /** A view never changes its list, so the last one that passed need not be looked into again. */
    private volatile WeakReference<Object> passed = new WeakReference<>(this);

    boolean isPlain(Object view) {
        if (passed.refersTo(view)) return true;
        try (Peek peek = new Peek()) {
            peek.writeObject(view);
            Class<?> type = peek.shown == null ? Object.class : peek.shown.getClass();
            boolean isPlain = type == ArrayList.class
                    || type == LinkedList.class
                    || type.getName().equals("java.util.Arrays$ArrayList");
            if (isPlain) passed = new WeakReference<>(view);
            return isPlain;
        } catch (IOException foreignList) {
            return false;
        }
    }
}
