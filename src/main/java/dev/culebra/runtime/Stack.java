package dev.culebra.runtime;

import dev.culebra.runtime.Pages.Protection;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * A stack that native code borrows for one call, so that it can be left and resumed, and so that it knows its limit.
 *
 * <pre>
 * | guard page | spare, for signal handlers | the stack, growing down | frame |
 *                                           ^ limit                   ^ frameAddress
 * </pre>
 *
 * <p>There are as many stacks as calls have ever been under way at once. A borrower must not block, so virtual threads
 * need no more of them than they have carriers. Borrowing is one compare-and-set on the stack that the thread had last.
 */
@SuppressWarnings("restricted") // Native access is this package's job.
public final class Stack {
    public static final int FRAME_BYTES = 32 << 10;

    private static final int STACK_BYTES = 8 << 20;
    private static final int SPARE_BYTES = 128 << 10;
    private static final int BYTES = Pages.SIZE + SPARE_BYTES + STACK_BYTES + FRAME_BYTES;

    /** The flag lies in the middle of an array, so that it has a cache line to itself. */
    private static final int BORROWED = 16;

    /** By the low bits of a thread's id. Only a hint, so races do no harm. */
    private static final @Nullable Stack[] LAST_USED = new Stack[256];

    private static volatile Stack[] all = {};

    private final AtomicIntegerArray flags = new AtomicIntegerArray(2 * BORROWED);
    private final long bottom;
    private final LongBuffer frame;

    private Stack() {
        bottom = Pages.map(BYTES);
        try {
            Pages.protect(bottom, Pages.SIZE, Protection.NONE);
        } catch (NativeFailure e) {
            Pages.unmap(bottom, BYTES);
            throw e;
        }
        frame = MemorySegment.ofAddress(frameAddress())
                .reinterpret(FRAME_BYTES)
                .asByteBuffer()
                .order(ByteOrder.nativeOrder())
                .asLongBuffer();
    }

    /** Gives null if all are in use and the operating system refuses another. */
    public static @Nullable Stack borrow() {
        int hint = (int) Thread.currentThread().threadId() & (LAST_USED.length - 1);
        Stack last = LAST_USED[hint];
        return last != null && last.tryBorrow() ? last : borrowAnother(hint);
    }

    private static @Nullable Stack borrowAnother(int hint) {
        for (Stack stack : all) {
            if (stack.flags.get(BORROWED) == 0 && stack.tryBorrow()) return LAST_USED[hint] = stack;
        }
        try {
            Stack fresh = new Stack();
            fresh.tryBorrow();
            add(fresh);
            return LAST_USED[hint] = fresh;
        } catch (NativeFailure e) {
            return null;
        }
    }

    private static synchronized void add(Stack stack) {
        Stack[] grown = Arrays.copyOf(all, all.length + 1);
        grown[all.length] = stack;
        all = grown;
    }

    private boolean tryBorrow() {
        return flags.compareAndSet(BORROWED, 0, 1);
    }

    public void giveBack() {
        flags.lazySet(BORROWED, 0);
    }

    /** Frees the memory that a deep recursion touched. */
    public void trim() {
        Pages.discard(bottom, frameAddress() - bottom);
    }

    /** The words above the stack. */
    public LongBuffer frame() {
        return frame;
    }

    public long frameAddress() {
        return bottom + BYTES - FRAME_BYTES;
    }

    /** The lowest address that compiled code may use. */
    public long limit() {
        return bottom + Pages.SIZE + SPARE_BYTES;
    }

    /** How many stacks there are. */
    public static int count() {
        return all.length;
    }
}
