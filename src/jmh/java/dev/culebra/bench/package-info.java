/** The JMH benchmarks. {@link dev.culebra.bench.Catalog} lists them, and {@link dev.culebra.bench.Main} runs them. */
package dev.culebra.bench;
