package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.VirtualHeap;
import org.jspecify.annotations.Nullable;

/** The methods of an {@code AtomicLong} or {@code AtomicInteger} that the kernel has made, which no other thread can know. */
enum AtomicIntrinsic implements Intrinsic {
    SET,
    COMPARE_AND_SET,
    GET_AND_ADD,
    ADD_AND_GET;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        if (!(arguments[0] instanceof Virtual cell)) return null;
        Builder b = walk.here().b();
        VirtualHeap heap = walk.here().state().heap;
        int field = FieldInfo.named(cell.type, "value").index;
        Value old = (Value) heap.get(cell)[field];
        if (this == SET) {
            heap.set(cell, field, arguments[1]);
            return Intrinsics.VOID;
        }
        if (this == COMPARE_AND_SET) {
            Value matches = b.op(Op.EQ, old, (Value) arguments[1]);
            heap.set(cell, field, b.op(Op.SELECT, matches, (Value) arguments[2], old));
            return walk.here().intOf(matches);
        }
        Value sum = arguments.length > 1
                ? b.op(Op.ADD, old, (Value) arguments[1])
                : b.op(Op.ADD, old, call.name.contains("ecrement") ? -1 : 1);
        heap.set(cell, field, sum);
        return this == GET_AND_ADD ? old : sum;
    }
}
