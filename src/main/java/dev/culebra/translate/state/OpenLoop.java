package dev.culebra.translate.state;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Position;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** A loop of the bytecode that is being walked. */
public final class OpenLoop {
    /** The loop around this one, which may be in a caller. */
    public final @Nullable OpenLoop parent;

    public final InlinedCall frame;

    /** The worklist of the method that the loop is in. */
    public final BlockWorklist body;

    /** The place of the loop's first block. */
    public final int header;

    public final int depth;
    public final long site;
    public final LoopPlan plan;

    /** The locals that are live at the header. */
    public final BitSet live;

    public final Position position;

    /** This is set while the body is being copied for {@code Jit.constant}. */
    public boolean isCopying;

    /** This is set while the loop is being unrolled because each iteration uses another object. */
    public boolean isUnrollingObjects;

    /** The builder of the function that the loop is in. */
    final Builder function;

    /** Values with this id or a higher one were made inside the loop. */
    final int firstValue;

    boolean isClosed;

    OpenLoop(@Nullable OpenLoop parent, CurrentPoint start, BlockWorklist body, int header, LoopPlan plan) {
        this.parent = parent;
        this.body = body;
        this.header = header;
        this.plan = plan;
        frame = start.frame();
        function = start.b();
        firstValue = function.valueCount();
        depth = parent == null ? 0 : parent.depth + 1;
        site = frame.site();
        live = frame.method.nodes[header].live;
        position = frame.position();
    }

    /** Tells whether it is too late to walk the loop another way. The kernel's own range is always a plain loop. */
    public boolean isFixed() {
        return isClosed || frame.isRootRange();
    }
}
