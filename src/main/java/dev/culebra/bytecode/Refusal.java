package dev.culebra.bytecode;

import dev.culebra.ir.Position;

/**
 * Why code cannot be translated. The message reads like a compiler's error:
 *
 * <pre>
 * Meter.java:31: cannot compile a read of the volatile field Meter.rate
 *     in Meter.charge (Meter.java:31)
 *     called from Billing.lambda$run$0 (Billing.java:12)
 *   Read it into a local variable before the kernel.
 * </pre>
 */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_CALLS_SHOWN = 12;

    /** How far a refusal reaches. */
    enum Reach {
        /** Only Java can do this, so a rare path may leave and be redone there. */
        PATH,
        /** The whole kernel is refused, wherever the cause lies. */
        KERNEL,
        /** As {@link #PATH}, until Java has run the code once. */
        FOR_NOW
    }

    final Reach reach;
    private final String construct;
    private final String advice;
    private final transient Position position;

    Refusal(Reach reach, String construct, String advice, Position position) {
        super(null, null, false, false);
        this.reach = reach;
        this.construct = construct;
        this.advice = advice;
        this.position = position;
    }

    /** Something that only Java can do. The walker adds the position. */
    static Refusal of(String construct, String advice) {
        return new Refusal(Reach.PATH, construct, advice, Position.NONE);
    }

    static Refusal ofKernel(String construct, String advice) {
        return new Refusal(Reach.KERNEL, construct, advice, Position.NONE);
    }

    /** With a position, unless it has one. */
    Refusal at(Position where) {
        return position == Position.NONE ? new Refusal(reach, construct, advice, where) : this;
    }

    /** The same cause, where no redo can make up for it. */
    Refusal forKernel(String qualifier) {
        return new Refusal(reach == Reach.FOR_NOW ? reach : Reach.KERNEL, construct + qualifier, advice, position);
    }

    /** Whether to try again after the call has run as Java: it waits only for a class to be initialised. */
    public boolean isTemporary() {
        return reach == Reach.FOR_NOW;
    }

    /** The message's first line: the place in the user's code, and the construct. */
    public String summary() {
        Position place = position;
        while (place.caller() != null && Classes.isLibraryMethod(place.method())) place = place.caller();
        return (place == Position.NONE ? "" : place + ": ") + "cannot compile " + construct;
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
