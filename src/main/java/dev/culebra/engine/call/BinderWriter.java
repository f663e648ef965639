package dev.culebra.engine.call;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.IF_ICMPEQ;
import static org.objectweb.asm.Opcodes.IF_ICMPNE;
import static org.objectweb.asm.Opcodes.POP;

import dev.culebra.classgen.HiddenClass;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.classgen.MethodWriter.Variable;
import dev.culebra.engine.code.Leaf;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Type;
import dev.culebra.runtime.Downcalls;
import dev.culebra.runtime.Safepoint;
import dev.culebra.runtime.Stack;
import dev.culebra.runtime.Words;
import dev.culebra.staging.StagingArea;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;

/**
 * Writes a {@link CallPlan} out as a <em>binder</em>: one straight method with no boxes, arrays or locks, which HotSpot
 * can inline. For {@code range(n).sumDouble(i -> x[i] * k)} it is:
 *
 * <pre>{@code
 * static double call(MethodHandle next, int from, int to, double total, Object term) {
 *     if (term.getClass() != LAMBDA) return next.invokeExact(from, to, total, term);
 *     Object x = CAPTURE_1.invokeExact(term);
 *     double k = CAPTURE_2.invokeExact(term);
 *     ...
 *     Stack stack = Stack.borrow(0);
 *     Words.set(stack.frameAddress(), Frame.input(3), Double.doubleToRawLongBits(k));
 *     ...
 *     long status = DOWNCALL.invokeExact(CODE, stack.frameAddress(), MemorySegment.ofArray((double[]) x));
 *     if (status != Frame.RETURNED) status = RESUMER.run(stack, status, slots);
 *     if (status != Frame.RETURNED) return OWNER.finish(Call.takeOver(PLAN, stack, status, arguments, values, slots));
 *     long result = Words.get(stack.frameAddress(), Frame.RESULT);
 *     stack.giveBack();
 *     return Double.longBitsToDouble(result);
 * }
 * }</pre>
 */
public final class BinderWriter {
    /** HotSpot compiles no larger method. */
    private static final int MAX_BYTES = 8000;

    /** The version that a binder works for. */
    public interface Owner {
        /** Is told of each call that the binder takes. */
        void touch();

        /** Is told of each call that could have left by an exit, and has simply returned. */
        void noteProgress();

        /** Ends a call whose code did not simply return, and gives its boxed result. */
        @Nullable
        Object finish(Call call) throws Throwable;
    }

    /** Where a call goes that is not this plan's. */
    final Label miss = new Label();

    private final CallPlan plan;
    private final Owner owner;
    private final MethodType rootType;
    private final MethodType type;
    private final HiddenClass home = new HiddenClass(MethodHandles.lookup(), "Binder", Object.class);
    private final MethodWriter code;
    private final GuardedCalls calls;
    private final @Nullable Variable[] values;
    private final List<Variable> passed = new ArrayList<>();
    private @Nullable Variable frame;

    private BinderWriter(CallPlan plan, Owner owner, MethodType rootType) {
        this.plan = plan;
        this.owner = owner;
        this.rootType = rootType;
        this.type = rootType.insertParameterTypes(0, MethodHandle.class);
        this.code = new MethodWriter(home, ACC_STATIC, "call", type);
        this.calls = new GuardedCalls(home, code);
        this.values = new Variable[plan.valueCount];
    }

    /**
     * Makes a binder. Before the root's arguments it takes the handle to which it passes the calls that are not its own.
     *
     * @param java for a plan of guards alone, the root as plain Java, which gets the calls that pass them
     * @return null if the plan is too large, or its code is not native
     */
    public static @Nullable MethodHandle write(
            CallPlan plan, Owner owner, MethodType rootType, @Nullable MethodHandle java) {
        if (!plan.fitsBinder() || (java == null && !(plan.code() instanceof NativeCode))) return null;
        BinderWriter binder = new BinderWriter(plan, owner, rootType);
        binder.writeAll(java);
        return binder.isTooLarge() ? null : binder.home.defineAndFind("call", binder.type);
    }

    private void writeAll(@Nullable MethodHandle java) {
        for (BindStep step : plan.binding) step.emit(this, code);
        if (isTooLarge()) return;
        tellOwner("touch");
        if (java != null) {
            code.push(MethodHandle.class, java);
            passOn();
        } else if (plan.code() instanceof NativeCode target) {
            if (target.leaf != null && plan.stagingArea >= 0) callStagingArea("close");
            if (target.leaf != null) callLeaf(target, target.leaf);
            else callFramed(target);
        }
        code.place(miss);
        code.load(code.parameters.get(0));
        passOn();
        if (!isTooLarge()) code.end();
    }

    /** Returns what the handle on the stack makes of the arguments. */
    private void passOn() {
        for (Variable argument : arguments()) code.load(argument);
        code.invokeExact(rootType);
        code.returns(rootType.returnType());
    }

    private void callLeaf(NativeCode target, Leaf leaf) {
        MethodType shape = MethodType.methodType(classOf(leaf.result()));
        for (Type parameter : leaf.parameters()) shape = shape.appendParameterTypes(classOf(parameter));
        code.callStatic(Safepoint.class, "allowSometimes", void.class);
        code.push(MethodHandle.class, Downcalls.leaf(shape));
        code.push(MemorySegment.class, target.start);
        for (int input : leaf.inputs()) {
            if (input < 0) code.push(0);
            else load(plan.inputValues.get(input));
        }
        code.invokeExact(shape.insertParameterTypes(0, MemorySegment.class));
        returnResult();
    }

    private static Class<?> classOf(Type type) {
        return switch (type.kind) {
            case VOID -> void.class;
            case I64 -> long.class;
            case F32 -> float.class;
            case F64 -> double.class;
            default -> int.class;
        };
    }

    private void callFramed(NativeCode target) {
        Variable stack = borrowStack(target);
        for (FrameStep step : plan.filling) step.emit(this, code);

        Label start = new Label();
        Label called = new Label();
        Label written = new Label();
        Label closed = new Label();
        Label thrown = new Label();
        Label left = new Label();
        Label returned = new Label();
        code.handle(start, called, closed, IllegalStateException.class);
        code.handle(start, written, thrown, Throwable.class);
        code.place(start);
        Variable status = downcall(target);
        code.place(called);
        code.load(status);
        code.push(Frame.RETURNED);
        code.jump(IF_ICMPNE, left);
        code.place(returned);
        if (plan.writesStaged) callStagingArea("writeBack");
        for (WriteBack field : plan.writeBacks) field.emit(this, code);
        callStagingArea("close");
        code.place(written);
        if (plan.resultType != void.class) {
            loadWord(Frame.RESULT);
            code.fromBits(plan.resultType);
        }
        giveBack(stack);
        code.callStatic(Safepoint.class, "allow", void.class);
        returnResult();

        // Another thread has closed an arena since the checks. Nothing has been stored, so the call starts again.
        code.place(closed);
        code.instruction(POP);
        giveBack(stack);
        code.jump(GOTO, miss);

        // Another thread has moved a buffer's limit, so that its position cannot be written back.
        code.place(thrown);
        giveBack(stack);
        code.instruction(ATHROW);

        code.place(left);
        Variable slots;
        if (Resumer.suits(target)) {
            slots = resume(new Resumer(plan, target), stack, status, returned, plan.stores() ? thrown : closed, thrown);
        } else {
            code.instruction(ACONST_NULL);
            slots = code.store(Object[].class);
        }
        handOver(stack, status, slots);
    }

    /** Goes to {@code returned} if the code only pauses. Otherwise it gives what the slots hold at the new status. */
    private Variable resume(
            Resumer resumer, Variable stack, Variable status, Label returned, Label closed, Label thrown) {
        Label start = new Label();
        Label end = new Label();
        code.handle(start, end, closed, IllegalStateException.class);
        code.handle(start, end, thrown, Throwable.class);
        code.place(start);
        code.callStatic(Resumer.class, "slots", Object[].class);
        Variable slots = code.store(Object[].class);
        for (int slot = 0; slot < plan.slotValues.size(); slot++) {
            if (plan.slotValues.get(slot) < 0) continue;
            code.load(slots);
            code.push(slot);
            load(plan.slotValues.get(slot));
            code.storeElement(Object.class);
        }
        code.push(Resumer.class, resumer);
        code.load(stack);
        code.load(status);
        code.load(slots);
        code.callVirtual(Resumer.class, "run", int.class, Stack.class, int.class, Object[].class);
        code.assign(status);
        code.place(end);
        code.load(status);
        code.push(Frame.RETURNED);
        code.jump(IF_ICMPEQ, returned);
        code.push(Resumer.class, resumer);
        code.load(slots);
        code.callVirtual(Resumer.class, "take", Object[].class, Object[].class);
        return code.store(Object[].class);
    }

    private void callStagingArea(String method) {
        if (plan.stagingArea < 0) return;
        load(plan.stagingArea);
        code.cast(StagingArea.class);
        code.callVirtual(StagingArea.class, method, void.class);
    }

    private Variable borrowStack(NativeCode target) {
        code.push(target.bytesPerRecursion);
        code.callStatic(Stack.class, "borrow", Stack.class, int.class);
        Variable stack = code.store(Stack.class);
        code.load(stack);
        code.jump(IFNULL, miss);
        code.load(stack);
        code.callVirtual(Stack.class, "frameAddress", long.class);
        frame = code.store(long.class);
        code.load(stack);
        code.push(target.bytesPerRecursion);
        code.callVirtual(Stack.class, "limit", long.class, int.class);
        storeWord(Frame.STACK_LIMIT);
        return stack;
    }

    private Variable downcall(NativeCode target) {
        MethodHandle downcall = Downcalls.framed(passed.size());
        code.push(MethodHandle.class, downcall);
        code.push(MemorySegment.class, target.start);
        code.load(Objects.requireNonNull(frame));
        for (Variable segment : passed) code.load(segment);
        code.invokeExact(downcall.type());
        code.fromBits(int.class);
        return code.store(int.class);
    }

    private void handOver(Variable stack, Variable status, Variable slots) {
        List<Variable> all = new ArrayList<>();
        for (Variable value : values) all.add(Objects.requireNonNull(value));
        code.push(Owner.class, owner);
        code.push(CallPlan.class, plan);
        code.load(stack);
        code.load(status);
        code.boxedArray(arguments());
        code.boxedArray(all);
        code.load(slots);
        Class<?> array = Object[].class;
        code.callStatic(
                Call.class, "takeOver", Call.class, CallPlan.class, Stack.class, int.class, array, array, array);
        code.callVirtual(Owner.class, "finish", Object.class, Call.class);
        code.unbox(rootType.returnType());
        code.returns(rootType.returnType());
    }

    private void giveBack(Variable stack) {
        code.load(stack);
        code.callVirtual(Stack.class, "giveBack", void.class);
    }

    private void tellOwner(String method) {
        code.push(Owner.class, owner);
        code.callVirtual(Owner.class, method, void.class);
    }

    private void returnResult() {
        if (!plan.exits.isEmpty()) tellOwner("noteProgress");
        if (rootType.returnType() == Object.class) code.box(plan.resultType);
        code.returns(rootType.returnType());
    }

    private List<Variable> arguments() {
        return code.parameters.subList(1, code.parameters.size());
    }

    // The rest is for the steps.

    boolean isTooLarge() {
        return code.size() > MAX_BYTES;
    }

    Variable argument(int position) {
        return arguments().get(position);
    }

    void define(int value, Variable variable) {
        values[value] = variable;
    }

    void load(int value) {
        code.load(variableOf(value));
    }

    /** Loads a reference, unless it is null: then the call is a miss. */
    void loadNonNull(int value) {
        load(value);
        code.jump(IFNULL, miss);
        load(value);
    }

    void loadBits(int value) {
        load(value);
        code.toBits(variableOf(value).type());
    }

    void loadBoxed(int value) {
        load(value);
        code.box(variableOf(value).type());
    }

    Variable variableOf(int value) {
        return Objects.requireNonNull(values[value]);
    }

    void invoke(MethodHandle handle, List<Variable> operands) {
        calls.invoke(handle, operands);
    }

    /** Adds a segment to the downcall's arguments, as the next slot's memory. */
    void pass(Variable segment) {
        passed.add(segment);
    }

    void loadWord(int word) {
        code.load(Objects.requireNonNull(frame));
        code.push(word);
        calls.callStatic(Words.class, "get", MethodType.methodType(long.class, long.class, int.class));
    }

    /** Pops a long into a word of the frame. */
    void storeWord(int word) {
        code.load(Objects.requireNonNull(frame));
        code.push(word);
        calls.callStatic(Words.class, "set", MethodType.methodType(void.class, long.class, long.class, int.class));
    }
}
