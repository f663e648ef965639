package dev.culebra.endtoend;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Memory between two pages that cannot be touched, so that an access one byte outside it ends the JVM. */
public final class GuardedMemory implements AutoCloseable {
    private static final int PAGE = 4096;
    private static final int USABLE = 2 * PAGE;
    private static final int NO_ACCESS = 0;
    private static final int READ_WRITE = 3;
    private static final MethodHandle MPROTECT = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().find("mprotect").orElseThrow(),
                    FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));

    private final Arena arena = Arena.ofConfined();
    private final MemorySegment pages = arena.allocate(USABLE + 2 * PAGE, PAGE);

    public GuardedMemory() {
        protectGuards(NO_ACCESS);
    }

    /** A segment that ends at the upper guard, or begins at the lower. */
    public MemorySegment segment(long bytes, boolean atEnd) {
        return pages.asSlice(atEnd ? PAGE + USABLE - bytes : PAGE, bytes);
    }

    private void protectGuards(int protection) {
        int status;
        try {
            status = (int) MPROTECT.invokeExact(pages, (long) PAGE, protection)
                    | (int) MPROTECT.invokeExact(pages.asSlice(PAGE + USABLE), (long) PAGE, protection);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
        if (status != 0) throw new AssertionError("mprotect failed");
    }

    @Override
    public void close() {
        protectGuards(READ_WRITE);
        arena.close();
    }
}
