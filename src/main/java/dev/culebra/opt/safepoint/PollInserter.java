package dev.culebra.opt.safepoint;

import dev.culebra.analysis.CountedLoop;
import dev.culebra.ir.Block;
import dev.culebra.ir.Duplicator;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.opt.safepoint.PollPlan.Payment;
import dev.culebra.opt.safepoint.PollPlan.Terms;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes loops and recursion pay for their work in fuel, and poll when it runs out. A small counted loop pays in
 * advance, so that its inner loop has nothing but the work; any other pays as it goes.
 *
 * <p>The back end keeps the address of a constant slot at hand by itself. That of a slot chosen at run time is read
 * here, before the innermost loop, and again after each poll, when the array may have moved:
 *
 * <pre>
 * while (i &lt; n) {                              for (;;) {
 *     end = min(n, i + CHUNK);                     a = base(row);
 *     if (spend((end - i) * cost)) poll;           do { if (done) goto out; ... a[i] ... } while (!spend(cost));
 *     a = base(row);                               poll;
 *     do { ... a[i] ... } while (++i != end);  }
 * }
 * </pre>
 */
public final class PollInserter extends Duplicator {
    private static final int CHUNK_FUEL = Frame.FUEL / 8;

    private final Program program;
    private final PollPlan plan;
    /** This cache is shared by all of a program's functions. */
    private final Map<Function, Long> activationCosts;
    /** This holds, by block id, whether every path through it has paid for this activation. */
    private final boolean[] hasPaid;

    /** This is the outermost loop, last entered, during whose iterations no array can move. */
    private @Nullable Loop calmLoop;
    /** This holds the address of each slot that was read before {@link #calmLoop}. */
    private final Map<Value, Value> addresses = new HashMap<>();
    /** After a poll, {@link #calmLoop} goes here to read the addresses again. */
    private @Nullable Block reentry;

    private PollInserter(Function source, Program program, PollPlan plan, Map<Function, Long> activationCosts) {
        super(source, plan.chunked);
        this.activationCosts = activationCosts;
        this.program = program;
        this.plan = plan;
        hasPaid = new boolean[source.blocks().size()];
        hasPaid[0] = !program.isCalled(source);
    }

    public static Program run(Program program) {
        Map<Function, Long> activationCosts = new HashMap<>();
        List<Function> bodies = new ArrayList<>();
        for (Function function : program.functions) {
            bodies.add(
                    mayRunLong(function)
                            ? new PollInserter(function, program, new PollPlan(function, program), activationCosts)
                                    .run()
                            : function);
        }
        return bodies.equals(program.functions) ? program : new Program(bodies, program.slots);
    }

    private static boolean mayRunLong(Function function) {
        if (function.isPure) return false;
        for (Block block : function.blocks()) for (Value value : block.body()) if (value.mayRecurse()) return true;
        return !function.loops().isEmpty();
    }

    @Override
    protected boolean enter(Block old) {
        hasPaid[old.id()] = hasPaid[old.dominator().id()];
        return super.enter(old);
    }

    private boolean isInCalmLoop(Block old) {
        return calmLoop != null && calmLoop.contains(old);
    }

    @Override
    protected void copyValue(Value old) {
        Value address = old.usesSlot() && isInCalmLoop(old.block) ? addresses.get(old.memory()) : null;
        if (address != null) {
            Value[] args = mapAll(old.args);
            args[0] = address;
            bind(old, b.emit(old.op, old.type, old.imm, old.aux, args));
        } else if (old.mayRecurse()) {
            copyCall(old);
        } else {
            if (FuelCosts.paysOnTheSpot(old)) charge(plan.costs.ofPureCall(old));
            super.copyValue(old);
        }
    }

    /**
     * Copies a recursive call. An activation pays before its first call, which bounds the way down. After each call it
     * pays for the callee, which may have made none, and for the iteration around it; that bounds the way back.
     */
    private void copyCall(Value call) {
        if (!hasPaid[call.block.id()]) pollIf(spend(activationCost(source)));
        hasPaid[call.block.id()] = true;
        super.copyValue(call);
        Loop loop = call.block.loop();
        pollIf(spend(activationCost(program.resolve(call.callee()))
                + (loop == null ? 0 : plan.of(loop).cost())));
    }

    private long activationCost(Function function) {
        Long cost = activationCosts.get(function);
        if (cost == null) {
            cost = (function == source ? plan : new PollPlan(function, program)).activationCost();
            activationCosts.put(function, cost);
        }
        return cost;
    }

    /** Spends with no poll: the loop's own test then finds that the fuel is gone. */
    private void charge(long cost) {
        Block[] sides = {b.coldBlock(), b.block()};
        Block after = b.block();
        b.branch(spend(cost), sides[0], sides[1]);
        for (Block side : sides) if (b.tryEnter(side)) b.jump(after);
        b.enter(after);
    }

    private Value spend(long cost) {
        return b.emit(Op.SPEND, Type.BOOL, Math.min(cost, Frame.FUEL), null);
    }

    private void pollIf(Value isOutOfFuel) {
        Block after = b.block();
        pollOrGo(isOutOfFuel, after, after, Value.NONE);
        b.enter(after);
    }

    private void pollOrGo(Value isOutOfFuel, Block afterPoll, Block otherwise, Value[] arguments) {
        Block poll = b.coldBlock();
        Block rest = b.block();
        b.branch(isOutOfFuel, poll, rest);
        b.enter(rest);
        b.jump(otherwise, arguments);
        b.enter(poll);
        b.emit(Op.POLL, Type.VOID);
        b.jump(afterPoll, arguments);
    }

    @Override
    protected void enterLoop(Block header) {
        Loop loop = Objects.requireNonNull(header.loop());
        Terms terms = plan.of(loop);
        if (terms.payment() == Payment.BY_CHUNK) {
            copyInChunks(Objects.requireNonNull(CountedLoop.of(loop)), terms.cost());
            return;
        }
        if (terms.isCalm() && !isInCalmLoop(header)) {
            reentry = null;
            if (terms.payment() == Payment.BY_ITERATION && !variableSlots(loop).isEmpty()) {
                openLoop(header, Block.Role.PLAIN);
                reentry = b.current();
            }
            hoistAddresses(loop);
        }
        super.enterLoop(header);
    }

    /** Lists the slots that a loop uses and that are chosen at run time before it. */
    private List<Value> variableSlots(Loop loop) {
        List<Value> slots = new ArrayList<>();
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                if (!value.usesSlot() || !usage.isLive(value) || (block.isCold() && !loop.header.isCold())) continue;
                if (!value.memory().isConstant() && !loop.defines(value.memory())) slots.add(value.memory());
            }
        }
        return slots;
    }

    private void hoistAddresses(Loop loop) {
        calmLoop = loop;
        addresses.clear();
        for (Value slot : variableSlots(loop)) {
            if (!addresses.containsKey(slot)) addresses.put(slot, b.emit(Op.BASE, Type.I64, map(slot)));
        }
    }

    @Override
    protected void copyTerminator(Block old) {
        Block[] next = old.successors();
        Loop loop = next.length == 1 && next[0].id() <= old.id() ? next[0].loop() : null;
        if (loop == null || plan.of(loop).payment() != Payment.BY_ITERATION) {
            super.copyTerminator(old);
            return;
        }
        Value[] arguments = jumpArguments(old);
        Value isOutOfFuel = spend(plan.of(loop).cost());
        if (loop == calmLoop && reentry != null) {
            pollOrGo(isOutOfFuel, reentry, target(loop.header), arguments);
        } else {
            pollIf(isOutOfFuel);
            b.jump(target(loop.header), arguments);
        }
    }

    /**
     * Copies a loop as chunks that are paid for in advance. A chunk ends on equality, so it is bounded even if the
     * counter wraps.
     */
    private void copyInChunks(CountedLoop counted, long cost) {
        Loop loop = counted.loop();
        Value[] carried = carriedBy(loop.header);
        openLoop(loop.header, Block.Role.PLAIN);
        Block outer = b.current();
        if (!copyTest(loop, counted.body())) return;

        long stride = Math.abs(counted.step());
        Value first = map(counted.counter());
        Value span = counted.emitSpan(b, first, map(counted.limit()));
        Value most = b.constant(span.type, Math.min(CHUNK_FUEL / cost * stride, 1 << 30));
        Value covered =
                b.op(Op.ADD, b.op(Op.AND, b.op(Op.SELECT, b.op(Op.BELOW, span, most), span, most), -stride), stride);
        Value end = b.op(counted.step() > 0 ? Op.ADD : Op.SUB, first, covered);
        Value wide = covered.type == Type.I64 ? covered : b.convert(Op.ZERO_EXTEND, Kind.I64, covered);
        Value trips = b.op(Op.USHR, wide, Long.numberOfTrailingZeros(stride));
        pollIf(b.emit(Op.SPEND, Type.BOOL, b.op(Op.MUL, trips, cost)));
        if (plan.of(loop).isCalm()) hoistAddresses(loop);

        openLoop(loop.header, loop.header.role());
        Block inner = b.current();
        hasPaid[counted.body().id()] = hasPaid[loop.header.id()];
        if (!copyInstructions(loop.header) || !copyRest(loop, counted.body())) return;
        Value[] state = mapAll(carried);
        Block again = b.block();
        Block done = b.block();
        b.branch(b.op(Op.NE, map(counted.counter()), end), again, done);
        if (b.tryEnter(again)) b.jump(inner, state);
        if (b.tryEnter(done)) b.jump(outer, state);
    }
}
