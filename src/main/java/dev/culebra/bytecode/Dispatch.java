package dev.culebra.bytecode;

import dev.culebra.bytecode.Lessons.Plan;
import dev.culebra.bytecode.Loops.Open;
import dev.culebra.bytecode.State.Edge;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Walks an interpreter's loop where {@link Copies} cannot, above all because the guest pops its return addresses from
 * an array. The body is copied for the program counter alone, and the copies sit in one loop under a switch:
 *
 * <pre>
 * while (true) switch (pc) {
 *     case 3:  ARG; PUSH 2; LESS; JUMP_IF_ZERO 11; ARG; RETURN; continue;
 *     case 17: ARG; PUSH 2; SUB; CALL 3; continue;
 *     default: one step of the interpreter as it stands
 * }
 * </pre>
 *
 * A copy leads straight to the next if that lies ahead, and otherwise through the switch. The cases are the start, the
 * targets of backward jumps, and what look like return addresses. A wrong guess only costs time.
 */
final class Dispatch extends Schedule {
    /** A return address is at most this far past its call. */
    private static final int MAX_CALL_LENGTH = 16;

    private final Open loop;
    private final Plan plan;
    private final List<Long> counter;
    private final TreeMap<Integer, List<Edge>> ahead = new TreeMap<>();

    private Dispatch(Walk w, Open loop) {
        super(w, Objects.requireNonNull(Flow.of(new int[][] {{0}})));
        this.loop = loop;
        plan = loop.plan;
        counter = List.of(plan.counters.getFirst());
    }

    static void walk(Walk w, Open loop, BitSet assigned) {
        Dispatch dispatch = new Dispatch(w, loop);
        Value start = dispatch.counter();
        if (start.isConstant()) loop.plan.cases.add((int) start.imm);
        loop.plan.varying.addAll(dispatch.counter);
        w.loops.carry(dispatch, 0, loop, loop.plan, assigned);
        w.lessons.notes.add(loop.position + ": the loop is still copied for its program counter, under a switch");
    }

    @Override
    void enter(int place, List<Edge> edges) {
        throw new IllegalStateException("the switch is only entered as a loop's header");
    }

    @Override
    void visit(int place) {
        Value pc = counter();
        int[] cases = new int[plan.cases.size()];
        int count = 0;
        for (int address : plan.cases) cases[count++] = address;
        Edge[] arms = loop.activation.fork(pc, cases);
        for (int k = 0; k < count; k++) {
            if (arms[k] == null) continue;
            w.resume(arms[k]);
            w.state.replace(pc, w.b.i32(cases[k]));
            goAhead(cases[k]);
        }
        walkCopies();
        if (plan.cases.size() > count) throw new Loops.Retry(loop);
        if (arms[count] == null) return;
        w.resume(arms[count]);
        for (Edge back : loop.activation.walkBody(loop.header)) send(0, back);
    }

    private void walkCopies() {
        Activation activation = loop.activation;
        long variant = activation.variant;
        int reads = w.arrays.frozen.reads;
        activation.keys = counter;
        w.loops.copying++;
        try {
            for (int copies = 0; !ahead.isEmpty(); copies++) {
                Map.Entry<Integer, List<Edge>> next = Objects.requireNonNull(ahead.pollFirstEntry());
                activation.variant = State.site(loop.site, next.getKey());
                w.b.at(loop.position);
                w.join(next.getValue(), loop.live);
                walkCopy(next.getKey());
                // Only the program counter picks an instruction out of a constant program.
                if (w.arrays.frozen.reads == reads || copies == Limits.COPIES) throw giveUp();
            }
        } finally {
            w.loops.copying--;
            activation.keys = List.of();
            activation.variant = variant;
        }
    }

    private void walkCopy(int address) {
        w.arrays.lastStored.clear();
        int nearest = Integer.MAX_VALUE;
        for (Edge back : loop.activation.walkBody(loop.header)) {
            w.resume(back);
            Value next = counter();
            if (next.isConstant() && next.imm > address) {
                nearest = Math.min(nearest, (int) next.imm);
                goAhead((int) next.imm);
            } else {
                if (next.isConstant()) plan.cases.add((int) next.imm);
                send(0, w.leave());
            }
        }
        // A call stores an address that it then jumps over, or away from.
        for (long stored : w.arrays.lastStored) {
            boolean isPassed = address < stored && stored < nearest;
            if (isPassed && stored - address <= MAX_CALL_LENGTH) plan.cases.add((int) stored);
        }
    }

    private void goAhead(int address) {
        ahead.putIfAbsent(address, new ArrayList<>());
        Objects.requireNonNull(ahead.get(address)).add(w.leave());
    }

    private Value counter() {
        List<Object> found = w.state.at(counter, loop.live);
        if (found.size() == 1 && found.get(0) instanceof Value value && value.type == Type.I32) return value;
        throw giveUp();
    }

    /** The next of the hinted variables has its turn. */
    private Loops.Retry giveUp() {
        plan.counters.removeFirst();
        plan.cases.clear();
        return new Loops.Retry(loop);
    }
}
