package dev.culebra.classfile;

import dev.culebra.ir.Access;
import dev.culebra.ir.Element;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Java's primitive types, their boxes, and how each looks in the IR. */
public final class Primitives {
    private static final Class<?>[] TYPES = {
        boolean.class, byte.class, short.class, char.class, int.class, long.class, float.class, double.class
    };
    private static final Class<?>[] BOXES = {
        Boolean.class, Byte.class, Short.class, Character.class, Integer.class, Long.class, Float.class, Double.class
    };
    private static final Element[] ELEMENTS = {
        Element.U8, Element.I8, Element.I16, Element.U16, Element.I32, Element.I64, Element.F32, Element.F64
    };
    private static final Region[] REGIONS = {
        Region.BOOLEANS,
        Region.BYTES,
        Region.SHORTS,
        Region.CHARS,
        Region.INTS,
        Region.LONGS,
        Region.FLOATS,
        Region.DOUBLES
    };
    public static final String DESCRIPTORS = "ZBSCIJFD";

    private Primitives() {}

    private static int indexOf(Class<?> type, Class<?>[] among) {
        for (int k = 0; k < among.length; k++) if (among[k] == type) return k;
        return -1;
    }

    public static Class<?> named(char descriptor) {
        return descriptor == 'V' ? void.class : TYPES[DESCRIPTORS.indexOf(descriptor)];
    }

    /** Gives the element type that the operand of {@code newarray} stands for. */
    public static Class<?> ofNewArray(int operand) {
        return named("ZCFDBSIJ".charAt(operand - org.objectweb.asm.Opcodes.T_BOOLEAN));
    }

    public static Class<?> boxed(Class<?> primitive) {
        return BOXES[indexOf(primitive, TYPES)];
    }

    /** Gives the primitive type that a box holds, or null for any other class. */
    public static @Nullable Class<?> unboxed(Class<?> box) {
        int index = indexOf(box, BOXES);
        return index < 0 ? null : TYPES[index];
    }

    /** Gives the IR's type for a primitive. As on the JVM's stack, all that are no wider than an int are an I32. */
    public static Type typeOf(Class<?> primitive) {
        return primitive == void.class ? Type.VOID : Type.of(elementOf(primitive).kind, 1);
    }

    /** Gives the widest Java type that a value of this type stands for. */
    public static Class<?> classOf(Type type) {
        return switch (type.kind) {
            case VOID -> void.class;
            case BOOL -> boolean.class;
            case I64 -> long.class;
            case F32 -> float.class;
            case F64 -> double.class;
            default -> int.class;
        };
    }

    public static Element elementOf(Class<?> primitive) {
        return ELEMENTS[indexOf(primitive, TYPES)];
    }

    /** Gives how an element of a Java array is reached. */
    public static Access accessOf(Class<?> primitive) {
        return Access.indexed(elementOf(primitive), REGIONS[indexOf(primitive, TYPES)]);
    }

    public static long bitsOf(@Nullable Object boxed) {
        if (boxed instanceof Double value) return Double.doubleToRawLongBits(value);
        if (boxed instanceof Float value) return Float.floatToRawIntBits(value);
        if (boxed instanceof Boolean value) return value ? 1 : 0;
        if (boxed instanceof Character value) return value;
        return ((Number) Objects.requireNonNull(boxed)).longValue();
    }

    public static Object box(Class<?> primitive, long bits) {
        if (primitive == int.class) return (int) bits;
        if (primitive == long.class) return bits;
        if (primitive == double.class) return Double.longBitsToDouble(bits);
        if (primitive == float.class) return Float.intBitsToFloat((int) bits);
        if (primitive == boolean.class) return (bits & 1) != 0;
        if (primitive == byte.class) return (byte) bits;
        if (primitive == short.class) return (short) bits;
        return (char) bits;
    }

    /** Tells whether the class is an array of primitives. */
    public static boolean isArray(Class<?> type) {
        return type.isArray() && type.getComponentType().isPrimitive();
    }

    /** Tells whether the class is an array of primitives, or an array of such arrays to any depth. */
    public static boolean isArrayAtAnyDepth(Class<?> type) {
        return type.isArray() && (type.getComponentType().isPrimitive() || isArrayAtAnyDepth(type.getComponentType()));
    }
}
