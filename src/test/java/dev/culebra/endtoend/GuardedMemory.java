package dev.culebra.endtoend;

import dev.culebra.runtime.Pages;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Memory between two pages that cannot be touched, so that an access one byte outside it ends the JVM. */
public final class GuardedMemory implements AutoCloseable {
    private static final int PAGE = 4096;
    private static final int USABLE = 2 * PAGE;

    private final Arena arena = Arena.ofConfined();
    private final MemorySegment pages = arena.allocate(USABLE + 2 * PAGE, PAGE);

    public GuardedMemory() {
        openGuards(false);
    }

    /** A segment that ends at the upper guard, or begins at the lower. */
    public MemorySegment segment(long bytes, boolean atEnd) {
        return pages.asSlice(atEnd ? PAGE + USABLE - bytes : PAGE, bytes);
    }

    private void openGuards(boolean isOpen) {
        Pages.allow(pages.address(), PAGE, isOpen);
        Pages.allow(pages.address() + PAGE + USABLE, PAGE, isOpen);
    }

    @Override
    public void close() {
        openGuards(true);
        arena.close();
    }
}
