/** A place in the source with its versions, and the way of a call through them. */
@NullMarked
package dev.culebra.engine.site;

import org.jspecify.annotations.NullMarked;
