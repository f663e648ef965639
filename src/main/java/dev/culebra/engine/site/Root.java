package dev.culebra.engine.site;

import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.Translation;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.resume.MethodCopies;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The method that a site calls, and the way to call it as plain Java. A receiver is the first argument. */
public abstract class Root {
    public final EntryPoint entry;
    /** The method's type, with every reference as {@code Object}. */
    public final MethodType type;
    /** The lambda's class, or the class of a static method. */
    public final Class<?> owner;

    // Made when first needed: most sites never run as Java. A race only makes them twice.
    private @Nullable MethodHandle java;
    private @Nullable MethodHandle spread;

    protected Root(EntryPoint entry, Class<?> owner) {
        this.entry = entry;
        this.owner = owner;
        this.type = entry.type().erase();
    }

    protected abstract MethodHandle findJava();

    /** A handle of the root's type that runs it in copies of its methods. */
    protected abstract MethodHandle copyIn(MethodCopies copies, MethodCopies.Mode mode);

    /** The call's result, given what a continuation has returned. That has an int for a narrower type. */
    final @Nullable Object resultOf(@Nullable Object returned) {
        Class<?> result = type.returnType();
        if (result == void.class) return null;
        return result.isPrimitive() ? Translation.box(result, Translation.bitsOf(returned)) : returned;
    }

    protected final MethodHandle java() {
        MethodHandle handle = java;
        if (handle == null) java = handle = findJava().asType(type);
        return handle;
    }

    public final @Nullable Object runInJava(@Nullable Object[] arguments) throws Throwable {
        MethodHandle handle = spread;
        if (handle == null) spread = handle = spread(java());
        return handle.invokeExact(arguments);
    }

    /** Makes a handle of the root's type take an array of boxes, and give a box. */
    final MethodHandle spread(MethodHandle typed) {
        return typed.asType(type.generic()).asSpreader(Object[].class, type.parameterCount());
    }

    /** How much a call asks for, in units of about equal cost. */
    public long work(@Nullable Object[] arguments) {
        return 1;
    }

    /** Writes code that pushes what {@link #work} gives. */
    protected void loadWork(MethodWriter code, List<MethodWriter.Variable> arguments) {
        code.push(1L);
    }

    @Override
    public String toString() {
        return (owner.isHidden() ? "a lambda in " + owner.getNestHost().getName() : owner.getName()) + " ("
                + entry.name() + ")";
    }
}
