package dev.culebra.opt;

import dev.culebra.analysis.FirstIteration;
import dev.culebra.analysis.LoopWrites;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Moves each loop-invariant value to before the outermost loop in which it is invariant.
 *
 * <p>There it runs even if the loop would not have run it, and ahead of the check that protects it. So a load goes
 * behind a bounds test of its own, and a division gets a divisor that is not zero; whenever that changes the result,
 * the check stops the program before anything uses it. Checks stay in place, and Java's order of effects with them.
 */
final class Hoister {
    /** A hoisted value lives through all of its loop's blocks. This bounds values times blocks, for each loop. */
    private static final int MAX_LIVE_RANGES = 500_000;

    /** Each hoisted load adds three blocks, through which all the earlier ones live. */
    private static final int MAX_LOADS = 1000;

    private static final int MAX_PER_LOOP = 4000;

    private final Function function;
    private final Usage usage;
    private final LoopWrites writes;
    /** This holds, by value id, the loop that it moves out of. */
    private final @Nullable Loop[] leaves;
    /** This holds, by the id of a header, what moves to before its loop, in order. */
    private final List<List<Value>> arrivals = new ArrayList<>();

    /** These instructions may put another row into a slot. */
    private final List<Value> fetches = new ArrayList<>();
    /** This holds, by value id, whether it is passed to a block or chosen by a select. */
    private final boolean[] isPassedOn;

    private final Set<Value> hoisted = new HashSet<>();
    private int hoistedLoads;

    /** This holds, for each hoisted load that may fault, the tests that it goes behind. */
    private final Map<Value, FirstIteration> guards = new HashMap<>();

    private Hoister(Function function) {
        this.function = function;
        usage = new Usage(function);
        writes = new LoopWrites(function);
        leaves = new Loop[function.valueCount()];
        isPassedOn = new boolean[function.valueCount()];
        for (Block block : function.blocks()) {
            arrivals.add(block.isLoopHeader() ? new ArrayList<>() : List.of());
            for (Value value : block.body()) {
                if (value.op == Op.FETCH || value.mayRecurse()) fetches.add(value);
                if (value.op == Op.SELECT) for (Value arg : value.args) isPassedOn[arg.id] = true;
            }
            if (block.terminator().op != Op.JUMP) continue;
            for (Value param : block.successors()[0].params()) {
                if (usage.isLive(param)) isPassedOn[param.argumentFrom(block).id] = true;
            }
        }
    }

    static Function run(Function function) {
        return function.loops().isEmpty() ? function : new Hoister(function).hoist();
    }

    private Function hoist() {
        for (Block block : function.blocks()) {
            if (block.loop() == null) continue;
            for (Value value : block.body()) {
                if (!usage.isLive(value) || !isMovable(value)) continue;
                Loop outermost = outermostLeft(value);
                if (outermost == null) continue;
                leaves[value.id] = outermost;
                arrivals.get(outermost.header.id()).add(value);
                hoisted.add(value);
                if (value.op == Op.LOAD) hoistedLoads++;
            }
        }
        return hoisted.isEmpty() ? function : new Mover().run();
    }

    /** Gives the outermost loop that a value can move out of, or null. */
    private @Nullable Loop outermostLeft(Value value) {
        Loop outermost = null;
        for (Loop loop = value.block.loop(); loop != null && canLeave(value, loop); loop = loop.parent()) {
            if (value.op == Op.LOAD && value.access().region().mayFault()) {
                FirstIteration guard = FirstIteration.upTo(value, loop, hoisted);
                if (guard == null) break;
                guards.put(value, guard);
            }
            outermost = loop;
        }
        return outermost;
    }

    private boolean isMovable(Value value) {
        return switch (value.op) {
            case LOAD -> hoistedLoads < MAX_LOADS && GuardedLoads.isPossible(value);
            // The row that the fetch replaces may still be in use if it was passed on. One from its own slot makes an
            // array.
            case FETCH -> value.args[0].isConstant() && value.args[1] != value.args[0] && !isPassedOn[value.id];
            default -> value.isPure();
        };
    }

    private boolean canLeave(Value value, Loop loop) {
        if (value.block.isCold() && !loop.header.isCold()) return false;
        int room = Math.min(MAX_PER_LOOP, MAX_LIVE_RANGES / loop.blocks().size());
        if (arrivals.get(loop.header.id()).size() > room) return false;
        for (Value arg : value.args) {
            Loop left = leaves[arg.id];
            if (loop.contains(left == null ? arg.block : left.preheader())) return false;
        }
        return value.op == Op.LOAD ? !writes.mayChange(loop, value) : value.op != Op.FETCH || ownsSlot(value, loop);
    }

    /** Tells whether nothing else in the loop can fill the slot that a fetch does. */
    private boolean ownsSlot(Value fetch, Loop loop) {
        if (fetches.size() > Frame.MAX_SLOTS) return false;
        for (Value other : fetches) {
            if (other == fetch || !loop.defines(other)) continue;
            if (other.op == Op.CALL || other.args[0] == fetch.args[0] || !other.args[0].isConstant()) return false;
        }
        return true;
    }

    private final class Mover extends Copier {
        Mover() {
            super(function);
        }

        @Override
        protected void copyValue(Value old) {
            if (leaves[old.id] == null) super.copyValue(old);
        }

        @Override
        protected void enterLoop(Block header) {
            for (Value value : arrivals.get(header.id())) {
                b.at(value.position);
                if (value.op == Op.LOAD)
                    bind(value, GuardedLoads.emit(b, this, value, guards.get(value), mapAll(value.args)));
                else if (value.isPure() && !value.isSpeculatable()) bind(value, divideSafely(value));
                else super.copyValue(value);
            }
            super.enterLoop(header);
        }

        private Value divideSafely(Value division) {
            Value divisor = map(division.args[1]);
            Value safe = b.op(Op.SELECT, b.op(Op.NE, divisor, 0), divisor, b.constant(divisor.type, 1));
            return b.op(division.op, map(division.args[0]), safe);
        }
    }
}
