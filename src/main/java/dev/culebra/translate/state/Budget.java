package dev.culebra.translate.state;

import dev.culebra.classfile.Refusal;

/**
 * The work of one translation, in all its walks and abandoned attempts. It is counted in steps, not timed, so a kernel
 * compiles or is refused alike on every machine. A step is about what it takes to merge one variable of one state.
 */
public final class Budget {
    static final int INSTRUCTION = 4;
    /** Each value of the IR costs so many steps. */
    static final int VALUE = 2;
    /** Each virtual object in each state of a merge costs so many steps. */
    public static final int OBJECT = 4;
    /** Each path or assumption costs so many steps, since a path is also read by reflection. */
    static final int PATH = 32;

    private long spent;
    private boolean isRenewed;

    /** Forgets what has been spent, the first time only. */
    public void renewOnce() {
        if (!isRenewed) spent = 0;
        isRenewed = true;
    }

    public boolean isSpent() {
        return spent > Limits.WORK;
    }

    void spend(long steps) {
        spent += steps;
        if (isSpent()) {
            throw Refusal.ofLength(
                    "a kernel that takes more than " + Limits.WORK + " steps to translate",
                    "Keep the data in primitive arrays rather than in objects, or split the kernel.");
        }
    }
}
