package dev.culebra.translate.flow;

import dev.culebra.binding.ResumePoint;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodBody.BasicBlock;
import dev.culebra.classfile.RecordMethods;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.range.RangeLoops;
import dev.culebra.range.RangeOperation;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.exit.MathReach;
import dev.culebra.translate.flow.Intrinsics.Callee;
import dev.culebra.translate.heap.ConstantHints;
import dev.culebra.translate.state.AbstractState.Edge;
import dev.culebra.translate.state.BlockWorklist;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.InlinedCall.Resumability;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.PathEnded;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Undecided;
import dev.culebra.translate.state.VirtualObjects;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** Walks methods: the blocks of each in order, the instructions of each block, and the methods that those call. */
final class MethodWalker implements Recursion.BodyWalker {
    private static final int MIN_HEAP_TO_PRUNE = 16;

    private final Set<MethodBody> walked = new LinkedHashSet<>();

    private final CurrentPoint here;
    private final Findings findings;
    private final Library library;
    private final PathTable paths;
    private final VirtualObjects virtuals;
    private final MemberAccess memberAccess;
    private final @Nullable LongPredicate forcedExits;
    private final BranchProfile profile;
    private final ExitBuilder exits;
    private final ConstantHints hints;
    private final CallResolver calls;
    private final InstructionWalker instructions;
    private final Branches branches;
    private final LoopWalker loopWalker;
    private final Recursion recursion;

    MethodWalker(
            CurrentPoint here,
            Knowledge known,
            VirtualObjects virtuals,
            ExitBuilder exits,
            ConstantHints hints,
            CallResolver calls,
            InstructionWalker instructions,
            Branches branches,
            LoopWalker loopWalker,
            Recursion recursion) {
        this.here = here;
        this.findings = known.findings();
        this.library = known.library();
        this.paths = known.paths();
        this.virtuals = virtuals;
        this.memberAccess = known.memberAccess();
        this.forcedExits = known.forcedExits();
        this.profile = new BranchProfile(here, exits, known.history());
        this.exits = exits;
        this.hints = hints;
        this.calls = calls;
        this.instructions = instructions;
        this.branches = branches;
        this.loopWalker = loopWalker;
        this.recursion = recursion;
    }

    /** Gives the users' methods that have been walked. */
    List<MethodBody> walked() {
        return List.copyOf(walked);
    }

    @Override
    public List<Edge> walk(MethodBody method, Object[] arguments) {
        return walk(method, arguments, roleOf(method), LocalsAndStack.entering(method, arguments), -1);
    }

    /** Walks the method that only calls the kernel's root. */
    List<Edge> walkRoot(MethodBody caller, Object[] arguments) {
        return walk(caller, arguments, Resumability.PLUMBING, LocalsAndStack.entering(caller, arguments), -1);
    }

    /** Walks one loop from its header, given the values of the live locals. It ends only by exits. */
    void walkLoop(ResumePoint header, Object[] values) {
        MethodBody method = header.method();
        LocalsAndStack operands = new LocalsAndStack(method.maxLocals, method.maxStack);
        int[] locals = header.liveLocals();
        for (int k = 0; k < locals.length; k++) operands.places[locals[k]] = values[k];
        Object[] unknown = new Object[method.parameters.length()];
        Arrays.fill(unknown, Ref.NULL);
        paths.hold(method.owner);
        walk(method, unknown, Resumability.RESUMABLE, operands, method.placeOf(header.index()));
    }

    private List<Edge> walk(
            MethodBody method, Object[] arguments, Resumability role, LocalsAndStack operands, int entryPlace) {
        InlinedCall frame = here.enterCall(method, arguments, virtuals.nextId(), role);
        frame.entryPlace = entryPlace;
        if (!method.isHidden()) walked.add(method);
        try {
            here.state().operands = operands;
            return new Blocks(frame).walkAll();
        } catch (Refusal refusal) {
            // The method is half walked, so no exit can make up for this.
            throw refusal.at(frame.position()).forKernel("");
        } finally {
            here.leaveCall();
        }
    }

    /** The partial sums of a {@code sumDouble} inside the kernel are in no array that Java could be given. */
    private Resumability roleOf(MethodBody method) {
        if (findings.holds(Findings.UNCOPYABLE, method)) return Resumability.OPAQUE;
        if (method.owner != RangeLoops.class)
            return memberAccess.mayCopy(method) ? Resumability.RESUMABLE : Resumability.OPAQUE;
        InlinedCall caller = here.frame();
        if (caller.isPlumbing && caller.method.owner == RangeLoops.class) return Resumability.PLUMBING;
        RangeOperation operation = RangeOperation.named(method.name);
        return operation != null && operation.block() == 1 ? Resumability.RESUMABLE : Resumability.OPAQUE;
    }

    /** Walks a call. Gives null if the current point is now after it, or else the edges that are. */
    private @Nullable List<Edge> invoke(Bytecode call) {
        Object outcome = calls.resolve(call, here.state().operands.pop(call.parameters.length()));
        if (outcome instanceof Callee target) {
            MethodBody method = target.method();
            // No other thread can know an object that the kernel has made, so its lock is free.
            boolean isUnshared = !Modifier.isStatic(method.access)
                    && target.arguments()[0] instanceof Ref.Virtual made
                    && made.identity != Ref.Virtual.Identity.MAY_BE_BOUND;
            if (Modifier.isSynchronized(method.access) && !isUnshared) {
                throw new Refusal(
                        "a call of the synchronized method " + method.title(),
                        "Take the lock around the whole kernel, and call a method that does not lock.");
            }
            recursion.closeCycles(method, target.arguments());
            if (!recursion.isRecursive(method, target.arguments())) return inline(method, target.arguments());
            if (!Classes.isJdk(method.owner) && method.callTree().mayUseInexactMath()) {
                MathReach.note(here, memberAccess, findings);
            }
            outcome = recursion.call(method, target.arguments(), call.result, this);
        }
        if (outcome != Intrinsics.VOID) here.state().operands.push(outcome);
        return null;
    }

    private List<Edge> inline(MethodBody method, Object[] arguments) {
        if (here.frame().depth >= Limits.INLINING_DEPTH) {
            throw Refusal.ofLimit(
                    "calls nested more than " + Limits.INLINING_DEPTH + " deep",
                    "Turn the chain of calls into a loop over an array.");
        }
        paths.hold(method.owner);
        // Each call looks through its callers, for recursion and for handlers.
        here.spend(here.frame().depth / 2);
        int sizeBefore = here.size();
        List<Edge> returns = walk(method, arguments);
        recursion.noteInlined(method, arguments, here.size() - sizeBefore);
        return returns;
    }

    /** The walk through the blocks of one inlined call. */
    private final class Blocks extends BlockWorklist {
        private final InlinedCall frame;
        private final MethodBody method;
        private final List<Edge> returns = new ArrayList<>(1);
        private int heapToPrune = here.state().heap.size() + MIN_HEAP_TO_PRUNE;

        Blocks(InlinedCall frame) {
            super(here, frame.method.flow);
            this.frame = frame;
            method = frame.method;
        }

        List<Edge> walkAll() {
            int first = Math.max(0, frame.entryPlace);
            frame.index = method.nodes[first].start;
            here.b().at(frame.position());
            goTo(first);
            walk(first, method.nodes.length - 1);
            return standing(returns);
        }

        @Override
        protected void enter(int place, List<Edge> edges) {
            BasicBlock node = method.nodes[place];
            boolean isLoop = flow.loopEnds[place] >= 0;
            boolean leavesCopies = edges.size() > 1 && !isLoop && isPrivateExit(place);
            for (List<Edge> group : leavesCopies ? apart(edges) : hints.groupsOf(edges, node.live)) {
                frame.place = place;
                frame.index = node.start;
                here.b().at(frame.position());
                branches.join(group, node.live);
                if (isLoop && !frame.isPlumbing) exits.noteLoop();
                if (isLoop) loopWalker.walk(this, place);
                else visit(place);
            }
        }

        /** Only copies of a loop's body lead here, and the block ends the method, so it is as well copied with them. */
        private boolean isPrivateExit(int place) {
            BasicBlock node = method.nodes[place];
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
        protected void visit(int place) {
            frame.place = place;
            walkFrom(method.nodes[place], method.nodes[place].start);
        }

        private void walkFrom(BasicBlock node, int first) {
            for (int i = first; i < node.end; i++) {
                List<Edge> outcomes = attempt(node, i);
                if (outcomes == null) continue;
                if (outcomes.isEmpty()) return;
                List<List<Edge>> groups = groupsAfter(i, outcomes);
                for (int g = 0; g < groups.size(); g++) {
                    frame.index = i;
                    here.b().at(frame.position());
                    branches.join(groups.get(g), null);
                    if (g < groups.size() - 1) walkFrom(node, i + 1);
                }
            }
            goTo(node.successors[0]);
        }

        private List<List<Edge>> groupsAfter(int i, List<Edge> outcomes) {
            if (testsType(i)) return apart(outcomes);
            boolean answers = frame.isOfStream() && method.code[i].result == 'Z' && method.code[i + 1].endsBlock();
            return answers ? byAnswer(outcomes) : hints.groupsOf(outcomes, null);
        }

        /** Keeping the ways on which a stream wants no more apart from the others makes them a plain break of its loop. */
        private static List<List<Edge>> byAnswer(List<Edge> edges) {
            Map<Long, List<Edge>> groups = new LinkedHashMap<>();
            for (Edge edge : edges) {
                Value answer = (Value) edge.state().operands.peek();
                long key = answer.isConstant() ? answer.imm : -1;
                groups.putIfAbsent(key, new ArrayList<>());
                Objects.requireNonNull(groups.get(key)).add(edge);
            }
            return new ArrayList<>(groups.values());
        }

        /** Where a branch on an object's class follows, each option of a choice goes only its own way. */
        private boolean testsType(int i) {
            Bytecode test = method.code[i];
            return (test.opcode == Opcodes.INSTANCEOF || test.switches()) && method.code[i + 1].endsBlock();
        }

        /** Walks one instruction. Gives null if the current point is now after it, or else the edges that are. */
        private @Nullable List<Edge> attempt(BasicBlock node, int i) {
            frame.index = i;
            here.b().at(frame.position());
            int top = here.state().operands.top;
            try {
                here.count();
                if (forcedExits != null && forcedExits.test(frame.site()) && exits.leavesByForce()) return List.of();
                Refusal learned = findings.whyLeftToJava(frame);
                if (learned == null) return execute(node, method.code[i]);
                exits.giveUp(learned.copy());
                return List.of();
            } catch (Undecided undecided) {
                here.state().operands.top = top;
                return split(undecided.choice, node, i);
            } catch (PathEnded ended) {
                return List.of();
            } catch (Refusal refusal) {
                if (refusal.stopsKernel()) throw refusal;
                exits.giveUp(refusal);
                return List.of();
            }
        }

        private @Nullable List<Edge> execute(BasicBlock node, Bytecode instruction) {
            if (instruction.endsBlock()) {
                endBlock(node, instruction);
                return List.of();
            }
            if (instruction.isCall() || RecordMethods.isEquals(instruction)) {
                pruneHeap();
                return invoke(instruction);
            }
            instructions.execute(instruction);
            return null;
        }

        /** Keeps long straight code linear: every join in a callee looks at all its caller's objects. */
        private void pruneHeap() {
            if (here.state().heap.size() < heapToPrune) return;
            here.setState(branches.merge(List.of(here.state()), null, frame.firstObject, null)
                    .open(new Value[0]));
            heapToPrune = 2 * here.state().heap.size() + MIN_HEAP_TO_PRUNE;
        }

        /** Walks an instruction once for each option of one of its operands. */
        private List<Edge> split(Choice choice, BasicBlock node, int i) {
            List<Edge> outcomes = new ArrayList<>();
            Edge[] arms = branches.fork(choice);
            for (int k = 0; k < arms.length; k++) {
                if (arms[k] == null) continue;
                here.resume(arms[k]);
                LocalsAndStack operands = here.state().operands;
                for (int place = testsType(i) ? 0 : operands.locals; place < operands.top; place++) {
                    if (operands.places[place] == choice) operands.places[place] = choice.options[k];
                }
                List<Edge> after = attempt(node, i);
                if (after == null) outcomes.add(here.leave());
                else outcomes.addAll(after);
            }
            return outcomes;
        }

        private void endBlock(BasicBlock node, Bytecode last) {
            LocalsAndStack operands = here.state().operands;
            int opcode = last.opcode;
            if (opcode == Opcodes.GOTO) {
                goTo(node.successors[0]);
            } else if (last.isReturn()) {
                here.state().operands = frame.outer.copy();
                if (opcode != Opcodes.RETURN) here.state().operands.push(operands.pop());
                if (frame.stateBefore != null) {
                    here.state().changedCalls = Math.min(here.state().changedCalls, frame.opaqueDepth - 1);
                }
                returns.add(here.leave());
            } else if (last.isSwitch()) {
                switchOn(operands.popValue(), last.keys, node.successors);
            } else if (opcode == Opcodes.JSR) {
                throw new Refusal("a subroutine of an old class file", "Recompile the class for Java 6 or later.");
            } else {
                Value fallsThrough = instructions.fallsThrough(opcode);
                branch(hints.settledBySizes(fallsThrough), node.successors[0], node.successors[1]);
            }
        }

        private void branch(Value condition, int whenTrue, int whenFalse) {
            if (isDoomed(whenFalse)) {
                exits.throwsUnless(condition, whenFalse);
                goTo(whenTrue);
            } else if (isDoomed(whenTrue)) {
                exits.throwsUnless(here.b().op(Op.NOT, condition), whenTrue);
                goTo(whenFalse);
            } else if (here.b().settled(condition).isConstant()) {
                goTo(here.b().settled(condition).imm != 0 ? whenTrue : whenFalse);
            } else if (profile.prunes(condition, 1, whenFalse)) {
                goTo(whenTrue);
            } else if (profile.prunes(here.b().op(Op.NOT, condition), 0, whenTrue)) {
                goTo(whenFalse);
            } else {
                double[] probabilities = profile.probabilities();
                if (probabilities == null)
                    probabilities = RareBranches.probabilities(method, whenTrue, whenFalse, library);
                Edge[] edges = probabilities != null
                        ? branches.fork(condition, probabilities)
                        : branches.fork(condition, isRare(whenTrue), isRare(whenFalse));
                follow(edges, new int[] {whenTrue, whenFalse}, false);
            }
        }

        private void switchOn(Value value, int[] keys, int[] places) {
            follow(branches.fork(value, keys, profile.probabilities()), places, !value.isConstant());
        }

        private boolean isDoomed(int place) {
            return method.nodes[place].isDoomed;
        }

        private boolean isRare(int place) {
            return RareBranches.isRare(method, frame.place, place, library);
        }

        private void follow(Edge[] edges, int[] places, boolean mayPrune) {
            for (int k = 0; k < edges.length; k++) {
                if (edges[k] == null) continue;
                here.resume(edges[k]);
                if (!mayPrune || !profile.prunes(here.b().bool(false), k, places[k])) goTo(places[k]);
            }
        }

        /** Code that is sure to throw is not translated: Java runs it. */
        private void goTo(int place) {
            int entry = frame.entryPlace;
            if (isDoomed(place)) exits.throwsAt(place);
            else if (entry >= 0 && (place < entry || place > flow.loopEnds[entry])) exits.endLoop(place);
            else send(place, here.leave());
        }
    }
}
