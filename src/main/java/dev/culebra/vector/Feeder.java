package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes a self-contained recurrence, such as a random generator's state, out of a costly loop. Its values for a chunk
 * of iterations are computed first, into buffers; what is left of the loop then reads them, and may be vectorised:
 *
 * <pre>
 * for (i...) {                          for (a chunk of i) { buffer[j] = s; s = next(s); }
 *     s = next(s); use(s);      ==&gt;     for (the same chunk) use(next(buffer[j]));
 * }
 * </pre>
 */
final class Feeder extends Copier {
    /** In cycles: what the rest of an iteration must cost, beyond a multiple of the recurrence. */
    private static final double MIN_REST = 8;

    private static final double REST_PER_FEED = 2;

    /** The variables of a loop that are fed, and the pure instructions that compute their next values, in order. */
    record Feed(Body body, Shapes shapes, Bounds bounds, List<Value> variables, List<Value> steps) {}

    private final Map<Loop, Feed> feeds;
    private final Map<Block, Value> counters = new HashMap<>();

    Feeder(Function function, Map<Loop, Feed> feeds) {
        super(function);
        this.feeds = feeds;
    }

    /** Null unless the loop has variables that depend on nothing but each other, and enough other work. */
    static @Nullable Feed find(Loop loop, Usage usage, double margin) {
        try {
            if (loop.latches().size() > 1) return null;
            Body body = new Body(loop);
            Shapes shapes = new Shapes(body);
            Bounds bounds = new Bounds(body, shapes, usage);
            List<Value> slice = selfContained(body, shapes, new Demand(body, bounds, usage));
            List<Value> variables = new ArrayList<>();
            double cost = 0;
            for (Value value : slice) {
                if (value.op == Op.PARAM) variables.add(value);
                cost += Prices.scalar(value);
            }
            double rest = Prices.ownIteration(loop, Prices.frequencies(loop), usage)
                    - cost
                    + loop.children().size() * Prices.ROUNDS;
            if (variables.isEmpty() || rest * margin < MIN_REST + REST_PER_FEED * cost) return null;
            return new Feed(body, shapes, bounds, variables, slice.subList(variables.size(), slice.size()));
        } catch (Obstacle obstacle) {
            return null;
        }
    }

    private static List<Value> selfContained(Body body, Shapes shapes, Demand demand) {
        Set<Value> pure = new LinkedHashSet<>();
        for (Value value : body.values) {
            boolean isVariable = value.op == Op.PARAM && value.block == body.header;
            boolean isStep = value.op.isLanewise() && value.isSpeculatable();
            if (!demand.isNeeded(value)
                    || !(isVariable || isStep)
                    || shapes.of(value).isClosed()) continue;
            if (isStep || Reduction.combiningOp(value, body, demand) == null) pure.add(value);
        }
        for (int known = -1; known != pure.size(); ) {
            known = pure.size();
            for (Value value : body.values) {
                if (!pure.contains(value)) continue;
                for (Value operand : body.operands(value)) {
                    if (!pure.contains(operand) && !shapes.of(operand).isInvariant()) pure.remove(value);
                }
            }
        }
        List<Value> work = new ArrayList<>();
        for (Value variable : body.header.params()) if (pure.contains(variable)) work.add(variable);
        Set<Value> slice = new HashSet<>(work);
        while (!work.isEmpty()) {
            for (Value operand : body.operands(work.removeLast()))
                if (pure.contains(operand) && slice.add(operand)) work.add(operand);
        }
        pure.retainAll(slice);
        return List.copyOf(pure);
    }

    @Override
    protected void enterLoop(Block header) {
        Feed feed = feeds.get(header.loop());
        if (feed == null) {
            super.enterLoop(header);
            return;
        }
        Value[] carried = carriedBy(header);
        b.at(header.position());
        Block chunk = b.loop(Block.Role.PLAIN, mapAll(carried));
        bindAll(carried, chunk.params());
        ClosedForms first = new ClosedForms(feed.body, feed.shapes, this, b, b.i64(0));
        // One more than the iterations, for the round in which the loop finds that it is over.
        Value iterations = b.op(Op.MAX, b.op(Op.MIN, feed.bounds.mostIterations(first, b), Splitter.CHUNK - 1), 0);
        Value length = b.op(Op.ADD, b.convert(Op.CONVERT, Kind.I32, iterations), 1);
        Buffer[] buffers = new Buffer[feed.variables.size()];
        for (int k = 0; k < buffers.length; k++)
            buffers[k] = new Buffer(b, feed.variables.get(k).type.kind, Splitter.CHUNK);
        Value[] afterChunk = fill(feed, buffers, length, first);

        Value counter = openLoop(header, header.role(), b.i32(0))[0];
        counters.put(header, counter);
        Block more = b.block();
        Block empty = b.block();
        b.branch(b.op(Op.LT, counter, length), more, empty);
        b.enter(empty);
        bindAll(feed.variables.toArray(new Value[0]), afterChunk);
        b.jump(chunk, mapAll(carried));
        b.enter(more);
        for (int k = 0; k < buffers.length; k++) bind(feed.variables.get(k), buffers[k].get(counter));
    }

    /** Emits the loop that fills the buffers, and gives the variables after it. */
    private Value[] fill(Feed feed, Buffer[] buffers, Value length, ClosedForms invariants) {
        Value[] initial = Arrays.copyOf(mapAll(feed.variables.toArray(new Value[0])), buffers.length + 1);
        initial[buffers.length] = b.i32(0);
        Block header = b.loop(Block.Role.REPLAY, initial);
        Value counter = header.params()[buffers.length];
        Block more = b.block();
        Block full = b.block();
        b.branch(b.op(Op.LT, counter, length), more, full);
        b.enter(more);
        Map<Value, Value> copies = new HashMap<>();
        for (int k = 0; k < buffers.length; k++) {
            copies.put(feed.variables.get(k), header.params()[k]);
            buffers[k].set(counter, header.params()[k]);
        }
        for (Value step : feed.steps) {
            Value[] args = step.args.clone();
            for (int k = 0; k < args.length; k++) args[k] = copyOf(args[k], copies, invariants);
            copies.put(step, b.emit(step.op, step.type, args));
        }
        Value[] next = new Value[initial.length];
        for (int k = 0; k < buffers.length; k++)
            next[k] = copyOf(feed.body.operands(feed.variables.get(k)).get(0), copies, invariants);
        next[buffers.length] = b.op(Op.ADD, counter, 1);
        b.jump(header, next);
        b.enter(full);
        return Arrays.copyOf(header.params(), buffers.length);
    }

    private static Value copyOf(Value value, Map<Value, Value> copies, ClosedForms invariants) {
        Value copy = copies.get(value);
        return copy != null ? copy : invariants.get(value);
    }

    @Override
    protected Value[] extraArguments(Block from) {
        Value counter = counters.get(from.successors()[0]);
        return counter == null ? new Value[0] : new Value[] {b.op(Op.ADD, counter, 1)};
    }
}
