package dev.culebra.runtime;

/**
 * Executable pages to which code can be added while other code in them runs. They are never writable at their own
 * address, nor at any other between writes. One thread at a time may call the methods.
 */
interface CodeArea {
    long address();

    /**
     * Puts code in place, ready to run. Bytes that have held other code must have been discarded since.
     *
     * @throws NativeFailure if the system refuses
     */
    void write(long offset, byte[] code);

    /** Gives the memory behind some whole pages back. Their contents are lost. */
    void discard(long offset, long bytes);

    void unmap();
}
