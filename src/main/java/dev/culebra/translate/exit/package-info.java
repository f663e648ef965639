/** Emits the checks and the other ways out of native code. */
@NullMarked
package dev.culebra.translate.exit;

import org.jspecify.annotations.NullMarked;
