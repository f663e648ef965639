package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The handles that enter native code. Linking one takes milliseconds, so each takes the code's address as its first
 * argument and is shared by all functions of its shape.
 *
 * <p>The {@code call} methods serve code that is not hot yet, with as few shapes as can be, since a function may
 * ignore the arguments that it does not need. Hot code asks for a handle of its exact shape. Those are critical: they
 * cost a few cycles and can pass heap arrays, but no safepoint happens until they return, nor on the way back.
 */
@SuppressWarnings("restricted") // Native access is this package's job.
public final class Downcalls {
    /** How many arguments of each class System V passes in registers. */
    private static final int INTEGER_REGISTERS = 6;

    private static final int FLOAT_REGISTERS = 8;

    /** Cold calls pad their slots to a multiple of this. */
    private static final int SLOT_GROUP = 4;

    /** The JVM's limit on a method's arguments leaves room for 84 segments. */
    private static final int MAX_SLOTS = 80;

    private static final Map<MethodType, MethodHandle> LEAVES = new ConcurrentHashMap<>();
    private static final MethodHandle[] FRAMED = new MethodHandle[MAX_SLOTS + 1];
    private static final MethodHandle[] SPREAD = new MethodHandle[MAX_SLOTS + 1];

    private Downcalls() {}

    private static final class ToInteger {
        static final MethodHandle HANDLE = linkAllRegisters(JAVA_LONG);
    }

    private static final class ToFloat {
        static final MethodHandle HANDLE = linkAllRegisters(JAVA_DOUBLE);
    }

    /**
     * System V has a row of registers for each class of argument. Windows goes by position, and passes a variadic double
     * in the registers of both classes, so there the bits of any argument can go as one of those.
     */
    private static MethodHandle linkAllRegisters(MemoryLayout result) {
        MemoryLayout[] arguments = new MemoryLayout[INTEGER_REGISTERS + FLOAT_REGISTERS];
        Arrays.fill(arguments, JAVA_DOUBLE);
        if (Windows.IS_HOST) {
            return Linker.nativeLinker()
                    .downcallHandle(FunctionDescriptor.of(result, arguments), Linker.Option.firstVariadicArg(0));
        }
        Arrays.fill(arguments, 0, INTEGER_REGISTERS, JAVA_LONG);
        return Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(result, arguments));
    }

    /** Links what {@link #callFramed} will need for so many slots. That can block, which a stack's borrower must not. */
    public static void prepare(int slots) {
        int padded = emptySlots(slots).length;
        var _ = padded == SLOT_GROUP ? OneGroup.HANDLE : spread(padded);
    }

    /** Calls a function of integers. */
    static long call(MemorySegment code, long... arguments) {
        return callLeaf(code, arguments, 0, false);
    }

    /** Tells whether a function with so many parameters of each class can be called as a leaf. */
    public static boolean fitsRegisters(int integers, int floats) {
        return integers <= INTEGER_REGISTERS && floats <= FLOAT_REGISTERS;
    }

    /**
     * Calls a function whose parameters {@link #fitsRegisters fit the registers}, and gives its result's bits.
     *
     * @param arguments the bits of each argument, in order
     * @param floats bit k is set if argument k is a float or a double
     */
    public static long callLeaf(MemorySegment code, long[] arguments, int floats, boolean returnsFloat) {
        if (Windows.IS_HOST) return callByPosition(code, arguments, returnsFloat);
        long[] registers = new long[INTEGER_REGISTERS + FLOAT_REGISTERS];
        int nextInteger = 0;
        int nextFloat = INTEGER_REGISTERS;
        for (int k = 0; k < arguments.length; k++) {
            registers[(floats >> k & 1) != 0 ? nextFloat++ : nextInteger++] = arguments[k];
        }
        return callWithRegisters(code, registers, returnsFloat);
    }

    /** Takes the bits of each integer register, and then of each float register. */
    private static long callWithRegisters(MemorySegment code, long[] registers, boolean returnsFloat) {
        long[] r = registers;
        double x0 = Double.longBitsToDouble(r[6]), x1 = Double.longBitsToDouble(r[7]);
        double x2 = Double.longBitsToDouble(r[8]), x3 = Double.longBitsToDouble(r[9]);
        double x4 = Double.longBitsToDouble(r[10]), x5 = Double.longBitsToDouble(r[11]);
        double x6 = Double.longBitsToDouble(r[12]), x7 = Double.longBitsToDouble(r[13]);
        try {
            if (returnsFloat) {
                return Double.doubleToRawLongBits((double) ToFloat.HANDLE.invokeExact(
                        code, r[0], r[1], r[2], r[3], r[4], r[5], x0, x1, x2, x3, x4, x5, x6, x7));
            }
            return (long) ToInteger.HANDLE.invokeExact(
                    code, r[0], r[1], r[2], r[3], r[4], r[5], x0, x1, x2, x3, x4, x5, x6, x7);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    private static long callByPosition(MemorySegment code, long[] arguments, boolean returnsFloat) {
        double[] x = new double[INTEGER_REGISTERS + FLOAT_REGISTERS];
        for (int k = 0; k < arguments.length; k++) x[k] = Double.longBitsToDouble(arguments[k]);
        try {
            if (returnsFloat) {
                return Double.doubleToRawLongBits((double) ToFloat.HANDLE.invokeExact(
                        code, x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11], x[12], x[13]));
            }
            return (long) ToInteger.HANDLE.invokeExact(
                    code, x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11], x[12], x[13]);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    /** A critical handle that takes the code and then the {@code int}, {@code long} and float types of {@code type}. */
    public static MethodHandle leaf(MethodType type) {
        MethodHandle handle = LEAVES.get(type);
        if (handle == null) {
            MemoryLayout[] arguments = new MemoryLayout[type.parameterCount()];
            for (int k = 0; k < arguments.length; k++) arguments[k] = layout(type.parameterType(k));
            FunctionDescriptor descriptor = type.returnType() == void.class
                    ? FunctionDescriptor.ofVoid(arguments)
                    : FunctionDescriptor.of(layout(type.returnType()), arguments);
            handle = Linker.nativeLinker().downcallHandle(descriptor, Linker.Option.critical(false));
            LEAVES.put(type, handle);
        }
        return handle;
    }

    private static MemoryLayout layout(Class<?> type) {
        if (type == int.class) return JAVA_INT;
        if (type == long.class) return JAVA_LONG;
        return type == float.class ? JAVA_FLOAT : JAVA_DOUBLE;
    }

    /** An array for {@link #callFramed}, with room for a number of slots and nothing in them. */
    public static MemorySegment[] emptySlots(int count) {
        MemorySegment[] slots = new MemorySegment[Math.max(1, Math.ceilDiv(count, SLOT_GROUP)) * SLOT_GROUP];
        Arrays.fill(slots, MemorySegment.NULL);
        return slots;
    }

    /** Calls {@code long code(long frame, void *slot0, void *slot1...)}. */
    public static long callFramed(MemorySegment code, long frame, MemorySegment[] slots) {
        try {
            if (slots.length == SLOT_GROUP) {
                return (long) OneGroup.HANDLE.invokeExact(code, frame, slots[0], slots[1], slots[2], slots[3]);
            }
            return (long) spread(slots.length).invokeExact(code, frame, slots);
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    private static MethodHandle spread(int slots) {
        MethodHandle handle = SPREAD[slots];
        if (handle == null) SPREAD[slots] = handle = framed(slots).asSpreader(MemorySegment[].class, slots);
        return handle;
    }

    private static final class OneGroup {
        static final MethodHandle HANDLE = framed(SLOT_GROUP);
    }

    /** A critical handle of type {@code (code, long frame, MemorySegment slot...)long}. A race only links it twice. */
    public static MethodHandle framed(int slots) {
        MethodHandle handle = FRAMED[slots];
        if (handle == null) {
            MemoryLayout[] arguments = new MemoryLayout[1 + slots];
            Arrays.fill(arguments, ADDRESS);
            arguments[0] = JAVA_LONG;
            handle = Linker.nativeLinker()
                    .downcallHandle(FunctionDescriptor.of(JAVA_LONG, arguments), Linker.Option.critical(true));
            FRAMED[slots] = handle;
        }
        return handle;
    }
}
