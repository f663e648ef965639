package dev.culebra.ir;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Fills a {@link Function}, folding and reusing values as they are emitted. There is one rule: a block is entered
 * only after every forward edge into it exists. That gives its dominator at once, and shows which parameters it needs.
 *
 * <pre>{@code
 * Block yes = b.block(), no = b.block(), join = b.block();
 * b.branch(condition, yes, no);
 * if (b.tryEnter(yes)) b.jump(join, x);
 * if (b.tryEnter(no)) b.jump(join, y);
 * Value result = b.enter(join)[0];      // x itself, and no new block, if the condition was constantly true
 * }</pre>
 */
public final class Builder {
    /** A condition has this truth in every block that {@code from} dominates. */
    private record KnownTest(
            Block from, boolean truth, @Nullable KnownTest next) {}

    private static final int MAX_FACTS_TRIED = 16;

    private final Function function;
    private final Block entry;
    private final List<Block> entered = new ArrayList<>();
    private final ValueNumbers numbers = new ValueNumbers();
    private final Folder folder = new Folder(this);
    private @Nullable KnownTest[] facts = new KnownTest[0];
    private @Nullable Block current;
    private Position position = Position.NONE;
    private int blockCount;
    private int valueCount;

    /** Starts in the entry block. */
    public Builder(Function declared) {
        function = declared;
        entry = new Block(blockCount++);
        entry.params = new Value[declared.parameters.size()];
        for (int k = 0; k < entry.params.length; k++) {
            entry.params[k] =
                    new Value(valueCount++, Op.PARAM, declared.parameters.get(k), Value.NONE, k, null, entry, position);
        }
        entry.isEntered = true;
        entered.add(entry);
        current = entry;
    }

    public Value[] parameters() {
        return entry.params;
    }

    /** Completes the function. Every block that can be reached must have been entered and ended. */
    public Function finish() {
        function.valueCount = valueCount;
        BlockOrder.apply(function, entered, blockCount);
        return function;
    }

    /** Says where the values and loops that follow were written. */
    public void at(Position source) {
        position = source;
    }

    /** Gives a number above every value's id so far. */
    public int valueCount() {
        return valueCount;
    }

    // Values

    public Value constant(Type type, long bits) {
        return intern(Op.CONST, type, type.kind.normalize(bits), null, entry, Value.NONE);
    }

    public Value bool(boolean value) {
        return constant(Type.BOOL, value ? 1 : 0);
    }

    public Value i32(int value) {
        return constant(Type.I32, value);
    }

    public Value i64(long value) {
        return constant(Type.I64, value);
    }

    public Value f32(float value) {
        return constant(Type.F32, Float.floatToRawIntBits(value));
    }

    public Value f64(double value) {
        return constant(Type.F64, Double.doubleToRawLongBits(value));
    }

    /** Emits a lane-wise op whose type follows from its operands, which is any but a conversion. */
    public Value op(Op op, Value... args) {
        Type type = args[args.length - 1].type;
        return emit(op, op.isComparison() ? type.withKind(Kind.BOOL) : type, 0, null, args);
    }

    /** Emits a binary op whose right operand is a constant, given by its bits. */
    public Value op(Op op, Value left, long right) {
        return op(op, left, constant(left.type, right));
    }

    /** Emits a lane-wise op that gives another kind. */
    public Value convert(Op op, Kind to, Value value) {
        return emit(op, value.type.withKind(to), 0, null, value);
    }

    public Value emit(Op op, Type type, Value... args) {
        return emit(op, type, 0, null, args);
    }

    public Value load(Access access, Value memory, Value index) {
        return emit(Op.LOAD, index.type.withKind(access.element().kind), 0, access, memory, index);
    }

    public void store(Access access, Value memory, Value index, Value value) {
        emit(Op.STORE, Type.VOID, 0, access, memory, index, value);
    }

    /** Emits what a load of an element would give after a value was stored there. */
    public Value asLoaded(Element element, Value stored) {
        if (stored.type.isNarrow()) return stored;
        return switch (element) {
            case I8 -> op(Op.SIGN_EXTEND_8, stored);
            case I16 -> op(Op.SIGN_EXTEND_16, stored);
            case U8, U16 -> op(Op.AND, stored, element.cut(-1));
            default -> stored;
        };
    }

    public Value call(Function callee, Value... args) {
        return emit(Op.CALL, callee.result, 0, callee, args);
    }

    /** Emits any instruction but a check or a terminator, or gives a value that is equal to it. Keeps {@code args}. */
    public Value emit(Op op, Type type, long imm, @Nullable Object aux, Value... args) {
        if (op == Op.CONST) return constant(type, imm);
        if (op == Op.LOCAL) return append(entry, op, type, imm, null, args);
        if (op.isSource()) return intern(op, type, imm, aux, entry, args);
        Value folded = folder.fold(op, type, imm, aux, args);
        if (folded != null) return folded;
        boolean isPure = op.isPure() || (op == Op.CALL && aux instanceof Function callee && callee.isPure);
        return isPure ? intern(op, type, imm, aux, current(), args) : append(current(), op, type, imm, aux, args);
    }

    private Value intern(Op op, Type type, long imm, @Nullable Object aux, Block block, Value[] args) {
        Value value = numbers.find(op, type, args, imm, aux, block);
        if (value == null) {
            value = append(block, op, type, imm, aux, args);
            numbers.add(value);
        }
        return value;
    }

    private Value append(Block block, Op op, Type type, long imm, @Nullable Object aux, Value[] args) {
        Value value = new Value(valueCount++, op, type, args, imm, aux, block, position);
        if (op.isTerminator()) block.terminator = value;
        else if (op != Op.CONST && op != Op.PARAM) block.body.add(value);
        return value;
    }

    // What is known of conditions

    /** Gives the condition, or a constant if a branch or check on the way here has settled it. */
    public Value settled(Value condition) {
        boolean negated = condition.op == Op.NOT;
        int id = negated ? condition.args[0].id : condition.id;
        KnownTest fact = id < facts.length ? facts[id] : null;
        for (int tried = 0; fact != null && tried < MAX_FACTS_TRIED; tried++, fact = fact.next) {
            if (fact.from.dominates(current())) return bool(fact.truth != negated);
        }
        return condition;
    }

    private void learn(Value condition, boolean truth) {
        boolean negated = condition.op == Op.NOT;
        int id = negated ? condition.args[0].id : condition.id;
        if (id >= facts.length) facts = Arrays.copyOf(facts, 2 * valueCount);
        facts[id] = new KnownTest(current(), truth != negated, facts[id]);
    }

    /** Leaves by {@code exit} unless the condition holds. If it never can, this ends the block: see {@link #isOpen}. */
    public void check(Value condition, int exit, Value... handedOut) {
        Value test = settled(condition);
        if (test.isConstant()) {
            if (test.imm == 0) exit(exit, handedOut);
            return;
        }
        Value[] args = new Value[1 + handedOut.length];
        args[0] = test;
        System.arraycopy(handedOut, 0, args, 1, handedOut.length);
        append(current(), Op.CHECK, Type.VOID, exit, null, args);
        learn(test, true);
    }

    // Blocks

    /** Gives a block that nothing leads to yet. */
    public Block block() {
        return new Block(blockCount++);
    }

    /**
     * Gives a block for a branch or a switch that was measured to take it with some probability; NaN says unknown. That
     * guides choices of speed alone, so it may be wrong, and a fork's ways need not add up to 1.
     */
    public Block block(double probability) {
        Block block = block();
        block.probability = Double.isNaN(probability) ? probability : Math.clamp(probability, 0.0, 1.0);
        return block;
    }

    /** Gives a new block that is as cold and as probable as another. */
    public Block blockLike(Block model) {
        Block block = block(model.probability);
        block.isCold = model.isCold;
        return block;
    }

    public Block coldBlock() {
        Block block = block();
        block.isCold = true;
        return block;
    }

    /** Tells whether there is a block to emit into. */
    public boolean isOpen() {
        return current != null;
    }

    public Block current() {
        return Objects.requireNonNull(current, "no block is open");
    }

    /** Sets the open block aside, not yet ended. */
    public Block suspend() {
        Block block = current();
        current = null;
        return block;
    }

    public void resume(Block suspended) {
        assert current == null && suspended.isEntered && suspended.terminator == null;
        current = suspended;
    }

    public boolean isReached(Block block) {
        return !block.predecessors.isEmpty();
    }

    /** Enters the block, if anything leads to it. */
    public boolean tryEnter(Block block) {
        if (isReached(block)) enter(block);
        return isReached(block);
    }

    /**
     * Opens a block that is reached, and merges the arguments of the jumps to it. An argument on which they agree needs
     * no parameter. A single jump needs no block either: its own block is opened again.
     */
    public Value[] enter(Block block) {
        assert current == null && !block.isEntered;
        Block first = block.predecessors.get(0);
        Value edge = first.terminator();
        if (edge.op != Op.JUMP) {
            open(block);
            if (edge.op == Op.BRANCH) learn(edge.args[0], first.successors[0] == block);
            return Value.NONE;
        }
        if (block.predecessors.size() == 1 && (first.isCold || !block.isCold)) {
            first.terminator = null;
            first.successors = Block.NONE;
            current = first;
            return edge.args;
        }
        block.probability = Double.NaN;
        open(block);
        return mergeArguments(block);
    }

    private Value[] mergeArguments(Block block) {
        Value[] merged = block.predecessors.get(0).terminator().args.clone();
        int[] differing = new int[merged.length];
        int count = 0;
        for (int k = 0; k < merged.length; k++) {
            boolean agree = true;
            for (Block from : block.predecessors) agree &= from.terminator().args[k] == merged[k];
            if (!agree) differing[count++] = k;
        }
        block.params = new Value[count];
        for (int p = 0; p < count; p++) {
            block.params[p] = append(block, Op.PARAM, merged[differing[p]].type, p, null, Value.NONE);
            merged[differing[p]] = block.params[p];
        }
        if (count == merged.length) return merged;
        for (Block from : block.predecessors) {
            Value[] kept = new Value[count];
            for (int p = 0; p < count; p++) kept[p] = from.terminator().args[differing[p]];
            append(from, Op.JUMP, Type.VOID, 0, null, kept);
        }
        return merged;
    }

    /** Ends the open block with a jump into a new loop, and opens its header: a parameter for each initial value. */
    public Block loop(Block.Role role, Value... initial) {
        Block header = block();
        header.role = role;
        jump(header, initial);
        open(header);
        header.params = new Value[initial.length];
        for (int k = 0; k < initial.length; k++) {
            header.params[k] = append(header, Op.PARAM, initial[k].type, k, null, Value.NONE);
        }
        return header;
    }

    /** Forgets a loop and every block entered since, and opens the block before it again. */
    public void abandon(Block header) {
        List<Block> forgotten = entered.subList(entered.lastIndexOf(header), entered.size());
        current = header.predecessors.get(0);
        current.terminator = null;
        current.successors = Block.NONE;
        for (Block block : forgotten) for (Block next : block.successors) next.predecessors.remove(block);
        forgotten.clear();
    }

    private void open(Block block) {
        Block dominator = block.predecessors.get(0);
        boolean onlyFromCold = true;
        for (Block from : block.predecessors) {
            dominator = dominator.commonDominator(from);
            onlyFromCold &= from.isCold;
        }
        block.setDominator(dominator);
        block.isCold |= onlyFromCold;
        block.position = position;
        block.isEntered = true;
        entered.add(block);
        current = block;
    }

    // Terminators

    /** Ends the block with a jump. The target is not entered yet, or is the header of a loop around here. */
    public void jump(Block target, Value... args) {
        assert !target.isEntered || (target.dominates(current()) && target.params.length == args.length);
        end(Op.JUMP, 0, null, args, target);
    }

    /** Ends the block with a branch to two new blocks. One that cannot be taken is left unreached. */
    public void branch(Value condition, Block whenTrue, Block whenFalse) {
        Value test = settled(condition);
        if (test.isConstant()) jump(test.imm != 0 ? whenTrue : whenFalse);
        else if (test.op == Op.NOT) end(Op.BRANCH, 0, null, test.args, whenFalse, whenTrue);
        else end(Op.BRANCH, 0, null, new Value[] {test}, whenTrue, whenFalse);
    }

    /** Ends the block with a switch. The keys ascend, every target is new and distinct, and the last is the default. */
    public void switchOn(Value value, int[] keys, Block[] targets) {
        if (value.isConstant() || keys.length == 0) {
            int found = Arrays.binarySearch(keys, (int) value.imm);
            jump(targets[found >= 0 ? found : keys.length]);
        } else {
            end(Op.SWITCH, 0, keys, new Value[] {value}, targets);
        }
    }

    /** Ends the block by returning no value or one. */
    public void ret(Value... result) {
        end(Op.RETURN, 0, null, result);
    }

    public void exit(int exit, Value... handedOut) {
        end(Op.EXIT, exit, null, handedOut);
    }

    /**
     * Leaves as {@link #exit} does, where that is the function's ordinary way to end, so the paths to it are not cold.
     */
    public void returnBy(int exit, Value... handedOut) {
        end(Op.EXIT, exit, Op.RETURN, handedOut);
    }

    private void end(Op op, long imm, @Nullable Object aux, Value[] args, Block... targets) {
        Block block = suspend();
        append(block, op, Type.VOID, imm, aux, args);
        block.successors = targets;
        for (Block target : targets) target.predecessors.add(block);
    }
}
