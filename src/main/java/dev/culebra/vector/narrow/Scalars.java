package dev.culebra.vector.narrow;

import dev.culebra.ir.Value;

/** Gives the closed values of the scalar loop as they are in the first iteration of a trip. */
interface Scalars {
    Value get(Value value);
}
