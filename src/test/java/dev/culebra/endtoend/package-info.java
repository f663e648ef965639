/** Tests of the whole library, through its public API only. */
package dev.culebra.endtoend;
