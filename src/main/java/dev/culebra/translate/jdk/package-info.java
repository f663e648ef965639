/** The methods and classes of the JDK that the translator knows by name. */
@NullMarked
package dev.culebra.translate.jdk;

import org.jspecify.annotations.NullMarked;
