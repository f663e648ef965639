/** The SSA form that every stage reads and writes. It depends on nothing else in the library. */
@NullMarked
package dev.culebra.ir;

import org.jspecify.annotations.NullMarked;
