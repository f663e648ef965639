package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.range.RangeLoops;
import dev.culebra.range.RangeOperation;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.flow.Intrinsics.Callee;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Local;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.VirtualHeap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The methods of {@code Jit} and {@code Range}, and those that {@link RangeLoops} leaves to the translator. */
enum ApiIntrinsic implements Intrinsic {
    CONSTANT,
    WRAP,
    RANGE,
    PARALLEL,
    OPERATION,
    ITERATION,
    BEGIN_SUM,
    ADD_TERM,
    END_SUM;

    @Override
    public Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        Builder b = walk.here().b();
        return switch (this) {
            case CONSTANT -> walk.hints().apply(arguments[0]);
            case WRAP -> walk.exits().nonNull((Ref) arguments[0]);
            case RANGE -> newRange(walk, arguments);
            case PARALLEL -> arguments[0];
            case OPERATION -> loopOf(walk, call, arguments);
            case ITERATION -> {
                if (walk.here().frame().isRootRange()) {
                    walk.exits().startIteration(arguments);
                    walk.strips().startIteration((Value) arguments[0]);
                }
                yield Intrinsics.VOID;
            }
            case BEGIN_SUM -> beginSum(walk, b);
            case ADD_TERM -> {
                b.emit(Op.SUM_ADD, Type.VOID, ((Local) arguments[0]).address, (Value) arguments[1], (Value)
                        arguments[2]);
                yield Intrinsics.VOID;
            }
            case END_SUM -> b.emit(Op.SUM_END, Type.F64, ((Local) arguments[0]).address);
        };
    }

    /** A range that the kernel makes has only its bounds. */
    private static Virtual newRange(IntrinsicContext walk, Object[] bounds) {
        Class<?> type = Classes.load("dev/culebra/Range", walk.here().frame().method.owner);
        Initialisers.initialise(type);
        Virtual range = walk.objectOps().allocate(type);
        VirtualHeap heap = walk.here().state().heap;
        if (bounds.length == 2) heap.set(range, FieldInfo.named(type, "from").index, bounds[0]);
        heap.set(range, FieldInfo.named(type, "to").index, bounds[bounds.length - 1]);
        return range;
    }

    private static Callee loopOf(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        RangeOperation operation = RangeOperation.named(call.name);
        if (operation == null || call.result == 'L') {
            throw new Refusal(
                    "this call of Range." + call.name + " inside a kernel",
                    "Use the form that fills an array of yours, or call it outside the kernel.");
        }
        walk.exits().nonNull((Ref) arguments[1]);
        Ref range = (Ref) arguments[0];
        List<Object> all = new ArrayList<>();
        all.add(walk.fieldAccess().read(range, FieldInfo.named(Ref.classOf(range), "from")));
        all.add(walk.fieldAccess().read(range, FieldInfo.named(Ref.classOf(range), "to")));
        if (operation.hasState())
            all.add(walk.outside().constant(Primitives.named(call.result), operation.identity(), false));
        all.addAll(Arrays.asList(arguments).subList(1, arguments.length));
        return new Callee(ClassFile.of(RangeLoops.class).memberNamed(call.name).body(), all.toArray());
    }

    /** The partial sums of the kernel's own range are in the frame, where Java can finish a block that native code left. */
    private static Local beginSum(IntrinsicContext walk, Builder b) {
        Value sums = walk.here().frame().isRootRange()
                ? b.op(Op.ADD, b.emit(Op.FRAME, Type.I64), (long) Frame.SUMS * Long.BYTES)
                : b.emit(Op.LOCAL, Type.I64, (long) Frame.PARTIAL_SUMS * Double.BYTES, null);
        b.emit(Op.SUM_BEGIN, Type.VOID, sums);
        return new Local(
                double[].class, sums, b.i32(Frame.PARTIAL_SUMS), walk.virtuals().takeId());
    }
}
