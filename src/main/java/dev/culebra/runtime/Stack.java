package dev.culebra.runtime;

import dev.culebra.runtime.OperatingSystem.Protection;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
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
 * <p>A limited number of platform threads own a stack each while they live, and borrow it without any atomic
 * instruction. Other threads share as many as they have ever used at once. A borrower must not block, so virtual
 * threads need no more than they have carriers.
 */
@SuppressWarnings("restricted") // Native access is this package's job.
public final class Stack {
    private static final int PAGE_BYTES = OperatingSystem.HOST.pageBytes();
    public static final int FRAME_BYTES = 32 << 10;

    private static final int STACK_BYTES = 8 << 20;
    private static final int SPARE_BYTES = 128 << 10;
    private static final int BYTES = PAGE_BYTES + SPARE_BYTES + STACK_BYTES + FRAME_BYTES;

    /** A shared stack's flag lies in the middle of an array, so that it has a cache line to itself. */
    private static final int BORROWED = 16;

    /** By the low bits of a thread's id. A stale entry only sends a thread the slow way. */
    private static final @Nullable Stack[] OWNED = new Stack[256];

    private static volatile Stack[] shared = {};
    private static int count;

    private final AtomicIntegerArray flags = new AtomicIntegerArray(2 * BORROWED);
    private final long bottom;
    private final LongBuffer frame;

    /** No thread has the id 0, and ids are not used twice. Written under the class's lock. */
    private long ownerId;

    private @Nullable WeakReference<Thread> owner;

    private Stack() {
        bottom = OperatingSystem.HOST.map(BYTES);
        try {
            OperatingSystem.HOST.protect(bottom, PAGE_BYTES, Protection.NONE);
        } catch (NativeFailure e) {
            OperatingSystem.HOST.unmap(bottom, BYTES);
            throw e;
        }
        frame = MemorySegment.ofAddress(frameAddress())
                .reinterpret(FRAME_BYTES)
                .asByteBuffer()
                .order(ByteOrder.nativeOrder())
                .asLongBuffer();
    }

    /** Gives null if all are in use and the operating system refuses another. A thread borrows one at a time. */
    public static @Nullable Stack borrow() {
        long id = Thread.currentThread().threadId();
        int place = (int) id & (OWNED.length - 1);
        Stack stack = OWNED[place];
        return stack != null && stack.ownerId == id ? stack : borrowAnother(place);
    }

    private static @Nullable Stack borrowAnother(int place) {
        Thread thread = Thread.currentThread();
        try {
            Stack stack = thread.isVirtual() || !isVacant(place) ? null : claim(place, thread);
            if (stack == null) stack = takeShared(place);
            return stack != null ? stack : addShared(place);
        } catch (NativeFailure e) {
            return null;
        }
    }

    private static @Nullable Stack takeShared(int place) {
        Stack[] all = shared;
        for (int k = 0; k < all.length; k++) {
            // Starting at different places keeps threads off each other's cache lines.
            Stack stack = all[(place + k) % all.length];
            if (stack.flags.get(BORROWED) == 0 && stack.flags.compareAndSet(BORROWED, 0, 1)) return stack;
        }
        return null;
    }

    private static boolean isVacant(int place) {
        Stack stack = OWNED[place];
        return stack == null || stack.isAbandoned();
    }

    private boolean isAbandoned() {
        Thread thread = owner == null ? null : owner.get();
        return thread == null || !thread.isAlive();
    }

    /** Makes a platform thread an owner: of a dead thread's stack if there is one. */
    private static synchronized @Nullable Stack claim(int place, Thread thread) {
        if (!isVacant(place)) return null;
        Stack stack = OWNED[place];
        for (int k = 0; stack == null && k < OWNED.length; k++) {
            Stack other = OWNED[k];
            if (other == null || !other.isAbandoned()) continue;
            stack = other;
            OWNED[k] = null;
        }
        if (stack == null) stack = create();
        stack.owner = new WeakReference<>(thread);
        stack.ownerId = thread.threadId();
        OWNED[place] = stack;
        return stack;
    }

    private static synchronized Stack addShared(int place) {
        // Any number of virtual threads may have queued for the lock, and each must not make a stack.
        Stack returned = takeShared(place);
        if (returned != null) return returned;
        Stack stack = create();
        stack.flags.set(BORROWED, 1);
        Stack[] grown = Arrays.copyOf(shared, shared.length + 1);
        grown[shared.length] = stack;
        shared = grown;
        return stack;
    }

    private static synchronized Stack create() {
        Stack stack = new Stack();
        count++;
        return stack;
    }

    public void giveBack() {
        if (ownerId == 0) flags.lazySet(BORROWED, 0);
    }

    /** Frees the memory that a deep recursion touched. */
    public void trim() {
        OperatingSystem.HOST.discard(bottom, frameAddress() - bottom);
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
        return bottom + PAGE_BYTES + SPARE_BYTES;
    }

    /** How many stacks there are. */
    public static synchronized int count() {
        return count;
    }
}
