package dev.culebra.translate.state;

import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Value;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The loops around the current point, and what the parameters of their headers stand for. */
public final class LoopNest {
    /** A block parameter stands for a location at the top of a loop, and may have a known value in the first iteration. */
    public record Origin(
            OpenLoop loop, long location, @Nullable Value initial) {}

    private final Map<Value, Origin> origins = new HashMap<>();
    private @Nullable OpenLoop innermost;

    private final CurrentPoint here;
    private final Findings findings;

    public LoopNest(CurrentPoint here, Findings findings) {
        this.here = here;
        this.findings = findings;
    }

    /** Starts the loop whose header is at this place of the current method. */
    public OpenLoop open(BlockWorklist body, int header) {
        if (innermost != null && innermost.depth + 1 == Limits.LOOP_DEPTH) {
            throw Refusal.ofLimit("loops nested more than " + Limits.LOOP_DEPTH + " deep", "Split the kernel.");
        }
        innermost = new OpenLoop(
                innermost, here, body, header, findings.planFor(here.frame().site()));
        return innermost;
    }

    public void close(OpenLoop loop) {
        loop.isClosed = true;
        innermost = loop.parent;
    }

    public boolean isInside() {
        return innermost != null;
    }

    /** Tells whether a loop of the current function is being copied for {@code Jit.constant}. */
    public boolean isCopying() {
        for (OpenLoop loop = innermost; loop != null && loop.function == here.b(); loop = loop.parent) {
            if (loop.isCopying) return true;
        }
        return false;
    }

    /** Tells whether a loop of the current function is being unrolled over objects. */
    public boolean isUnrollingObjects() {
        for (OpenLoop loop = innermost; loop != null && loop.function == here.b(); loop = loop.parent) {
            if (loop.isUnrollingObjects) return true;
        }
        return false;
    }

    /** Gives null unless the value is a parameter of a loop that may still be walked another way. */
    public @Nullable Origin originOf(Value value) {
        Origin origin = origins.get(value);
        return origin == null || origin.loop.isFixed() ? null : origin;
    }

    public void noteOrigin(Value parameter, Origin origin) {
        origins.put(parameter, origin);
    }

    /** Tells whether a value may change in a loop that is inside another. The loops of the kernel's own range count as one. */
    public boolean variesInInnerLoop(Value value) {
        for (OpenLoop loop = innermost; loop != null; loop = loop.parent) {
            if (value.id >= loop.firstValue) {
                return loop.parent != null && !loop.frame.isRootRange();
            }
        }
        return false;
    }

    /** Gives how many loops are around the current point, not counting those of the kernel's own range. */
    public int depthOutsideRange() {
        int depth = 0;
        for (OpenLoop loop = innermost; loop != null; loop = loop.parent) if (!loop.frame.isRootRange()) depth++;
        return depth;
    }
}
