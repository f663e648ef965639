package dev.culebra.runtime;

import dev.culebra.runtime.OperatingSystem.Protection;

/** Lets the tests of other packages protect memory, on any system. */
public final class Pages {
    private Pages() {}

    /** Makes whole pages readable and writable, or neither. */
    public static void allow(long address, long bytes, boolean isAllowed) {
        OperatingSystem.HOST.protect(address, bytes, isAllowed ? Protection.READ_WRITE : Protection.NONE);
    }
}
