package dev.culebra.vector.fission;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.ValueMap;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.StackBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Copies one side of a {@link FissionPlan} as a loop over a chunk of iterations. A fork that this side does not care about
 * governs nothing that it keeps, so any one way from it will do.
 */
final class HalfCopier {
    private final FissionPlan split;
    private final LoopBody body;
    private final ClosedForms closed;
    private final Copier outer;
    private final Builder b;
    private final Map<Value, StackBuffer> buffers;
    private final boolean isAhead;
    private final ValueMap<Value> copies;
    private final Map<Block, Block> targets = new HashMap<>();
    private final Block end;
    final Block header;

    /** Emits the loop, from the values that {@code outer} has for the parameters, for up to {@code limit} iterations. */
    HalfCopier(
            FissionPlan split, Copier outer, Builder b, Map<Value, StackBuffer> buffers, boolean isAhead, Value limit) {
        this.split = split;
        this.outer = outer;
        this.b = b;
        this.buffers = buffers;
        this.isAhead = isAhead;
        body = split.body;

        copies = new ValueMap<>(body);
        end = b.block();
        List<Value> initial = new ArrayList<>(List.of(outer.mapAll(passed(body.header))));
        initial.add(b.i32(0));
        b.at(body.header.position());
        header = b.loop(
                isAhead && split.sourcesFirst ? Block.Role.REPLAY : Block.Role.PLAIN, initial.toArray(new Value[0]));
        bind(passed(body.header), header.params());
        targets.put(body.header, header);
        closed = new ClosedForms(body, split.shapes, outer, b, done());
        leaveUnless(b.op(Op.LT, done(), limit), false);
        for (Value param : body.header.params()) if (b.isOpen()) pass(param);
        for (Block block : body.blocks) if (block == body.header ? b.isOpen() : enter(block)) copy(block);
        b.enter(end);
    }

    /** Gives how many iterations are finished. */
    Value done() {
        return header.params()[header.params().length - 1];
    }

    Value map(Value value) {
        return split.isClosed(value) ? closed.get(value) : copies.get(value);
    }

    private boolean keeps(Value value) {
        return outer.isLive(value)
                && !split.isClosed(value)
                && (isAhead ? !split.isSerial(value) : split.isBehind(value));
    }

    private boolean isRead(Value value) {
        return !isAhead && buffers.containsKey(value);
    }

    /** Gives the parameters of a block that the copy has. */
    private Value[] passed(Block block) {
        List<Value> kept = new ArrayList<>();
        for (Value param : block.params()) if (keeps(param) && !isRead(param)) kept.add(param);
        return kept.toArray(new Value[0]);
    }

    private void bind(Value[] params, Value[] values) {
        for (int k = 0; k < params.length; k++) copies.put(params[k], values[k]);
    }

    private boolean enter(Block block) {
        Block copy = targets.get(block);
        if (copy == null || !b.isReached(copy)) return false;
        Value[] merged = b.enter(copy);
        Loop inner = block.loop();
        if (block.isLoopHeader() && inner != null && !keepsLoop(inner)) {
            for (Value value : buffers.keySet()) if (inner.defines(value)) read(value);
            b.jump(target(split.control.waysOn(block).get(0)));
            return false;
        }
        if (block.isLoopHeader()) {
            b.at(block.position());
            targets.put(block, b.loop(block.role(), merged));
            merged = target(block).params();
        }
        bind(passed(block), merged);
        for (Value param : block.params()) pass(param);
        Loop left = split.control.innerLoopOf(block.dominator());
        if (isAhead
                && inner == body.loop
                && left != null
                && block.predecessors().size() == 1) {
            // What a loop inside computes is written as it ends, since vector code cannot store from within it.
            for (Value value : buffers.keySet()) if (left.defines(value) && value.block.dominates(block)) write(value);
        }
        return true;
    }

    private boolean keepsLoop(Loop inner) {
        for (Block block : inner.blocks()) if (body.forks(block)) return keeps(block.terminator());
        return false;
    }

    /** Writes a value to its buffer, or reads it from there, if it has one. */
    private void pass(Value value) {
        if (isRead(value)) read(value);
        else if (buffers.containsKey(value) && value.block.loop() == body.loop) write(value);
    }

    private void read(Value value) {
        copies.put(value, Objects.requireNonNull(buffers.get(value)).get(done()));
    }

    private void write(Value value) {
        Objects.requireNonNull(buffers.get(value)).set(done(), map(value));
    }

    private void copy(Block block) {
        for (Value value : block.body()) {
            if (!keeps(value)) continue;
            b.at(value.position);
            if (!isRead(value)) copyInstruction(value);
            if (!b.isOpen()) return;
            pass(value);
        }
        copyTerminator(block);
    }

    private void copyInstruction(Value value) {
        if (value.op == Op.CHECK && isAhead) {
            leaveUnless(map(value.args[0]), true);
            return;
        }
        Value[] args = new Value[value.args.length];
        for (int k = 0; k < args.length; k++) args[k] = map(value.args[k]);
        if (isAhead && split.hasSerialCheck && AccessForms.isArrayLoad(value)) {
            leaveUnless(b.op(Op.BELOW, args[1], b.emit(Op.LENGTH, Type.I32, args[0])), true);
        }
        if (value.op == Op.CHECK) b.check(args[0], (int) value.imm, Arrays.copyOfRange(args, 1, args.length));
        else if (b.isOpen()) copies.put(value, b.emit(value.op, value.type, value.imm, value.aux, args));
    }

    private void leaveUnless(Value condition, boolean isRare) {
        Block on = b.block();
        Block out = isRare ? b.coldBlock() : b.block();
        b.branch(condition, on, out);
        if (b.tryEnter(out)) b.jump(end);
        b.tryEnter(on);
    }

    private void copyTerminator(Block block) {
        Value terminator = block.terminator();
        Block[] successors = block.successors();
        if (terminator.op == Op.JUMP) {
            List<Value> arguments = new ArrayList<>();
            for (Value param : passed(successors[0])) arguments.add(map(param.argumentFrom(block)));
            if (successors[0] == body.header) arguments.add(b.op(Op.ADD, done(), 1));
            b.jump(target(successors[0]), arguments.toArray(new Value[0]));
        } else if (!keeps(terminator)) {
            int way = 0;
            while (!body.loop.contains(successors[way])) way++;
            b.jump(target(successors[way]));
        } else {
            Block[] ways = new Block[successors.length];
            for (int k = 0; k < ways.length; k++) ways[k] = target(successors[k]);
            if (terminator.op == Op.BRANCH) b.branch(map(terminator.args[0]), ways[0], ways[1]);
            else b.switchOn(map(terminator.args[0]), terminator.numbers(), ways);
            for (int k = 0; k < ways.length; k++) {
                if (!body.loop.contains(successors[k]) && b.tryEnter(ways[k])) b.jump(end);
            }
        }
    }

    private Block target(Block block) {
        Block copy = targets.get(block);
        if (copy == null) {
            copy = b.blockLike(block);
            targets.put(block, copy);
        }
        return copy;
    }
}
