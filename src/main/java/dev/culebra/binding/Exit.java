package dev.culebra.binding;

import dev.culebra.classfile.BranchHistory;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Position;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What Java does when native code leaves by an exit. With F {@link Translation#fields}, output words 0 to F - 1 of
 * every exit but a fetch hold their values, and the exit's own words follow.
 */
public sealed interface Exit {
    /** Why native code leaves. */
    enum Reason {
        /** It has come to something that only Java can do. */
        NEEDS_JAVA,
        /** The program throws, and does not catch it in any method that was compiled. */
        THROWS,
        /** It has come to a path that had never run, and so was not compiled. */
        UNEXPLORED,
        /** The loop that Java entered it for has ended. */
        LOOP_END,
        /** A loop has used all the data that was staged for it. */
        STRIP_END,
        /** A test has asked for an exit here. */
        FORCED,
        /** It is the way to return an object, or to have a row fetched. */
        ROUTINE
    }

    default Reason reason() {
        return Reason.ROUTINE;
    }

    /** Gives what only Java can do, if that is the reason. */
    default @Nullable Refusal cause() {
        return null;
    }

    /** Gives the exit's place and purpose for users. It is empty for one that they need not know of. */
    default String description() {
        Refusal cause = cause();
        return cause == null ? "" : cause.summary();
    }

    /** Gives the most words that the exit hands out after the fields. */
    default int ownWords() {
        return 2;
    }

    /** Gives the arrays that Java must copy from the native stack, before it gives that back. */
    default List<Recipe.OnStack> stackArrays() {
        return List.of();
    }

    /**
     * What an exit's objects are built from.
     *
     * @param paths each path's value by id, read before the fields were written back
     * @param slots each slot's array, as the last fetch left it
     * @param words the frame's output words, from 0
     * @param stackArrays the copies of the exit's {@link #stackArrays}, by address
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Values(@Nullable Object[] paths, @Nullable Object[] slots, long[] words, Map<Long, Object> stackArrays) {}

    /**
     * Nothing was stored since the call or the iteration began, and Java runs it again. For an iteration of a
     * range, word F is its index and word F + 1 the loop's state before it, which {@code forEach} lacks; the
     * fields are as they were then. A whole call hands out no words, and writes back no fields.
     *
     * @param cause what only Java can do; null if the code would throw
     */
    record Redo(boolean isIteration, @Nullable Refusal cause) implements Exit {
        @Override
        public Reason reason() {
            return cause == null ? Reason.THROWS : Reason.NEEDS_JAVA;
        }

        @Override
        public String description() {
            return cause == null ? "a check fails, and Java runs the code again to throw" : cause.summary();
        }
    }

    /** A range has used all the data that was staged for it, and starts again from here. The words are those of a redo. */
    record NextStrip() implements Exit {
        @Override
        public Reason reason() {
            return Reason.STRIP_END;
        }
    }

    /**
     * Java goes on from the middle of the kernel.
     *
     * @param frames the inlined calls that are under way, outermost first
     * @param isInIteration whether they lie in an iteration of the kernel's range; words F and F + 1 are then a redo's
     * @param branch the way that a branch has taken, if it had never taken it before
     */
    record Resume(
            List<FrameRecipe> frames,
            Reason reason,
            @Nullable Refusal cause,
            Position position,
            boolean isInIteration,
            int ownWords,
            List<Recipe.OnStack> stackArrays,
            BranchHistory.@Nullable Way branch)
            implements Exit {
        @Override
        public String description() {
            return switch (reason) {
                case NEEDS_JAVA -> Exit.super.description();
                case THROWS -> position + ": throws";
                case UNEXPLORED -> position + ": takes a path that had not run, and is not compiled";
                case FORCED -> position + ": leaves for a test";
                case LOOP_END, STRIP_END, ROUTINE -> "";
            };
        }

        /** Makes the objects that the frames hold. */
        public Departure departure(Values values) throws Throwable {
            Recipe.Maker maker = new Recipe.Maker(values);
            JavaFrame[] made = new JavaFrame[frames.size()];
            for (int k = 0; k < made.length; k++) made[k] = frames.get(k).make(maker);
            return new Departure(made, reason);
        }
    }

    /** An instruction throws as the JVM makes it, and nothing in the kernel catches that. */
    record Throw(Recipe recipe, CallChain calls) implements Exit {
        @Override
        public Reason reason() {
            return Reason.THROWS;
        }

        @Override
        public String description() {
            return calls + ": throws";
        }

        public Throwable exception(Values values) throws Throwable {
            Throwable exception = (Throwable) Objects.requireNonNull(new Recipe.Maker(values).make(recipe));
            if (recipe instanceof Recipe.Implicit) calls.addTo(exception);
            return exception;
        }
    }

    /** The kernel returns an object that is not just a box. */
    record Return(Recipe recipe, int ownWords, List<Recipe.OnStack> stackArrays) implements Exit {
        public @Nullable Object result(Values values) throws Throwable {
            return new Recipe.Maker(values).make(recipe);
        }
    }

    /** Java stores a row into a nested array, and resumes. The words are the row's slot, that of the outer array, and the index. */
    record Put() implements Exit {}

    /**
     * Java puts a row of a nested array into a slot, and resumes. The words are the slot to fill, that of the
     * outer array, and the index. Fields are not handed out.
     *
     * @param element if there is one, Java makes a new array of these instead, and the index is its length
     * @param callsOut whether the outer array holds a {@link CallOut} instead, and the index is a request to that
     */
    record Fetch(@Nullable Class<?> element, boolean callsOut) implements Exit {
        /** What goes into the slot. Null is a row that is missing, or an array that the heap has no room for. */
        public @Nullable Object contents(@Nullable Object outer, int index) {
            if (callsOut) return CallOut.heldBy(Objects.requireNonNull(outer)).answer(index);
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
