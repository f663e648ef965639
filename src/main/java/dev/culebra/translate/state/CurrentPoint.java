package dev.culebra.translate.state;

import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Position;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.AbstractState.Edge;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a walk is: the block that it emits into, the abstract state there, and the stack of inlined calls. A point can
 * be set aside as an {@link Edge} and taken up later, and all that follows an {@link Attempt} can be taken back.
 */
public final class CurrentPoint {
    /** A part of the walker whose state must go back when an attempt is abandoned. */
    public interface Rewindable {
        /** Gives a number that stands for the state now. */
        int mark();

        void rewind(int mark);
    }

    /** The start of something that may be abandoned. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Attempt(Block header, int edges, int size, int[] marks) {}

    /** The point within one function of the IR. That of a recursive function's caller waits as its parent. */
    private static final class InFunction {
        final @Nullable InFunction parent;
        final Builder builder;
        final Type result;
        AbstractState state = new AbstractState(new LocalsAndStack(0, 2), new VirtualHeap(), new Value[0], false);

        @Nullable
        InlinedCall frame;

        InFunction(@Nullable InFunction parent, Function function) {
            this.parent = parent;
            builder = new Builder(function);
            result = function.result;
        }
    }

    private static final int OBJECTS_COPIED_PER_STEP = 8;

    private final Budget budget;
    private final Position rootPosition;
    private final List<Rewindable> rewindables = new ArrayList<>();
    private final BitSet abandonedEdges = new BitSet();
    private InFunction current;
    private int edgeCount;
    private int size;
    private int storeCount;
    private int placeholders;
    private @Nullable Builder charged;
    private int valuesCharged;

    /** The root position is where the library's own loops are said to be. */
    public CurrentPoint(Function entry, Budget budget, Position rootPosition) {
        this.budget = budget;
        this.rootPosition = rootPosition;
        current = new InFunction(null, entry);
    }

    /** Gives the builder of the function being walked. */
    public Builder b() {
        return current.builder;
    }

    /** Gives the result type of the function being walked. */
    public Type resultType() {
        return current.result;
    }

    public AbstractState state() {
        return current.state;
    }

    public void setState(AbstractState state) {
        current.state = state;
    }

    /** Gives the innermost of the calls being inlined. */
    public InlinedCall frame() {
        return Objects.requireNonNull(current.frame);
    }

    public Position rootPosition() {
        return rootPosition;
    }

    // Calls and functions

    /** Starts to inline a method, whose arguments have been popped. */
    public InlinedCall enterCall(
            MethodBody method, Object[] arguments, int firstObject, InlinedCall.Resumability role) {
        current.frame = new InlinedCall(
                method, arguments, current.frame, state(), firstObject, rootPosition, role, isInRecursion());
        return frame();
    }

    public void leaveCall() {
        current.frame = frame().caller;
    }

    /** Moves to the start of a recursive function. The point in its caller waits until {@link #leaveFunction}. */
    public void enterFunction(Function function) {
        current = new InFunction(current, function);
    }

    public void leaveFunction() {
        current = Objects.requireNonNull(current.parent);
    }

    /** Gives the innermost call in the entry function, from which any recursion has started. */
    public InlinedCall frameOfEntry() {
        InFunction entry = current;
        while (entry.parent != null) entry = entry.parent;
        return Objects.requireNonNull(entry.frame);
    }

    /** Tells whether the walk is in a function other than the entry. */
    public boolean isInRecursion() {
        return current.parent != null;
    }

    /** Tells whether the object's constructor is still running, so that its final fields may yet be assigned. */
    public boolean isConstructing(Ref object) {
        for (InFunction function = current; function != null; function = function.parent) {
            for (InlinedCall frame = function.frame; frame != null; frame = frame.caller) {
                if (frame.method.name.equals("<init>") && frame.arguments[0] == object) return true;
            }
        }
        return false;
    }

    // Work

    /** Charges these steps to the budget, with the values of the IR that were made since the last charge. */
    public void spend(long steps) {
        int values = b() == charged ? b().valueCount() - valuesCharged : 0;
        charged = b();
        valuesCharged = b().valueCount();
        budget.spend(steps + (long) Budget.VALUE * values);
    }

    /** Counts one instruction. */
    public void count() {
        spend(Budget.INSTRUCTION);
        if (++size > Limits.INSTRUCTIONS) {
            throw Refusal.ofLength(
                    "a kernel of more than " + Limits.INSTRUCTIONS + " bytecode instructions after inlining",
                    "Split it into smaller kernels.");
        }
    }

    /** Gives the number of instructions walked that are still part of the kernel. */
    public int size() {
        return size;
    }

    /** Stops counting the instructions walked since the kernel had this size, because they will be abandoned. */
    public void resetSize(int earlier) {
        size = earlier;
    }

    /** Records that memory changes here in a way that Java could see. */
    public void noteStore() {
        state().hasStored = true;
        storeCount++;
        noteChange(-1);
    }

    /**
     * Records that memory changes here, if only an array of the kernel's own. The calls around this point cannot be made
     * again, unless they have made the array.
     *
     * @param age that of a {@link Ref.Local}, or any negative number for other memory
     */
    public void noteChange(int age) {
        boolean isOwn = frame().opaqueDepth == 1 && age >= frame().firstObjectOfOpaque;
        if (!isOwn) state().changedCalls = frame().opaqueDepth;
    }

    public int storeCount() {
        return storeCount;
    }

    // Edges and attempts

    /** Sets the current point aside. */
    public Edge leave() {
        spend(1 + state().heap.size() / OBJECTS_COPIED_PER_STEP);
        return new Edge(b().suspend(), state(), edgeCount++);
    }

    public void resume(Edge edge) {
        b().resume(edge.block());
        setState(edge.state());
    }

    /** Has a part go back with each attempt that is abandoned. Parts register before the walk begins. */
    public void register(Rewindable part) {
        rewindables.add(part);
    }

    /** Opens a loop's header, which is just a block if no back edge ever leads to it. */
    public Attempt attempt(Block.Role role, Value... initial) {
        int[] marks = new int[rewindables.size()];
        for (int k = 0; k < marks.length; k++) marks[k] = rewindables.get(k).mark();
        return new Attempt(b().loop(role, initial), edgeCount, size, marks);
    }

    /** Goes back to just before the attempt. */
    public void abandon(Attempt attempt, AbstractState before) {
        b().abandon(attempt.header);
        abandonedEdges.set(attempt.edges, edgeCount);
        size = attempt.size;
        for (int k = 0; k < attempt.marks.length; k++) rewindables.get(k).rewind(attempt.marks[k]);
        setState(before);
    }

    public boolean isAbandoned(Edge edge) {
        return abandonedEdges.get(edge.serial());
    }

    // Values

    /** Gives the value that a new field or element of this type has. */
    public Object zeroOf(Class<?> type) {
        return type.isPrimitive() ? b().constant(Primitives.typeOf(type), 0) : Ref.NULL;
    }

    /** Gives Java's int for a condition. */
    public Value intOf(Value condition) {
        return b().op(Op.SELECT, condition, b().i32(1), b().i32(0));
    }

    /** Gives a value of which nothing is known, for a stale walk that goes on only to learn more. */
    public Value anything(Type type) {
        return b().emit(Op.INPUT, type, Frame.MAX_INPUTS + placeholders++, null);
    }
}
