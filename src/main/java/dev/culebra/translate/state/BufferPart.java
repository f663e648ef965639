package dev.culebra.translate.state;

/**
 * What a virtual object holds that stands for a buffer the kernel has made, in this order. Its class is the public one, such
 * as {@code FloatBuffer}.
 */
public enum BufferPart {
    /** The array, or the buffer from outside, whose memory it shows. */
    MEMORY,
    /** Where it starts, in that memory's elements. */
    START,
    CAPACITY,
    LIMIT,
    POSITION,
    /** This is 1 or 0, as is the next. */
    IS_BIG_ENDIAN,
    /** It is a duplicate of a buffer from outside, and still has the mark that nothing can read. */
    MAY_HAVE_MARK
}
