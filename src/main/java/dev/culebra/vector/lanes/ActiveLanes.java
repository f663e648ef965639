package dev.culebra.vector.lanes;

/**
 * The lanes that run a block.
 *
 * @param isOccupied whether at least one is sure to. If none does, even uniform values hold anything.
 */
public record ActiveLanes(Lanes mask, boolean isOccupied) {
    public boolean isFull() {
        return mask.isTrue();
    }
}
