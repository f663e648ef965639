/** Turns IR into x86-64 code: legalisation, instruction selection, block layout, frames and stubs. */
@NullMarked
package dev.culebra.x86;

import org.jspecify.annotations.NullMarked;
