package dev.culebra.staging;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * References that are staged together, such as the elements of a list, or the markets of those elements. Each has a
 * <em>position</em>, at which every column of the set has its value. One object may be at several positions.
 */
public final class StagedSet {
    /**
     * What the references are assumed to be. A reference's <em>tag</em> is the index of its class, or the ordinal of
     * its enum constant. The tag after those stands for null.
     */
    public record Variants(List<Class<?>> classes, @Nullable Class<?> enumType, boolean hasNull) {
        static final Variants ANY = new Variants(List.of(), null, false);

        public int nullTag() {
            return enumType == null ? classes.size() : enumType.getEnumConstants().length;
        }

        public int count() {
            return nullTag() + (hasNull ? 1 : 0);
        }
    }

    /** A field of the objects with one tag. A primitive one has a column, and any other has a set with the same positions. */
    static final class Attribute {
        final StagedSet owner;
        final int tag;
        final Object key;
        final MethodHandle getter;

        /** These are the numbers of the outsiders that the getter takes after the object. */
        int[] operands = {};

        @Nullable
        Column column;

        @Nullable
        MethodHandle setter;

        @Nullable
        StagedSet values;

        Attribute(StagedSet owner, int tag, Object key, MethodHandle getter) {
            this.owner = owner;
            this.tag = tag;
            this.key = key;
            this.getter = getter;
        }
    }

    /**
     * The elements of the arrays, lists or strings in a set, end to end. Primitives go into a column, and references
     * into another set. Neither is there if only the lengths are used.
     */
    public static final class Contents {
        /** In place of a width, this says that the lengths differ, so that a column has where each starts. */
        public static final int RAGGED = -1;

        /** In place of a width, this says that all have the one length that each call gives. */
        public static final int GIVEN = -2;

        final StagedSet owner;

        /** The class of the arrays, lists or strings. */
        public final Class<?> type;

        /** The length of each, or {@link #RAGGED} or {@link #GIVEN}. */
        public final int width;

        public @Nullable Column starts;
        public @Nullable Column primitives;
        public @Nullable StagedSet references;

        /** If the rows are transposed, this has one number: how far apart the elements of a row are. */
        public @Nullable Column stride;

        /** This copies rows of primitives, once the plan is sealed. */
        @Nullable
        RowCopier copier;

        /** If the kernel rearranges the references, this has the position of the one that is now in each place. */
        public @Nullable Column order;

        Contents(StagedSet owner, Class<?> type, int width) {
            this.owner = owner;
            this.type = type;
            this.width = width;
        }

        /** Gives the {@link StagedSet#source} from which the containers are reached. */
        public int source() {
            return owner.source;
        }

        boolean isWritten() {
            return order != null || (primitives != null && primitives.isWritten);
        }
    }

    public final int number;
    public final Variants variants;

    /** The number of the set of containers from which this one is reached. That set is its own source. */
    public final int source;

    /** This is null if the references are the elements of something, or the containers of a source. */
    final @Nullable Attribute parent;

    final List<Attribute> attributes = new ArrayList<>();
    final List<Contents> contents = new ArrayList<>();

    /** This column is there if the references have more than one variant. */
    public @Nullable Column tags;

    /** This column has a number that is the same at two positions just if the object is. */
    @Nullable
    Column identities;

    /** A source has so many of a call's containers, from this one on. */
    int firstContainer = -1;

    int containerCount;

    /** This is set if Java needs the references themselves after it has read their fields. */
    boolean keepsObjects;

    StagedSet(int number, int source, Variants variants, @Nullable Attribute parent) {
        this.number = number;
        this.source = source;
        this.variants = variants;
        this.parent = parent;
        keepsObjects = parent == null;
    }

    public int attributeCount() {
        return attributes.size();
    }

    boolean isSource() {
        return source == number;
    }

    boolean writesFields() {
        for (Attribute attribute : attributes) if (attribute.setter != null) return true;
        return false;
    }

    @Nullable
    Attribute attribute(int tag, Object key) {
        for (Attribute attribute : attributes) if (attribute.tag == tag && attribute.key.equals(key)) return attribute;
        return null;
    }

    /** Gives the column of a field of the objects with this tag, if it has been added. */
    public @Nullable Column columnOf(int tag, Object key) {
        Attribute attribute = attribute(tag, key);
        return attribute == null ? null : attribute.column;
    }

    /** Gives the set of the values of a field of the objects with this tag, if it has been added. */
    public @Nullable StagedSet valuesOf(int tag, Object key) {
        Attribute attribute = attribute(tag, key);
        return attribute == null ? null : attribute.values;
    }

    /** Gives the contents of the objects of this class, if they have been added. */
    public @Nullable Contents contentsOf(Class<?> type) {
        for (Contents each : contents) if (each.type == type) return each;
        return null;
    }
}
