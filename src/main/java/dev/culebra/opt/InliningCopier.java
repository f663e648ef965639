package dev.culebra.opt;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** A copier that can replace a call by its callee's body, which another of its kind copies. */
abstract class InliningCopier extends Copier {
    /** The returns lead here, if this copies a callee. */
    private @Nullable Block continuation;

    InliningCopier(Function source, Builder into) {
        super(source, into);
    }

    /** Emits a call's callee in its place, and binds the result. If the callee never returns, that ends the block. */
    final void inline(Value call, InliningCopier callee) {
        Block after = b.block();
        callee.continuation = after;
        callee.copyBody(mapAll(call.args));
        if (!b.isReached(after)) return;
        at(call.position);
        Value[] result = b.enter(after);
        if (result.length > 0) bind(call, result[0]);
    }

    @Override
    protected final void copyReturn(Value[] result) {
        if (continuation == null) b.ret(result);
        else b.jump(continuation, result);
    }
}
