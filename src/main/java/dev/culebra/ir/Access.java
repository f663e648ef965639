package dev.culebra.ir;

/** A load or store touches an element at {@code memory + index * scale + displacement}; the scale is 1, 2, 4 or 8. */
public record Access(Element element, Region region, int scale, int displacement) {
    /** Gives the access to an element of an array, whose index counts elements. */
    public static Access indexed(Element element, Region region) {
        return new Access(element, region, element.bytes, 0);
    }

    public Access plus(int bytes) {
        return new Access(element, region, scale, displacement + bytes);
    }

    /** Compares as {@code equals} does, whose first call costs a cold JVM milliseconds. */
    public boolean sameAs(Access other) {
        return element == other.element
                && region == other.region
                && scale == other.scale
                && displacement == other.displacement;
    }
}
