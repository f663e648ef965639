/** Walks control flow: branches, merges, loops, calls and recursion. */
@NullMarked
package dev.culebra.translate.flow;

import org.jspecify.annotations.NullMarked;
