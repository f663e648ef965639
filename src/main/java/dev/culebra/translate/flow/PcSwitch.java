package dev.culebra.translate.flow;

import dev.culebra.classfile.LoopOrder;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.heap.ArrayAccess;
import dev.culebra.translate.heap.FrozenArrays;
import dev.culebra.translate.state.AbstractState;
import dev.culebra.translate.state.AbstractState.Edge;
import dev.culebra.translate.state.BlockWorklist;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LoopPlan;
import dev.culebra.translate.state.LoopRetry;
import dev.culebra.translate.state.OpenLoop;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Walks an interpreter's loop where {@link LoopSpecialiser} cannot, above all because the guest pops its return addresses from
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
final class PcSwitch {
    /** A return address is at most this far past its call. */
    private static final int MAX_CALL_LENGTH = 16;

    private final CurrentPoint here;
    private final Findings findings;
    private final FrozenArrays frozenArrays;
    private final ArrayAccess arrayAccess;
    private final Branches branches;
    private final CarriedLoops carriedLoops;

    PcSwitch(
            CurrentPoint here,
            Findings findings,
            FrozenArrays frozenArrays,
            ArrayAccess arrayAccess,
            Branches branches,
            CarriedLoops carriedLoops) {
        this.here = here;
        this.findings = findings;
        this.frozenArrays = frozenArrays;
        this.arrayAccess = arrayAccess;
        this.branches = branches;
        this.carriedLoops = carriedLoops;
    }

    void walk(OpenLoop loop, BitSet assigned) {
        Cases dispatch = new Cases(loop);
        Value start = dispatch.counter();
        if (start.isConstant()) loop.plan.cases.add((int) start.imm);
        loop.plan.varying.addAll(dispatch.counter);
        carriedLoops.walk(dispatch, 0, loop, loop.plan, assigned);
        findings.note(loop.position + ": the loop is still copied for its program counter, under a switch");
    }

    /** One attempt at the switch, whose graph is a single node that loops. */
    private final class Cases extends BlockWorklist {
        private final OpenLoop loop;

        private final LoopPlan plan;

        private final List<Long> counter;

        private final TreeMap<Integer, List<Edge>> ahead = new TreeMap<>();

        Cases(OpenLoop loop) {
            super(here, Objects.requireNonNull(LoopOrder.of(new int[][] {{0}})));
            this.loop = loop;
            plan = loop.plan;
            counter = List.of(plan.counters.getFirst());
        }

        @Override
        protected void enter(int place, List<Edge> edges) {
            throw new IllegalStateException("the switch is only entered as a loop's header");
        }

        @Override
        protected void visit(int place) {
            Value pc = counter();
            int[] cases = new int[plan.cases.size()];
            int count = 0;
            for (int address : plan.cases) cases[count++] = address;
            Edge[] arms = branches.fork(pc, cases, null);
            for (int k = 0; k < count; k++) {
                if (arms[k] == null) continue;
                here.resume(arms[k]);
                here.state().replace(pc, here.b().i32(cases[k]));
                goAhead(cases[k]);
            }
            walkCopies();
            if (plan.cases.size() > count) throw new LoopRetry(loop);
            if (arms[count] == null) return;
            here.resume(arms[count]);
            for (Edge back : loop.body.walkBody(loop.header)) send(0, back);
        }

        private void walkCopies() {
            InlinedCall frame = loop.frame;
            long variant = frame.variant;
            int reads = frozenArrays.reads();
            frame.keys = counter;
            loop.isCopying = true;
            try {
                for (int copies = 0; !ahead.isEmpty(); copies++) {
                    Map.Entry<Integer, List<Edge>> next = Objects.requireNonNull(ahead.pollFirstEntry());
                    frame.variant = AbstractState.site(loop.site, next.getKey());
                    here.b().at(loop.position);
                    branches.join(next.getValue(), loop.live);
                    walkCopy(next.getKey());
                    // Only the program counter picks an instruction out of a constant program.
                    if (frozenArrays.reads() == reads || copies == Limits.COPIES) throw giveUp();
                }
            } finally {
                loop.isCopying = false;
                frame.keys = List.of();
                frame.variant = variant;
            }
        }

        private void walkCopy(int address) {
            arrayAccess.takeStoredConstants();
            int nearest = Integer.MAX_VALUE;
            for (Edge back : loop.body.walkBody(loop.header)) {
                here.resume(back);
                Value next = counter();
                if (next.isConstant() && next.imm > address) {
                    nearest = Math.min(nearest, (int) next.imm);
                    goAhead((int) next.imm);
                } else {
                    if (next.isConstant()) plan.cases.add((int) next.imm);
                    send(0, here.leave());
                }
            }
            // A call stores an address that it then jumps over, or away from.
            for (long stored : arrayAccess.takeStoredConstants()) {
                boolean isPassed = address < stored && stored < nearest;
                if (isPassed && stored - address <= MAX_CALL_LENGTH) plan.cases.add((int) stored);
            }
        }

        private void goAhead(int address) {
            ahead.putIfAbsent(address, new ArrayList<>());
            Objects.requireNonNull(ahead.get(address)).add(here.leave());
        }

        private Value counter() {
            List<Object> found = here.state().at(counter, loop.live);
            if (found.size() == 1 && found.get(0) instanceof Value value && value.type == Type.I32) return value;
            throw giveUp();
        }

        /** The next of the hinted variables has its turn. */
        private LoopRetry giveUp() {
            plan.counters.removeFirst();
            plan.cases.clear();
            return new LoopRetry(loop);
        }
    }
}
