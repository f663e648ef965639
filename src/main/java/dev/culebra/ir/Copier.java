package dev.culebra.ir;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Copies a function through a {@link Builder}. The plain copy already folds, numbers values, merges blocks, and drops
 * dead code and needless parameters. A pass overrides the steps that it changes.
 */
public class Copier {
    protected final Function source;
    protected final Builder b;
    protected final Usage usage;
    private final @Nullable Value[] values;
    private final @Nullable Block[] blocks;

    /** Copies into a new function with the same declaration. */
    public Copier(Function source) {
        this(source, new Builder(source.blank()));
    }

    /** Copies into the open block of a function under construction. */
    public Copier(Function source, Builder into) {
        this.source = source;
        this.b = into;
        this.usage = new Usage(source);
        this.values = new Value[source.valueCount];
        this.blocks = new Block[source.blocks.size()];
    }

    public final Function run() {
        copyBody(b.parameters());
        return b.finish();
    }

    /** Copies every block, with {@code arguments} for the function's parameters. */
    public final void copyBody(Value[] arguments) {
        Value[] params = source.entry().params;
        for (int k = 0; k < params.length; k++) bind(params[k], arguments[k]);
        for (Block block : source.blocks) copyBlock(block);
    }

    protected void copyBlock(Block old) {
        if ((old.id == 0 || enter(old)) && copyInstructions(old)) copyTerminator(old);
    }

    /** Says where what is copied next was written. */
    protected void at(Position position) {
        b.at(position);
    }

    /** Copies a block's body into the open block; false if a check that must fail has ended it. */
    protected final boolean copyInstructions(Block old) {
        for (Value value : old.body) {
            if (!usage.isLive(value)) continue;
            at(value.position);
            copyValue(value);
            if (!b.isOpen()) return false;
        }
        at(old.terminator().position);
        return true;
    }

    /** Opens the copy of a block and binds its parameters; false if it can no longer be reached. */
    protected boolean enter(Block old) {
        Block copy = blocks[old.id];
        if (copy == null || !b.isReached(copy)) return false;
        at(old.position);
        Value[] merged = b.enter(copy);
        int next = 0;
        for (Value param : old.params) if (usage.isLive(param)) bind(param, merged[next++]);
        if (next < merged.length) acceptExtras(old, Arrays.copyOfRange(merged, next, merged.length));
        if (old.isLoopHeader()) enterLoop(old);
        return b.isOpen();
    }

    /**
     * Gives what a pass sends along the jump that ends {@code from}, beyond its arguments: variables of the pass's own.
     */
    protected Value[] extraArguments(Block from) {
        return Value.NONE;
    }

    /** Receives the merged {@link #extraArguments} of the forward jumps to a block, if there are any. */
    protected void acceptExtras(Block old, Value[] extras) {}

    /**
     * Starts the copy of a loop. It is called in the preheader's copy, with the header's parameters bound to their
     * initial values. A pass that copies the whole loop here leaves no block open.
     */
    protected void enterLoop(Block header) {
        openLoop(header, header.role);
    }

    /** Opens the copy of a loop's header. Gives a further parameter for each of {@code extras}, its initial value. */
    protected final Value[] openLoop(Block header, Block.Role role, Value... extras) {
        Value[] carried = carriedBy(header);
        at(header.position);
        Block copy = b.loop(role, concat(mapAll(carried), extras));
        for (int k = 0; k < carried.length; k++) bind(carried[k], copy.params[k]);
        blocks[header.id] = copy;
        return Arrays.copyOfRange(copy.params, carried.length, copy.params.length);
    }

    /** Gives the parameters that the copy of a loop's header keeps. */
    protected final Value[] carriedBy(Block header) {
        List<Value> carried = new ArrayList<>();
        for (Value param : header.params) if (isCarried(param)) carried.add(param);
        return carried.toArray(Value.NONE);
    }

    private static Value[] concat(Value[] first, Value[] second) {
        if (second.length == 0) return first;
        Value[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    public final boolean isLive(Value old) {
        return usage.isLive(old);
    }

    /** Tells whether a loop's parameter is live and can differ from its initial value. */
    public final boolean isCarried(Value param) {
        return usage.isLive(param) && !param.isRedundant();
    }

    /** Copies an instruction and binds its result. A check that must fail ends the block. */
    protected void copyValue(Value old) {
        if (old.op == Op.CHECK) {
            Value[] handedOut = new Value[old.args.length - 1];
            for (int k = 0; k < handedOut.length; k++) handedOut[k] = map(old.args[k + 1]);
            b.check(map(old.args[0]), (int) old.imm, handedOut);
        } else {
            bind(old, b.emit(old.op, old.type, old.imm, old.aux, mapAll(old.args)));
        }
    }

    protected void copyTerminator(Block old) {
        Value end = old.terminator();
        switch (end.op) {
            case JUMP -> b.jump(target(old.successors[0]), jumpArguments(old));
            case BRANCH -> b.branch(map(end.args[0]), target(old.successors[0]), target(old.successors[1]));
            case SWITCH -> {
                Block[] targets = new Block[old.successors.length];
                for (int k = 0; k < targets.length; k++) targets[k] = target(old.successors[k]);
                b.switchOn(map(end.args[0]), end.numbers(), targets);
            }
            case RETURN -> copyReturn(mapAll(end.args));
            default -> {
                if (end.returns()) b.returnBy((int) end.imm, mapAll(end.args));
                else b.exit((int) end.imm, mapAll(end.args));
            }
        }
    }

    protected void copyReturn(Value[] result) {
        b.ret(result);
    }

    /** Binds the parameters of a jump's target to its arguments, for copying the target in place. Gives the target. */
    protected final Block followJump(Block from) {
        Block to = from.successors[0];
        for (Value param : to.params) {
            if (usage.isLive(param)) bind(param, map(param.argumentFrom(from)));
        }
        return to;
    }

    /** Gives the copies of a jump's arguments, leaving out those that the target's copy has no parameter for. */
    protected final Value[] jumpArguments(Block from) {
        Block to = from.successors[0];
        boolean isBackEdge = to.id <= from.id;
        List<Value> kept = new ArrayList<>(to.params.length);
        for (Value param : to.params) {
            if (isBackEdge ? isCarried(param) : usage.isLive(param)) {
                kept.add(map(param.argumentFrom(from)));
            }
        }
        return concat(kept.toArray(Value.NONE), extraArguments(from));
    }

    /** Gives the block to which the copy of an edge to {@code old} leads. */
    protected final Block target(Block old) {
        Block copy = blocks[old.id];
        if (copy == null) {
            copy = b.blockLike(old);
            blocks[old.id] = copy;
        }
        return copy;
    }

    /** Sends later edges to {@code old} elsewhere, or with null to a new block: for copying a region again. */
    protected final void retarget(Block old, @Nullable Block copy) {
        blocks[old.id] = copy;
    }

    public void bind(Value old, Value copy) {
        values[old.id] = copy;
    }

    public Value map(Value old) {
        return old.isConstant() ? b.constant(old.type, old.imm) : Objects.requireNonNull(values[old.id]);
    }

    public final void bindAll(Value[] old, Value[] copies) {
        for (int k = 0; k < old.length; k++) bind(old[k], copies[k]);
    }

    public final Value[] mapAll(Value[] old) {
        Value[] copies = new Value[old.length];
        for (int k = 0; k < old.length; k++) copies[k] = map(old[k]);
        return copies;
    }
}
