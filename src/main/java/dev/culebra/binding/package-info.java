/** Describes what Java does around a call of native code: what it reads and checks first, and what it does at an exit. */
@NullMarked
package dev.culebra.binding;

import org.jspecify.annotations.NullMarked;
