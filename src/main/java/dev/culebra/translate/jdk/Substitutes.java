package dev.culebra.translate.jdk;

import dev.culebra.classfile.Snippets;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.function.Consumer;

/**
 * Stand-ins, translated in place of JDK methods that are native or out of reach. They never run as Java. Each checks
 * before it stores, and where one throws, Java calls the real method to get the real exception.
 */
@SuppressWarnings("unused")
final class Substitutes implements Snippets {
    private Substitutes() {}

    // The translator does these itself.

    /** Gives the length of an array or a list. */
    private static native int length(Object sequence);

    private static native Object element(Object list, int index);

    private static native void move(Object from, int fromIndex, Object to, int toIndex);

    /** Does the whole copy if that takes no loop. */
    private static native boolean movedAtOnce(Object from, int fromIndex, Object to, int toIndex, int count);

    /** Tells whether both are arrays, and the second can hold every element of the first. */
    private static native boolean areAlike(Object from, Object to);

    private static native boolean mayBeSame(Object from, Object to);

    private static native Object newArrayLike(Object array, int length);

    /** Gives the same number, as a constant if it is small and fixed for the call. That keeps a copy in registers. */
    private static native int settled(int count);

    private static native boolean isBelowUnsigned(int a, int b);

    private static native boolean isConstant(int value);

    private static native boolean isBox(Object object);

    /** Leaves the program's current call to Java, for a reason that has these two literals. */
    static native void refuse(String construct, String advice);

    /** Gives the value that the call has kept for the generator's next Gaussian, or NaN. */
    private static native double spareGaussian(Random generator);

    private static native void keepGaussian(Random generator, double spare);

    // Objects

    /** Tells whether two boxes are one object is unknown, and does not matter here. */
    static boolean equals(Object a, Object b) {
        return a == null ? b == null : (!isBox(a) && a == b) || a.equals(b);
    }

    static int checkIndex(int index, int length) {
        if (!isBelowUnsigned(index, Math.max(length, 0))) throw new IndexOutOfBoundsException();
        return index;
    }

    static long checkIndex(long index, long length) {
        if (index < 0 || index >= length) throw new IndexOutOfBoundsException();
        return index;
    }

    static int checkFromToIndex(int from, int to, int length) {
        if (from < 0 || from > to || to > length) throw new IndexOutOfBoundsException();
        return from;
    }

    static long checkFromToIndex(long from, long to, long length) {
        if (from < 0 || from > to || to > length) throw new IndexOutOfBoundsException();
        return from;
    }

    static int checkFromIndexSize(int from, int size, int length) {
        if ((from | size | length) < 0 || size > length - from) throw new IndexOutOfBoundsException();
        return from;
    }

    static long checkFromIndexSize(long from, long size, long length) {
        if ((from | size | length) < 0 || size > length - from) throw new IndexOutOfBoundsException();
        return from;
    }

    // Math

    static long multiplyExact(long a, long b) {
        long product = a * b;
        if (Math.multiplyHigh(a, b) != product >> 63) throw new ArithmeticException();
        return product;
    }

    /** The odd part of the scale goes first, so that only one product can round. */
    static double scalb(double x, int scale) {
        int bounded = Math.max(-2200, Math.min(scale, 2200));
        int step = bounded < 0 ? -512 : 512;
        int odd = bounded % 512;
        double scaled = x * powerOfTwo(odd);
        for (int left = bounded - odd; left != 0; left -= step) scaled *= powerOfTwo(step);
        return scaled;
    }

    private static double powerOfTwo(int exponent) {
        return Double.longBitsToDouble((long) (exponent + Double.MAX_EXPONENT) << 52);
    }

    // Random numbers

    /** Marsaglia's polar method, which {@link Random#nextGaussian} specifies. It makes two values from a point in the unit disc. */
    static double polarGaussian(Random generator) {
        double spare = spareGaussian(generator);
        keepGaussian(generator, Double.NaN);
        if (!Double.isNaN(spare)) return spare;
        while (true) {
            double x = 2 * generator.nextDouble() - 1;
            double y = 2 * generator.nextDouble() - 1;
            double square = x * x + y * y;
            if (square >= 1 || square == 0) continue;
            double scale = StrictMath.sqrt(-2 * StrictMath.log(square) / square);
            keepGaussian(generator, y * scale);
            return x * scale;
        }
    }

    // Arrays

    static void arraycopy(Object from, int fromIndex, Object to, int toIndex, int count) {
        if (from == null || to == null || !areAlike(from, to)) throw new ArrayStoreException();
        if ((fromIndex | toIndex | count) < 0 || count > length(from) - fromIndex || count > length(to) - toIndex) {
            throw new ArrayIndexOutOfBoundsException();
        }
        if (movedAtOnce(from, fromIndex, to, toIndex, count)) return;
        if (mayBeSame(from, to) && fromIndex < toIndex && toIndex - fromIndex < count) {
            for (int k = count - 1; k >= 0; k--) move(from, fromIndex + k, to, toIndex + k);
        } else {
            for (int k = 0; k < count; k++) move(from, fromIndex + k, to, toIndex + k);
        }
    }

    /** It probes where the JDK does, and so agrees on duplicates and disorder, but has no branch that is a toss-up. */
    static int binarySearch(double[] sorted, double key) {
        long wanted = rank(key);
        int first = 0;
        for (int last = sorted.length - 1; first <= last; ) {
            int middle = (first + last) >>> 1;
            long found = rank(sorted[middle]);
            if (found == wanted) return middle;
            first = found < wanted ? middle + 1 : first;
            last = found < wanted ? last : middle - 1;
        }
        return ~first;
    }

    /** Gives a number's place in the order of {@link Double#compare}. */
    private static long rank(double x) {
        long bits = Double.doubleToLongBits(x);
        return bits ^ (bits >> 63 >>> 1);
    }

    static Object clone(Object array) {
        return copyOf(array, settled(length(array)));
    }

    static Object copyOf(Object array, int length) {
        if (array == null || length < 0) throw new NegativeArraySizeException();
        return copy(array, 0, length);
    }

    static Object copyOfRange(Object array, int from, int to) {
        if (array == null || from < 0 || from > to || from > length(array)) throw new IllegalArgumentException();
        return copy(array, from, to - from);
    }

    private static Object copy(Object array, int from, int length) {
        Object copy = newArrayLike(array, length);
        int count = Math.min(length(array) - from, length);
        if (isConstant(length)) count = settled(count);
        if (!movedAtOnce(array, from, copy, 0, count)) {
            for (int k = 0; k < count; k++) move(array, from + k, copy, k);
        }
        return copy;
    }

    // Maps and lists, with the receiver first

    /** This is used where the kernel computes the default, so that Java cannot make the call beforehand. */
    static Object getOrDefault(Map<?, ?> map, Object key, Object fallback) {
        return map.containsKey(key) ? map.get(key) : fallback;
    }

    static int size(List<?> list) {
        return length(list);
    }

    static boolean isEmpty(List<?> list) {
        return length(list) == 0;
    }

    static Object get(List<?> list, int index) {
        if (!isBelowUnsigned(index, length(list))) throw new IndexOutOfBoundsException();
        return element(list, index);
    }

    static Object getFirst(List<?> list) {
        return get(list, 0);
    }

    static Object getLast(List<?> list) {
        return get(list, length(list) - 1);
    }

    static void forEach(List<?> list, Consumer<Object> action) {
        if (action == null) throw new NullPointerException();
        for (int k = 0; k < length(list); k++) action.accept(element(list, k));
    }

    static Iterator<?> iterator(List<?> list) {
        return new Cursor(list);
    }

    static final class Cursor implements Iterator<Object>, Snippets {
        private final List<?> list;
        private int next;

        Cursor(List<?> list) {
            this.list = list;
        }

        @Override
        public boolean hasNext() {
            return next < length(list);
        }

        @Override
        public Object next() {
            if (next >= length(list)) throw new NoSuchElementException();
            return element(list, next++);
        }

        @Override
        public native void remove();
    }

    static void run(Runnable task) {
        task.run();
    }
}
