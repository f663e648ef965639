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
    public static final int FRAME_BYTES = 32 << 10;

    /** What a stack has room for at first. It grows for a recursion that could go deeper in Java. */
    private static final int STACK_BYTES = 8 << 20;

    private static final int SPARE_BYTES = 128 << 10;
    private static final OperatingSystem OS = OperatingSystem.HOST;
    private static final long MAX_HEAP = Math.min(Runtime.getRuntime().maxMemory(), 1L << 40);
    /** A level of recursion takes Java at least this much of its thread's stack. */
    private static final int JAVA_FRAME_BYTES = 16;

    /** A shared stack's flag lies in the middle of an array, so that it has a cache line to itself. */
    private static final int BORROWED = 16;

    /** By the low bits of a thread's id. A stale entry only sends a thread the slow way. */
    private static final @Nullable Stack[] OWNED = new Stack[256];

    private static volatile Stack[] shared = {};
    private static int count;

    private final AtomicIntegerArray flags = new AtomicIntegerArray(2 * BORROWED);
    // Only the borrower touches these three.
    private long bottom;
    private long depth;
    private LongBuffer frame;
    /** The size of the owner's own stack; 0 until a recursion has needed it, and in a shared stack. */
    private long ownersBytes;

    /** No thread has the id 0, and ids are not used twice. Written under the class's lock. */
    private long ownerId;

    private @Nullable WeakReference<Thread> owner;

    private Stack() {
        bottom = map(STACK_BYTES);
        depth = STACK_BYTES;
        frame = frameAt(frameAddress());
    }

    private static long bytesFor(long depth) {
        return OS.pageBytes() + SPARE_BYTES + depth + FRAME_BYTES;
    }

    private static long map(long depth) {
        long bottom = OS.map(bytesFor(depth));
        try {
            OS.protect(bottom, OS.pageBytes(), Protection.NONE);
        } catch (NativeFailure e) {
            OS.unmap(bottom, bytesFor(depth));
            throw e;
        }
        return bottom;
    }

    private static LongBuffer frameAt(long address) {
        return MemorySegment.ofAddress(address)
                .reinterpret(FRAME_BYTES)
                .asByteBuffer()
                .order(ByteOrder.nativeOrder())
                .asLongBuffer();
    }

    /**
     * Borrows a stack that is deep enough for any recursion that this thread could finish in Java. A thread borrows one at
     * a time.
     *
     * @param bytesPerRecursion what one level takes in native code; 0 if the code does not recurse
     * @return null if the operating system refuses the memory
     */
    public static @Nullable Stack borrow(int bytesPerRecursion) {
        Stack stack = borrow();
        if (stack == null || bytesPerRecursion == 0 || stack.depthFor(bytesPerRecursion) <= stack.depth) return stack;
        try {
            stack.deepen(stack.depthFor(bytesPerRecursion));
            return stack;
        } catch (NativeFailure e) {
            stack.giveBack();
            return null;
        }
    }

    /** Java keeps a level's arrays on the heap, where native code has them in its frame, so the heap bounds those. */
    private long depthFor(int bytesPerRecursion) {
        if (bytesPerRecursion == 0) return STACK_BYTES;
        long threadBytes = ownersBytes;
        if (threadBytes == 0) threadBytes = ThreadStack.bytes();
        if (ownerId != 0) ownersBytes = threadBytes;
        long wanted = Math.min(threadBytes / JAVA_FRAME_BYTES * bytesPerRecursion, 8 * threadBytes + MAX_HEAP);
        return Math.max(STACK_BYTES, wanted & -STACK_BYTES);
    }

    private void deepen(long wanted) {
        long replacement = map(wanted);
        OS.unmap(bottom, bytesFor(depth));
        bottom = replacement;
        depth = wanted;
        frame = frameAt(frameAddress());
    }

    private static @Nullable Stack borrow() {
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
        stack.ownersBytes = 0;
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

    /** Frees the memory that a deep recursion touched: all of it after an overflow, and else what the stack grew by. */
    public void trim(boolean hasOverflowed) {
        long kept = hasOverflowed ? 0 : STACK_BYTES;
        if (depth > kept) OS.discard(bottom, frameAddress() - kept - bottom);
    }

    /** The words above the stack. */
    public LongBuffer frame() {
        return frame;
    }

    /** Gives some bytes of the stack itself, and throws for any others. */
    public MemorySegment slice(long address, long bytes) {
        long lowest = frameAddress() - depth - SPARE_BYTES;
        return MemorySegment.ofAddress(lowest).reinterpret(depth + SPARE_BYTES).asSlice(address - lowest, bytes);
    }

    public long frameAddress() {
        return bottom + bytesFor(depth) - FRAME_BYTES;
    }

    /** The lowest address that compiled code may use. */
    public long limit(int bytesPerRecursion) {
        return frameAddress() - depthFor(bytesPerRecursion);
    }

    /** How many stacks there are. */
    public static synchronized int count() {
        return count;
    }
}
