/** The one description of a call, which a cold call interprets and a hot one has written out. */
@NullMarked
package dev.culebra.engine.call;

import org.jspecify.annotations.NullMarked;
