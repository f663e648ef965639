package dev.culebra.translate.state;

import dev.culebra.binding.AccessPath;
import dev.culebra.classfile.Snippets;
import dev.culebra.ir.Value;
import dev.culebra.staging.StagedSet;
import java.nio.Buffer;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the walker knows of a reference. Native code holds none, so each is one of these. They compare by identity. */
public sealed interface Ref {
    Ref NULL = new Null();

    /** The null reference. */
    final class Null implements Ref {
        private Null() {}
    }

    /** An object from outside, which Java finds by a path before each call. */
    public final class Bound implements Ref {
        /** A constant has no path until Java needs to read it: see {@link PathTable#pathOf}. */
        @Nullable
        AccessPath path;

        /** What the path gives in the call being translated, or {@link AccessPath#UNKNOWN}. */
        public final @Nullable Object sample;
        /** This is set for a constant that {@code Jit.constant} reaches, whose elements count as constants too. */
        public final boolean isHinted;

        /** The sample's class, or without a sample the declared one. */
        public Class<?> type;
        /** This is what the object became when its class, or its being null, was first assumed. */
        public @Nullable Ref examined;

        Bound(@Nullable AccessPath path, @Nullable Object sample, Class<?> declared, boolean isHinted) {
            this.path = path;
            this.sample = sample;
            this.isHinted = isHinted;
            type = sample == null || sample == AccessPath.UNKNOWN ? declared : sample.getClass();
        }

        public boolean isConstant() {
            return path == null || path.source == AccessPath.Source.CONSTANT;
        }
    }

    /** An object or array made in the kernel. It exists only as its fields or elements, which the {@link VirtualHeap} has. */
    public final class Virtual implements Ref {
        /** How far {@code ==} can be trusted after objects were merged into one; worst last. */
        public enum Identity {
            EXACT,
            MAY_BE_ANOTHER,
            MAY_BE_BOUND
        }

        /** Younger objects have higher ids. */
        public final int id;

        public final Class<?> type;
        /**
         * Only objects of one shape can be merged. It is the type, or a lambda's {@link Lambdas.LambdaShape}, a string's
         * concatenation, or the segment of a slice.
         */
        public final Object shape;
        /** Where it was made: see {@link InlinedCall#site}. */
        public final long site;

        public final boolean isImmutable;
        public final Identity identity;

        public Virtual(int id, Class<?> type, Object shape, long site, boolean isImmutable, Identity identity) {
            this.id = id;
            this.type = type;
            this.shape = shape;
            this.site = site;
            this.isImmutable = isImmutable;
            this.identity = identity;
        }
    }

    /** An array on the heap, known only by its slot: a fetched row, a fresh array, or one of several. */
    public final class Row implements Ref {
        public final Class<?> type;
        public final Value slot;
        public final boolean mayBeNull;
        /** This is set if the array is sure to be one that Java made for the kernel. */
        public final boolean isFresh;

        public Row(Class<?> type, Value slot, boolean mayBeNull) {
            this(type, slot, mayBeNull, false);
        }

        public Row(Class<?> type, Value slot, boolean mayBeNull, boolean isFresh) {
            this.type = type;
            this.slot = slot;
            this.mayBeNull = mayBeNull;
            this.isFresh = isFresh;
        }
    }

    /** The result of {@code toCharArray}, for as long as it is only read: the string's own characters. */
    public final class Chars implements Ref {
        /** This is bound or staged. */
        public final Ref string;

        public Chars(Ref string) {
            this.string = string;
        }
    }

    /**
     * A nested array that the kernel made, or a row of one at any depth. All the elements are in one flat array.
     *
     * <p>For {@code new int[2][3]}, the whole has depth 0 and position 0, and its rows have depth 1 and positions 0 and 1.
     */
    public final class Grid implements Ref {
        public final Class<?> type;

        /** This is a {@link Local} or a fresh {@link Row}. */
        public final Ref flat;

        /** These are the lengths that the whole was made with, outermost first. */
        public final List<Value> lengths;

        public final int depth;

        /** This is its place among all the arrays at its depth. */
        public final Value position;

        /** Where it was made: see {@link InlinedCall#site}. */
        public final long site;

        public Grid(Class<?> type, Ref flat, List<Value> lengths, int depth, Value position, long site) {
            this.type = type;
            this.flat = flat;
            this.lengths = lengths;
            this.depth = depth;
            this.position = position;
            this.site = site;
        }
    }

    /** An object that is not null, whose fields or elements Java has copied into columns: see {@link StagedValues}. */
    final class Staged implements Ref {
        public final StagedSet set;

        /** The index of its class among the set's variants. */
        public final int tag;

        public final Class<?> type;
        public final Value position;

        /** Some object of its class from the call being translated. */
        public final Object sample;

        public Staged(StagedSet set, int tag, Value position, Object sample) {
            this.set = set;
            this.tag = tag;
            this.position = position;
            this.sample = sample;
            type = sample.getClass();
        }
    }

    /** A primitive array on the native stack, or a constant table. */
    public final class Local implements Ref {
        /** A constant table has this age. */
        public static final int TABLE = -1;

        public final Class<?> type;
        public final Value address;
        public final Value length;
        /**
         * This counts as {@link Virtual#id} does. For a reference that stands for several arrays, it is the highest.
         */
        public final int age;

        public Local(Class<?> type, Value address, Value length, int age) {
            this.type = type;
            this.address = address;
            this.length = length;
            this.age = age;
        }
    }

    /** Option k where the selector is k. An instruction that must know which is walked once for each. */
    public final class Choice implements Ref {
        public final Value selector;
        public final Ref[] options;

        public Choice(Value selector, Ref[] options) {
            this.selector = selector;
            this.options = options;
        }
    }

    /** Gives the class of anything but null or a choice. */
    static Class<?> classOf(Ref ref) {
        if (ref instanceof Bound bound) return bound.type;
        if (ref instanceof Virtual virtual) return virtual.type;
        if (ref instanceof Chars) return char[].class;
        if (ref instanceof Grid grid) return grid.type;
        if (ref instanceof Staged staged) return staged.type;
        return ref instanceof Row row ? row.type : ((Local) ref).type;
    }

    /** Tells whether the reference stands for a list's iterator, which holds the list and then the next index. */
    static boolean isListIterator(Ref ref) {
        return ref instanceof Virtual object
                && Snippets.class.isAssignableFrom(object.type)
                && Iterator.class.isAssignableFrom(object.type);
    }

    /** Tells whether the reference stands for a stream that the kernel has made. Its class is only the interface. */
    static boolean isStream(Ref ref) {
        return ref instanceof Virtual object && object.type.isInterface();
    }

    /** Tells whether the reference stands for a buffer that the kernel has made: see {@link BufferPart}. */
    static boolean isMadeBuffer(Ref ref) {
        return ref instanceof Virtual object && Buffer.class.isAssignableFrom(object.type);
    }

    /** Tells whether the reference is a slice that the kernel made of a segment. It holds its offset and size. */
    static boolean isSegmentSlice(Ref ref) {
        return ref instanceof Virtual object && object.shape instanceof Bound;
    }

    /** Tells whether the reference is a new {@code boolean[]} that is held as bytes, unlike one from outside. */
    static boolean isDisguised(Ref ref) {
        return ref instanceof Row array && array.isFresh && array.type == boolean[].class;
    }
}
