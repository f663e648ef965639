package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Element;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A random loop in IR that is made of a few idioms: recurrences of each kind, and statements of the forms that vector code
 * rearranges. Each idiom is varied at random, sometimes into one that only looks like it. Indices run past their arrays'
 * ends in some loops, and two of the arrays are sometimes one.
 */
final class RandomIdioms {
    private static final Element[] ELEMENTS = {
        Element.I8, Element.I16, Element.U16, Element.I32, Element.I64, Element.F32, Element.F64, Element.I32
    };
    private static final Region[] REGIONS = {
        Region.BYTES, Region.SHORTS, Region.CHARS, Region.INTS, Region.LONGS, Region.FLOATS, Region.DOUBLES, Region.INTS
    };

    // These are the variables that the loop carries.
    private static final int INDEX = 0,
            INT = 1,
            LONG = 2,
            LOW = 3,
            HIGH = 4,
            AT = 5,
            CURSOR = 6,
            SHORT = 7,
            SUM = 8,
            ACCUMULATORS = 9;

    private static final List<List<Kind>> EXITS = List.of(List.of(), List.of(Kind.I32, Kind.I32, Kind.I64, Kind.I32));

    private final Choices random;
    private final Builder b = new Builder(new Function("loop", List.of(), Type.I64, false));
    private final Block out = b.block();
    private final List<Integer> unwritten = new ArrayList<>(List.of(0, 1, 2, 3, 4, 5, 6, 7));
    private final int keySlot;
    /** If the loop goes over records, this is how many fields they have; else it is 1. */
    private final int fields;

    private Value[] variables = Value.NONE;

    private RandomIdioms(Choices random) {
        this.random = random;
        keySlot = random.oneOf(3, 4, 5, 6);
        fields = random.nextInt(4) == 3 ? random.oneOf(2, 2, 3, 4, 4, 5, 8) : 1;
    }

    static Sample generate(Choices random) {
        long data = random.nextLong();
        return new Sample(data, new Program(List.of(new RandomIdioms(random).build()), 10), EXITS);
    }

    private Function build() {
        int step = random.oneOf(1, 1, 1, -1) * fields;
        Value low = b.op(Op.ADD, b.op(Op.AND, input(Kind.I32), random.oneOf(0, 3, 15)), random.oneOf(1, 1, 1, 0));
        Value high = b.op(Op.ADD, low, random.oneOf(94, 94, 79, 79, 110, 20, random.nextInt(100)));
        Value key = random.nextBoolean() ? input(ELEMENTS[keySlot].kind) : load(keySlot, low);
        Value[] initial = {
            step > 0 ? low : high,
            input(Kind.I32),
            input(Kind.I64),
            key,
            random.nextBoolean() ? key : input(key.type.kind),
            b.i32(-1),
            b.i32(random.oneOf(0, 0, 1, -1, 40, 70)),
            random.nextInt(4) == 0 ? input(Kind.I32) : b.i32(5)
        };
        List<Value> all = new ArrayList<>(List.of(initial));
        all.add(input(Kind.F32));
        for (int f = 0; f < fields; f++) all.add(input(Kind.I32));
        Block header = b.loop(Block.Role.PLAIN, all.toArray(Value.NONE));
        variables = header.params().clone();
        leaveUnless(step > 0 ? b.op(Op.LT, variables[INDEX], high) : b.op(Op.LE, low, variables[INDEX]));
        for (int k = random.oneOf(1, 1, 1, 2, 3); k > 0; k--) random.removable(fields > 1 ? this::record : this::idiom);
        variables[INDEX] = b.op(Op.ADD, variables[INDEX], step);
        b.jump(header, variables);
        Value digest = b.i64(0);
        for (Value variable : b.enter(out)) digest = b.op(Op.ADD, b.op(Op.MUL, digest, 1_000_003), bits(variable));
        b.ret(digest);
        return b.finish();
    }

    private void idiom() {
        switch (random.nextInt(18)) {
            case 14 -> modular();
            case 11 -> sometimesUnderCondition(this::serial);
            case 12 -> creep();
            case 13 -> leaders();
            case 7 -> word();
            case 8 -> runningExtreme();
            case 9 -> orderedSum();
            case 10 -> sometimesUnderCondition(() -> store(output(), nearIndex(), term(Kind.I32)));
            case 0, 1 -> chain(random.oneOf(INT, INT, LONG));
            case 2 -> narrowChain();
            case 3 -> contest();
            case 4, 16, 17 -> compress();
            case 5 -> expand();
            case 6 -> throughMemory();
            default -> previous();
        }
    }

    /** Takes one or two steps of a chain, each perhaps under a condition, and perhaps reads it before or after. */
    private void chain(int variable) {
        Op op = random.oneOf(Op.ADD, Op.ADD, Op.ADD, Op.SUB, Op.XOR, Op.OR, Op.AND, Op.MAX, Op.MIN);
        Op scale = random.nextBoolean()
                ? null
                : op == Op.ADD || op == Op.SUB
                        ? random.oneOf(Op.MUL, Op.SHL)
                        : random.oneOf(Op.SHL, Op.ROTATE_LEFT, Op.MUL);
        if (random.nextInt(4) == 0) read(variable);
        for (int k = random.oneOf(1, 1, 2); k > 0; k--) {
            sometimesUnderCondition(() -> variables[variable] = step(variables[variable], op, scale));
        }
        if (random.nextInt(5) == 0)
            when(condition(), () -> variables[variable] = term(variables[variable].type.kind), () -> {});
        if (random.nextInt(3) == 0) read(variable);
    }

    private Value step(Value old, Op op, @Nullable Op scale) {
        Kind kind = old.type.kind;
        Value scaled = old;
        if (scale != null) {
            scaled = b.op(
                    scale, old, random.oneOf(b.constant(old.type, random.oneOf(1, 5, 31)), input(kind), term(kind)));
            if (random.nextInt(5) == 0) scaled = b.op(op, scaled, old);
        }
        Value term = random.nextInt(4) == 0 ? input(kind) : term(kind);
        return random.nextInt(4) == 0 ? b.op(op, term, scaled) : b.op(op, scaled, term);
    }

    private void narrowChain() {
        int cut = random.nextInt(4);
        Op scale = random.nextInt(3) == 0 ? Op.MUL : null;
        sometimesUnderCondition(() -> {
            Value old = variables[SHORT];
            Value whole = step(
                    cut == 3 ? b.convert(Op.CONVERT, Kind.I64, old) : old, random.oneOf(Op.ADD, Op.ADD, Op.XOR), scale);
            variables[SHORT] = switch (cut) {
                case 0 -> b.op(Op.SIGN_EXTEND_8, whole);
                case 1 -> b.op(Op.SIGN_EXTEND_16, whole);
                case 2 -> b.op(Op.AND, whole, random.oneOf(255, 255, 254));
                default -> b.convert(Op.CONVERT, Kind.I32, whole);
            };
        });
        if (random.nextInt(8) == 0) variables[SHORT] = b.op(Op.ADD, variables[SHORT], 3);
        if (random.nextInt(3) == 0) read(SHORT);
    }

    private void read(int variable) {
        Value value = variables[variable];
        switch (random.nextInt(5)) {
            case 0 -> leaveUnless(b.op(Op.NE, b.op(Op.AND, b.convert(Op.CONVERT, Kind.I32, value), 127), 5));
            case 1 -> variables[AT] = b.op(Op.XOR, variables[AT], b.convert(Op.CONVERT, Kind.I32, value));
            default -> store(output(), variables[INDEX], value);
        }
    }

    private void contest() {
        Value rival = load(keySlot, variables[INDEX]);
        Runnable higher = () -> challenge(HIGH, rival, random.nextInt(8) == 0, () -> {});
        switch (random.nextInt(4)) {
            case 0 -> higher.run();
            case 1 -> when(b.op(Op.EQ, rival, rival), higher, () -> {});
            case 2 ->
                challenge(LOW, rival, true, () -> {
                    if (random.nextInt(4) == 0) chain(INT);
                });
            default -> challenge(LOW, rival, true, higher);
        }
    }

    private void challenge(int key, Value rival, boolean isLeast, Runnable otherwise) {
        Value old = variables[key];
        Op order = random.oneOf(Op.LT, Op.LT, Op.LE);
        Value wins = isLeast ? b.op(order, rival, old) : b.op(order, old, rival);
        if (random.nextInt(5) == 0) wins = b.op(Op.NOT, isLeast ? b.op(order, old, rival) : b.op(order, rival, old));
        Runnable assign = () -> {
            variables[key] = rival;
            if (key == LOW && random.nextBoolean()) variables[AT] = variables[INDEX];
        };
        if (random.nextInt(4) > 0) {
            when(wins, () -> sometimesUnderCondition(assign), otherwise);
            return;
        }
        Block won = b.block();
        Block join = b.block();
        jumpUnless(
                random.oneOf(
                        b.op(Op.EQ, old, old), b.op(Op.LE, b.i32(0), variables[AT]), b.op(Op.NE, variables[AT], 30)),
                won);
        jumpUnless(b.op(Op.NOT, wins), won);
        b.jump(join, variables.clone());
        if (b.isReached(won)) {
            variables = b.enter(won).clone();
            assign.run();
            b.jump(join, variables.clone());
        }
        variables = b.enter(join).clone();
    }

    private void compress() {
        int slot = output();
        int source = random.nextBoolean() ? slot : source();
        Value value = random.nextInt(3) == 0 ? variables[INDEX] : load(source, nearIndex());
        Runnable write = () -> {
            Value limit = b.i32(random.oneOf(-5, 30, 60));
            Value[] sides =
                    random.nextBoolean() ? new Value[] {cursorIndex(), limit} : new Value[] {limit, cursorIndex()};
            Value test = b.op(random.oneOf(Op.LT, Op.LE, Op.NE, Op.BELOW), sides);
            if (random.nextInt(3) == 0) leaveUnless(sides[0] == limit ? b.op(Op.NOT, test) : test);
            store(slot, cursorIndex(), value);
        };
        switch (random.nextInt(6)) {
            case 0 ->
                when(
                        condition(),
                        () -> {
                            write.run();
                            move();
                        },
                        () -> {});
            case 1 ->
                when(
                        condition(),
                        () -> {
                            move();
                            write.run();
                        },
                        () -> {});
            case 2 -> {
                write.run();
                moveSometimes();
            }
            case 3 ->
                when(
                        condition(),
                        () -> {
                            write.run();
                            moveSometimes();
                        },
                        () -> {});
            case 4 -> {
                moveSometimes();
                write.run();
            }
            default -> {
                Value index = variables[CURSOR];
                Runnable other = () -> when(
                        condition(),
                        () -> {
                            store(slot, index, variables[INDEX]);
                            move();
                        },
                        () -> {});
                when(
                        condition(),
                        () -> {
                            store(slot, index, value);
                            move();
                        },
                        other);
            }
        }
    }

    private void expand() {
        int from = source();
        int to = output();
        Runnable copy = () -> store(to, variables[INDEX], load(from, cursorIndex()));
        switch (random.nextInt(3)) {
            case 0 ->
                when(
                        condition(),
                        () -> {
                            copy.run();
                            move();
                        },
                        () -> store(to, variables[INDEX], b.i32(0)));
            case 1 -> {
                copy.run();
                moveSometimes();
            }
            default -> {
                moveSometimes();
                copy.run();
            }
        }
    }

    private Value cursorIndex() {
        Value cursor = variables[CURSOR];
        return random.oneOf(
                cursor, cursor, b.op(Op.ADD, cursor, 1), b.op(Op.ADD, cursor, b.op(Op.AND, input(Kind.I32), 7)));
    }

    private void move() {
        variables[CURSOR] = b.op(Op.ADD, variables[CURSOR], random.nextInt(12) == 11 ? 2 : 1);
    }

    private void moveSometimes() {
        if (random.nextBoolean()) when(condition(), this::move, () -> {});
        else variables[CURSOR] = b.op(Op.ADD, variables[CURSOR], b.op(Op.AND, term(Kind.I32), 1));
    }

    /** Reads what the iteration before may have stored. */
    private void throughMemory() {
        int slot = output();
        Value index = variables[INDEX];
        Value neighbour = b.op(Op.ADD, index, random.oneOf(-1, -1, -1, 1, -2));
        Kind kind = ELEMENTS[slot].kind;
        Runnable own = () -> store(slot, index, random.nextBoolean() ? term(kind) : load(slot, b.op(Op.ADD, index, 1)));
        Runnable other = () -> store(random.nextInt(4) == 0 ? 7 : output(), index, load(slot, neighbour));
        switch (random.nextInt(4)) {
            case 0 -> {
                own.run();
                sometimesUnderCondition(other);
            }
            case 1 -> {
                other.run();
                sometimesUnderCondition(own);
            }
            case 2 -> {
                store(slot, neighbour, term(kind));
                own.run();
            }
            default -> store(slot, index, b.op(random.oneOf(Op.ADD, Op.MAX), load(slot, neighbour), term(kind)));
        }
    }

    private void previous() {
        int variable = random.oneOf(INT, LOW);
        Runnable assign = () -> variables[variable] = term(variables[variable].type.kind);
        read(variable);
        if (random.nextInt(4) == 0) variables[SHORT] = variables[INT];
        sometimesUnderCondition(assign);
    }

    private void runningExtreme() {
        Value rival = load(keySlot, variables[INDEX]);
        sometimesUnderCondition(() -> challenge(HIGH, rival, random.nextBoolean(), () -> {}));
        store(output(), variables[INDEX], variables[HIGH]);
    }

    /** Updates one or two variables in a way that has no shortcut. */
    private void serial() {
        Value old = variables[INT];
        if (random.nextBoolean()) read(INT);
        variables[INT] = b.op(Op.XOR, b.op(Op.MUL, b.op(Op.ADD, old, variables[SHORT]), 31), term(Kind.I32));
        if (random.nextBoolean()) variables[SHORT] = random.oneOf(old, b.op(Op.SUB, variables[SHORT], variables[INT]));
        if (random.nextBoolean()) read(INT);
    }

    /** Loads by an index that rises slowly, or stores by one that leaves gaps. */
    private void creep() {
        Value scaled = b.op(Op.MUL, variables[INDEX], random.oneOf(b.i32(3), b.op(Op.AND, input(Kind.I32), 7)));
        Value index = b.op(Op.ADD, b.op(Op.SHR, scaled, random.oneOf(1, 2, 2, 3)), random.oneOf(0, 1, -1, 30));
        Value place = random.nextInt(3) == 0 ? b.op(Op.MUL, variables[INDEX], random.oneOf(2, 3, 5)) : variables[INDEX];
        sometimesUnderCondition(() -> store(output(), place, load(source(), index)));
    }

    /** Keeps the indices of the least and the greatest element. */
    private void leaders() {
        Value rival = load(keySlot, variables[INDEX]);
        Runnable higher = () -> when(
                b.op(Op.LT, load(keySlot, variables[SHORT]), rival),
                () -> variables[SHORT] = variables[INDEX],
                () -> {});
        Value isLower = b.op(random.oneOf(Op.LT, Op.LE), rival, load(keySlot, variables[CURSOR]));
        when(isLower, () -> variables[CURSOR] = variables[INDEX], random.nextBoolean() ? higher : () -> {});
    }

    private void modular() {
        Kind kind = random.oneOf(Kind.I32, Kind.I64);
        Type type = Type.of(kind, 1);
        Value modulus = b.constant(type, random.oneOf(1_000_000_007, 65521, 65521, Integer.MAX_VALUE, 3, -7));
        Value scaled = b.convert(Op.CONVERT, kind, variables[SHORT]);
        if (random.nextInt(4) > 0) scaled = b.op(Op.MUL, scaled, random.oneOf(2, 131, 131, -3, 1 << 30));
        if (random.nextInt(4) == 0) scaled = b.op(Op.REM, scaled, modulus);
        Value term = b.convert(Op.CONVERT, kind, load(random.oneOf(2, 2, 2, 0, 3), variables[INDEX]));
        Value sum = b.op(Op.ADD, b.op(Op.ADD, scaled, term), random.oneOf(0, 0, 9, -1));
        variables[SHORT] = b.convert(Op.CONVERT, Kind.I32, b.op(Op.REM, sum, modulus));
    }

    private void orderedSum() {
        for (int k = random.oneOf(1, 1, 2); k > 0; k--) {
            Value term = b.op(Op.DIV, b.convert(Op.CONVERT, Kind.F32, load(1, nearIndex())), b.f32(7));
            sometimesUnderCondition(() -> variables[SUM] = b.op(random.oneOf(Op.ADD, Op.SUB), variables[SUM], term));
        }
    }

    /** Reads or updates an element that several iterations in a row share. */
    private void word() {
        int slot = random.oneOf(0, 3, 4, 7);
        Kind kind = ELEMENTS[slot].kind;
        Value counter = b.op(Op.ADD, variables[INDEX], random.oneOf(0, 0, 5, -3, 750));
        int shift = random.oneOf(3, 5, 6);
        Value index = b.op(random.oneOf(Op.SHR, Op.USHR), counter, shift);
        Value place = b.convert(
                Op.CONVERT,
                kind,
                random.nextBoolean() ? counter : b.op(Op.AND, counter, random.oneOf((1 << shift) - 1, 7, 63)));
        if (random.nextInt(4) == 0) {
            store(output(), variables[INDEX], b.op(Op.USHR, load(slot, index), place));
            return;
        }
        unwritten.remove((Integer) slot);
        Runnable update = () -> {
            Op op = random.oneOf(Op.OR, Op.OR, Op.AND, Op.XOR, Op.ADD, Op.MAX);
            Value one = b.constant(place.type, 1);
            Value term = b.op(Op.SHL, random.oneOf(one, one, b.op(Op.AND, term(kind), 1), term(kind)), place);
            store(slot, index, b.op(op, load(slot, index), op == Op.AND ? b.op(Op.NOT, term) : term));
        };
        if (random.nextInt(3) == 0) when(condition(), update, update);
        else for (int k = random.oneOf(1, 1, 2); k > 0; k--) sometimesUnderCondition(update);
    }

    /** Does much the same for each field of a record: stores it, adds it to one sum, or to a sum of its own. */
    private void record() {
        int slot = output();
        int use = random.nextInt(4);
        Kind kind = use < 2 ? ELEMENTS[slot].kind : Kind.I32;
        Op op = random.oneOf(Op.ADD, Op.ADD, Op.MAX, Op.XOR);
        IntFunction<Value> formula = formula(kind, 2);
        int odd = random.nextInt(8) == 0 ? random.nextInt(fields) : -1;
        for (int f = 0; f < fields; f++) {
            Value value = f == odd ? term(kind) : formula.apply(f);
            int variable = use == 2 ? INT : ACCUMULATORS + f;
            if (use < 2) store(slot, b.op(Op.ADD, variables[INDEX], f), value);
            else variables[variable] = b.op(op, variables[variable], value);
        }
    }

    private IntFunction<Value> formula(Kind kind, int depth) {
        if (depth == 0 || random.nextInt(3) == 0) {
            int slot = source();
            int form = random.nextInt(10);
            int offset = random.oneOf(0, 0, 1, -1);
            return f -> switch (form) {
                case 0 -> input(kind);
                case 1 -> b.convert(Op.CONVERT, kind, b.op(Op.ADD, variables[INDEX], f));
                default ->
                    b.convert(
                            Op.CONVERT,
                            kind,
                            load(
                                    slot,
                                    b.op(
                                            Op.ADD,
                                            variables[INDEX],
                                            offset + (form == 2 ? 0 : form == 3 ? fields - 1 - f : f))));
            };
        }
        IntFunction<Value> left = formula(kind, depth - 1);
        IntFunction<Value> right = formula(kind, depth - 1);
        Op op = random.oneOf(Op.ADD, Op.MUL, Op.MIN, Op.SUB, Op.SELECT);
        return f -> {
            Value x = left.apply(f);
            Value y = right.apply(f);
            if (op != Op.SELECT) return b.op(op == Op.SUB && f % 2 == 1 ? Op.ADD : op, x, y);
            Diamond choice = new Diamond(b, b.op(Op.LT, x, y));
            if (choice.enterThen()) choice.give(b.op(Op.NEG, y));
            if (choice.enterElse()) choice.give(x);
            return choice.join()[0];
        };
    }

    private void sometimesUnderCondition(Runnable statement) {
        if (random.nextInt(3) == 0) when(condition(), statement, () -> {});
        else statement.run();
    }

    private void when(Value condition, Runnable then, Runnable otherwise) {
        Block[] arms = {b.block(), b.block()};
        Block join = b.block();
        b.branch(condition, arms[0], arms[1]);
        Value[] before = variables;
        for (Block arm : arms) {
            if (!b.tryEnter(arm)) continue;
            variables = before.clone();
            (arm == arms[0] ? then : otherwise).run();
            b.jump(join, variables);
        }
        variables = b.enter(join).clone();
    }

    private void leaveUnless(Value condition) {
        jumpUnless(condition, out);
    }

    private void jumpUnless(Value condition, Block target) {
        if (b.settled(condition).isConstant()) return;
        Block on = b.block();
        Block off = b.block();
        b.branch(condition, on, off);
        b.enter(off);
        b.jump(target, variables.clone());
        b.enter(on);
    }

    private Value condition() {
        if (random.nextInt(12) == 11) return b.op(Op.LT, variables[random.oneOf(INT, CURSOR, INDEX)], 50);
        return b.op(
                random.oneOf(Op.EQ, Op.NE),
                b.op(Op.AND, load(random.oneOf(0, 1, 2), nearIndex()), random.oneOf(1, 1, 2, 7)),
                0);
    }

    private Value term(Kind kind) {
        Value value = switch (random.nextInt(12)) {
            case 0 -> variables[INDEX];
            case 1 -> variables[random.oneOf(INT, SHORT, CURSOR)];
            case 2 -> load(source(), b.op(Op.AND, load(0, variables[INDEX]), random.oneOf(63, 63, 127)));
            default -> load(source(), nearIndex());
        };
        return b.convert(Op.CONVERT, kind, value);
    }

    private Value nearIndex() {
        return b.op(Op.ADD, variables[INDEX], random.oneOf(0, 0, 0, 0, 1, -1));
    }

    private int source() {
        return random.nextInt(8) == 7 ? random.nextInt(8) : unwritten.get(random.nextInt(unwritten.size()));
    }

    private int output() {
        int slot = random.oneOf(3, 3, 4, 5, 6, 7, 1);
        unwritten.remove((Integer) slot);
        return slot;
    }

    private Value load(int slot, Value index) {
        return b.load(Access.indexed(ELEMENTS[slot], REGIONS[slot]), b.i32(slot), checked(slot, index));
    }

    private void store(int slot, Value index, Value value) {
        Value data = b.convert(Op.CONVERT, ELEMENTS[slot].kind, value);
        b.store(Access.indexed(ELEMENTS[slot], REGIONS[slot]), b.i32(slot), checked(slot, index), data);
    }

    private Value checked(int slot, Value index) {
        Value exists = b.op(Op.BELOW, index, b.emit(Op.LENGTH, Type.I32, b.i32(slot)));
        if (variables.length == 0) return index;
        b.check(exists, 1, index, variables[INT], variables[LONG], variables[CURSOR]);
        return index;
    }

    private Value bits(Value value) {
        if (value.type.isInteger()) return b.convert(Op.CONVERT, Kind.I64, value);
        Value raw = b.convert(Op.BITCAST, Kind.I64, b.convert(Op.CONVERT, Kind.F64, value));
        return b.op(Op.SELECT, b.op(Op.EQ, value, value), raw, b.i64(-1));
    }

    /** A sample's input words repeat the kinds in this order. */
    private Value input(Kind kind) {
        int word = List.of(Kind.I32, Kind.I64, Kind.F32, Kind.F64).indexOf(kind) + 5 * random.nextInt(3);
        return b.emit(Op.INPUT, Type.of(kind, 1), word, null);
    }
}
