/** Loops as people write them, with no thought for the library. They run in {@code Jit.run}, on the default engine. */
package dev.culebra.bench.everyday;
