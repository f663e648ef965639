package dev.culebra.vector;

import static dev.culebra.ir.Op.*;

import dev.culebra.analysis.Interval;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A random loop in IR over bytes and shorts: the idioms of narrow lanes and their near misses, with strides, tables,
 * branches, early exits and reductions. Few of its ints fit a lane by construction, so the analyses must decide.
 */
final class RandomNarrowLoop {
    private static final int ARRAY_LENGTH = 420;
    private static final long[] NUMBERS = {
        0, 1, 1, 2, 7, 15, 32, 63, 97, 127, 128, 255, 255, 256, 1000, 32767, 32768, 65535, -1, -100, -128, -129, -32768
    };
    private static final long[][] LIMITS = {
        {0, 255}, {0, 255}, {-128, 127}, {-32768, 32767}, {0, 65535}, {16, 235}, {-1, 255}, {0, 256}, {-100, 100}
    };
    private static final int INDEX = 0,
            SUM = 1,
            LONG_SUM = 2,
            FOLD = 3,
            FLAG = 4,
            PREVIOUS = 5,
            CARRIED = 6,
            TEMPORARIES = 2;

    /** An array, and how its elements are read. Two views give the loop more than one array of each width. */
    private record Column(int slot, Element element, Region region) {
        Access access() {
            return Access.indexed(element, region);
        }
    }

    private final Choices random;
    private final Builder b = new Builder(new Function("loop", List.of(), Type.I64, false));
    private final List<Column> columns = new ArrayList<>();
    private final Column output;
    private final int fields;
    private final boolean storesBackwards;
    private final int readStride;
    private final Op fold;
    private final Block out = b.block();
    private Value[] variables = new Value[CARRIED + TEMPORARIES];

    private RandomNarrowLoop(Choices random) {
        this.random = random;
        boolean hasBytes = random.nextInt(3) > 0;
        if (hasBytes)
            columns.addAll(List.of(
                    new Column(0, Element.I8, Region.BYTES),
                    new Column(0, Element.U8, Region.BYTES),
                    new Column(7, Element.U8, Region.VIEW)));
        if (!hasBytes || random.nextInt(3) == 2)
            columns.addAll(
                    List.of(new Column(1, Element.I16, Region.SHORTS), new Column(2, Element.U16, Region.CHARS)));
        if (random.nextInt(8) == 7) columns.add(new Column(3, Element.I32, Region.INTS));
        Element stored = random.nextInt(4) == 3
                ? random.oneOf(Element.I8, Element.I16, Element.I32)
                : hasBytes ? Element.I8 : Element.I16;
        output = random.nextInt(5) == 4 ? columns.get(0) : new Column(4, stored, Region.VIEW);
        fields = random.oneOf(1, 1, 1, 1, 1, 2, 3, 4);
        storesBackwards = random.nextInt(10) == 9;
        readStride = random.oneOf(1, 1, 1, 1, 2, 3, 4, -1, -2);
        fold = random.oneOf(MIN, MAX, AND, OR, XOR);
    }

    static Sample generate(Choices random) {
        long data = random.nextLong();
        Program program = new Program(List.of(new RandomNarrowLoop(random).build()), 10);
        return new Sample(
                data, program, List.of(List.of(), List.of(Kind.I32, Kind.I32, Kind.I64, Kind.I32)), ARRAY_LENGTH);
    }

    private Function build() {
        int count = readStride == 1 && fields == 1 ? random.nextInt(130, 300) : random.nextInt(66, 100);
        boolean descends = random.nextInt(8) == 7;
        Value low = b.op(AND, input(), 3);
        Value high = b.op(ADD, low, count);
        Block header = b.loop(
                Block.Role.PLAIN,
                descends ? high : low,
                input(),
                b.i64(5),
                input(),
                b.i32(0),
                random.oneOf(b.i32(1), b.i32(1), b.i32(-1), input()));
        variables = Arrays.copyOf(header.params(), variables.length);
        Arrays.fill(variables, CARRIED, variables.length, b.i32(3));
        Value index = variables[INDEX];
        leaveUnless(descends ? b.op(LE, low, index) : b.op(LT, index, high));
        if (random.nextInt(8) == 7) {
            Value fresh = expression(1);
            variables[CARRIED] = b.op(random.oneOf(SUB, XOR), fresh, variables[PREVIOUS]);
            variables[PREVIOUS] = fresh;
        }
        int purpose = random.nextInt(10);
        if (purpose < 9) statements(2, random.nextInt(3));
        if (purpose < 6) store();
        else if (purpose < 9) accumulate();
        else leaveUnless(b.op(NE, expression(1), random.nextInt(5, 100)));
        if (random.nextInt(10) == 9) variables[SUM] = b.asLoaded(random.oneOf(Element.I8, Element.U16), variables[SUM]);
        variables[INDEX] = b.op(ADD, index, descends ? -1 : 1);
        b.jump(header, Arrays.copyOf(variables, CARRIED));
        Value digest = b.i64(0);
        for (Value variable : b.enter(out))
            digest = b.op(ADD, b.op(MUL, digest, 1_000_003), b.convert(CONVERT, Kind.I64, variable));
        b.ret(digest);
        return b.finish();
    }

    private void leaveUnless(Value condition) {
        if (b.settled(condition).isConstant()) return;
        Block on = b.block();
        Block off = b.block();
        b.branch(condition, on, off);
        b.enter(off);
        b.jump(out, Arrays.copyOf(variables, CARRIED));
        b.enter(on);
    }

    private void statements(int depth, int count) {
        for (int k = 0; k < count; k++) random.removable(() -> statement(depth));
    }

    private void statement(int depth) {
        switch (random.nextInt(depth > 0 ? 12 : 8)) {
            case 0, 1, 2 -> variables[CARRIED + random.nextInt(TEMPORARIES)] = expression(2);
            case 3, 4, 5 -> accumulate();
            case 6 -> {
                if (fields == 1) store();
            }
            case 7 ->
                leaveUnless(b.op(
                        random.oneOf(NE, NE, LE),
                        expression(1),
                        random.nextBoolean() ? b.i32(random.nextInt(40, 300)) : input()));
            case 8 -> fork(depth, b.op(AND, expression(1), random.oneOf(7, 255)), new int[] {1, 2, 77});
            default -> fork(depth, condition(), null);
        }
    }

    private void fork(int depth, Value subject, int @Nullable [] keys) {
        Block[] arms = new Block[keys == null ? 2 : keys.length + 1];
        Arrays.setAll(arms, _ -> b.block());
        Block join = b.block();
        if (keys == null) b.branch(subject, arms[0], arms[1]);
        else b.switchOn(subject, keys, arms);
        int leaving = 15 - random.nextInt(16);
        Value[] before = variables;
        for (Block arm : arms) {
            variables = before.clone();
            if (!b.tryEnter(arm)) continue;
            if (keys != null && leaving < arms.length && arm == arms[leaving] && !subject.isConstant()) {
                b.jump(out, Arrays.copyOf(variables, CARRIED));
                continue;
            }
            statements(depth - 1, random.nextInt(2));
            b.jump(join, variables.clone());
        }
        variables = b.enter(join).clone();
    }

    private void accumulate() {
        Value term = random.nextInt(6) == 5 ? b.i32(1) : expression(2);
        Op add = random.oneOf(ADD, ADD, SUB);
        switch (random.nextInt(7)) {
            case 0, 1 -> variables[SUM] = b.op(add, variables[SUM], term);
            case 2 -> variables[LONG_SUM] = b.op(add, variables[LONG_SUM], b.convert(CONVERT, Kind.I64, term));
            case 3 ->
                variables[LONG_SUM] = b.op(
                        add,
                        variables[LONG_SUM],
                        b.op(MUL, b.convert(CONVERT, Kind.I64, element()), b.convert(CONVERT, Kind.I64, element())));
            case 4 -> variables[FLAG] = b.op(SELECT, condition(), b.i32(9), variables[FLAG]);
            default -> variables[FOLD] = b.op(fold, variables[FOLD], term);
        }
    }

    private void store() {
        Value place = storesBackwards ? b.op(SUB, b.i32(fields == 1 ? 303 : 103), variables[INDEX]) : variables[INDEX];
        Value[] values = new Value[fields];
        Arrays.setAll(values, _ -> expression(fields == 1 ? 3 : 1));
        for (int field = 0; field < fields; field++) {
            b.store(
                    output.access(),
                    b.i32(output.slot),
                    checked(output.slot, b.op(ADD, b.op(MUL, place, fields), field)),
                    values[field]);
        }
    }

    private Value checked(int slot, Value index) {
        return below(index, b.emit(LENGTH, Type.I32, b.i32(slot)));
    }

    private Value below(Value index, Value limit) {
        Value test = b.settled(b.op(BELOW, index, limit));
        if (test.isConstant(0)) return b.i32(0);
        b.check(test, 1, index, variables[SUM], variables[LONG_SUM], variables[FOLD]);
        return index;
    }

    private Value element() {
        return elementOf(columns.get(random.nextInt(columns.size())));
    }

    private Value elementOf(Column column) {
        int stride = random.nextInt(4) == 0 ? 1 : readStride;
        Value index =
                b.op(ADD, b.op(MUL, variables[INDEX], stride), (stride < 0 ? 210 : 0) + random.oneOf(0, 0, 0, 1, 2, 3));
        if (random.nextInt(25) == 24) index = b.i32(5);
        return b.load(column.access(), b.i32(column.slot), checked(column.slot, index));
    }

    private Value operand(int depth) {
        return switch (random.nextInt(8)) {
            case 0, 1 -> number();
            case 2 -> random.nextBoolean() ? input() : b.op(AND, input(), random.oneOf(15, 255, 32767));
            default -> expression(depth);
        };
    }

    private Value number() {
        return b.i32((int) NUMBERS[random.nextInt(NUMBERS.length)]);
    }

    private Value condition() {
        Value x = expression(random.nextInt(2));
        Value y = operand(0);
        if (random.nextInt(5) == 4) {
            Value above = b.op(random.oneOf(LT, LE), number(), x);
            Value below = b.op(random.oneOf(LT, LE), x, number());
            return random.nextBoolean()
                    ? b.op(AND, above, below)
                    : b.op(OR, b.op(NOT, above), random.oneOf(below, b.op(NOT, below)));
        }
        Op op = random.oneOf(LT, LE, EQ, NE, BELOW);
        Value test = random.nextBoolean() ? b.op(op, x, y) : b.op(op, y, x);
        return random.nextInt(5) == 4 ? b.op(random.oneOf(AND, OR, XOR), test, condition()) : test;
    }

    private Value expression(int depth) {
        return random.part(() -> {
            if (depth > 0 && random.nextInt(4) == 3) return onLikeElements();
            if (depth > 0 && random.nextInt(5) > 0) return operation(expression(random.nextInt(depth)), depth - 1);
            int choice = random.nextInt(20);
            return choice < 16 ? element() : variables[choice == 19 ? INDEX : CARRIED + choice % TEMPORARIES];
        });
    }

    private Value operation(Value x, int depth) {
        Op right = random.oneOf(SHR, USHR);
        return switch (random.nextInt(26)) {
            case 24, 25 -> throughLongs(x, depth);
            case 22 -> b.op(random.oneOf(SHL, SHR, USHR), x, input());
            case 23 -> lookUpInPages(random.nextBoolean() ? element() : x);
            case 0, 1, 2 -> b.op(random.oneOf(ADD, SUB, MUL, AND, OR, XOR, MIN, MAX), x, operand(depth));
            case 3 -> b.op(random.oneOf(NEG, NOT, ABS, BIT_COUNT, SIGN_EXTEND_8, SIGN_EXTEND_16), x);
            case 4, 5 -> b.op(random.oneOf(SHL, SHR, USHR), x, random.oneOf(1, 2, 4, 7, 8, 9, 15, 16, 17, 24, 31));
            case 6, 7 -> clamp(b.op(random.oneOf(ADD, SUB), x, operand(0)));
            case 8 -> clamp(x);
            case 9 -> distance(x, operand(0));
            case 10 ->
                b.op(
                        right,
                        b.op(ADD, b.op(ADD, x, random.oneOf(0, 0, 1)), b.op(ADD, operand(0), random.oneOf(0, 1))),
                        1);
            case 11, 12 -> b.op(right, b.op(MUL, x, operand(0)), random.oneOf(0, 0, 4, 8, 14, 15, 16, 20));
            case 13 -> b.op(random.oneOf(DIV, DIV, REM), x, random.oneOf(2, 3, 7, 10, 255, 1000));
            case 14 -> blend(x);
            case 15 -> field(x);
            case 16, 17 -> lookUp(x);
            case 18 -> b.op(right, b.op(REVERSE_BYTES, x), 16);
            case 19 -> b.convert(CONVERT, Kind.I32, b.op(MUL, b.convert(CONVERT, Kind.F32, x), b.f32(1.5f)));
            default -> b.op(SELECT, condition(), x, operand(depth));
        };
    }

    /** An idiom on two elements of one array, which always fits their lanes. */
    private Value onLikeElements() {
        Column column = columns.get(random.nextInt(columns.size()));
        Value x = elementOf(column);
        Value y = elementOf(column);
        Interval range = Interval.of(column.element);
        return switch (random.nextInt(8)) {
            case 0 -> distance(x, y);
            case 1, 2 -> b.op(SHR, b.op(ADD, b.op(ADD, x, y), 1), 1);
            case 3 -> b.op(random.oneOf(MIN, MAX), x, y);
            default -> b.op(MAX, b.op(MIN, b.op(random.oneOf(ADD, SUB), x, y), range.high()), range.low());
        };
    }

    private Value throughLongs(Value x, int depth) {
        Value wide = b.convert(random.oneOf(CONVERT, CONVERT, ZERO_EXTEND), Kind.I64, x);
        Value other = random.nextBoolean()
                ? b.convert(CONVERT, Kind.I64, operand(depth))
                : b.i64(random.oneOf(3L, 9L, 33L, 1L << 33, -5_000_000_001L));
        wide = b.op(random.oneOf(ADD, SUB, MUL, MUL, AND, XOR, MIN, MAX, SHL, SHR, USHR), wide, other);
        return switch (random.nextInt(4)) {
            case 0 ->
                b.convert(CONVERT, Kind.I32, b.convert(CONVERT, random.oneOf(Kind.F32, Kind.F32, Kind.F64), wide));
            case 1 -> b.op(SELECT, b.op(random.oneOf(LT, EQ, BELOW), wide, other), x, number());
            default ->
                b.convert(CONVERT, Kind.I32, b.op(random.oneOf(SHR, USHR), wide, random.oneOf(0, 1, 8, 31, 32, 60)));
        };
    }

    private Value clamp(Value x) {
        long[] limits = LIMITS[random.nextInt(LIMITS.length)];
        Value low = b.i32((int) limits[0]);
        Value high = b.i32((int) limits[1]);
        Value above = b.op(random.oneOf(LT, LE), b.op(ADD, high, random.oneOf(0, 0, 1, 2)), x);
        return switch (random.nextInt(5)) {
            case 0 -> b.op(MIN, x, high);
            case 1 -> b.op(MAX, x, low);
            case 2 -> b.op(MAX, b.op(MIN, x, high), low);
            case 3 -> b.op(SELECT, above, high, b.op(MAX, x, low));
            default -> b.op(SELECT, b.op(LT, x, low), low, b.op(SELECT, above, high, x));
        };
    }

    private Value distance(Value x, Value y) {
        Value difference = b.op(SUB, x, y);
        if (random.nextBoolean()) return b.op(ABS, difference);
        Value test = random.nextBoolean()
                ? b.op(random.oneOf(LT, LE), y, x)
                : b.op(LT, b.i32(random.nextInt(-2, 2)), difference);
        return b.op(SELECT, test, difference, random.nextBoolean() ? b.op(SUB, y, x) : b.i32(0));
    }

    private Value blend(Value x) {
        Value weight = random.nextBoolean() ? input() : element();
        int total = random.oneOf(255, 256, 100);
        Value sum = b.op(ADD, b.op(MUL, x, weight), b.op(MUL, element(), b.op(SUB, b.i32(total), weight)));
        return b.op(DIV, b.op(ADD, sum, random.oneOf(0, 127, 600)), total);
    }

    private Value field(Value x) {
        int width = random.oneOf(6, 8, 8);
        Op join = random.oneOf(OR, ADD);
        Value packed = b.op(join, b.op(SHL, b.op(join, b.op(SHL, x, width), element()), width), element());
        if (random.nextBoolean()) packed = b.op(join, b.op(SHL, element(), 3L * width), packed);
        return b.op(
                AND, b.op(random.oneOf(SHR, USHR), packed, random.oneOf(6, 8, 12, 16, 18)), random.oneOf(63, 255, -1));
    }

    private Value lookUp(Value x) {
        Value index = b.op(AND, x, random.oneOf(7, 15, 15, 63, 63, 127, 255, 255, -1));
        if (random.nextBoolean()) {
            Column column = random.oneOf(
                    new Column(0, Element.I8, Region.BYTES),
                    new Column(2, Element.U16, Region.CHARS),
                    new Column(3, Element.I32, Region.INTS));
            return b.load(column.access(), b.i32(column.slot), checked(column.slot, index));
        }
        Element element = random.oneOf(Element.I8, Element.U8, Element.I16);
        long[] entries = new SplittableRandom(random.nextLong())
                .longs(random.oneOf(10, 16, 64, 130, 256), -300, 300)
                .toArray();
        Value table = b.emit(TABLE, Type.I64, 0, new Table(element, entries));
        return b.load(
                Access.indexed(element, Region.CONSTANT),
                table,
                below(b.op(MIN, index, entries.length - random.oneOf(1, 1, 0)), b.i32(entries.length)));
    }

    /** A table of two levels, which gives runs of constants or of rising numbers, and often 0 for all small indices. */
    private Value lookUpInPages(Value x) {
        SplittableRandom contents = new SplittableRandom(random.nextLong());
        long[] entries = new long[512];
        for (int run = contents.nextInt(12); run > 0; run--) {
            int start = contents.nextInt(480);
            int first = contents.nextInt(-40, 300);
            int slope = contents.nextInt(2);
            for (int k = contents.nextInt(32); k >= 0; k--) entries[start + k] = first + slope * k;
        }
        Value pages = b.emit(
                TABLE,
                Type.I64,
                0,
                new Table(Element.U16, contents.longs(1024, 0, 448).toArray()));
        Value code = b.op(AND, x, 0xffff);
        Value page = b.load(Access.indexed(Element.U16, Region.CONSTANT), pages, b.op(USHR, code, 6));
        Value table = b.emit(TABLE, Type.I64, 0, new Table(Element.I32, entries));
        return b.load(Access.indexed(Element.I32, Region.CONSTANT), table, b.op(ADD, page, b.op(AND, code, 63)));
    }

    /** A sample's input words hold an int at every fifth place. */
    private Value input() {
        return b.emit(INPUT, Type.I32, 5L * random.nextInt(3), null);
    }
}
