package dev.culebra.bytecode;

import dev.culebra.ir.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why code cannot be translated. The message reads like a compiler's error:
 *
 * <pre>
 * Meter.java:31: cannot compile the volatile field Meter.rate
 *     in Meter.charge (Meter.java:31)
 *     called from Billing.lambda$run$0 (Billing.java:12)
 *   Read it into a local variable before the kernel.
 * </pre>
 */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_CALLS_SHOWN = 12;

    /** Otherwise it stops one path, which may leave and be redone in Java. */
    boolean stopsKernel;
    /** The kernel is too large, which a hint may be to blame for. */
    boolean isLimit;

    transient @Nullable Class<?> awaited;
    transient @Nullable Translation circumstances;
    /** The methods that were being walked at the use of the awaited class. */
    transient List<MethodBody> callers = List.of();

    private String construct;
    private final String advice;
    private transient Position position = Position.NONE;

    /** Something that only Java can do. The walker adds the position. */
    Refusal(String construct, String advice) {
        super(null, null, false, false);
        this.construct = construct;
        this.advice = advice;
    }

    static Refusal ofKernel(String construct, String advice) {
        return new Refusal(construct, advice).forKernel("");
    }

    static Refusal ofLimit(String construct, String advice) {
        Refusal refusal = ofKernel(construct, advice);
        refusal.isLimit = true;
        return refusal;
    }

    /** Gives it a position, unless it has one. */
    Refusal at(Position where) {
        if (position == Position.NONE) position = where;
        return this;
    }

    /** Says why no redo can make up for it. */
    Refusal forKernel(String qualifier) {
        construct += qualifier;
        stopsKernel = true;
        return this;
    }

    /** Whether to try again after the call has run as Java. */
    public boolean isTemporary() {
        return awaited != null;
    }

    /** The class that a temporary refusal waits for Java to initialise. */
    public @Nullable Class<?> awaited() {
        return awaited;
    }

    /**
     * Whether the walk met {@code Math.exp} or its kin. The walk ends at an awaited class, so there this also searches
     * the code around and beyond its use, which is slow and errs towards true.
     */
    public boolean usesInexactMath() {
        return (circumstances != null && circumstances.usesInexactMath()) || InexactMath.mayBeReachedFrom(callers);
    }

    /** The calls that this holds for: those that {@link Translation#bind} accepts. Its program means nothing. */
    public @Nullable Translation circumstances() {
        return circumstances;
    }

    /** The message's first line: the place in the user's code, and the construct. */
    public String summary() {
        Position place = position;
        String through = "";
        for (Position caller = place.caller(); caller != null; caller = caller.caller()) {
            if (!Classes.isJdkName(place.method())) break;
            through = ", reached through " + place.method();
            place = caller;
        }
        return (place == Position.NONE ? "" : place + ": ") + "cannot compile " + construct + through;
    }

    @Override
    public String getMessage() {
        StringBuilder text = new StringBuilder(summary());
        int shown = 0;
        for (Position call = position; call != null && call != Position.NONE; call = call.caller()) {
            if (shown == MAX_CALLS_SHOWN) {
                text.append("\n    ...");
                break;
            }
            text.append(shown++ == 0 ? "\n    in " : "\n    called from ").append(call.method());
            if (call.line() > 0) text.append(" (").append(call).append(')');
        }
        return text.append("\n  ").append(advice).toString();
    }
}
