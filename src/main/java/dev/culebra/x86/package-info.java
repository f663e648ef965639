/** The x86-64 back end. Its subpackages are its steps, which {@link dev.culebra.x86.X86Backend} runs in turn. */
@NullMarked
package dev.culebra.x86;

import org.jspecify.annotations.NullMarked;
