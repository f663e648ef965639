package dev.culebra.programs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.culebra.Jit;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The classes and methods that generated programs use. */
public final class Fixtures {
    @SuppressWarnings("MutablePublicArray")
    public static final int[] SQUARES = IntStream.range(0, 16).map(k -> k * k).toArray();

    @SuppressWarnings("MutablePublicArray")
    public static final double[] ROOTS =
            IntStream.range(0, 8).mapToDouble(Math::sqrt).toArray();

    public static final VarHandle BIG_INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    @SuppressWarnings("NonFinalStaticField")
    public static double rate;

    /** Kernels only read this, and it changes between trials. */
    @SuppressWarnings("NonFinalStaticField")
    public static int setting;

    @SuppressWarnings("NonFinalStaticField")
    public static int stock;

    /** A hash of all that was {@link #note noted}, in its order. */
    @SuppressWarnings("NonFinalStaticField")
    public static long effects;

    private Fixtures() {}

    public static int note(int effect) {
        effects = 31 * effects + effect;
        return (int) effects;
    }

    public static final class State {
        public int count;
        public long total;
        public double level;
        public final Inner inner = new Inner();
        public Inner missing;
    }

    public static final class Inner {
        public float gain;
        public byte flags;
        public boolean enabled;
        public int[] values;
    }

    public record Vec(double x, int k) {
        public Vec plus(Vec other) {
            return new Vec(x + other.x, k + other.k);
        }

        public Vec scaled(double factor) {
            return factor < 0 ? this : new Vec(x * factor, k - 1);
        }
    }

    public record Span(int from, int to) {
        public Span {
            if (to < from) throw new IllegalArgumentException(from + " > " + to);
        }

        public int length() {
            return to - from;
        }
    }

    public sealed interface Shape {
        double area(double scale);

        default int sides() {
            return 0;
        }
    }

    public record Circle(double radius) implements Shape {
        @Override
        public double area(double scale) {
            return Math.PI * radius * radius * scale;
        }
    }

    public record Square(double side) implements Shape {
        @Override
        public double area(double scale) {
            return scale > 0 ? side * side * scale : 0;
        }

        @Override
        public int sides() {
            return 4;
        }
    }

    public enum Mode {
        ADD,
        MIX {
            @Override
            public int apply(int a, int b) {
                return a * 31 ^ b;
            }
        },
        LEAST {
            @Override
            public int apply(int a, int b) {
                return Math.min(a, b);
            }
        };

        public int apply(int a, int b) {
            return a + b;
        }
    }

    public static int sum(int... terms) {
        int sum = 0;
        for (int term : terms) sum += term;
        return sum;
    }

    public static int twice(IntUnaryOperator function, int x) {
        return function.applyAsInt(function.applyAsInt(x));
    }

    public static double totalArea(List<Shape> shapes, double scale) {
        double total = 0;
        for (Shape shape : shapes) total += shape.area(scale);
        return total;
    }

    /** An expression, for a tree interpreter. */
    public sealed interface Tree {
        int eval(int x, int y);

        static Tree random(SplittableRandom random, int depth) {
            if (depth == 0 || random.nextInt(4) == 0) return new Leaf(random.nextInt(3), random.nextInt(-4, 9));
            String operator = List.of("+", "*", "max", "if").get(random.nextInt(4));
            return new Branch(operator, List.of(random(random, depth - 1), random(random, depth - 1)));
        }
    }

    record Leaf(int kind, int value) implements Tree {
        @Override
        public int eval(int x, int y) {
            return kind == 0 ? x : kind == 1 ? y : value;
        }
    }

    record Branch(String operator, List<Tree> operands) implements Tree {
        @Override
        public int eval(int x, int y) {
            int left = operands.get(0).eval(x, y);
            return switch (operator) {
                case "+" -> left + operands.get(1).eval(x, y);
                case "*" -> left * operands.get(1).eval(y, x);
                case "max" -> Math.max(left, operands.get(1).eval(x, y));
                default -> left > 0 ? operands.get(1).eval(left, y) : y;
            };
        }
    }

    public static double rowScore(double[][] matrix, int row) {
        double score = 0;
        for (double element : matrix[row % matrix.length]) score += Math.exp(element);
        return score;
    }

    public static int textLength(MemorySegment text) {
        int length = 0;
        while (text.get(JAVA_BYTE, length) != 0) length++;
        return length;
    }

    public static int firstZero(MemorySegment ints, int limit) {
        for (int k = 0; k < limit; k++) if (ints.getAtIndex(JAVA_INT, k) == 0) return k;
        return -1;
    }

    public static int littleInt(byte[] bytes, int at) {
        return (bytes[at] & 255) | (bytes[at + 1] & 255) << 8 | (bytes[at + 2] & 255) << 16 | bytes[at + 3] << 24;
    }

    public static int littleShort(byte[] bytes, int at) {
        return bytes[at + 1] << 8 | (bytes[at] & 255);
    }

    public static int bigChar(byte[] bytes, int at) {
        return 256 * (bytes[at] & 255) + (bytes[at + 1] & 255);
    }

    public static long bigLong(byte[] bytes, int at, int count) {
        long number = 0;
        for (int k = 0; k < count; k++) number = number << 8 | (bytes[at + k] & 255L);
        return number;
    }

    /** A bytecode interpreter. Instructions are pairs; one jumps forward, and one back while there is fuel. */
    public static int execute(int[] code, int x) {
        int[] registers = new int[4];
        int fuel = 3;
        for (int pc = 0; ; ) {
            pc = Jit.constant(pc);
            if (pc >= code.length) return x + registers[0];
            int operand = code[pc + 1];
            switch (code[pc]) {
                case 0 -> x += operand;
                case 1 -> x = x * 3 ^ registers[operand & 3];
                case 2 -> registers[operand & 3] = x;
                case 3 -> pc += (x & 1) == 0 ? 2 * (operand & 3) : 0;
                default -> pc -= fuel-- > 0 ? Math.min(pc + 2, 2 * operand) : 0;
            }
            pc += 2;
        }
    }
}
