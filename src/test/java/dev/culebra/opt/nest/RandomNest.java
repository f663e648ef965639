package dev.culebra.opt.nest;

import static dev.culebra.ir.Op.*;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes a nest of up to three levels over three matrices: rectangular or triangular, perfect or not, with branches on
 * counters and on data. Subscripts are drawn from few terms, so that accesses often meet and often just miss.
 */
final class RandomNest {
    /** A nest, and the elements of its matrices. */
    record Made(Program program, Element element) {
        @Override
        public String toString() {
            return program.toString();
        }
    }

    /** These are the input words: two sizes, a fixed index, the matrices' width, and their distance if they share an array. */
    static final int N = 0, M = 1, FIXED = 2, WIDTH = 3, OFFSET = 4;

    static final int SLOTS = 3;
    static final int CONSTANT_WIDTH = 24;

    private final Choices random;
    private final Builder b = new Builder(new Function("f", List.of(), Type.VOID, false));
    private final Access access;
    private final Type type;
    private final Value width;
    /** Whether the matrices lie in one array. That may be a staged column, which no other thread sees. */
    private final boolean isOneArray;

    private final int levels;
    /** Whether a product reads the matrix that it writes, mostly over triangles, as a factorisation does. */
    private final boolean isInPlace;
    /** Whether each operand leaves out one of the counters that the stored element has. */
    private final boolean isProduct;
    /** Whether many operands are neighbours of the element that is stored. */
    private final boolean isStencil;
    /** One choice in this many is an awkward one, which tends to prevent a transformation. */
    private final int tameness;
    /** Most stores go to the first matrix, at the counters of these two levels. */
    private final int[] outputLevels;

    private final List<Value> counters = new ArrayList<>();
    private final List<Value> variables = new ArrayList<>();
    /** This holds something that each open loop computes from a variable, in its header or right after. */
    private final List<Value> outerValues = new ArrayList<>();

    private int exits;
    private int operands;

    private RandomNest(Choices random) {
        this.random = random;
        Element element = random.oneOf(Element.F64, Element.F64, Element.F32, Element.I32, Element.I64, Element.I16);
        Region region =
                Region.valueOf(List.of("BYTES", "BYTES", "SHORTS", "CHARS", "INTS", "LONGS", "FLOATS", "DOUBLES")
                        .get(element.ordinal()));
        isOneArray = random.nextInt(4) == 3;
        access = Access.indexed(element, isOneArray && random.nextBoolean() ? Region.STAGED : region);
        type = Type.of(element.kind, 1);
        width = random.nextInt(5) == 4 ? b.i32(CONSTANT_WIDTH) : input(WIDTH);
        int style = random.nextInt(4);
        isStencil = style == 2;
        isProduct = style == 3;
        levels = isProduct ? 3 : isStencil ? random.oneOf(2, 2, 2, 2, 2, 3) : random.oneOf(1, 2, 2, 3, 3);
        isInPlace = isProduct && random.nextInt(5) >= 3;
        tameness = isProduct || isStencil ? random.oneOf(20, 200) : random.oneOf(4, 8, 20, 60);
        int[][] choices = {{0, 1}, {1, 0}, {0, 1}, {0, 2}, {1, 2}, {3, 0}, {3, 1}};
        outputLevels = choices[random.nextInt(isStencil ? 3 : isProduct ? 5 : choices.length)];
    }

    static Made make(Choices random) {
        RandomNest nest = new RandomNest(random);
        Builder b = nest.b;
        nest.variables.add(nest.number(b.i32(1)));
        nest.loop();
        b.returnBy(0, b.convert(CONVERT, Kind.I64, nest.variables.getFirst()));
        return new Made(new Program(List.of(b.finish()), SLOTS), nest.access.element());
    }

    private boolean isAwkward() {
        return random.nextInt(tameness) == tameness - 1;
    }

    /** Tells whether to add an optional part, which happens once in so many times, and less often in a product or a stencil. */
    private boolean adds(int odds) {
        return random.nextInt(isProduct || isStencil ? 2 * odds : odds) == odds - 1;
    }

    private Value input(int word) {
        return b.emit(INPUT, Type.I32, word, null);
    }

    private Value number(Value whole) {
        return b.convert(CONVERT, type.kind, whole);
    }

    private Value anyCounter() {
        return counters.isEmpty() ? input(FIXED) : counters.get(random.nextInt(counters.size()));
    }

    private Value nudged(Value value) {
        return b.op(ADD, value, random.oneOf(0, 0, 1, -1));
    }

    private void loop() {
        Value low = b.i32(random.oneOf(1, 1, 1, 2));
        Value high = input(random.oneOf(N, N, M));
        switch (isInPlace && !counters.isEmpty()
                ? random.nextInt(6, 11)
                : random.nextInt(isProduct && counters.size() != 1 ? 30 : 12)) {
            case 7, 8 -> low = b.op(ADD, anyCounter(), random.oneOf(1, 1, 0, -1));
            case 9, 10 -> high = counters.isEmpty() ? high : nudged(anyCounter());
            case 11 -> {
                low = b.op(MAX, b.op(SUB, anyCounter(), 3), low);
                high = b.op(MIN, b.op(ADD, anyCounter(), 9), high);
            }
            default -> {}
        }
        boolean descends = random.nextInt(8) == 7;
        int step = (descends ? -1 : 1) * (adds(10) ? random.nextInt(2, 4) : 1);
        boolean endsOnEquality = Math.abs(step) == 1 && adds(12);
        Value start = descends ? high : low;
        boolean trails = counters.size() == levels - 1 && isAwkward();
        variables.add(trails ? high : b.op(ADD, start, 1));
        variables.add(start);
        Block header = b.loop(Block.Role.PLAIN, variables.toArray(Value.NONE));
        setVariables(header.params());
        Value counter = variables.removeLast();
        Value follower = variables.removeLast();
        Value inHeader = b.op(SUB, variables.getLast(), number(b.i32(5)));
        List<Value> atHeader = List.copyOf(variables);
        Block body = b.block();
        Block done = b.block();
        b.branch(
                b.op(
                        endsOnEquality ? NE : random.nextInt(4) == 3 ? LE : LT,
                        descends ? low : counter,
                        descends ? counter : high),
                body,
                done);
        b.enter(body);
        // A loop that has missed its end must still stop soon.
        if (endsOnEquality) check(b.op(ADD, counter, 20), b.i32(80));
        counters.add(trails || isAwkward() ? follower : counter);
        outerValues.add(random.nextBoolean() ? inHeader : b.op(ADD, inHeader, inHeader));
        body();
        outerValues.removeLast();
        counters.removeLast();
        List<Value> next = new ArrayList<>(variables.subList(0, atHeader.size()));
        next.add(trails ? counter : b.op(ADD, follower, step));
        next.add(b.op(ADD, counter, step));
        b.jump(header, next.toArray(Value.NONE));
        b.enter(done);
        setVariables(atHeader.toArray(Value.NONE));
    }

    private void setVariables(Value[] values) {
        variables.clear();
        variables.addAll(List.of(values));
    }

    private void body() {
        if (counters.size() == levels) {
            do random.part(this::statement);
            while (adds(5));
            return;
        }
        boolean picks = counters.size() == 1 && levels == 3 && random.nextInt(5) == 4;
        if (picks) variables.add(number(b.i32(9)));
        boolean sums = counters.size() == levels - 1 && random.nextInt(isStencil ? 9 : 3) == 2;
        if (sums) variables.add(random.nextBoolean() ? number(b.i32(0)) : load(output()));
        if (adds(5)) random.removable(this::statement);
        if (isAwkward()) branch(this::loop);
        else loop();
        if (sums && variables.size() > 2) pick();
        else if (sums) store(output(), combine(variables.getLast(), operand()));
        if (picks) store(new Value[] {b.i32(0), counters.getFirst(), b.i32(0)}, variables.getLast());
        if (adds(5)) random.removable(this::statement);
        if (adds(8)) random.removable(this::loop);
    }

    /** Keeps the least of the sums so far. */
    private void pick() {
        Value best = variables.get(1);
        variables.set(1, b.op(SELECT, b.op(LT, variables.getLast(), best), variables.getLast(), best));
    }

    private Object statement() {
        if (adds(6)) {
            branch(this::statement);
        } else if (variables.size() > 1 ? random.nextInt(4) < 3 : isAwkward()) {
            int which = isAwkward() ? random.nextInt(variables.size()) : variables.size() - 1;
            variables.set(which, combine(variables.get(which), combine(operand(), operand())));
        } else {
            Value[] target = isAwkward() ? element(random.nextInt(SLOTS)) : output();
            variables.add(combine(operand(), operand()));
            if (random.nextInt(isStencil ? 2 : 10) == 1) branch(() -> variables.set(variables.size() - 1, operand()));
            Value term = variables.removeLast();
            for (int more = isStencil ? random.nextInt(4) : 0; more > 0; more--) term = b.op(SUB, operand(), term);
            if (isStencil && random.nextBoolean())
                term = b.op(SUB, b.op(SUB, neighbour(0, -1), neighbour(-1, 1)), term);
            store(target, random.nextInt(4) == 3 ? term : combine(load(target), term));
        }
        return this;
    }

    private void branch(Runnable arm) {
        Block yes = b.block();
        Block no = b.block();
        Block join = b.block();
        Value condition = random.nextBoolean() || (isStencil && random.nextBoolean())
                ? b.op(LT, operand(), operand())
                : b.op(
                        random.oneOf(LT, LE, EQ, NE),
                        anyCounter(),
                        nudged(random.oneOf(input(FIXED), anyCounter(), b.i32(2))));
        Value[] before = variables.toArray(Value.NONE);
        b.branch(condition, yes, no);
        for (Block way : List.of(yes, no)) {
            if (!b.tryEnter(way)) continue;
            setVariables(before);
            if (way == yes || random.nextInt(4) == 3) arm.run();
            b.jump(join, variables.subList(0, before.length).toArray(Value.NONE));
        }
        setVariables(b.enter(join));
    }

    private Value combine(Value left, Value right) {
        return b.op(random.oneOf(ADD, SUB, SUB, MUL, MUL, isAwkward() ? MIN : ADD), left, right);
    }

    private Value operand() {
        if (isAwkward() && !outerValues.isEmpty()) return outerValues.get(random.nextInt(outerValues.size()));
        if (isAwkward())
            return number(b.convert(CONVERT, random.oneOf(Kind.I32, Kind.I64, Kind.F32, Kind.F64), operand()));
        if (isAwkward()) return random.oneOf(number(anyCounter()), variables.get(random.nextInt(variables.size())));
        if (random.nextInt(isStencil ? 2 : isProduct ? 60 : 24) == 1) {
            return neighbour(random.oneOf(0, 1, -1), random.oneOf(-1, 1, 0));
        }
        return load(element(isInPlace || isAwkward() ? 0 : random.nextInt(1, SLOTS)));
    }

    private Value neighbour(int rows, int columns) {
        Value[] centre = output();
        return load(new Value[] {centre[0], b.op(ADD, centre[1], rows), b.op(ADD, centre[2], columns)});
    }

    /** An element is a slot, a row and a column. */
    private Value[] output() {
        return new Value[] {b.i32(0), level(outputLevels[0]), level(outputLevels[1])};
    }

    private Value level(int level) {
        return level < counters.size() ? counters.get(level) : b.i32(1);
    }

    private Value[] element(int slot) {
        if (isProduct && counters.size() == 3 && !isAwkward()) {
            Value summed = level((3 - outputLevels[0] - outputLevels[1] + 3) % 3);
            Value kept = level(outputLevels[operands++ % 2]);
            return random.nextBoolean()
                    ? new Value[] {b.i32(slot), kept, summed}
                    : new Value[] {b.i32(slot), summed, kept};
        }
        Value last = counters.isEmpty() || isAwkward() ? input(FIXED) : counters.getLast();
        Value other = isAwkward()
                ? random.oneOf(
                        nudged(anyCounter()),
                        b.op(SUB, input(N), anyCounter()),
                        b.op(SUB, b.op(SUB, width, 1), anyCounter()),
                        b.op(ADD, anyCounter(), last))
                : anyCounter();
        return random.nextBoolean() ? new Value[] {b.i32(slot), other, last} : new Value[] {b.i32(slot), last, other};
    }

    private Value load(Value[] element) {
        return b.load(access, slotOf(element), checkedIndex(element));
    }

    private void store(Value[] element, Value value) {
        // A small result keeps sums finite, so that a wrong order still shows.
        Value kept = type.isFloat() ? b.op(MUL, value, b.op(DIV, number(b.i32(1)), number(b.i32(3)))) : value;
        b.store(access, slotOf(element), checkedIndex(element), kept);
    }

    private Value slotOf(Value[] element) {
        return isOneArray ? b.i32(0) : element[0];
    }

    private Value checkedIndex(Value[] element) {
        Value index = b.op(ADD, b.op(MUL, element[1], width), element[2]);
        if (isAwkward()) check(element[2], width);
        if (isOneArray) index = b.op(ADD, index, b.op(MUL, input(OFFSET), element[0]));
        check(index, b.emit(LENGTH, Type.I32, slotOf(element)));
        return index;
    }

    private void check(Value index, Value limit) {
        Value test = b.op(Op.BELOW, index, limit);
        if (!test.isConstant()) b.check(test, ++exits, b.convert(CONVERT, Kind.I64, index));
    }
}
