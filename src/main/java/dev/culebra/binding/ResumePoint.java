package dev.culebra.binding;

import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodFrames;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A place in a method from which Java can go on, and what the frame holds there. */
public final class ResumePoint {
    /** What Java does first. */
    public enum Start {
        /** It runs the instruction. */
        INSTRUCTION,
        /** The instruction is a call that is under way, so it finishes the callee's frame and takes its result. */
        CALLEE,
        /** It makes the call, which is sure to throw. The frame holds nothing else. */
        THROWING_CALL,
        /** It finishes the callee's frame, which is sure to throw. This frame only shows in the stack trace. */
        THROWING_CALLEE
    }

    private final MethodBody method;
    private final int index;
    private final String kinds;
    private final Start start;
    private final boolean isAtHeader;
    /** The code that starts here, which is kept so that a frequent exit need not look it up. */
    public volatile @Nullable Object linked;

    /** The kinds have a letter of {@link MethodFrames} for each local, and then for each place on the stack. */
    public ResumePoint(MethodBody method, int index, String kinds, Start start) {
        this.method = method;
        this.index = index;
        this.kinds = kinds;
        this.start = start;
        this.isAtHeader = start == Start.INSTRUCTION && Arrays.binarySearch(method.resumableHeaders(), index) >= 0;
    }

    /** The point before an instruction at which the operand stack is empty. */
    public static ResumePoint before(MethodBody method, int index) {
        return new ResumePoint(method, index, method.frames().kindsAt(index), Start.INSTRUCTION);
    }

    public MethodBody method() {
        return method;
    }

    public int index() {
        return index;
    }

    public String kinds() {
        return kinds;
    }

    /** Gives the locals that hold something, in order. */
    public int[] liveLocals() {
        int[] locals = new int[method.maxLocals];
        int count = 0;
        for (int local = 0; local < locals.length; local++) {
            if (kinds.charAt(local) != MethodFrames.DEAD) locals[count++] = local;
        }
        return Arrays.copyOf(locals, count);
    }

    /** Whether native code could take over right here. */
    public boolean isAtHeader() {
        return isAtHeader;
    }

    public boolean awaitsCallee() {
        return start == Start.CALLEE || start == Start.THROWING_CALLEE;
    }

    public boolean mustThrow() {
        return start == Start.THROWING_CALL || start == Start.THROWING_CALLEE;
    }

    /** An array with room for the frame's places, and for the method's result. */
    public @Nullable Object[] newPlaces() {
        return new Object[Math.max(1, kinds.length())];
    }

    /** Equal for two points of one method that can share their code. */
    public String key() {
        return index + " " + kinds + " " + start;
    }
}
