package dev.culebra.binding;

import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Op;
import dev.culebra.probe.ListViews;
import dev.culebra.staging.StagingArea;
import dev.culebra.staging.StagingPlan;
import dev.culebra.staging.StripSizer;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The steps of paths that are not fields. Each is the static method of the same name below, and never throws. */
@SuppressWarnings({"unused", "ImmutableEnumChecker"})
public enum PathStep {
    SIZE(int.class, Object.class),
    ELEMENT(Object.class, Object.class, int.class),
    BITS(long.class, Object.class, int.class),
    ORDINAL(int.class, Object.class),
    EQUAL(boolean.class, Object.class, Object.class),
    UNWRAP(Object.class, UnaryOperator.class, Object.class),
    CAPTURE(Object.class, int.class, Object.class),
    NARROW(int.class, Object.class, int.class),
    PRODUCT(int.class, int.class, int.class),

    FLAGS(Object.class, Object.class),
    COPYABLE(boolean.class, Object.class),
    PLAIN(boolean.class, ListViews.class, Object.class),

    ROWS(Object.class, Class.class, Object.class),
    LOCALE(Object.class),
    WIDTH(int.class, Object.class),
    WINDOW(int.class, int.class, int.class, int.class),
    STRIP(int.class, Object.class, int.class, int.class, int.class, int.class),
    ITERATED(Object.class, Object.class),
    CURSOR(int.class, Object.class),
    INTACT(boolean.class, Object.class),
    OPEN(Object.class, Object.class),
    CONTAINER(Object.class, Object.class, Object.class, int.class, int.class),
    GIVE(Object.class, Object.class, int.class),
    OUTSIDER(Object.class, Object.class, Object.class),
    FILL(boolean.class, Object.class),
    COLUMN(Object.class, Object.class, int.class),

    SEGMENT(Object.class, Object.class),
    TRAITS(int.class, Object.class),
    MISALIGNMENT(int.class, Object.class, int.class),
    BASE(Object.class, Object.class),
    MOVE(void.class, Object.class, int.class),
    LIMIT(void.class, Object.class, int.class),
    REORDER(void.class, Object.class, int.class),
    ENDIANNESS(int.class, Object.class),
    UNMARK(void.class, Object.class, int.class),

    ADD(int.class, int.class, int.class),
    SUB(int.class, int.class, int.class),
    MUL(int.class, int.class, int.class),
    DIV(int.class, int.class, int.class),
    REM(int.class, int.class, int.class),
    AND(int.class, int.class, int.class),
    XOR(int.class, int.class, int.class),
    SHL(int.class, int.class, int.class),
    SHR(int.class, int.class, int.class),
    EXCEEDS(boolean.class, int.class, int.class),
    MIN(int.class, int.class, int.class),
    MAX(int.class, int.class, int.class);

    /** This bit of a segment's {@link #traits} says that it is alive, and open to this thread. */
    public static final int USABLE = 1;

    public static final int WRITABLE = 2;
    /** This bit says that every offset into the segment fits an int. */
    public static final int SMALL = 4;

    private static final Map<List<Object>, MethodHandle> OTHERS = new ConcurrentHashMap<>();

    private final Class<?> result;
    private final Class<?>[] parameters;
    private volatile @Nullable MethodHandle handle;

    PathStep(Class<?> result, Class<?>... parameters) {
        this.result = result;
        this.parameters = parameters;
    }

    public static @Nullable PathStep of(Op op) {
        return switch (op) {
            case ADD, SUB, MUL, DIV, REM, AND, XOR, SHL, SHR, MIN, MAX -> valueOf(op.name());
            default -> null;
        };
    }

    public PathCost cost() {
        return switch (this) {
            case ROWS, FLAGS -> PathCost.COPY;
            case OPEN -> PathCost.STAGE;
            case WINDOW -> PathCost.WINDOW;
            case STRIP -> PathCost.STRIP;
            default -> PathCost.FIXED;
        };
    }

    public String title() {
        return name().toLowerCase(Locale.ROOT);
    }

    public MethodHandle handle() {
        MethodHandle found = handle;
        if (found != null) return found;
        try {
            found = MethodHandles.lookup()
                    .findStatic(PathStep.class, title(), MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
        handle = found;
        return found;
    }

    /** Gives a step or a writer that belongs to another class of this package: its one static method with this name. */
    public static MethodHandle handleOf(Class<?> owner, String name) {
        List<Object> key = List.of(owner, name);
        if (!OTHERS.containsKey(key)) OTHERS.putIfAbsent(key, find(owner, name));
        return Objects.requireNonNull(OTHERS.get(key));
    }

    private static MethodHandle find(Class<?> owner, String name) {
        try {
            for (Method method : owner.getMethods()) {
                if (method.getName().equals(name)) return MethodHandles.lookup().unreflect(method);
            }
            throw new NoSuchMethodException(name);
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }

    public static int size(Object arrayOrList) {
        if (arrayOrList instanceof String text) return text.length();
        return arrayOrList instanceof List<?> list ? list.size() : Array.getLength(arrayOrList);
    }

    public static @Nullable Object element(Object arrayOrList, int index) {
        if (!(arrayOrList instanceof List<?> list)) return Exit.Fetch.row(arrayOrList, index);
        try {
            return index >= 0 && index < list.size() ? list.get(index) : null;
        } catch (IndexOutOfBoundsException shrunkMeanwhile) {
            return null;
        }
    }

    public static long bits(Object array, int index) {
        if (array instanceof int[] ints) return ints[index];
        if (array instanceof double[] doubles) return Double.doubleToRawLongBits(doubles[index]);
        return Primitives.bitsOf(Array.get(array, index));
    }

    /** Copies a {@code boolean[]} to bytes, since no segment can be made of it. */
    public static Object flags(Object array) {
        boolean[] flags = (boolean[]) array;
        byte[] bytes = new byte[flags.length];
        for (int k = 0; k < bytes.length; k++) bytes[k] = flags[k] ? (byte) 1 : 0;
        return bytes;
    }

    /** Gives a character of a string or an element of a {@code boolean[]}, or 0 if there is none. */
    private static int narrow(Object container, int index) {
        if (index < 0 || index >= size(container)) return 0;
        return container instanceof String text ? text.charAt(index) : ((boolean[]) container)[index] ? 1 : 0;
    }

    /** Multiplies two lengths, counting each as at least 1, and gives the largest int if the product is larger. */
    private static int product(int a, int b) {
        return (int) Math.min((long) Math.max(a, 1) * Math.max(b, 1), Integer.MAX_VALUE);
    }

    private static int ordinal(@Nullable Object constant) {
        return constant == null ? -1 : ((Enum<?>) constant).ordinal();
    }

    private static boolean equal(Object string, Object other) {
        return string.equals(other);
    }

    private static @Nullable Object unwrap(UnaryOperator<@Nullable Object> unwrap, Object wrapper) {
        return unwrap.apply(wrapper);
    }

    private static Object capture(int index, Object serialized) {
        return ((SerializedLambda) serialized).getCapturedArg(index);
    }

    private static boolean copyable(Object source) {
        return CopyLimit.allows(source);
    }

    private static boolean plain(ListViews views, Object view) {
        return views.isPlain(view);
    }

    public static @Nullable Object rows(Class<?> type, Object list) {
        try {
            return ((List<?>) list).toArray((Object[]) Array.newInstance(type, 0));
        } catch (ArrayStoreException | OutOfMemoryError mixedOrNoRoom) {
            return null;
        }
    }

    /** Gives the length of an array, or 0 for anything else. */
    private static int width(@Nullable Object row) {
        return row != null && row.getClass().isArray() ? Array.getLength(row) : 0;
    }

    /** Gives one end of the elements that are staged for a strip: an end of the strip, moved out by a margin. */
    private static int window(int bound, int margin, int size) {
        return Math.clamp((long) bound + margin, 0, size);
    }

    private static int strip(Object sizer, int start, int limit, int longest, int unit) {
        return ((StripSizer) sizer).endOf(start, limit, longest, unit);
    }

    private static Object iterated(Object iterator) {
        return ((LoopIterator) iterator).list;
    }

    private static int cursor(Object iterator) {
        return ((LoopIterator) iterator).nextIndex();
    }

    private static boolean intact(Object iterator) {
        return ((LoopIterator) iterator).isIntact();
    }

    // The next six steps stage a call's data. They change nothing but their own area.

    private static Object open(Object plan) {
        return StagingArea.open((StagingPlan) plan);
    }

    private static Object container(Object area, Object container, int start, int end) {
        return ((StagingArea) area).addContainer(container, start, Math.max(start, end));
    }

    private static Object give(Object area, int width) {
        return ((StagingArea) area).addWidth(width);
    }

    private static Object outsider(Object area, @Nullable Object object) {
        return ((StagingArea) area).addOutsider(object);
    }

    private static boolean fill(Object area) {
        return ((StagingArea) area).fill();
    }

    private static Object column(Object area, int number) {
        return ((StagingArea) area).column(number);
    }

    private static Object locale() {
        return Locale.getDefault();
    }

    /** Gives all of a buffer as a segment. It uses a duplicate, since another thread may be moving the position. */
    static Object segment(Object buffer) {
        return MemorySegment.ofBuffer(((Buffer) buffer).duplicate().clear());
    }

    private static int traits(Object object) {
        MemorySegment segment = (MemorySegment) object;
        boolean isUsable = segment.scope().isAlive() && segment.isAccessibleBy(Caller.current());
        return (isUsable ? USABLE : 0)
                | (segment.isReadOnly() ? 0 : WRITABLE)
                | (segment.byteSize() <= Integer.MAX_VALUE ? SMALL : 0);
    }

    private static int misalignment(Object segment, int alignment) {
        return (int) ((MemorySegment) segment).address() & (alignment - 1);
    }

    private static @Nullable Object base(Object segment) {
        return ((MemorySegment) segment).heapBase().orElse(null);
    }

    private static int endianness(Object order) {
        return order == ByteOrder.BIG_ENDIAN ? 1 : 0;
    }

    /** This and the next three methods are not steps. They write a buffer's state back, in any order. */
    private static void move(Object object, int position) {
        Buffer buffer = (Buffer) object;
        if (position > buffer.limit()) buffer.limit(position);
        buffer.position(position);
    }

    private static void limit(Object buffer, int limit) {
        ((Buffer) buffer).limit(limit);
    }

    private static void reorder(Object buffer, int isBigEndian) {
        ((ByteBuffer) buffer).order(isBigEndian != 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }

    private static void unmark(Object object, int lowest) {
        Buffer buffer = (Buffer) object;
        int position = buffer.position();
        if (lowest < 0) buffer.rewind();
        else buffer.position(Math.min(lowest, position));
        buffer.position(position);
    }

    private static int add(int a, int b) {
        return a + b;
    }

    private static int sub(int a, int b) {
        return a - b;
    }

    private static int mul(int a, int b) {
        return a * b;
    }

    private static int div(int a, int b) {
        return b == 0 ? 0 : a / b;
    }

    private static int rem(int a, int b) {
        return b == 0 ? 0 : a % b;
    }

    private static int and(int a, int b) {
        return a & b;
    }

    private static int xor(int a, int b) {
        return a ^ b;
    }

    private static int shl(int a, int b) {
        return a << b;
    }

    private static int shr(int a, int b) {
        return a >> b;
    }

    private static boolean exceeds(int a, int b) {
        return a > b;
    }

    private static int min(int a, int b) {
        return Math.min(a, b);
    }

    private static int max(int a, int b) {
        return Math.max(a, b);
    }
}
