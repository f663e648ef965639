/** The engine joins the stages; its packages say how. This one holds only a stored format that names it. */
@NullMarked
package dev.culebra.engine;

import org.jspecify.annotations.NullMarked;
