/** Draws the stages of one compilation as a self-contained web page. */
@NullMarked
package dev.culebra.report;

import org.jspecify.annotations.NullMarked;
