package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.RandomWays;
import dev.culebra.ir.Region;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A random counted loop in IR, built from the things that the vectoriser treats specially: affine and wild indices,
 * branches, inner loops with breaks, early exits, rare paths, reductions, running bests and packed stores.
 */
final class RandomLoop {
    private static final Kind[] TEMPORARIES = {Kind.I32, Kind.I32, Kind.I64, Kind.F32, Kind.F64};
    private static final Element[] ELEMENTS = {
        Element.I8, Element.I16, Element.U16, Element.I32, Element.I64, Element.F32, Element.F64, Element.I32
    };
    private static final Region[] REGIONS = {
        Region.BYTES, Region.SHORTS, Region.CHARS, Region.INTS, Region.LONGS, Region.FLOATS, Region.DOUBLES, Region.INTS
    };
    // The variables that the loop carries come first.
    private static final int INDEX = 0,
            SUM = 1,
            EXTREME = 2,
            BEST = 3,
            BEST_AT = 4,
            CURSOR = 5,
            ORDERED = 6,
            STEPPED = 7;
    private static final int LAST = 8, BEFORE_LAST = 9, STATE = 10, CARRIED = 11;
    private static final Access SCRATCH = Access.indexed(Element.I16, Region.PRIVATE);
    private static final Function SLOW = slow();

    private static final Function RECURSIVE = recursive();
    /** Exit 2 hands out the scratch array too. */
    private static final List<List<Kind>> EXITS = List.of(
            List.of(),
            List.of(Kind.I32, Kind.I32, Kind.I32, Kind.F32, Kind.I32),
            List.of(Kind.I32, Kind.I32, Kind.I32, Kind.F32, Kind.I32, Kind.VOID));

    private record Exits(Block next, Block out) {}

    private final Choices random;
    private final Builder b = new Builder(new Function("loop", List.of(), Type.I64, false));
    private final List<Value> counters = new ArrayList<>();
    private final List<Exits> loops = new ArrayList<>();
    private final boolean isNarrow;
    private final int storedSlot;
    private final Set<Integer> used = new HashSet<>();
    private @Nullable Value scratch;
    private Value[] variables = new Value[CARRIED + TEMPORARIES.length];

    private RandomLoop(Choices random) {
        this.random = random;
        isNarrow = random.nextInt(3) == 0;
        storedSlot = slot();
    }

    static Sample generate(Choices random) {
        long data = random.nextLong();
        Program program = new Program(List.of(new RandomLoop(random).build()), 10);
        return new Sample(data, program, EXITS);
    }

    private static Function slow() {
        Builder b = new Builder(new Function("slow", List.of(Type.I32, Type.F32), Type.F32, true));
        b.ret(b.op(Op.SUB, b.convert(Op.CONVERT, Kind.F32, b.parameters()[0]), b.parameters()[1]));
        return b.finish();
    }

    private static Function recursive() {
        Function function = new Function("recursive", List.of(Type.I32), Type.I32, false);
        Builder b = new Builder(function);
        Value n = b.parameters()[0];
        Block deeper = b.block();
        Block base = b.block();
        b.branch(b.op(Op.LT, n, 0), deeper, base);
        b.enter(deeper);
        b.ret(b.op(Op.NEG, b.call(function, b.op(Op.NOT, n))));
        b.enter(base);
        b.ret(b.op(Op.MUL, n, n));
        return b.finish();
    }

    private Function build() {
        int step = random.oneOf(1, 1, 1, 1, -1, 2);
        int count = random.nextInt(4) == 0 ? random.nextInt(100) : 20 + random.nextInt(60);
        Value low = b.op(Op.AND, input(Kind.I32), 3);
        Value high = b.op(Op.ADD, low, count);
        Kind bestKind = Kind.values()[isNarrow ? random.oneOf(2, 4) : random.oneOf(2, 3, 4, 5)];
        Value stride = b.op(Op.AND, input(Kind.I32), 1);
        Value[] initial = {
            step > 0 ? low : high,
            input(Kind.I32),
            input(kind()),
            input(bestKind),
            b.i32(-1),
            low,
            input(Kind.F32),
            low,
            input(Kind.I32),
            low,
            low
        };
        Value sums = step == 1 && !isNarrow && random.nextInt(6) == 5 ? b.emit(Op.LOCAL, Type.I64, 256, null) : null;
        if (sums != null) b.emit(Op.SUM_BEGIN, Type.VOID, sums);
        Block header = b.loop(Block.Role.PLAIN, initial);
        Value index = header.params()[INDEX];
        System.arraycopy(header.params(), 0, variables, 0, CARRIED);
        for (int k = 0; k < TEMPORARIES.length; k++) variables[CARRIED + k] = input(TEMPORARIES[k]);
        Exits exits = new Exits(b.block(), b.block());
        jumpUnless(step > 0 ? b.op(Op.LT, index, high) : b.op(Op.LE, low, index), exits.out);
        if (random.nextInt(5) == 4) delay();
        if (random.nextInt(8) == 7) variables[CARRIED + 1] = advanceState();
        scratch = random.nextInt(5) == 4 ? newScratch() : null;
        if (random.nextInt(12) == 11) narrowArithmetic(exits);
        else body(exits, 3);
        if (b.isReached(exits.next)) {
            variables = b.enter(exits.next).clone();
            if (sums != null) b.emit(Op.SUM_ADD, Type.VOID, sums, index, b.op(Op.DIV, b.f64(1), termOf(index)));
            variables[INDEX] = b.op(Op.ADD, index, step);
            if (!used.contains(STEPPED)) variables[STEPPED] = b.op(Op.ADD, variables[STEPPED], stride);
            b.jump(header, Arrays.copyOf(variables, CARRIED));
        }
        Value digest = b.i64(0);
        for (Value variable : Arrays.copyOf(b.enter(exits.out), CARRIED))
            digest = b.op(Op.ADD, b.op(Op.MUL, digest, 1_000_003), bits(variable));
        for (int k = 0; sums != null && k < Frame.PARTIAL_SUMS; k++) {
            Value sum = b.load(Access.indexed(Element.F64, Region.PRIVATE), sums, b.i32(k));
            digest = b.op(Op.ADD, b.op(Op.MUL, digest, 1_000_003), bits(sum));
        }
        b.ret(digest);
        return b.finish();
    }

    private Value termOf(Value index) {
        return b.convert(Op.CONVERT, Kind.F64, b.op(Op.OR, b.op(Op.XOR, index, variables[CARRIED]), 1));
    }

    private void narrowArithmetic(Exits exits) {
        int slot = random.nextInt(3);
        Value value = narrowExpression(slot, 3);
        b.store(Access.indexed(ELEMENTS[slot], REGIONS[slot]), b.i32(slot), checked(slot, variables[INDEX]), value);
        b.jump(exits.next, variables.clone());
    }

    private Value narrowExpression(int slot, int depth) {
        if (depth == 0 || random.nextInt(4) == 0) {
            if (random.nextInt(4) == 0) return input(Kind.I32);
            return load(slot, b.op(Op.ADD, variables[INDEX], random.nextInt(3)));
        }
        Value x = narrowExpression(slot, depth - 1);
        if (random.nextInt(3) == 0)
            return b.op(random.oneOf(Op.SHL, Op.SHR, Op.USHR, Op.AND), x, random.oneOf(1, 3, 7, 12, 255));
        return b.op(random.oneOf(Op.ADD, Op.SUB, Op.MUL, Op.XOR, Op.OR), x, narrowExpression(slot, depth - 1));
    }

    private Value load(int slot, Value index) {
        return b.load(Access.indexed(ELEMENTS[slot], REGIONS[slot]), b.i32(slot), checked(slot, index));
    }

    private void tally(int slot) {
        Value term = expression(ELEMENTS[slot].kind, 2);
        Value index = b.i32(random.oneOf(0, 70, 95));
        Value updated = b.op(random.oneOf(Op.ADD, Op.SUB, Op.MIN, Op.MAX), load(slot, index), term);
        b.store(Access.indexed(ELEMENTS[slot], REGIONS[slot]), b.i32(slot), index, updated);
    }

    private void leader(int slot) {
        Value rival = load(slot, variables[INDEX]);
        Value leading = load(slot, variables[STEPPED]);
        Block join = b.block();
        Op order = random.oneOf(Op.LT, Op.LE);
        jumpUnless(random.nextBoolean() ? b.op(order, rival, leading) : b.op(order, leading, rival), join);
        variables[STEPPED] = variables[INDEX];
        if (b.isOpen()) b.jump(join, variables.clone());
        variables = b.enter(join).clone();
    }

    private Value newScratch() {
        Value address = b.emit(Op.LOCAL, Type.I64, 8, null);
        for (int k = 0; k < 4; k++) b.store(SCRATCH, address, b.i32(k), b.i32(0));
        return address;
    }

    private Value scratchIndex() {
        return b.op(
                Op.AND, counters.isEmpty() || random.nextBoolean() ? expression(Kind.I32, 1) : counters.getLast(), 3);
    }

    private Value advanceState() {
        variables[STATE] = b.op(Op.ADD, b.op(Op.MUL, variables[STATE], 69069), 1);
        return variables[STATE];
    }

    private void delay() {
        Value fresh = b.op(Op.XOR, b.op(Op.MUL, variables[INDEX], 77), random.oneOf(0, 5));
        variables[CARRIED] = b.op(Op.SUB, fresh, variables[random.oneOf(LAST, BEFORE_LAST)]);
        variables[BEFORE_LAST] = variables[LAST];
        variables[LAST] = fresh;
    }

    private Value bits(Value value) {
        if (value.type.isInteger()) return b.convert(Op.CONVERT, Kind.I64, value);
        Value raw = b.convert(Op.BITCAST, Kind.I64, b.convert(Op.CONVERT, Kind.F64, value));
        return b.op(Op.SELECT, b.op(Op.EQ, value, value), raw, b.i64(-1));
    }

    private void body(Exits exits, int depth) {
        loops.add(exits);
        statements(depth, 1 + random.nextInt(4));
        loops.removeLast();
        if (b.isOpen()) b.jump(exits.next, variables.clone());
    }

    private void jumpUnless(Value condition, Block target) {
        Block on = RandomWays.next(random, b);
        Block off = RandomWays.next(random, b);
        b.branch(condition, on, off);
        if (b.tryEnter(off)) b.jump(target, variables.clone());
        b.tryEnter(on);
    }

    private void statements(int depth, int count) {
        for (int k = 0; k < count && b.isOpen(); k++) {
            Value[] before = variables.clone();
            try {
                random.removable(() -> statement(depth));
            } catch (Unreachable e) {
                variables = before;
            }
        }
    }

    private void statement(int depth) {
        boolean isInner = loops.size() > 1;
        switch (random.nextInt(depth > 0 ? 18 : 10)) {
            case 0, 1, 2 -> {
                if (random.nextInt(20) == 19) variables[CARRIED] = b.call(RECURSIVE, expression(Kind.I32, 1));
                int place = CARRIED + (isNarrow ? random.oneOf(0, 1, 3) : random.nextInt(TEMPORARIES.length));
                variables[place] = expression(variables[place].type.kind, 3);
            }
            case 3, 4, 5 -> {
                if (scratch != null && random.nextBoolean())
                    b.store(SCRATCH, scratch, scratchIndex(), expression(Kind.I32, 2));
                else if (isInner && random.nextInt(20) > 0) variables[CARRIED] = expression(Kind.I32, 2);
                else store(random.nextInt(4) == 0 ? slot() : storedSlot);
            }
            case 6 -> {
                if (random.nextInt(4) == 0) variables[STATE] = b.op(Op.XOR, advanceState(), expression(Kind.I32, 1));
                else variables[SUM] = b.op(random.oneOf(Op.ADD, Op.SUB), variables[SUM], expression(Kind.I32, 2));
            }
            case 7, 8 -> {
                if (!isInner && random.nextInt(6) == 0) tally(slot());
                else if (!isInner && random.nextInt(6) == 0 && used.add(STEPPED)) leader(slot());
                else recurrence(isInner);
            }
            case 9 -> {
                Exits exits = loops.get(random.nextInt(loops.size()));
                boolean endsAll = exits == loops.get(0) && random.nextInt(3) == 0;
                Value stays = endsAll ? b.op(Op.NE, b.op(Op.AND, expression(Kind.I32, 1), 63), 5) : condition();
                jumpUnless(stays, endsAll || (exits != loops.get(0) && random.nextBoolean()) ? exits.out : exits.next);
            }
            case 10, 11, 12 -> fork(depth, condition(), null);
            case 13 -> fork(depth, b.op(Op.AND, expression(Kind.I32, 1), 3), new int[] {0, 2});
            case 14, 15 -> innerLoop(depth);
            default -> rarePath(depth);
        }
    }

    /** An arm that is said to be rare, whether or not it is, and that holds what lanes cannot do. */
    private void rarePath(int depth) {
        Value subject = random.nextBoolean() ? variables[INDEX] : expression(Kind.I32, 1);
        if (random.nextBoolean())
            subject = b.op(Op.AND, b.op(Op.XOR, subject, variables[STATE]), random.oneOf(1, 15, 63));
        Block rare = random.nextBoolean() ? b.coldBlock() : b.block(0.001);
        Block usual = b.block();
        Block join = b.block();
        b.branch(b.op(Op.EQ, subject, random.oneOf(1, 9, 40)), rare, usual);
        if (b.tryEnter(usual)) b.jump(join, variables.clone());
        if (b.tryEnter(rare)) {
            switch (random.nextInt(5)) {
                case 0 -> advanceState();
                case 1 -> variables[CARRIED] = b.call(RECURSIVE, variables[CARRIED]);
                case 2 -> variables[ORDERED] = b.op(Op.DIV, variables[ORDERED], b.f32(3));
                case 3 -> leaveUnless(b.bool(false), subject);
                default -> statements(depth - 1, 2);
            }
            if (b.isOpen()) b.jump(join, variables.clone());
        }
        if (b.isReached(join)) variables = b.enter(join).clone();
    }

    private void recurrence(boolean isInner) {
        int which = isInner ? EXTREME : random.oneOf(EXTREME, BEST, BEST, CURSOR, BEST_AT, ORDERED);
        if (!used.add(which) && which != EXTREME) return;
        Value old = variables[which];
        Value fresh = expression(old.type.kind, 2);
        if (which == EXTREME || which == ORDERED) {
            variables[which] = b.op(which == ORDERED ? Op.ADD : storedSlot % 2 == 0 ? Op.MIN : Op.MAX, old, fresh);
            return;
        }
        Op order = random.oneOf(Op.LT, Op.LE);
        Value test =
                which != BEST ? condition() : random.nextBoolean() ? b.op(order, fresh, old) : b.op(order, old, fresh);
        Block join = b.block();
        jumpUnless(random.nextInt(5) == 0 ? b.op(Op.NOT, test) : test, join);
        if (b.isOpen() && which == CURSOR) {
            leaveUnless(b.op(Op.BELOW, old, b.emit(Op.LENGTH, Type.I32, b.i32(7))), old);
            b.store(Access.indexed(Element.I32, Region.INTS), b.i32(7), old, fresh);
            fresh = b.op(Op.ADD, old, 1);
        }
        variables[which] = fresh;
        if (which == BEST && used.add(BEST_AT)) variables[BEST_AT] = variables[INDEX];
        if (b.isOpen()) b.jump(join, variables.clone());
        variables = b.enter(join).clone();
    }

    private void fork(int depth, Value subject, int @Nullable [] keys) {
        Block[] arms = new Block[keys == null ? 2 : keys.length + 1];
        Arrays.setAll(arms, k -> random.nextInt(8) == 0 ? b.coldBlock() : RandomWays.next(random, b));
        Block join = b.block();
        if (keys == null) b.branch(subject, arms[0], arms[1]);
        else b.switchOn(subject, keys, arms);
        Value[] before = variables;
        for (Block arm : arms) {
            variables = before.clone();
            if (!b.tryEnter(arm)) continue;
            statements(depth - 1, random.nextInt(3));
            if (b.isOpen()) b.jump(join, variables.clone());
        }
        if (b.isReached(join)) variables = b.enter(join).clone();
    }

    private void innerLoop(int depth) {
        Value limit = b.op(Op.AND, random.nextBoolean() ? input(Kind.I32) : expression(Kind.I32, 1), 3);
        Value[] initial = Arrays.copyOf(variables, variables.length + 1);
        initial[variables.length] = b.i32(0);
        Block header = b.loop(Block.Role.PLAIN, initial);
        Value counter = header.params()[variables.length];
        variables = Arrays.copyOf(header.params(), variables.length);
        Exits exits = new Exits(b.block(), b.block());
        boolean keepsCounter = random.nextBoolean();
        if (keepsCounter) variables[CARRIED + 1] = counter;
        jumpUnless(b.op(Op.LT, counter, limit), exits.out);
        counters.add(counter);
        if (b.isOpen()) body(exits, depth - 1);
        counters.removeLast();
        if (b.isReached(exits.next)) {
            Value[] next = Arrays.copyOf(b.enter(exits.next), initial.length);
            next[next.length - 1] = b.op(Op.ADD, counter, 1);
            b.jump(header, next);
        }
        if (b.isReached(exits.out)) variables = b.enter(exits.out).clone();
    }

    private void store(int slot) {
        int fields = random.nextInt(12) == 11 ? random.oneOf(2, 3, 4) : 1;
        for (int field = 0; field < fields; field++) {
            Value value = expression(ELEMENTS[slot].kind, fields == 1 ? 3 : 1);
            Value index = fields == 1 ? index(true) : b.op(Op.ADD, b.op(Op.MUL, variables[INDEX], fields), field);
            b.store(Access.indexed(ELEMENTS[slot], REGIONS[slot]), b.i32(slot), checked(slot, index), value);
        }
    }

    private Value index(boolean isStore) {
        Value i = variables[INDEX];
        return switch (random.nextInt(isStore ? 24 : 14)) {
            case 0 -> b.op(Op.ADD, i, random.oneOf(-1, 1, 2, 5, 9));
            case 1 -> b.op(Op.SUB, b.i32(90), i);
            case 2 -> b.op(Op.ADD, b.op(Op.MUL, i, storedSlot % 3 + 2), random.nextInt(storedSlot % 3 + 2));
            case 3 -> b.op(Op.AND, expression(Kind.I32, 1), 63);
            case 4 -> b.op(Op.AND, input(Kind.I32), 63);
            case 5 -> b.op(Op.ADD, i, b.op(Op.AND, input(Kind.I32), 15));
            case 6 -> variables[STEPPED];
            case 9 ->
                random.oneOf(
                        b.op(Op.AND, b.op(Op.ADD, i, 20), 63),
                        b.op(Op.MIN, i, 50),
                        b.op(Op.SHR, i, random.oneOf(3, 5)));
            case 7, 8 ->
                counters.isEmpty()
                        ? i
                        : random.nextBoolean() ? counters.getLast() : b.op(Op.ADD, i, counters.getLast());
            default -> i;
        };
    }

    /** A check that cannot pass has ended the block. */
    private static final class Unreachable extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private Value checked(int slot, Value index) {
        require(b.op(Op.BELOW, index, b.emit(Op.LENGTH, Type.I32, b.i32(slot))), index);
        return index;
    }

    private void require(Value condition, Value culprit) {
        leaveUnless(condition, culprit);
        if (!b.isOpen()) throw new Unreachable();
    }

    private void leaveUnless(Value condition, Value culprit) {
        List<Value> state = new ArrayList<>(List.of(culprit));
        for (int place : new int[] {SUM, BEST_AT, ORDERED, STATE}) state.add(variables[place]);
        if (scratch != null) state.add(scratch);
        b.check(condition, scratch == null ? 1 : 2, state.toArray(Value[]::new));
    }

    private Value condition() {
        if (random.nextInt(6) == 0) return b.op(Op.LT, variables[INDEX], b.i32(random.nextInt(90)));
        if (random.nextInt(6) == 0) return b.op(Op.EQ, b.op(Op.AND, input(Kind.I32), 1), 0);
        Kind kind = kind();
        return b.op(random.oneOf(Op.LT, Op.LE, Op.NE), expression(kind, 1), expression(kind, 1));
    }

    private Value expression(Kind kind, int depth) {
        Value value = random.part(() -> depth == 0 || random.nextInt(4) == 0 ? leaf() : operation(kind, depth - 1));
        return b.convert(Op.CONVERT, kind, value);
    }

    private Value leaf() {
        if (scratch != null && random.nextInt(4) == 3) return b.load(SCRATCH, scratch, scratchIndex());
        int slot = slot();
        return switch (random.nextInt(9)) {
            case 0 -> variables[INDEX];
            case 1 -> counters.isEmpty() ? input(kind()) : counters.getLast();
            case 2, 3, 4 ->
                variables[CARRIED + (isNarrow ? random.oneOf(0, 1, 3) : random.nextInt(TEMPORARIES.length))];
            default -> load(slot, index(false));
        };
    }

    private Value operation(Kind kind, int depth) {
        Value x = expression(kind, depth);
        Value y = expression(kind, depth);
        if (random.nextInt(30) == 29)
            return b.call(SLOW, b.convert(Op.CONVERT, Kind.I32, x), b.convert(Op.CONVERT, Kind.F32, y));
        if (kind.isFloat()) return b.op(random.oneOf(Op.ADD, Op.MUL, Op.DIV, Op.MIN), x, y);
        if (random.nextInt(10) > 0) return b.op(random.oneOf(Op.ADD, Op.SUB, Op.MUL, Op.XOR, Op.SHR, Op.MAX), x, y);
        require(b.op(Op.NE, y, 0), variables[INDEX]);
        return b.op(random.oneOf(Op.DIV, Op.REM), x, y);
    }

    private Kind kind() {
        return isNarrow
                ? random.oneOf(Kind.I32, Kind.F32)
                : random.oneOf(Kind.I32, Kind.I32, Kind.I64, Kind.F32, Kind.F64);
    }

    private int slot() {
        return isNarrow ? random.oneOf(0, 1, 2, 3, 5, 7) : random.nextInt(ELEMENTS.length);
    }

    /** A sample's input words repeat the kinds in this order. */
    private Value input(Kind kind) {
        int word = List.of(Kind.I32, Kind.I64, Kind.F32, Kind.F64).indexOf(kind) + 5 * random.nextInt(3);
        return b.emit(Op.INPUT, Type.of(kind, 1), word, null);
    }
}
