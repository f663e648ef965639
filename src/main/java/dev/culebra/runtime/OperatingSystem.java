package dev.culebra.runtime;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the library asks of the operating system. No page is ever both writable and executable. */
interface OperatingSystem {
    /** This is the implementation for this machine. It may be used only once {@link Cpu#host} has found a back end. */
    OperatingSystem HOST = Windows.IS_HOST ? new Windows() : new Linux();

    enum Protection {
        NONE,
        READ_WRITE,
        READ_EXECUTE
    }

    /**
     * A run of pages that the system treats alike.
     *
     * @param isAccessible false for pages that are only reserved
     * @param isShared whether writes reach the file or other processes
     * @param device with {@code inode}, this names the file behind the pages; both are 0 if there is none
     * @param origin the address at which the file's first byte would lie, or unless the system {@link
     *     #tellsFileOffsets}, the address at which this view of the file begins
     */
    record Mapping(long start, long end, boolean isAccessible, boolean isShared, long device, long inode, long origin) {
        /** This stands in place of the inode of a file that the system would not name. */
        static final long UNKNOWN_FILE = -1;

        boolean isFile() {
            return inode != 0;
        }

        boolean mayHaveSameFile(Mapping other) {
            return inode == UNKNOWN_FILE
                    || other.inode == UNKNOWN_FILE
                    || (device == other.device && inode == other.inode);
        }
    }

    /** Tells whether this JVM runs on the system that this object speaks to. */
    boolean isRunning();

    /** Gives the file name of the JVM's own library. */
    String jvmLibrary();

    int pageBytes();

    /** Gives the size of the stack that the calling thread runs on, or 0 if that is unknown. It may be slow. */
    long threadStackBytes();

    /**
     * Reserves readable and writable pages, which take memory only once they are touched, and gives their address.
     *
     * @throws NativeFailure if the system refuses
     */
    long map(long bytes);

    /**
     * Changes what may be done with some pages. Code in them is ready to run once they are executable.
     *
     * @throws NativeFailure if the system refuses
     */
    void protect(long address, long bytes, Protection protection);

    /** Gives the memory behind some pages back, and keeps their addresses. */
    void discard(long address, long bytes);

    /** Frees the whole of what one call of {@link #map} gave. */
    void unmap(long address, long bytes);

    /**
     * Maps new pages for many small pieces of code.
     *
     * @throws NativeFailure if the system refuses
     */
    CodeArea mapCode(long bytes);

    /**
     * Lists the mappings that hold the addresses from {@code start} up to {@code end}, in order. The list stops at the
     * first address that has none.
     *
     * @throws NativeFailure if the system will not say
     */
    List<Mapping> mappings(long start, long end);

    /** Tells whether the system says which part of its file a mapping shows. */
    boolean tellsFileOffsets();

    /**
     * Tries to keep the C allocator from ever giving up the heap that starts with a mapping, so that no file can come to
     * lie there. Gives the whole of that heap, or null if the mapping is not known to be one.
     */
    @Nullable
    Mapping pinHeap(Mapping first);
}
