package dev.culebra.bytecode;

import dev.culebra.bytecode.MethodBody.Node;
import dev.culebra.bytecode.Ref.Choice;
import dev.culebra.bytecode.State.Edge;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Position;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** The walk through one call of a method: its blocks in order, and the instructions of each. */
final class Activation extends Schedule {
    private static final int MAX_OPTIONS_BY_BRANCHES = 4;
    private static final int MIN_HEAP_TO_PRUNE = 16;

    final MethodBody method;
    final Object[] arguments;
    /** Null for the root of a function. */
    final @Nullable Activation caller;
    /** The caller's operands, without the arguments. */
    final Operands outer;
    /** The call in the caller, which may name another method that this one stands in for. */
    final @Nullable Instruction call;

    final int firstObject;
    final int depth;
    /** The locations that {@code Jit.constant} keys a loop of this method on, once that loop has been reached. */
    List<Long> keys = List.of();
    /** Tells the copies of a loop's body apart. */
    long variant;
    /** The instruction being walked. */
    int index;

    private final long context;
    private final @Nullable Position callerPosition;
    private final List<Edge> returns = new ArrayList<>(1);
    private int heapToPrune;
    /** The place of the block being walked. */
    private int visiting;

    Activation(Walk w, MethodBody method, Object[] arguments, @Nullable Activation caller, @Nullable Position from) {
        super(w, method.flow);
        this.method = method;
        this.arguments = arguments;
        this.caller = caller;
        callerPosition = from;
        outer = w.state.operands;
        call = caller == null ? null : caller.method.code[caller.index];
        firstObject = w.nextObject;
        depth = caller == null ? 0 : caller.depth + (method.isHidden() ? 0 : 1);
        context = State.site(caller == null ? 0 : caller.site(), method.hash());
        heapToPrune = w.state.heap.size() + MIN_HEAP_TO_PRUNE;
    }

    /** Walks the method. Each edge that it gives has the caller's operands, with the result pushed. */
    List<Edge> run() {
        Activation before = w.activation;
        w.activation = this;
        if (!method.isHidden()) w.methods.add(method);
        try {
            w.state.operands = Operands.entering(method, arguments);
            w.b.at(position());
            goTo(0);
            walk(0, method.nodes.length - 1);
            return standing(returns);
        } catch (Refusal refusal) {
            throw refusal.at(position());
        } finally {
            w.activation = before;
        }
    }

    /** Names the current instruction in this chain of calls, alike in every walk. */
    long site() {
        return State.site(context + variant, index);
    }

    Position position() {
        if (!method.isHidden()) return method.position(index, callerPosition);
        return callerPosition != null ? callerPosition : w.rootPosition;
    }

    /** What a method called from here has as its caller. */
    @Nullable
    Position positionOfCall() {
        return method.isHidden() ? callerPosition : position();
    }

    /** Whether this is the {@link RangeLoops} method that the kernel is. */
    boolean isRootRange() {
        return method.owner == RangeLoops.class && caller != null && caller.caller == null && !w.recursion.isInside();
    }

    @Override
    void enter(int place, List<Edge> edges) {
        Node node = method.nodes[place];
        boolean isLoop = flow.loopEnds[place] >= 0;
        boolean leavesCopies = edges.size() > 1 && !isLoop && isPrivateExit(place);
        for (List<Edge> group : leavesCopies ? apart(edges) : w.hints.groupsOf(edges, node.live)) {
            index = node.start;
            w.b.at(position());
            w.join(group, node.live);
            if (isLoop) w.loops.walk(this, place);
            else visit(place);
        }
    }

    /** Only copies of a loop's body lead here, and the block ends the method, so it is as well copied with them. */
    private boolean isPrivateExit(int place) {
        Node node = method.nodes[place];
        if (node.predecessors > 1 || node.successors.length > 0) return false;
        for (int i = node.start; i < node.end; i++) if (method.code[i].isCall()) return false;
        return true;
    }

    private static List<List<Edge>> apart(List<Edge> edges) {
        List<List<Edge>> groups = new ArrayList<>();
        for (Edge edge : edges) groups.add(List.of(edge));
        return groups;
    }

    @Override
    void visit(int place) {
        visiting = place;
        walkFrom(method.nodes[place], method.nodes[place].start);
    }

    private void walkFrom(Node node, int first) {
        for (int i = first; i < node.end; i++) {
            List<Edge> outcomes = attempt(node, i);
            if (outcomes == null) continue;
            if (outcomes.isEmpty()) return;
            List<List<Edge>> groups = testsType(i) ? apart(outcomes) : w.hints.groupsOf(outcomes, null);
            for (int g = 0; g < groups.size(); g++) {
                index = i;
                w.b.at(position());
                w.join(groups.get(g), null);
                if (g < groups.size() - 1) walkFrom(node, i + 1);
            }
        }
        goTo(node.successors[0]);
    }

    /** Where a branch on an object's class follows, each option of a choice goes only its own way. */
    private boolean testsType(int i) {
        Instruction test = method.code[i];
        return (test.opcode == Opcodes.INSTANCEOF || Bootstraps.switches(test)) && method.code[i + 1].endsBlock();
    }

    /** Walks one instruction. Gives null if the current point is now after it, or else the edges that are. */
    private @Nullable List<Edge> attempt(Node node, int i) {
        index = i;
        w.b.at(position());
        int top = w.state.operands.top;
        try {
            w.count();
            List<Edge> outcomes = execute(node, method.code[i]);
            if (outcomes == null && w.dryRun != null) w.dryRun.evaluateResult();
            return outcomes;
        } catch (Walk.Undecided undecided) {
            w.state.operands.top = top;
            return split(undecided.choice, node, i);
        } catch (Walk.PathEnded ended) {
            return List.of();
        } catch (Refusal refusal) {
            if (refusal.stopsKernel) throw refusal;
            if (refusal.awaited == null) retryAsThrow();
            w.exits.giveUp(refusal.at(position()));
            return List.of();
        }
    }

    private @Nullable List<Edge> execute(Node node, Instruction instruction) {
        Operands operands = w.state.operands;
        int opcode = instruction.opcode;
        if (instruction.endsBlock()) {
            endBlock(node, instruction);
            return List.of();
        }
        if (instruction.isCall() || RecordMethods.isEquals(instruction)) {
            pruneHeap();
            return w.calls.invoke(instruction);
        }
        if (Arithmetic.dividesIntegers(opcode)) w.exits.checkDivisor((Value) operands.peek());
        if (Arithmetic.execute(w.b, operands, method.code, index)) return null;
        switch (opcode) {
            case Opcodes.ACONST_NULL -> operands.push(Ref.NULL);
            case Opcodes.LDC -> operands.push(w.paths.constant(Bootstraps.objectOf(instruction, method.owner), false));
            case Opcodes.FREM, Opcodes.DREM -> operands.push(Intrinsics.remainder(w.b, operands.pop(2)));
            case Opcodes.GETSTATIC, Opcodes.PUTSTATIC, Opcodes.GETFIELD, Opcodes.PUTFIELD ->
                w.fields.execute(instruction);
            case Opcodes.NEW, Opcodes.CHECKCAST, Opcodes.INSTANCEOF -> w.references.execute(instruction);
            case Opcodes.INVOKEDYNAMIC -> {
                if (Bootstraps.makesLambda(instruction)) {
                    w.initialisers.requireInterfaces(Lambdas.shapeOf(instruction, method.owner));
                }
                operands.push(new Bootstraps(w).invoke(instruction));
            }
            case Opcodes.MONITORENTER, Opcodes.MONITOREXIT ->
                throw new Refusal("a synchronized block", "Take the lock around the whole call.");
            default -> w.arrays.execute(instruction);
        }
        return null;
    }

    /** Keeps long straight code linear: every join in a callee looks at all its caller's objects. */
    private void pruneHeap() {
        if (w.state.heap.size() < heapToPrune) return;
        w.state = new Merge(w, List.of(w.state), null, firstObject, null).open(new Value[0]);
        heapToPrune = 2 * w.state.heap.size() + MIN_HEAP_TO_PRUNE;
    }

    /** Walks an instruction once for each option of one of its operands. */
    private List<Edge> split(Choice choice, Node node, int i) {
        List<Edge> outcomes = new ArrayList<>();
        Edge[] arms = fork(choice);
        for (int k = 0; k < arms.length; k++) {
            if (arms[k] == null) continue;
            w.resume(arms[k]);
            Operands operands = w.state.operands;
            for (int place = testsType(i) ? 0 : operands.locals; place < operands.top; place++) {
                if (operands.places[place] == choice) operands.places[place] = choice.options[k];
            }
            List<Edge> after = attempt(node, i);
            if (after == null) outcomes.add(w.leave());
            else outcomes.addAll(after);
        }
        return outcomes;
    }

    /** Branches, unlike a switch, let the builder see that an earlier test has settled the matter. */
    Edge[] fork(Choice choice) {
        int last = choice.options.length - 1;
        if (last >= MAX_OPTIONS_BY_BRANCHES) {
            int[] numbers = new int[last];
            for (int k = 0; k < last; k++) numbers[k] = k;
            return fork(choice.selector, numbers);
        }
        Edge[] arms = new Edge[last + 1];
        for (int k = 0; k < last; k++) {
            Edge[] sides = fork(w.b.op(Op.EQ, choice.selector, k), false, false);
            arms[k] = sides[0];
            if (sides[1] == null) return arms;
            w.resume(sides[1]);
        }
        arms[last] = w.leave();
        return arms;
    }

    /** The edge where it holds and the edge where it does not; null for one that cannot be taken. */
    private Edge[] fork(Value condition, boolean isFirstCold, boolean isSecondCold) {
        Builder b = w.b;
        Block[] targets = {isFirstCold ? b.coldBlock() : b.block(), isSecondCold ? b.coldBlock() : b.block()};
        b.branch(condition, targets[0], targets[1]);
        return edgesInto(targets);
    }

    /** An edge for each number, and last one for any other. */
    Edge[] fork(Value value, int[] numbers) {
        Block[] targets = new Block[numbers.length + 1];
        for (int k = 0; k < targets.length; k++) targets[k] = w.b.block();
        w.b.switchOn(value, numbers, targets);
        return edgesInto(targets);
    }

    private Edge[] edgesInto(Block[] targets) {
        Edge[] edges = new Edge[targets.length];
        boolean isShared = false;
        for (int k = 0; k < edges.length; k++) {
            if (!w.b.tryEnter(targets[k])) continue;
            if (isShared && w.dryRun != null) throw new DryRun.Stop();
            if (isShared) w.state = w.state.copy();
            isShared = true;
            edges[k] = w.leave();
        }
        return edges;
    }

    private void endBlock(Node node, Instruction last) {
        Operands operands = w.state.operands;
        int opcode = last.opcode;
        if (opcode == Opcodes.GOTO) {
            goTo(node.successors[0]);
        } else if (last.isReturn()) {
            w.state.operands = outer.copy();
            if (opcode != Opcodes.RETURN) w.state.operands.push(operands.pop());
            returns.add(w.leave());
        } else if (last.isSwitch()) {
            follow(fork(operands.popValue(), last.keys), node.successors);
        } else if (opcode == Opcodes.JSR) {
            throw new Refusal("a subroutine of an old class file", "Recompile it.");
        } else {
            Value fallsThrough = Arithmetic.testsPrimitives(opcode)
                    ? Arithmetic.fallsThrough(w.b, operands, opcode)
                    : w.references.fallsThrough(opcode);
            branch(w.hints.settledBySizes(fallsThrough), node.successors[0], node.successors[1]);
        }
    }

    private void branch(Value condition, int whenTrue, int whenFalse) {
        if (isDoomed(whenFalse)) {
            w.exits.throwsUnless(condition, whenFalse);
            goTo(whenTrue);
        } else if (isDoomed(whenTrue)) {
            w.exits.throwsUnless(w.b.op(Op.NOT, condition), whenTrue);
            goTo(whenFalse);
        } else {
            follow(fork(condition, isRare(whenTrue), isRare(whenFalse)), new int[] {whenTrue, whenFalse});
        }
    }

    private boolean isDoomed(int place) {
        return method.nodes[place].isDoomed || w.lessons.messages.contains(method.nodes[place]);
    }

    /** Has the kernel walked again if what only Java can do here is part of a throw, in this method or a caller. */
    private void retryAsThrow() {
        for (Activation a = this; a != null; a = a.caller) {
            if (a.method.mayBeginMessage(a.visiting) && w.lessons.messages.add(a.method.nodes[a.visiting])) {
                throw new Lessons.Restart();
            }
        }
    }

    private boolean isRare(int place) {
        if (!Classes.isMath(method.owner)) return false;
        for (int i = method.nodes[place].start; i < method.nodes[place].end; i++) {
            Instruction instruction = method.code[i];
            boolean staysInMath = instruction.isCall() && instruction.owner.startsWith("dev/culebra/math/");
            if (staysInMath && Classes.resolve(instruction, method.owner).isUnusual) return true;
        }
        return false;
    }

    private void follow(Edge[] edges, int[] places) {
        for (int k = 0; k < edges.length; k++) {
            if (edges[k] == null) continue;
            w.resume(edges[k]);
            goTo(places[k]);
        }
    }

    /** Code that is sure to throw is not translated: Java runs it. */
    private void goTo(int place) {
        if (isDoomed(place)) w.exits.throwsAt(place);
        else send(place, w.leave());
    }
}
