/** The pass that restructures loop nests: it reads them from the IR, tests what it assumes, and emits them anew. */
@NullMarked
package dev.culebra.opt.nest;

import org.jspecify.annotations.NullMarked;
