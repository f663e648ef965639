package dev.culebra.vector.analysis;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves tests out of the loop. The loop's own test, a bounds check and a null check are all one thing here: a closed
 * condition, which holds over a <em>window</em> of iterations that can be computed beforehand.
 *
 * <p>Tests that every iteration meets give the window in which vector code runs at all; the scalar loop does the rest,
 * and so leaves or throws just where Java would. Tests under a branch, such as the bounds check in {@code if (i > 0) x =
 * a[i - 1]}, give the narrower window of the <em>fast</em> loop, where even a load of the heap that no lane wants
 * is safe.
 */
public final class HoistedTests {
    private static final long MAX_STRIDE = 1 << 24;

    /** This holds the tests that can end the loop, and that the masked loop must still make. */
    public final List<Value> remaining = new ArrayList<>();

    /**
     * This holds the hoisted tests that every iteration meets, and the ints that must not wrap before they are widened.
     */
    public final List<Value> certain = new ArrayList<>();

    /** This holds the hoisted tests and the loads that only some iterations meet. */
    public final List<Value> hopedFor = new ArrayList<>();

    private final LoopBody body;
    private final ShapeAnalysis shapes;

    /** This says, for each member of {@link #certain} or {@link #hopedFor}, whether it is in the first. */
    private final ValueMap<Boolean> isCertain;

    private @Nullable Value counter;

    public HoistedTests(LoopBody body, ShapeAnalysis shapes, Usage usage) throws Obstacle {
        this.body = body;
        this.shapes = shapes;
        isCertain = new ValueMap<>(body);
        for (Value value : body.values) {
            if (!usage.isLive(value)) continue;
            if (value.op != Op.SWITCH && body.mayLeave(value)) {
                if (isClosed(value.args[0], body.staysWhen(value))) add(value, body.loop.alwaysRuns(value.block));

            } else if (value.op == Op.LOAD && !body.loop.alwaysRuns(value.block)) {
                boolean isSlot = value.memory().type == Type.I32
                        && shapes.of(value.memory()).isInvariant();
                boolean isReadable = isSlot && !value.access().region().mayFault();
                if (isReadable && isTractable(value.index()) && !value.block.isCold()) add(value, false);
            } else if (ShapeAnalysis.widens(value) && shapes.of(value).stride() != 0) {
                add(value, true);
            }
            if (body.mayLeave(value) && !isSettled(value, false)) remaining.add(value);
        }
        if (counter == null) throw new Obstacle("its number of iterations is not known when it starts");
    }

    private void add(Value value, boolean always) {
        (always ? certain : hopedFor).add(value);
        isCertain.put(value, always);
        // The first test of a tentative loop only keeps its count from wrapping.
        boolean isOwn = value.type == Type.VOID && value.block.role() != Block.Role.TENTATIVE;
        if (counter == null && always && isOwn && counts(value.args[0])) counter = value;
    }

    /** Tells whether the condition sets an end to the window. */
    private boolean counts(Value condition) {
        if (!moves(condition)) return false;
        if (condition.op.isComparison())
            return shapes.of(condition.args[0]).stride()
                    != shapes.of(condition.args[1]).stride();
        for (Value part : condition.args) if (counts(part)) return true;
        return false;
    }

    /** Tells whether a test is known to pass, or a load to be in bounds. */
    public boolean isSettled(Value value, boolean inFastLoop) {
        Boolean always = isCertain.find(value);
        return always != null && (always || inFastLoop);
    }

    /** Tells whether every iteration in the window gets to an instruction. */
    public boolean isReachedByAll(Value value) {
        return remaining.isEmpty() && body.loop.alwaysRuns(value.block);
    }

    /** Has the window keep a load in bounds if it can, for a trip that makes the load before its tests. */
    public void loadAhead(Value load) {
        boolean isEvery = body.loop.alwaysRuns(load.block) && !remaining.isEmpty();
        if (isEvery && AccessForms.isArrayLoad(load) && isTractable(load.index())) certain.add(load);
    }

    /** Tells whether the window keeps a load in bounds in all of its iterations. */
    public boolean keepsInBounds(Value load) {
        return certain.contains(load);
    }

    public boolean isTractable(Value number) {
        Shape shape = shapes.of(number);
        return number.type.isInteger()
                && shape.isClosed()
                && shape.stride() >= -MAX_STRIDE
                && shape.stride() <= MAX_STRIDE;
    }

    private boolean isClosed(Value condition, boolean truth) {
        if (shapes.of(condition).isInvariant()) return true;
        if (condition.op == Op.NOT) return isClosed(condition.args[0], !truth);
        if (condition.op == (truth ? Op.AND : Op.OR)) {
            return isClosed(condition.args[0], truth) && isClosed(condition.args[1], truth);
        }
        if (!condition.op.isComparison() || !isTractable(condition.args[0]) || !isTractable(condition.args[1])) {
            return false;
        }
        boolean leftMoves = shapes.of(condition.args[0]).stride() != 0;
        if (leftMoves && shapes.of(condition.args[1]).stride() != 0)
            return condition.op == Op.LT || condition.op == Op.LE;
        return switch (condition.op) {
            case BELOW -> truth == leftMoves;
            case EQ -> !truth;
            case NE -> truth;
            default -> true;
        };
    }

    private boolean moves(Value condition) {
        return !shapes.of(condition).isInvariant();
    }

    /** Gives the first test that every iteration meets and that sets an end to the loop. */
    public Value counter() {
        return Objects.requireNonNull(counter);
    }
}
