package dev.culebra.translate.exit;

import dev.culebra.binding.CastMessage;
import dev.culebra.binding.Exit;
import dev.culebra.binding.Exit.Reason;
import dev.culebra.binding.Recipe;
import dev.culebra.classfile.BranchHistory;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.Handover.PlannedExit;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathEnded;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.VirtualObjects;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Emits the ways out of native code: the checks that the JVM would make, and the exits for what only Java can do. A check
 * that can never pass ends the path. {@link Handover} chooses how Java takes over.
 */
public final class ExitBuilder implements CurrentPoint.Rewindable {
    /** Something that decides whether the kernel is worth having: a path that needs Java, or a loop that does not. */
    private record Event(@Nullable Refusal cause, boolean leadsToLoop) {}

    private static final Event NATIVE_LOOP = new Event(null, false);

    private final List<Exit> all = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    /** These are the exits that many checks share. */
    private final Map<Object, Integer> numbers = new HashMap<>();

    private boolean hasMetLoop;

    private final CurrentPoint here;
    private final PathTable paths;
    private final OutsideValues outside;
    private final RecipeBuilder.Parts parts;
    private final Handover handover;
    private final LaterLoops laterLoops;
    private final Bailouts bailouts;
    private final Findings findings;

    public ExitBuilder(
            CurrentPoint here,
            MemberAccess memberAccess,
            Library library,
            Findings findings,
            PathTable paths,
            VirtualObjects virtuals,
            OutsideValues outside,
            ArrayMemory arrayMemory) {
        this.here = here;
        this.paths = paths;
        this.outside = outside;
        parts = new RecipeBuilder.Parts(here, paths, virtuals, arrayMemory, memberAccess, library);
        handover = new Handover(here, memberAccess, findings, parts);
        this.findings = findings;
        bailouts = new Bailouts(here, findings);
        laterLoops = new LaterLoops(library, memberAccess);
    }

    public List<Exit> all() {
        return List.copyOf(all);
    }

    // What the walk has come to

    @Override
    public int mark() {
        return events.size();
    }

    @Override
    public void rewind(int mark) {
        events.subList(mark, events.size()).clear();
    }

    /** Notes a loop of the program's own, whose work a redo would throw away. */
    public void noteLoop() {
        hasMetLoop = true;
    }

    /** Notes a loop that has an iteration without an exit. */
    public void noteNativeLoop() {
        events.add(NATIVE_LOOP);
    }

    /**
     * Gives the reason to leave all that was walked since a mark to Java. It gives null if there is none, or if some loop
     * in it is native.
     *
     * @param countsLaterLoops whether a loop that Java will come to after an exit may count too
     */
    public @Nullable Refusal whyUselessSince(int mark, boolean countsLaterLoops) {
        Refusal last = null;
        Refusal awaiting = null;
        boolean leadsToLoop = false;
        for (Event event : events.subList(mark, events.size())) {
            if (event.cause == null) return null;
            last = event.cause;
            leadsToLoop |= event.leadsToLoop;
            if (awaiting == null && last.awaited() != null) awaiting = last;
        }
        // There may be a native way through once the class is ready.
        return awaiting != null ? awaiting : leadsToLoop && countsLaterLoops ? null : last;
    }

    public void startIteration(Object[] indexAndState) {
        handover.startIteration(indexAndState);
        here.state().hasStored = false;
    }

    /** Tells whether a redo starts an iteration again, not the call. */
    public boolean redoesIterations() {
        return handover.isInIteration();
    }

    // The table of exits

    private int add(Exit exit) {
        all.add(exit);
        return all.size() - 1;
    }

    private int shared(Object key, Exit exit) {
        Integer known = numbers.get(key);
        if (known != null) return known;
        numbers.put(key, all.size());
        return add(exit);
    }

    public int fetch() {
        return shared(Exit.Fetch.class, new Exit.Fetch(null, false));
    }

    public int callOut() {
        return shared("call-out", new Exit.Fetch(null, true));
    }

    /** Describes an argument that Java is to make later. */
    public AppendedValue describeAppended(Object value, Class<?> type) {
        return AppendedValue.of(parts, value, type);
    }

    public int put() {
        return shared(Exit.Put.class, new Exit.Put());
    }

    /** Gives the exit at which Java makes an array of these. */
    public int allocation(Class<?> element) {
        return shared(element, new Exit.Fetch(element, false));
    }

    private boolean cannotFail(Value condition) {
        return here.b().settled(condition).isConstant(1);
    }

    private void check(Value condition, PlannedExit planned) {
        check(condition, add(planned.exit()), planned.words());
    }

    private void check(Value condition, int exit, Value[] words) {
        here.b().check(condition, exit, words);
        if (!here.b().isOpen()) throw new PathEnded();
    }

    // What only Java can do

    /** Ends the path. Java runs the current instruction. */
    public void giveUp(Refusal cause) {
        if (Classes.isOwnLoop(here.frame().method.owner) && here.frame().isOfStream()) leaveStreamToJava(cause);
        leaveUnless(here.b().bool(false), here.frame().index, cause);
    }

    /** Where a stream's own loop needs Java, the JDK's stream does better, so the next walk leaves before it begins. */
    private void leaveStreamToJava(Refusal cause) {
        InlinedCall program = here.frame();
        while (program != null && program.isOfStream()) program = program.caller;
        if (program != null
                && findings.leaveToJava(program.site(), cause.at(here.frame().position()))) throw new Restart();
    }

    public void giveUpUnless(Value condition, Refusal cause) {
        if (!cannotFail(condition)) leaveUnless(condition, here.frame().index, cause);
        if (!here.b().isOpen()) throw new PathEnded();
    }

    /** Unless the condition holds, Java goes on before an instruction of the current method. */
    private void leaveUnless(Value condition, int index, Refusal cause) {
        cause.at(here.frame().position());
        for (InlinedCall call = here.frame(); call != null; call = call.caller) {
            if (!call.isPlumbing && call.mayUseInexactMath()) cause.noteInexactMath();
        }
        if (bailouts.isPossible()) {
            events.add(new Event(cause, false));
            bailUnless(condition, bailouts.codeOf(cause));
            return;
        }
        boolean leadsToLoop = !here.isInRecursion() && laterLoops.follow(here.frame());
        boolean isSimple = !here.state().hasStored && !hasMetLoop && !leadsToLoop;
        PlannedExit planned = isSimple ? handover.redo(cause) : handover.resume(index, Reason.NEEDS_JAVA, cause);
        events.add(new Event(cause, leadsToLoop && planned.exit() instanceof Exit.Resume));
        here.b().check(condition, add(planned.exit()), planned.words());
    }

    /** Leaves for a block that has never run unless the condition holds. Gives false, having done nothing, if it cannot. */
    public boolean leavesForUnexplored(Value condition, int place, BranchHistory.Way branch) {
        if (here.frame().outermostOpaque != null) return false;
        // The callers of a function may have no way to leave, which only a kernel that is too long is worth risking.
        if (bailouts.isPossible() && findings.holds(Findings.OUTLINES)) {
            bailUnless(condition, bailouts.codeOf(null));
            return true;
        }
        PlannedExit planned = handover.resumeIfEasy(here.frame().method.nodes[place].start, Reason.UNEXPLORED, branch);
        if (planned != null) here.b().check(condition, add(planned.exit()), planned.words());
        return planned != null;
    }

    private void bailUnless(Value condition, int code) {
        Builder b = here.b();
        Block passed = b.block();
        Block failed = b.coldBlock();
        b.branch(condition, passed, failed);
        if (b.tryEnter(failed)) {
            storeOutput(Bailouts.WORD, b.i32(code));
            Type result = here.resultType();
            b.ret(result == Type.VOID ? new Value[0] : new Value[] {b.constant(result, 0)});
        }
        var _ = b.tryEnter(passed);
    }

    /**
     * Emits a call of a function. If that gives up, Java makes the current call in its place.
     *
     * @param isFinished whether all of the function has been walked
     */
    public Value call(Function function, Value[] arguments, boolean isFinished) {
        if (!isFinished) bailouts.noteUnfinishedCallee();
        storeFields();
        if (bailouts.known().isEmpty()) return here.b().call(function, arguments);

        storeOutput(Bailouts.WORD, here.b().i32(0));
        Value result = here.b().call(function, arguments);
        Value code = loadOutput(Bailouts.WORD, Type.I32);
        for (Map.Entry<Integer, @Nullable Refusal> reason :
                new ArrayList<>(bailouts.known().entrySet())) {
            Value isOther = here.b().op(Op.NE, code, reason.getKey());
            Refusal cause = reason.getValue();
            if (cause != null) leaveUnless(isOther, here.frame().index, cause.copy());
            else if (bailouts.isPossible()) bailUnless(isOther, Bailouts.UNEXPLORED);
            else check(isOther, handover.resume(here.frame().index, Reason.UNEXPLORED, null));
        }
        return result;
    }

    /** Starts the range again from this iteration, with a new binding, unless the condition holds. */
    public void restartRangeUnless(Value condition) {
        check(
                condition,
                shared(Exit.NextStrip.class, new Exit.NextStrip()),
                handover.redo(null).words());
    }

    /** Has Java finish this iteration and bind the loop afresh, unless the condition holds. Gives false if it cannot. */
    public boolean leavesStripUnless(Value condition) {
        if (cannotFail(condition)) return true;
        PlannedExit planned = handover.resumeIfEasy(here.frame().index, Reason.STRIP_END, null);
        if (planned != null) check(condition, planned);
        return planned != null;
    }

    /** Ends the path at the current instruction for a test, and gives whether it could. */
    public boolean leavesByForce() {
        PlannedExit planned = handover.resumeIfEasy(here.frame().index, Reason.FORCED, null);
        if (planned == null) return false;
        here.b().exit(add(planned.exit()), planned.words());
        // The path might have been native to its end, so it must not count against the kernel.
        events.add(NATIVE_LOOP);
        return true;
    }

    /** Ends the path, which has left the loop that the kernel consists of for a block after it. */
    public void endLoop(int place) {
        PlannedExit planned = handover.resume(here.frame().method.nodes[place].start, Reason.LOOP_END, null);
        here.b().returnBy(add(planned.exit()), planned.words());
    }

    // Exceptions

    /**
     * Deals with a check, unless it may throw after a store and out of the whole kernel.
     *
     * @param thrown null for any exception
     * @param index where Java goes on if the kernel catches it
     * @param others the instructions of the current method that may throw it, besides the current one
     */
    private boolean isHandled(Value condition, @Nullable Class<?> thrown, int index, BitSet others) {
        if (cannotFail(condition)) return true;
        if (here.frame().isCaught(thrown, others)) {
            String what = thrown == null ? "an exception" : "the " + thrown.getSimpleName();
            Refusal cause = new Refusal(
                    what + " that the kernel's own catch or finally handles",
                    "That costs nothing until it is thrown. If it is thrown often, test for its cause first.");
            leaveUnless(condition, index, cause);
            if (!here.b().isOpen()) throw new PathEnded();
            return true;
        }
        if (here.state().hasStored) return false;
        PlannedExit redo = handover.redo(null);
        check(condition, shared(Exit.Redo.class, redo.exit()), redo.words());
        return true;
    }

    private boolean isHandled(Value condition, @Nullable Class<?> thrown) {
        return isHandled(condition, thrown, here.frame().index, new BitSet());
    }

    private void checkImplicit(Value condition, Recipe.Implicit.FailedCheck kind, String message, Value... details) {
        if (isHandled(condition, kind.type)) return;
        List<Value> words = new ArrayList<>(List.of(here.state().fields));
        words.addAll(List.of(details));
        InlinedCall frame = here.frame();
        Exit exit = new Exit.Throw(new Recipe.Implicit(kind, here.state().fields.length, message), frame.chain());
        List<Object> key = List.of(kind, message, frame, frame.method.code[frame.index].line);
        check(condition, shared(key, exit), words.toArray(new Value[0]));
    }

    /** Gives what {@link OutsideValues#decided} does, and leaves where the reference is null. */
    public Ref nonNull(Ref ref) {
        Ref known = outside.decided(ref);
        Builder b = here.b();
        if (known == Ref.NULL) checkNonNull(b.bool(false));
        if (known instanceof Row row && row.mayBeNull) {
            checkNonNull(b.op(Op.NOT, b.op(Op.LT, b.emit(Op.SIZE, Type.I64, row.slot), 0)));
        }
        return known;
    }

    public void checkNonNull(Value condition) {
        checkImplicit(condition, Recipe.Implicit.FailedCheck.NULL, "");
    }

    public void checkDivisor(Value divisor) {
        checkImplicit(here.b().op(Op.NE, divisor, 0), Recipe.Implicit.FailedCheck.DIVISION, "");
    }

    public void checkIndex(Value index, Value length) {
        Value isInside = length.isConstant(0) ? here.b().bool(false) : here.b().op(Op.BELOW, index, length);
        boolean isNegative = index.isConstant() && index.imm < 0;
        checkImplicit(
                isNegative ? here.b().bool(false) : isInside, Recipe.Implicit.FailedCheck.INDEX, "", index, length);
    }

    public void checkLength(Value length) {
        checkImplicit(here.b().op(Op.LE, here.b().i32(0), length), Recipe.Implicit.FailedCheck.LENGTH, "", length);
    }

    public void checkAllocated(Value condition) {
        checkImplicit(condition, Recipe.Implicit.FailedCheck.MEMORY, "");
    }

    public void checkCast(Value condition, Class<?> actual, Class<?> wanted) {
        checkImplicit(condition, Recipe.Implicit.FailedCheck.CAST, CastMessage.of(actual, wanted));
    }

    /** Ends the path. A redo would not do: Java has lost the initialiser's own error. */
    void failToInitialise(Class<?> type, Recipe failure) {
        if (here.frame().isCaught(null, new BitSet())) {
            throw new Refusal(
                    "a use of " + Classes.nameOf(type) + ", whose static initialiser fails",
                    "Fix the cause that its ExceptionInInitializerError shows.");
        }
        paths.hold(type);
        check(
                here.b().bool(false),
                add(new Exit.Throw(failure, here.frame().chain())),
                here.state().fields.clone());
    }

    /** Unless the condition holds, the current call of a JDK method throws. Java makes it to get the exception. */
    public void callThrowsUnless(Value condition) {
        if (!isHandled(condition, null)) check(condition, handover.throwing(-1));
    }

    /** Unless the condition holds, control goes to a block that is sure to throw. */
    public void throwsUnless(Value condition, int place) {
        MethodBody method = here.frame().method;
        if (cannotFail(condition)) return;
        if (!isHandled(condition, null, method.nodes[place].start, method.reachableFrom(place))) {
            check(condition, handover.throwing(place));
        }
    }

    /** Ends the path. */
    public void throwsAt(int place) {
        try {
            throwsUnless(here.b().bool(false), place);
        } catch (PathEnded expected) {
            // No condition could have kept it open.
        }
    }

    // Returning

    public void returnObject(Ref result) {
        PlannedExit planned = handover.returning(result);
        here.b().returnBy(add(planned.exit()), planned.words());
    }

    public void storeOutput(int word, Value value) {
        here.b()
                .store(
                        accessOf(value.type),
                        here.b().emit(Op.FRAME, Type.I64),
                        here.b().i32(Frame.output(word)),
                        value);
    }

    public Value loadOutput(int word, Type type) {
        return here.b()
                .load(
                        accessOf(type),
                        here.b().emit(Op.FRAME, Type.I64),
                        here.b().i32(Frame.output(word)));
    }

    public void storeFields() {
        for (int k = 0; k < here.state().fields.length; k++) storeOutput(k, here.state().fields[k]);
    }

    private static Access accessOf(Type type) {
        return new Access(Element.of(type.kind), Region.PRIVATE, Long.BYTES, 0);
    }
}
