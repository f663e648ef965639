package dev.culebra.vector;

/**
 * The lanes that run a block.
 *
 * @param isOccupied whether at least one is sure to. If none does, even uniform values hold anything.
 */
record Active(Lanes mask, boolean isOccupied) {
    boolean isFull() {
        return mask.isTrue();
    }
}
