package dev.culebra.vector;

import dev.culebra.ir.Position;

/**
 * What became of one loop.
 *
 * @param position where the loop was written
 * @param lanes how many iterations one vector holds; 1 if the loop is not itself vectorised
 * @param isMissed whether it runs scalar, with no vector loop around it or inside it
 * @param note how it runs, or why it is not vectorised
 */
public record LoopReport(Position position, int lanes, boolean isMissed, String note) {
    @Override
    public String toString() {
        return "The loop at " + position + " " + note + ".";
    }
}
