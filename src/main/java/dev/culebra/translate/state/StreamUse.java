package dev.culebra.translate.state;

import dev.culebra.ir.Value;

/** What has become of a stream that the kernel has made. Its virtual object holds its flow, and then the ordinal of this. */
public enum StreamUse {
    FRESH,
    /** A stage is being added to it. An exit meanwhile goes back to that call, which needs the stream fresh. */
    BEING_USED,
    USED,
    /** It was given to {@code skip}, which uses a stream up unless it has nothing to skip, or to a flatMap. */
    UNSURE;

    /** Tells whether a stream with these contents is sure to be in this state. */
    public boolean holdsFor(Object[] stream) {
        return ((Value) stream[1]).isConstant(ordinal());
    }
}
