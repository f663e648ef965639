/** The operating system and the CPU: executable memory, stacks, CPU features and calls into native code. */
@NullMarked
package dev.culebra.runtime;

import org.jspecify.annotations.NullMarked;
