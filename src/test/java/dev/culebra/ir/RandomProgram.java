package dev.culebra.ir;

import static dev.culebra.ir.Op.*;

import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitrary;
import org.jspecify.annotations.Nullable;

/**
 * Makes random programs that always end and do nothing undefined: structured statements over a few variables of
 * every type, with memory, checks, fetches and calls. The result is a hash of the variables.
 */
public final class RandomProgram {
    private static final int MAX_LOOP_DEPTH = 3;
    private static final Access SEEN = Access.indexed(Element.I32, Region.PRIVATE);

    /** Where {@code continue} and {@code break} lead. */
    private record Targets(Block next, Block done) {}

    private final Choices random;
    private final List<List<Kind>> exits;
    private final List<Function> callees;
    private final Builder b;
    private final RandomValues values;
    private final RandomAccesses accesses;
    private final List<Targets> loops = new ArrayList<>();
    private Value[] variables;
    private int budget;
    /** Every exit hands out this local, if there is one. */
    private @Nullable Value seen;

    private RandomProgram(
            Choices random, List<List<Kind>> exits, List<Function> callees, Function function, int vectorBits) {
        this.random = random;
        this.exits = exits;
        this.callees = callees;
        b = new Builder(function);
        values = random.part(() -> new RandomValues(random, b, vectorBits));
        accesses = random.part(() -> new RandomAccesses(random, b, values, this::check));
        for (int k = 0; k < Sample.INPUTS; k++) {
            values.scope.add(b.emit(INPUT, Type.of(Sample.KINDS.get(k % Sample.KINDS.size()), 1), k, null));
        }
        values.scope.addAll(List.of(b.parameters()));
        random.removable(() -> {
            for (Type type : values.types) if (type.isVector()) values.scope.add(values.next(type, 3));
        });
        variables = random.part(this::newVariables);
    }

    private Value[] newVariables() {
        List<Value> made = new ArrayList<>(List.of(values.leaf(values.oneOf(values.types))));
        for (int k = random.nextInt(1, random.nextInt(8) == 7 ? 39 : 7); k > 0; k--) {
            random.removable(() -> made.add(values.leaf(values.oneOf(values.types))));
        }
        return made.toArray(Value[]::new);
    }

    /** Programs whose vectors have at most one of the given widths in bits, where 0 stands for no vectors. */
    public static Arbitrary<Sample> samples(Integer... vectorBits) {
        return Choices.arbitrary(random -> generate(random, random.oneOf(vectorBits)));
    }

    private static Sample generate(Choices random, int vectorBits) {
        long data = random.nextLong();
        List<List<Kind>> exits = new ArrayList<>(List.of(List.of(Kind.I32)));
        List<Function> callees = random.part(() -> callees(random, exits));
        Function main = new Function("main", List.of(), Type.I64, false);
        RandomProgram generator = new RandomProgram(random, exits, callees, main, vectorBits);
        if (random.nextInt(3) == 2) generator.newSeenLocal();
        generator.body(random.nextInt(4, 60));
        return new Sample(data, new Program(List.of(generator.b.finish()), Sample.REGIONS.size()), exits);
    }

    private static List<Function> callees(Choices random, List<List<Kind>> exits) {
        List<Function> callees = new ArrayList<>();
        for (int k = random.nextInt(3); k > 0; k--) {
            random.removable(() -> callees.add(pureFunction(random, "pure" + callees.size(), callees)));
        }
        if (random.nextInt(3) == 2) {
            Function recursive = new Function("recursive", List.of(Type.I32, Type.I64, Type.F64), Type.I64, false);
            callees.add(new RandomProgram(random, exits, callees, recursive, 0).recursiveBody(recursive));
        }
        return callees;
    }

    /** Shaped as a math routine: a fast path, and a cold one that may call another. */
    private static Function pureFunction(Choices random, String name, List<Function> earlier) {
        List<Type> parameters = random.ints(random.nextInt(1, random.nextInt(4) == 0 ? 20 : 4), 0, 5)
                .mapToObj(k -> Type.of(Sample.KINDS.get(k), 1))
                .toList();
        Function function = new Function(name, parameters, parameters.get(0), true);
        Builder b = new Builder(function);
        RandomValues values = new RandomValues(random, b, 0);
        values.scope.addAll(List.of(b.parameters()));
        Block rare = b.coldBlock();
        Block usual = b.block();
        b.branch(values.comparison(Type.BOOL, 1), rare, usual);
        for (Block arm : List.of(rare, usual)) {
            if (!b.tryEnter(arm)) continue;
            if (!earlier.isEmpty() && random.nextBoolean()) values.scope.add(call(b, values, values.oneOf(earlier)));
            b.ret(values.next(function.result, 3));
            values.scope.subList(parameters.size(), values.scope.size()).clear();
        }
        return b.finish();
    }

    private static Value call(Builder b, RandomValues values, Function callee) {
        Value[] args =
                callee.parameters.stream().map(type -> values.next(type, 1)).toArray(Value[]::new);
        if (!callee.isPure) args[0] = b.op(AND, args[0], 7);
        return b.call(callee, args);
    }

    private Function recursiveBody(Function self) {
        Value depth = b.parameters()[0];
        Block base = b.block();
        Block deeper = way();
        b.branch(b.op(LE, depth, 0), base, deeper);
        b.enter(base);
        b.ret(values.next(Type.I64, 1));
        b.enter(deeper);
        budget = random.nextInt(4);
        statements(budget);
        Value result = values.leaf(Type.I64);
        for (int calls = random.nextInt(1, 3); calls > 0 && b.isOpen(); calls--) {
            Value less = b.op(SUB, depth, calls);
            Value inner =
                    b.call(self, less, random.nextBoolean() ? result : values.leaf(Type.I64), values.next(Type.F64, 1));
            result = random.nextInt(3) == 0
                    ? inner
                    : b.op(values.oneOf(List.of(ADD, ADD, MUL, XOR, SUB)), result, inner);
        }
        if (b.isOpen() && random.nextBoolean()) b.ret(result);
        values.scope.add(result);
        if (b.isOpen()) body(random.nextInt(3));
        return b.finish();
    }

    private void body(int size) {
        budget = size;
        statements(size);
        if (b.isOpen()) returnHash();
    }

    private void returnHash() {
        Value hash = values.leaf(Type.I64);
        for (Value variable : variables) hash = values.mix(hash, variable);
        b.ret(hash);
    }

    private void statements(int count) {
        for (int k = 0; k < count && budget > 0 && b.isOpen(); k++) random.removable(this::statement);
    }

    private void statement() {
        budget--;
        int choice = random.nextInt(40);
        if (choice < 3 && seen != null) useSeenLocal(seen);
        else if (choice == 10) twinArms();
        else if (choice < 11) assign();
        else if (choice < 23) accesses.emit();
        else if (choice < 29) conditional();
        else if (choice < 30) switchOver();
        else if (choice < 36 && loops.size() < MAX_LOOP_DEPTH) loop();
        else if (choice == 36) check(b.op(NE, values.leaf(Type.I32), random.nextInt(-3, 40)));
        else if (choice == 37 && random.nextInt(3) == 0) useFrame();
        else if (!callees.isEmpty()) values.scope.add(call(b, values, values.oneOf(callees)));
        if (b.isOpen() && random.nextBoolean()) absorb(values.scope.getLast());
    }

    private void assign() {
        int k = random.nextInt(variables.length);
        variables[k] = values.next(variables[k].type, random.nextInt(1, 4));
        values.scope.add(variables[k]);
    }

    /** Makes a value matter to the result. */
    private void absorb(Value value) {
        for (int k = 0; k < variables.length; k++) {
            if (variables[k].type != value.type) continue;
            if (value.type.isInteger() && random.nextBoolean())
                variables[k] = b.op(MUL, variables[k], random.nextInt(-3, 33));
            variables[k] = b.op(value.type.isBool() ? XOR : random.nextBoolean() ? ADD : SUB, variables[k], value);
            return;
        }
    }

    private void useFrame() {
        Value sums = b.op(ADD, b.emit(FRAME, Type.I64), (long) Frame.SUMS * Long.BYTES);
        Access access = Access.indexed(Element.F64, Region.PRIVATE);
        b.store(access, sums, b.i32(0), values.next(Type.F64, 1));
        b.store(access, sums, b.op(AND, values.leaf(Type.I32), 1), values.next(Type.F64, 1));
        values.scope.add(b.load(access, sums, b.i32(0)));
    }

    private void check(Value condition) {
        List<Value> handedOut = new ArrayList<>();
        for (int k = random.nextInt(3); k > 0; k--) handedOut.add(values.next(values.types.get(random.nextInt(5)), 1));
        if (random.nextInt(4) == 3)
            for (Value variable : variables) if (!variable.type.isVector()) handedOut.add(variable);
        if (seen != null) handedOut.add(seen);
        exits.add(handedOut.stream()
                .map(value -> value == seen ? Kind.VOID : value.type.kind)
                .toList());
        b.check(condition, exits.size() - 1, handedOut.toArray(Value[]::new));
    }

    private Block way() {
        return RandomWays.next(random, b);
    }

    /** Both arms apply one routine or division to operands of their own. */
    private void twinArms() {
        Function routine = callees.isEmpty() ? null : values.oneOf(callees);
        Block[] arms = {way(), way()};
        Block join = b.block();
        Value shared = values.leaf(Type.F64);
        b.branch(values.comparison(Type.BOOL, 1), arms[0], arms[1]);
        for (Block arm : arms) {
            if (!b.tryEnter(arm)) continue;
            Value quotient = b.op(MUL, b.op(DIV, shared, values.next(Type.F64, 1)), shared);
            Value root = b.op(SQRT, random.nextBoolean() ? quotient : b.op(NEG, quotient));
            b.jump(join, root, routine == null ? root : call(b, values, routine));
        }
        for (Value result : b.enter(join)) absorb(result);
    }

    private void newSeenLocal() {
        seen = b.emit(LOCAL, Type.I64, Sample.SEEN_BYTES, null);
        for (int k = 0; k < 2; k++) b.store(SEEN, seen, b.i32(k), b.i32(k));
    }

    private void useSeenLocal(Value local) {
        b.store(SEEN, local, random.nextInt(8) == 7 ? small(1) : b.i32(random.nextInt(2)), values.next(Type.I32, 1));
        values.scope.add(b.load(SEEN, local, b.i32(random.nextInt(2))));
    }

    private void conditional() {
        Block[] arms = {random.nextInt(8) == 0 ? b.coldBlock() : way(), way()};
        b.branch(condition(), arms[0], arms[1]);
        alternatives(arms);
    }

    /** Sometimes shaped as javac leaves a helper that returns {@code p && q}. */
    private Value condition() {
        Value first = random.nextBoolean() ? values.comparison(Type.BOOL, 1) : values.next(Type.BOOL, 2);
        if (random.nextInt(3) < 2) return first;
        Block yes = b.block();
        Block no = b.block();
        Block join = b.block();
        b.branch(first, yes, no);
        Value[] before = variables.clone();
        if (b.tryEnter(yes)) b.jump(join, b.op(SELECT, condition(), b.i32(1), b.i32(0)));
        variables = before;
        if (b.tryEnter(no)) b.jump(join, b.i32(random.nextInt(2)));
        Value truth = b.enter(join)[0];
        if (random.nextInt(4) == 0) absorb(truth);
        return b.op(NE, truth, 0);
    }

    private void switchOver() {
        int stride = values.oneOf(List.of(1, 1, 2, 1000));
        int[] keys = random.ints(random.nextInt(1, 9), -1, 8)
                .map(key -> key * stride)
                .distinct()
                .sorted()
                .toArray();
        Block[] arms = new Block[keys.length + 1];
        for (int k = 0; k < arms.length; k++) arms[k] = way();
        b.switchOn(b.op(MUL, b.op(REM, values.next(Type.I32, 1), 8), stride), keys, arms);
        alternatives(arms);
    }

    private void alternatives(Block[] arms) {
        Value[] before = variables;
        int scope = values.scope.size();
        Block join = b.block();
        for (Block arm : arms) {
            if (!b.tryEnter(arm)) continue;
            variables = before.clone();
            statements(random.nextInt(4));
            if (b.isOpen()) leave(join, arm == arms[0]);
            values.scope.subList(scope, values.scope.size()).clear();
        }
        merge(join);
    }

    private void leave(Block join, boolean mayEscape) {
        int choice = mayEscape ? random.nextInt(40) : 40;
        if (choice < 4 && !loops.isEmpty()) b.jump(values.oneOf(loops).next(), variables.clone());
        else if (choice < 8 && !loops.isEmpty()) b.jump(values.oneOf(loops).done(), variables.clone());
        else if (choice == 8) returnHash();
        else if (choice == 9) check(b.bool(false));
        else b.jump(join, variables.clone());
    }

    private void merge(Block join) {
        if (!b.isReached(join)) return;
        variables = b.enter(join).clone();
        values.scope.addAll(List.of(variables));
    }

    private void loop() {
        Type type = random.nextInt(6) == 0 ? Type.I64 : Type.I32;
        Value low = b.convert(CONVERT, type.kind, random.nextInt(4) > 0 ? b.i32(random.nextInt(3)) : small(3));
        Value high = b.convert(CONVERT, type.kind, limit());
        if (random.nextInt(16) == 0) {
            long shift = (1L << (type.kind.bits - 1)) - (random.nextBoolean() ? 0 : 104);
            low = b.op(ADD, low, shift + 4);
            high = b.op(ADD, high, shift);
        }
        int step = values.oneOf(List.of(1, 1, 1, 1, 1, 2, 3, -1, -1, -2));
        int scope = values.scope.size();
        Value[] initial = Arrays.copyOf(variables, variables.length + 1);
        initial[variables.length] = step > 0 ? low : high;
        Block header = b.loop(Block.Role.PLAIN, initial);
        Value counter = header.params[variables.length];
        variables = Arrays.copyOf(header.params, variables.length);
        values.scope.addAll(List.of(header.params));
        Targets targets = new Targets(b.block(), b.block());
        Block body = way();
        Block exit = way();
        Op test = random.nextInt(4) == 0 ? LE : LT;
        Value left = step > 0 ? counter : low;
        Value right = step > 0 ? high : counter;
        if (random.nextBoolean()) b.branch(b.op(test, left, right), body, exit);
        else b.branch(b.op(test == LT ? LE : LT, right, left), exit, body);
        if (b.tryEnter(exit)) b.jump(targets.done(), variables.clone());
        if (b.tryEnter(body)) loopBody(header, targets, counter, step);
        values.scope.subList(scope, values.scope.size()).clear();
        merge(targets.done());
        if (b.isOpen() && random.nextInt(4) == 0) absorb(counter);
    }

    private void loopBody(Block header, Targets targets, Value counter, int step) {
        loops.add(targets);
        accesses.counters.add(counter);
        statements(random.nextInt(1, 7));
        accesses.counters.removeLast();
        loops.removeLast();
        if (b.isOpen()) b.jump(targets.next(), variables.clone());
        if (!b.isReached(targets.next())) return;
        Value[] next = Arrays.copyOf(b.enter(targets.next()), header.params.length);
        next[next.length - 1] = b.op(ADD, counter, step);
        b.jump(header, next);
    }

    private Value limit() {
        int choice = random.nextInt(loops.isEmpty() ? 6 : 4);
        if (choice < 2) return b.i32(random.nextInt(10));
        if (choice < 4) return small(loops.isEmpty() ? 63 : 7);
        Value length = b.emit(LENGTH, Type.I32, b.i32(values.oneOf(List.of(0, 3, 3, 6, 7))));
        return b.op(SUB, length, values.oneOf(List.of(0, 0, 1, 8)));
    }

    private Value small(int mask) {
        return b.op(AND, values.leaf(Type.I32), mask);
    }
}
