/** Times an action as plain Java and with the library. */
@NullMarked
package dev.culebra.engine.compare;

import org.jspecify.annotations.NullMarked;
