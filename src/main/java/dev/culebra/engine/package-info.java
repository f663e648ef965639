/** Joins the stages: decides what to compile and when, binds Java's values to compiled code, and handles its exits. */
@NullMarked
package dev.culebra.engine;

import org.jspecify.annotations.NullMarked;
