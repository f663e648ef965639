package dev.culebra.binding;

import dev.culebra.classfile.Handles;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import dev.culebra.staging.StagingPlan;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A program, and all that Java does around a call of it.
 *
 * @param program its entry function has no parameters: it reads input words
 * @param resultType what the entry function returns: a primitive type or void. Where the root method returns an
 *     object, Java boxes the result as this type; if it is void, every return is an {@link Exit.Return}.
 * @param paths what to read, in order
 * @param assumptions ascending by {@link Assumption#after}
 * @param inputs input word k is this primitive path's value: see {@link #bitsOf}
 * @param fields on return, on stack overflow and at an {@link Exit}, output word k holds the value of field k
 * @param exits by exit number
 * @param notes hints that were dropped, and why, each with its file and line
 * @param methods the methods that were translated, for {@link #bytecode}
 * @param anchor of the classes that this holds strongly, one with the shortest-lived loader
 * @param usesInexactMath whether it calls {@code Math.exp} or its kin, whose last place may differ from the JVM's
 * @param hidesInexactMath whether some such call lies where no copy of a method reaches, as in a constructor
 */
public record Translation(
        Program program,
        Class<?> resultType,
        List<AccessPath> paths,
        List<Assumption> assumptions,
        List<AccessPath> inputs,
        List<Slot> slots,
        List<WrittenField> fields,
        List<Exit> exits,
        List<String> notes,
        List<MethodBody> methods,
        Class<?> anchor,
        boolean usesInexactMath,
        boolean hidesInexactMath) {

    /**
     * An array or segment that native code uses.
     *
     * @param path never null at a call; absent where the slot starts as null, for a fetch to fill
     * @param type {@code MemorySegment} (alive and open to this thread), an array of primitives, or {@code Object[]},
     *     which has a length and rows to fetch but no address. A {@code boolean[]} is only ever a fetched row, and is
     *     never written: pass a copy, as bytes.
     */
    public record Slot(@Nullable AccessPath path, Class<?> type, boolean isWritten) {}

    /**
     * A primitive field that the kernel may write.
     *
     * @param owner absent for a static field
     * @param initial its value before the call
     * @param writer takes the owner as an {@code Object}, if there is one, and a value of the initial path's type
     * @param effect what a kernel that writes it does, in words that can follow "the kernel"
     */
    public record WrittenField(@Nullable AccessPath owner, AccessPath initial, MethodHandle writer, String effect) {}

    /** Tells whether native code stores into copies, which Java must write back. */
    public boolean writesStagedData() {
        for (AccessPath path : paths) {
            if (path.opensStagingArea())
                return path.operands[0].constant() instanceof StagingPlan plan && plan.writes();
        }
        return false;
    }

    /** Reads every path slowly into {@code values}. Gives the first assumption that fails, or null if all hold. */
    public @Nullable Assumption bind(@Nullable Object[] arguments, @Nullable Object[] values) {
        int next = 0;
        for (AccessPath path : paths) {
            values[path.id] = path.read(arguments, values);
            for (; next < assumptions.size() && assumptions.get(next).after() == path.id; next++) {
                if (!assumptions.get(next).holds(values)) return assumptions.get(next);
            }
        }
        return null;
    }

    /** Writes back the fields that changed. The others are left alone, since another thread may own them. */
    public void writeBack(@Nullable Object[] values, long[] words) {
        for (int k = 0; k < fields.size(); k++) {
            WrittenField field = fields.get(k);
            Object value = box(field.initial.type, words[k]);
            if (bitsOf(value) == bitsOf(values[field.initial.id])) continue;
            if (field.owner == null) Handles.call(field.writer, value);
            else Handles.call(field.writer, values[field.owner.id], value);
        }
    }

    /** Gives the word of a boxed primitive. Types narrower than {@code int} are widened to it, and true is 1. */
    public static long bitsOf(@Nullable Object boxed) {
        return Primitives.bitsOf(boxed);
    }

    /** Gives the boxed value of a word. */
    public static Object box(Class<?> primitive, long bits) {
        return Primitives.box(primitive, bits);
    }

    /** Gives a listing of every method that was translated. */
    public List<Span> bytecode() {
        List<Span> listing = new ArrayList<>();
        for (MethodBody method : methods) {
            if (!listing.isEmpty()) listing.add(new Span("\n", Position.NONE));
            method.list(listing);
        }
        return listing;
    }
}
