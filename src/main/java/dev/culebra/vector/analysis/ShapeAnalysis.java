package dev.culebra.vector.analysis;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds each value's {@link Shape} across the iterations of one loop. It starts from the hope that everything is
 * uniform and gives way until nothing changes.
 *
 * <p>Besides its operands, control can make a value vary: a join that lanes reach by different ways, and a
 * <em>divergent</em> inner loop, which lanes leave at different times. The counter of {@code while (x != 1) steps++} is
 * uniform inside that loop, for all lanes still in it agree, and varies after it.
 */
public final class ShapeAnalysis {
    /** Up to this stride, an int that is widened is expected not to wrap while the loop runs. */
    private static final int MAX_WIDENED_STRIDE = 64;

    public final List<InductionVariable> inductions = new ArrayList<>();
    public final @Nullable WordPhase phase;

    private final LoopBody body;
    private final ValueMap<Shape> shapes;
    private final boolean[] divergent;

    public ShapeAnalysis(LoopBody body) {
        this(body, null);
    }

    /** With a phase, shapes hold for the trips that it allows. */
    public ShapeAnalysis(LoopBody body, @Nullable WordPhase phase) {
        this.phase = phase;
        this.body = body;
        shapes = new ValueMap<>(body);
        divergent = new boolean[body.blocks.size()];
        for (Value param : body.header.params()) {
            InductionVariable induction = InductionVariable.of(param);
            if (induction != null) inductions.add(induction);
            boolean isStrided = induction != null && induction.hasConstantStep();
            shapes.put(
                    param, induction != null && isStrided ? new Shape(false, induction.stride(), true) : Shape.VARYING);
        }
        // Without inner loops nothing flows backwards, and one sweep is enough.
        boolean again = true;
        while (again) again = sweep() && !body.loop.children().isEmpty();
    }

    /** Gives the shape where the value is defined. */
    public Shape of(Value value) {
        return body.loop.defines(value) ? shapes.get(value) : Shape.INVARIANT;
    }

    /** Gives the shape as a block that uses the value sees it. */
    Shape at(Value value, Block user) {
        Shape shape = of(value);
        return shape.isClosed() || !leavesDivergentLoop(value.block, user) ? shape : Shape.VARYING;
    }

    /** Gives the shape of an instruction's operand. */
    public Shape operand(Value user, int place) {
        return at(user.args[place], user.block);
    }

    public boolean isDivergent(Loop inner) {
        return divergent[body.indexOf(inner.header)];
    }

    /** Tells whether lanes may part ways at the end of the block. */
    public boolean splits(Block block) {
        return body.forks(block) && !operand(block.terminator(), 0).isUniform();
    }

    private boolean sweep() {
        boolean changed = false;
        for (Value value : body.values) {
            if (value.type == Type.VOID || (value.op == Op.PARAM && value.block == body.header)) continue;
            Shape old = shapes.find(value);
            if (old != null && old.varies()) continue;
            Shape shape = value.op == Op.PARAM ? merged(value, old == null) : computed(value);
            changed |= old == null || shape.varies();
            shapes.put(value, shape);
        }
        for (Block block : body.blocks) {
            Loop inner = block.loop();
            if (block != body.header
                    && block.isLoopHeader()
                    && inner != null
                    && !isDivergent(inner)
                    && diverges(inner)) {
                divergent[body.indexOf(block)] = true;
                changed = true;
            }
        }
        return changed;
    }

    private Shape merged(Value param, boolean isFirstSweep) {
        Block join = param.block;
        List<Block> ways = join.predecessors();
        Shape initial = at(param.argumentFrom(ways.get(0)), ways.get(0));
        Shape shape = new Shape(initial.varies(), initial.stride(), false);
        if (join.isLoopHeader() && isFirstSweep) return shape;
        for (Block from : ways) shape = shape.meet(at(param.argumentFrom(from), from));
        if (shape.varies()) return shape;
        if (!join.isLoopHeader()) return partOnTheWay(ways, body.parent(join), join) ? Shape.VARYING : shape;
        return ways.size() > 2 && partOnTheWay(ways.subList(1, ways.size()), join, join) ? Shape.VARYING : shape;
    }

    /** Tells whether lanes can part between {@code top} and the blocks that jump to {@code join}. */
    private boolean partOnTheWay(List<Block> ends, Block top, Block join) {
        boolean topIsLeft = top.isLoopHeader() && LoopBody.outermostLeft(top, join) != null;
        BitSet seen = new BitSet();
        List<Block> work = new ArrayList<>(ends);
        while (!work.isEmpty()) {
            Block block = work.removeLast();
            if (seen.get(body.indexOf(block))) continue;
            seen.set(body.indexOf(block));
            if (splits(block) || leavesDivergentLoop(block, join)) return true;
            if (block != top) work.addAll(block.predecessors());
            else if (topIsLeft)
                work.addAll(block.predecessors().subList(1, block.predecessors().size()));
        }
        return false;
    }

    private boolean leavesDivergentLoop(Block from, Block to) {
        for (Loop around = from.loop(); around != null && !around.contains(to); around = around.parent()) {
            if (isDivergent(around)) return true;
        }
        return false;
    }

    /**
     * Tells whether lanes may leave an inner loop at different times. They do not if they never part, or if each exit
     * is a uniform test that all of them pass through.
     */
    private boolean diverges(Loop inner) {
        boolean splits = false;
        for (Block block : inner.blocks()) splits |= splits(block);
        for (Block exit : inner.exits()) {
            Block from = exit.dominator();
            boolean together = from.loop() == inner
                    && from.terminator().op == Op.BRANCH
                    && inner.alwaysRuns(from)
                    && !splits(from);
            if (splits && body.loop.contains(exit) && !together) return true;
        }
        return false;
    }

    private Shape computed(Value value) {
        if (body.privateArrays.holds(value)) return Shape.VARYING;
        Shape inWord = phase == null ? null : phase.shapeOf(value);
        if (inWord != null) return inWord;
        boolean uniform = true;
        boolean closed = value.isSpeculatable();
        for (int k = 0; k < value.args.length; k++) {
            Shape operand = operand(value, k);
            if (operand.varies()) return Shape.VARYING;
            uniform &= operand.stride() == 0;
            closed &= operand.isClosed();
        }
        // A call runs in the strip, where it is reached: before the loop it could cost much and serve nothing.
        if (uniform) return closed && value.op != Op.CALL ? Shape.INVARIANT : Shape.UNIFORM;
        if (!value.type.isInteger()) return Shape.VARYING;
        long left = operand(value, 0).stride();
        Value last = value.args[value.args.length - 1];
        long right = at(last, value.block).stride();
        boolean keepsStride = switch (value.op) {
            case ADD, SUB, NEG, NOT -> true;
            case MUL, SHL -> last.isConstant();
            // The low bits of a multiple stay as they are, as in an alignment check.
            case AND ->
                last.isConstant() && last.imm >= 0 && Long.compareUnsigned(last.imm, Long.lowestOneBit(left)) < 0;
            case CONVERT, ZERO_EXTEND -> !widens(value) || (closed && Math.abs(left) <= MAX_WIDENED_STRIDE);
            default -> false;
        };
        if (!keepsStride) return Shape.VARYING;
        long stride = switch (value.op) {
            case ADD -> left + right;
            case SUB -> left - right;
            case NEG, NOT -> -left;
            case MUL -> left * last.imm;
            case SHL -> left << (last.imm & (value.type.kind.bits - 1));
            case AND -> 0;
            default -> left;
        };
        return new Shape(false, value.type.kind.normalize(stride), closed);
    }

    /** Tells whether it turns an int into a long. That keeps a stride only while the int does not wrap. */
    public static boolean widens(Value value) {
        return (value.op == Op.CONVERT || value.op == Op.ZERO_EXTEND)
                && value.type == Type.I64
                && value.args[0].type == Type.I32;
    }
}
