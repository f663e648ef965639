package dev.culebra.opt.nest.model;

import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that a nest reads or writes. No two share memory, unless neither is written. It is one of three things:
 *
 * <ul>
 *   <li>An <em>array</em> of the program's, with as many dimensions as its indices show.
 *   <li>A <em>buffer</em> on the stack, which a transformation has added.
 *   <li>A <em>variable</em>. Its subscripts are the counters of the loops around its declaration, so the dependence test
 *       sees that each of their iterations has its own. It is kept in a register all the same.
 * </ul>
 */
public final class Storage {
    public final Type type;
    /** This is an array's slot or address. */
    public final @Nullable Value memory;
    /** This holds the extent of each dimension but the first. */
    public final List<Affine> widths;
    /** This is how many elements a buffer has, and otherwise 0. */
    public final int capacity;

    private Storage(Type type, @Nullable Value memory, List<Affine> widths, int capacity) {
        this.type = type;
        this.memory = memory;
        this.widths = widths;
        this.capacity = capacity;
    }

    public static Storage array(Type type, Value memory, List<Affine> widths) {
        return new Storage(type, memory, widths, 0);
    }

    public static Storage buffer(Type type, int... extents) {
        List<Affine> widths = new ArrayList<>();
        int capacity = extents[0];
        for (int k = 1; k < extents.length; k++) {
            widths.add(Affine.of(extents[k]));
            capacity *= extents[k];
        }
        return new Storage(type, null, widths, capacity);
    }

    static Storage variable(Type type) {
        return new Storage(type, null, List.of(), 0);
    }

    public boolean isVariable() {
        return memory == null && capacity == 0;
    }
}
