package dev.culebra.programs;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

/** An object whose methods only Java can run. They record what they see, and change what a kernel may have cached. */
public final class Outside {
    public final List<Object> journal = new ArrayList<>();
    public final StringBuilder text = new StringBuilder();
    public final BitSet bits = BitSet.valueOf(new long[] {0x5a5a_0ff0_1234_5678L, 7});
    public final SplittableRandom random = new SplittableRandom(1);
    public volatile int signal;
    public Object kept;

    public synchronized void note(Object object) {
        journal.add(object);
    }

    public synchronized int draw() {
        return random.nextInt();
    }

    /** In the middle of an expression, it leaves operands waiting on the stack. */
    public synchronized int pass(int x) {
        journal.add(x);
        return x ^ journal.size();
    }

    public synchronized int check(int x) {
        if ((pass(x) & 7) == 0) throw new IllegalStateException("rejected " + x);
        return x;
    }

    /** It sees the kernel's stores so far, and the kernel must see its store. */
    public synchronized void bump(int[] array, int index) {
        journal.add(array[index]++);
    }

    public synchronized void bump(Made.Cell cell) {
        journal.add(cell.value++);
    }

    public synchronized void bump(Fixtures.State state) {
        journal.add(state.count++);
        state.inner.enabled ^= true;
    }

    /** The kernel may have bound the old array, or have assumed that a field is null. */
    public synchronized void relink(Fixtures.State state, int[] values) {
        state.inner.values = values;
        state.missing = state.missing == null ? state.inner : null;
    }

    /** It changes an object that escaped earlier, and that the kernel may still use. */
    public synchronized void bumpKept() {
        if (kept instanceof Made.Cell cell) cell.value++;
        if (kept instanceof int[] array) array[0]++;
    }

    public synchronized int callBack(IntUnaryOperator function, int x) {
        return function.applyAsInt(pass(x));
    }

    /** This one can be compiled, so the kernel's lambda lives across a call out. */
    public int around(IntUnaryOperator function, int x, boolean callsOut) {
        int once = function.applyAsInt(x);
        return function.applyAsInt(callsOut ? pass(once) : once);
    }
}
