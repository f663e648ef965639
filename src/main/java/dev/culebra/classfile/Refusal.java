package dev.culebra.classfile;

import dev.culebra.ir.Position;
import java.util.Objects;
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
public class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_CALLS_SHOWN = 12;

    private boolean stopsKernel;
    private boolean isLimit;
    private boolean isTooLong;
    private boolean isDue;
    private boolean mayLeadToInexactMath;

    private transient @Nullable Class<?> awaited;

    private String construct;
    private final String advice;
    private transient Position position = Position.NONE;

    /** Refuses a path that does something only Java can do. The walker adds the position. */
    public Refusal(String construct, String advice) {
        super(null, null, false, false);
        this.construct = construct;
        this.advice = advice;
    }

    protected Refusal(Refusal same) {
        this(same.construct, same.advice);
        stopsKernel = same.stopsKernel;
        isLimit = same.isLimit;
        isTooLong = same.isTooLong;
        isDue = same.isDue;
        mayLeadToInexactMath = same.mayLeadToInexactMath;
        awaited = same.awaited;
        position = same.position;
    }

    /** Refuses a path that is the first to use a class, until Java has initialised the class. */
    public static Refusal awaiting(Class<?> type, boolean isDue, String construct, String advice) {
        Refusal refusal = new Refusal(construct, advice);
        refusal.awaited = type;
        refusal.isDue = isDue;
        return refusal;
    }

    /** Refuses the whole kernel, not just the path being walked. */
    public static Refusal ofKernel(String construct, String advice) {
        return new Refusal(construct, advice).forKernel("");
    }

    public static Refusal ofLimit(String construct, String advice) {
        Refusal refusal = ofKernel(construct, advice);
        refusal.isLimit = true;
        return refusal;
    }

    /** Refuses a kernel that has too much code, of which a history might show most to be unused. */
    public static Refusal ofLength(String construct, String advice) {
        Refusal refusal = ofLimit(construct, advice);
        refusal.isTooLong = true;
        return refusal;
    }

    /** Gives the same reason again, for one path. */
    public Refusal copy() {
        Refusal copy = new Refusal(this);
        copy.stopsKernel = false;
        return copy;
    }

    /** Gives the place of the construct, with the calls that led there. */
    public Position position() {
        return position;
    }

    /** Gives it a position, unless it has one. */
    public Refusal at(Position where) {
        if (position == Position.NONE) position = where;
        return this;
    }

    /** Makes it the refusal of the whole kernel, and adds why an exit cannot make up for it. */
    public Refusal forKernel(String qualifier) {
        construct += qualifier;
        stopsKernel = true;
        return this;
    }

    /** Tells whether the whole kernel is refused. Otherwise only one path is, which may leave for Java. */
    public boolean stopsKernel() {
        return stopsKernel;
    }

    /** Tells whether the kernel is too large, which a hint may be to blame for. */
    public boolean isLimit() {
        return isLimit;
    }

    public boolean isTooLong() {
        return isTooLong;
    }

    /** Tells whether initialising the awaited class is the first thing that a call does, so that it may come before the call. */
    public boolean isDue() {
        return isDue;
    }

    /** Tells whether Java may come to {@code Math.exp} or its kin where it takes over for this reason. */
    public boolean mayLeadToInexactMath() {
        return mayLeadToInexactMath;
    }

    public void noteInexactMath() {
        mayLeadToInexactMath = true;
    }

    /** Gives the class that Java must initialise before another try, if that is the obstacle. */
    public @Nullable Class<?> awaited() {
        return awaited;
    }

    /** Gives the message's first line: the place in the user's code, and the construct. */
    public String summary() {
        Position entered = entryIntoJdk();
        Position place = entered == null ? position : Objects.requireNonNull(entered.caller());
        String through = entered == null ? "" : ", reached through " + entered.method();
        return (place == Position.NONE ? "" : place + ": ") + "cannot compile " + construct + through;
    }

    /** Gives the remedy. For a construct inside the JDK, that is one for the method which the user has called. */
    public String advice() {
        Position entered = isLimit ? null : entryIntoJdk();
        return entered == null ? advice : JdkAdvice.forMethod(entered.method());
    }

    /** Gives the place in the method of the JDK that the user's code has called, if the construct lies under one. */
    private @Nullable Position entryIntoJdk() {
        Position entered = null;
        Position place = position;
        for (; place.caller() != null && isJdkName(place.method()); place = place.caller()) entered = place;
        return entered;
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
        return text.append("\n  ").append(advice()).toString();
    }

    private static boolean isJdkName(String name) {
        return name.startsWith("java.") || name.startsWith("jdk.") || name.startsWith("sun.");
    }
}
