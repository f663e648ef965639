package dev.culebra.binding;

import dev.culebra.classfile.Refusal;
import java.lang.reflect.Array;
import java.util.ConcurrentModificationException;
import org.jspecify.annotations.Nullable;

/**
 * What Java does when native code leaves by an exit. With F {@link Translation#fields}, output words 0 to F - 1 of
 * every exit but a fetch hold their values, and the exit's own words follow.
 */
public sealed interface Exit {
    /**
     * What an exit's objects are built from.
     *
     * @param paths each path's value by id, read before the fields were written back
     * @param slots each slot's array, as the last fetch left it
     * @param words the frame's output words, from 0
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Values(@Nullable Object[] paths, @Nullable Object[] slots, long[] words) {}

    /**
     * Nothing was stored since the call or the iteration began, and Java runs it again. For an iteration of a
     * range, word F is its index and word F + 1 the loop's state before it, which {@code forEach} lacks; the
     * fields are as they were then. A whole call hands out no words, and writes back no fields.
     *
     * @param cause what only Java can do; null if the code would throw
     */
    record Redo(boolean isIteration, @Nullable Refusal cause) implements Exit {}

    /** The kernel throws. Write the fields back first: the user's own code may compute the message. */
    public final class Throw implements Exit {
        private final Recipe recipe;

        public Throw(Recipe recipe) {
            this.recipe = recipe;
        }

        public Throwable exception(Values values) {
            try {
                new Recipe.Maker(values).make(recipe);
            } catch (Throwable thrown) {
                return thrown;
            }
            return new ConcurrentModificationException("another thread changed what the kernel was using");
        }
    }

    /** The kernel returns an object that is not just a box. */
    public final class Return implements Exit {
        private final Recipe recipe;

        public Return(Recipe recipe) {
            this.recipe = recipe;
        }

        public @Nullable Object result(Values values) throws Throwable {
            return new Recipe.Maker(values).make(recipe);
        }
    }

    /**
     * Java puts a row of a nested array into a slot, and resumes. The words are the slot to fill, that of the
     * outer array, and the index. Fields are not handed out.
     *
     * @param element if there is one, Java makes a new array of these instead, and the index is its length
     */
    record Fetch(@Nullable Class<?> element) implements Exit {
        /** What goes into the slot. Null is a row that is missing, or an array that the heap has no room for. */
        public @Nullable Object contents(@Nullable Object outer, int index) {
            if (element == null) return row(outer, index);
            try {
                return Array.newInstance(element, index);
            } catch (OutOfMemoryError noRoom) {
                return null;
            }
        }

        /** Null if there is none: the code checks for that where it uses the row. */
        public static @Nullable Object row(@Nullable Object outer, int index) {
            return outer instanceof Object[] rows && index >= 0 && index < rows.length ? rows[index] : null;
        }
    }
}
