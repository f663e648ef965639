package dev.culebra.formula;

import dev.culebra.ir.Function;

/** Where a formula finds the IR of {@code exp}, {@code sin} and their kin. */
public interface MathFunctions {
    /** Returns the pure function on doubles that {@code PortableMath} has under this name. */
    Function named(String name);
}
