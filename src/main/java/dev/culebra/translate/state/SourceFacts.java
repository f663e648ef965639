package dev.culebra.translate.state;

import dev.culebra.staging.StagingArea.Misfit;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the walks have found out about staging one container from outside, or several that a variable chooses among. */
public final class SourceFacts {
    /** The kernel uses its elements in a way that staging does not cover, so any other way is better. */
    public boolean isAwkward;

    /** This says why its data in the sample call could not be staged. */
    public @Nullable Misfit misfit;

    /** Some use has been staged, so all the others should be. */
    public boolean isStaged;

    /** Its indices do not all follow one loop's counter, so that all the elements are needed at once. */
    public boolean isWhole;

    /** It is too large to stage whole, so that even a loop which passes over it many times must go by strips. */
    public boolean needsStrips;

    /** It is a list that the kernel appends to and reads, so the appends cannot wait in a log. */
    public boolean isRead;

    /** If it is a list that Java makes beforehand for the kernel, this is the site of the {@code new}. */
    public long premadeAt;

    /** The fields that are written, the classes of the arrays that are, and {@code Object[]} if elements are rearranged. */
    public final Set<Object> written = new HashSet<>();

    /** The classes of the rows that are copied column by column, if they have one width and are only read. */
    final Set<Class<?>> transposed = new HashSet<>();
}
