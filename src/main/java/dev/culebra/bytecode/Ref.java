package dev.culebra.bytecode;

import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** What the walker knows of a reference. Native code holds none, so each is one of these. They compare by identity. */
sealed interface Ref {
    Ref NULL = new Null();

    /** The null reference. */
    final class Null implements Ref {
        private Null() {}
    }

    /** An object from outside, which Java finds by a path before each call. */
    final class Bound implements Ref {
        /** A constant has none until Java needs to read it: see {@link Paths#pathOf}. */
        @Nullable
        Path path;

        /** What the path gives in the call being translated, or {@link Translator#UNKNOWN}. */
        final @Nullable Object sample;
        /** It is a constant that {@code Jit.constant} reaches, so its elements count as constants too. */
        final boolean isHinted;

        /** The sample's class, or without a sample the declared one. */
        Class<?> type;
        /** What it became when it was first looked at, with the assumption that this took. */
        @Nullable
        Ref examined;

        Bound(@Nullable Path path, @Nullable Object sample, Class<?> declared, boolean isHinted) {
            this.path = path;
            this.sample = sample;
            this.isHinted = isHinted;
            type = sample == null || sample == Translator.UNKNOWN ? declared : sample.getClass();
        }

        boolean isConstant() {
            return path == null || path.source == Path.Source.CONSTANT;
        }
    }

    /** An object or array made in the kernel. It exists only as its fields or elements, which the {@link Heap} has. */
    final class Virtual implements Ref {
        /** How far {@code ==} can be trusted after objects were merged into one; worst last. */
        enum Identity {
            EXACT,
            MAY_BE_ANOTHER,
            MAY_BE_BOUND
        }

        /** Younger objects have higher ids. */
        final int id;

        final Class<?> type;
        /** The type again, or for a lambda its {@link Lambdas.Shape}, for a string the concatenation, and for a
         * slice the bound segment that it is part of. */
        final Object shape;
        /** Where it was made: see {@link Activation#site}. */
        final long site;

        final boolean isImmutable;
        final Identity identity;

        Virtual(int id, Class<?> type, Object shape, long site, boolean isImmutable, Identity identity) {
            this.id = id;
            this.type = type;
            this.shape = shape;
            this.site = site;
            this.isImmutable = isImmutable;
            this.identity = identity;
        }
    }

    /** An array on the heap, known only by its slot: a fetched row, a fresh array, or one of several. */
    final class Row implements Ref {
        final Class<?> type;
        final Value slot;
        final boolean mayBeNull;
        /** It is sure to be one of the {@link FreshArrays}. */
        final boolean isFresh;

        Row(Class<?> type, Value slot, boolean mayBeNull) {
            this(type, slot, mayBeNull, false);
        }

        Row(Class<?> type, Value slot, boolean mayBeNull, boolean isFresh) {
            this.type = type;
            this.slot = slot;
            this.mayBeNull = mayBeNull;
            this.isFresh = isFresh;
        }
    }

    /** A read-only array that is part of a copy in a slot: see {@link Matrices}. */
    final class Slice implements Ref {
        final Class<?> type;
        /** What was copied. */
        final Bound source;

        final Value slot;
        final Value start;
        final Value length;

        Slice(Class<?> type, Bound source, Value slot, Value start, Value length) {
            this.type = type;
            this.source = source;
            this.slot = slot;
            this.start = start;
            this.length = length;
        }
    }

    /** A primitive array on the native stack, or a constant table. */
    final class Local implements Ref {
        /** The age of a table. */
        static final int TABLE = -1;

        final Class<?> type;
        final Value address;
        final Value length;
        /** Counts like {@link Virtual#id}; the highest, if it stands for several arrays. */
        final int age;

        Local(Class<?> type, Value address, Value length, int age) {
            this.type = type;
            this.address = address;
            this.length = length;
            this.age = age;
        }
    }

    /** Option k where the selector is k. An instruction that must know which is walked once for each. */
    final class Choice implements Ref {
        final Value selector;
        final Ref[] options;

        Choice(Value selector, Ref[] options) {
            this.selector = selector;
            this.options = options;
        }
    }

    /** The class of anything but null or a choice. */
    static Class<?> classOf(Ref ref) {
        if (ref instanceof Bound bound) return bound.type;
        if (ref instanceof Virtual virtual) return virtual.type;
        if (ref instanceof Slice slice) return slice.type;
        return ref instanceof Row row ? row.type : ((Local) ref).type;
    }
}
