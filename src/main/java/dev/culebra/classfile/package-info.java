/** Reads the code that the JVM runs, and links classes, methods and fields as the JVM does. */
@NullMarked
package dev.culebra.classfile;

import org.jspecify.annotations.NullMarked;
