package dev.culebra.binding;

import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Handles;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Kind;
import java.lang.invoke.MethodHandle;
import java.lang.ref.WeakReference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A value that Java reads before each call, such as {@code arg0.capture1.rows[arg0.capture2 - 1]}. It is an argument,
 * a constant, or one step from earlier paths. A step has no effect, and does not throw if the {@link Assumption}s
 * about earlier paths hold. An element that does not exist reads as null.
 */
public final class AccessPath {
    /** Where a path's value comes from. */
    public enum Source {
        /** The value is argument {@link AccessPath#argument} of the root method, where a receiver is the first. */
        ARGUMENT,
        /** The value is {@link AccessPath#constant()}. */
        CONSTANT,
        /**
         * The value is what {@link AccessPath#reader()} makes of the operands: a capture, field, element or sum, say.
         */
        STEP
    }

    /** Stands for a value before any call. It is assumed to have exactly its declared type. */
    public static final Object UNKNOWN = new Object();

    private static final AccessPath[] NONE = {};

    /** This is the path's index in {@link Translation#paths}. It is above those of its operands. */
    public final int id;

    public final Source source;
    /** This is a primitive type, or {@code Object} for any reference. */
    public final Class<?> type;

    public final int argument;
    public final AccessPath[] operands;

    final PathCost cost;

    private final String name;
    private final @Nullable Object detail;

    private AccessPath(
            int id,
            Source source,
            Class<?> type,
            int argument,
            AccessPath[] operands,
            PathCost cost,
            String name,
            @Nullable Object detail) {
        this.id = id;
        this.source = source;
        this.type = type.isPrimitive() ? type : Object.class;
        this.argument = argument;
        this.operands = operands;
        this.cost = cost;
        this.name = name;
        this.detail = detail;
    }

    public static AccessPath argument(int id, int argument, Class<?> type) {
        return new AccessPath(id, Source.ARGUMENT, type, argument, NONE, PathCost.FIXED, "arg" + argument, null);
    }

    /** An object that the translator made itself is held strongly, since nothing else holds it. */
    public static AccessPath constant(int id, Class<?> type, Object value, boolean isOurs) {
        boolean isPlain = isOurs || value instanceof String || Primitives.unboxed(value.getClass()) != null;
        String name = type.isPrimitive() ? value.toString() : "a constant " + Classes.nameOf(value.getClass());
        Object held = isPlain ? value : new WeakReference<>(value);
        return new AccessPath(id, Source.CONSTANT, type, -1, NONE, PathCost.FIXED, name, held);
    }

    public static AccessPath step(int id, String name, PathCost cost, MethodHandle reader, AccessPath... operands) {
        return new AccessPath(id, Source.STEP, reader.type().returnType(), -1, operands, cost, name, reader);
    }

    /**
     * Gives a constant path's value, boxed. Users' objects are held weakly, so null means that this translation is of
     * no more use.
     */
    public @Nullable Object constant() {
        return detail instanceof WeakReference<?> weak ? weak.get() : detail;
    }

    /** Gives a step's handle, which takes exactly the operands' types and gives this path's. */
    public MethodHandle reader() {
        return (MethodHandle) Objects.requireNonNull(detail);
    }

    /** Tells whether reading it takes time in proportion to some array. */
    public boolean isCostly() {
        return cost != PathCost.FIXED && !isWindow();
    }

    /** Tells whether its value is the call's {@link StagingArea}. */
    public boolean opensStagingArea() {
        return cost == PathCost.STAGE;
    }

    /** Tells whether it only says which elements to stage, so that it holds for any part of a range too. */
    public boolean isWindow() {
        return cost == PathCost.WINDOW || endsStrip();
    }

    /** Tells whether it gives the first index that a loop has no staged data for. */
    public boolean endsStrip() {
        return cost == PathCost.STRIP;
    }

    /** Gives the kind of a primitive path's input word. */
    public Kind kind() {
        return Primitives.typeOf(type).kind;
    }

    /** Reads it slowly and boxed, given the values of earlier paths by id. */
    public @Nullable Object read(@Nullable Object[] arguments, @Nullable Object[] earlier) {
        if (source != Source.STEP) return source == Source.ARGUMENT ? arguments[argument] : constant();
        @Nullable Object[] values = new Object[operands.length];
        for (int k = 0; k < values.length; k++) values[k] = earlier[operands[k].id];
        return Handles.call(reader(), values);
    }

    /** The last step alone is named in full, since chains can be long. */
    @Override
    public String toString() {
        if (operands.length == 0) return name;
        StringBuilder text = new StringBuilder(name).append('(');
        for (AccessPath operand : operands) {
            text.append(operand.source == Source.STEP ? operand.name : operand).append(", ");
        }
        return text.substring(0, text.length() - 2) + ")";
    }
}
