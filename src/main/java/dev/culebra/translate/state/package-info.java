/** What a walk knows: the current point, abstract values, and the findings of earlier walks. */
@NullMarked
package dev.culebra.translate.state;

import org.jspecify.annotations.NullMarked;
