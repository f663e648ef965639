/** Whole jobs, written as working programmers write them. They are both tests and benchmarks. */
package dev.culebra.workloads;
