package dev.culebra.analysis;

import dev.culebra.ir.Position;
import dev.culebra.ir.Value;

/** Says which floating-point arithmetic the {@code fastMath} option may reorder or fuse. */
public final class FastMath {
    /** These classes promise their results, and their algorithms depend on each rounding. */
    private static final String[] EXACT_CLASSES = {"java.lang.Math.", "java.lang.StrictMath.", "Substitutes."};

    private FastMath() {}

    /** Tells whether an instruction is the program's own, rather than part of a numeric method that it calls. */
    public static boolean mayRelax(Value value) {
        for (Position at = value.position; at != null; at = at.caller()) {
            for (String exact : EXACT_CLASSES) if (at.method().startsWith(exact)) return false;
        }
        return true;
    }
}
