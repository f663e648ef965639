/** What the jqwik properties share: arbitraries that shrink a generator's output, and the switches for a long run. */
package dev.culebra.properties;
