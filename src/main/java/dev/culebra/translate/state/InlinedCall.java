package dev.culebra.translate.state;

import dev.culebra.binding.CallChain;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodBody.Handler;
import dev.culebra.ir.Position;
import dev.culebra.range.RangeLoops;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One method on the stack of calls that are being inlined, and how far the walk has come in it. */
public final class InlinedCall {
    /** What Java can do with the call at an exit. */
    public enum Resumability {
        /** It only leads to the user's code: the caller of the kernel's root, or the loop of the kernel's range. */
        PLUMBING,
        /** Java can go on from the middle of it. */
        RESUMABLE,
        /** Java can only make it from its start. */
        OPAQUE
    }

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

    public final boolean isPlumbing;
    /** This is the outermost opaque call among this one and its callers, if there is one. */
    public final @Nullable InlinedCall outermostOpaque;
    /** An opaque call from the program's own code keeps the state before it, so that an exit can go back there. */
    public final @Nullable AbstractState stateBefore;
    /** This counts the calls with a {@link #stateBefore} among this one and its callers, and the root of a function. */
    public final int opaqueDepth;
    /** This is the {@link #firstObject} of the innermost of those. */
    final int firstObjectOfOpaque;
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

    /** If the kernel is one loop of this method, this is the place of its header. */
    public int entryPlace = -1;

    private final long context;
    private final @Nullable Position callerPosition;
    private final Position rootPosition;
    private final @Nullable CallChain callers;

    InlinedCall(
            MethodBody method,
            Object[] arguments,
            @Nullable InlinedCall caller,
            AbstractState state,
            int firstObject,
            Position rootPosition,
            Resumability role,
            boolean isInFunction) {
        this.method = method;
        this.arguments = arguments;
        this.caller = caller;
        this.outer = state.operands;
        this.firstObject = firstObject;
        this.rootPosition = rootPosition;
        callerPosition = caller == null ? null : caller.method.isHidden() ? caller.callerPosition : caller.position();
        call = caller == null ? null : caller.method.code[caller.index];
        depth = caller == null ? 0 : caller.depth + (method.isHidden() ? 0 : 1);
        context = AbstractState.site(caller == null ? 0 : caller.site(), method.hash());
        callers = caller == null ? null : caller.chain();
        isPlumbing = role == Resumability.PLUMBING;
        boolean isUnderOpaque = caller != null && caller.outermostOpaque != null;
        outermostOpaque =
                caller != null && isUnderOpaque ? caller.outermostOpaque : role == Resumability.OPAQUE ? this : null;
        boolean isFromProgram = caller != null
                && !Classes.isJdk(caller.method.owner)
                && (!Classes.isOurs(caller.method.owner) || Classes.isOwnLoop(caller.method.owner));
        stateBefore = role == Resumability.OPAQUE && isFromProgram ? state.copy() : null;
        opaqueDepth = (caller != null ? caller.opaqueDepth : isInFunction ? 1 : 0) + (stateBefore == null ? 0 : 1);
        firstObjectOfOpaque = caller == null || stateBefore != null ? firstObject : caller.firstObjectOfOpaque;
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
        return isPlumbing && caller != null;
    }

    /** Tells whether this is part of a stream's loop, as opposed to one of its functions. */
    public boolean isOfStream() {
        return Classes.isStreamStandIn(method.owner);
    }

    /** Tells whether the kernel is the loop with this header. */
    public boolean isEnteredAt(int header) {
        return header == entryPlace;
    }

    public CallChain chain() {
        return new CallChain(method, index, callers);
    }

    /** Tells whether the method may come to {@code Math.exp} or its kin. A method of the library is not searched. */
    public boolean mayUseInexactMath() {
        return !Classes.isJdk(method.owner)
                && !Classes.isOurs(method.owner)
                && method.callTree().mayUseInexactMath();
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
