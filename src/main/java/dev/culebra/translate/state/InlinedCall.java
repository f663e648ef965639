package dev.culebra.translate.state;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodBody.Handler;
import dev.culebra.ir.Position;
import dev.culebra.range.RangeLoops;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One method on the stack of calls that are being inlined, and how far the walk has come in it. */
public final class InlinedCall {
    public final MethodBody method;
    public final Object[] arguments;

    /** This is null for the root of a function. */
    public final @Nullable InlinedCall caller;

    /** The caller's locals and stack, without the arguments. */
    public final LocalsAndStack outer;

    /** The call in the caller, which may name another method that this one stands in for. */
    public final @Nullable Bytecode call;

    /** Virtual objects with this id or a higher one were made during this call. */
    public final int firstObject;

    /** How many of the callers are users' methods. */
    public final int depth;

    /** The locations that {@code Jit.constant} keys a loop of this method on, once that loop has been reached. */
    public List<Long> keys = List.of();

    /** This number tells the copies of a loop's body apart. */
    public long variant;

    /** The place of the block being walked. */
    public int place;

    /** The index of the instruction being walked. */
    public int index;

    private final long context;
    private final @Nullable Position callerPosition;
    private final Position rootPosition;
    private final boolean isRootRange;

    InlinedCall(MethodBody method, Object[] arguments, @Nullable InlinedCall caller, LocalsAndStack outer, int firstObject, Position rootPosition, boolean isInRecursion) {
        this.method = method;
        this.arguments = arguments;
        this.caller = caller;
        this.outer = outer;
        this.firstObject = firstObject;
        this.rootPosition = rootPosition;
        callerPosition = caller == null ? null : caller.method.isHidden() ? caller.callerPosition : caller.position();
        call = caller == null ? null : caller.method.code[caller.index];
        depth = caller == null ? 0 : caller.depth + (method.isHidden() ? 0 : 1);
        context = AbstractState.site(caller == null ? 0 : caller.site(), method.hash());
        isRootRange = method.owner == RangeLoops.class && caller != null && caller.caller == null && !isInRecursion;
    }

    /** Gives a number that names the current instruction in this chain of calls, and is the same in every walk. */
    public long site() {
        return AbstractState.site(context + variant, index);
    }

    /** Gives the current place in the user's source. The library's own methods count as part of their caller. */
    public Position position() {
        if (!method.isHidden()) return method.position(index, callerPosition);
        return callerPosition != null ? callerPosition : rootPosition;
    }

    /** Tells whether this is the {@link RangeLoops} method that the kernel consists of. */
    public boolean isRootRange() {
        return isRootRange;
    }

    /**
     * Tells whether a handler here or in a caller would catch an exception of this class, or any if it is null. It may
     * be thrown at the current instruction, or at one of some others in this method.
     */
    public boolean isCaught(@Nullable Class<?> thrown, BitSet instructions) {
        for (InlinedCall frame = this; frame != null; frame = frame.caller) {
            for (Handler handler : frame.method.handlers) {
                int other = frame == this ? instructions.nextSetBit(handler.start()) : -1;
                boolean covers = other >= 0 && other < handler.end();
                covers |= handler.start() <= frame.index && frame.index < handler.end();
                if (covers && (thrown == null || isNamed(thrown, handler.type().replace('/', '.')))) return true;
            }
        }
        return false;
    }

    private static boolean isNamed(Class<?> thrown, String superclass) {
        for (Class<?> type = thrown; type != null; type = type.getSuperclass()) {
            if (type.getName().equals(superclass)) return true;
        }
        return false;
    }
}
