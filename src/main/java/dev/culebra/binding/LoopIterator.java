package dev.culebra.binding;

import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.ListIterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * The iterator of a for-each loop that Java has taken over. It knows its list and its index, so that native code can take
 * the loop back. Only a variable on which the program calls nothing but {@code hasNext} and {@code next} gets one.
 */
public final class LoopIterator implements Iterator<@Nullable Object> {
    final List<?> list;
    private final ListIterator<?> real;

    LoopIterator(List<?> list, int index) {
        this.list = list;
        real = list.listIterator(index);
    }

    @Override
    public boolean hasNext() {
        return real.hasNext();
    }

    @Override
    public @Nullable Object next() {
        try {
            return real.next();
        } catch (NoSuchElementException ended) {
            // A list's plain iterator gives no message, where its list iterator may.
            throw new NoSuchElementException();
        }
    }

    int nextIndex() {
        return real.nextIndex();
    }

    /** Tells whether the list is free of the changes that would make {@link #next} throw. A step back and forth shows that. */
    boolean isIntact() {
        try {
            if (!real.hasPrevious()) return false;
            real.previous();
            real.next();
            return true;
        } catch (ConcurrentModificationException changed) {
            return false;
        }
    }
}
