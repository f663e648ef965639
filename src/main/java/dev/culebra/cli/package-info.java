/** The {@code culebra} command. Nothing else uses this package, so the library's users never load picocli. */
@NullMarked
package dev.culebra.cli;

import org.jspecify.annotations.NullMarked;
