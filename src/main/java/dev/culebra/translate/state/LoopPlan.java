package dev.culebra.translate.state;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Says how to walk one loop. It starts with the best case, and each attempt at the loop may add to it. */
public final class LoopPlan {
    /** The locations whose values differ between iterations. */
    public final Set<Long> varying = new HashSet<>();

    /** The locations under {@code Jit.constant}. The body is copied for each set of their values. */
    public final List<Long> keys = new ArrayList<>();

    /** This is set once copying the body for all the keys has failed. */
    public boolean isHintDropped;

    /** After the hint is dropped, these keys are tried in turn as the program counter of a switch. */
    public final List<Long> counters = new ArrayList<>();

    /** The values of the first counter that have a case in that switch. */
    public final Set<Integer> cases = new TreeSet<>();

    /** This is set if an iteration may store to memory, so that the next one starts after a store. */
    public boolean stores;
    /** This is set if an iteration may change memory so that the calls around the loop cannot be made again. */
    public boolean changesMemory;

    /** If this is positive, the loop is to be unrolled, for at most so many iterations. */
    public int unrollLimit;

    /** This is set if the reason to unroll is that each iteration uses another object. */
    public boolean isOverObjects;

    /** This is set once unrolling has failed. */
    public boolean cannotUnroll;
}
