package dev.culebra.programs;

/** What a generated program implements: it takes its inputs and hands its lambda to the runner. */
public interface Subject {
    Object run(Runner runner, Inputs in);
}
