/** What the engine knows of any back end. */
@NullMarked
package dev.culebra.backend;

import org.jspecify.annotations.NullMarked;
