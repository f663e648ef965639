package dev.culebra.opt.nest.schedule;

import dev.culebra.ir.Position;

/** Says that the loop which was written at some position was transformed, and in how many lanes it now runs. */
public record Change(Position position, Technique technique, int lanes) {}
