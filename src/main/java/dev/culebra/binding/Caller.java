package dev.culebra.binding;

/** A thread that looks at a call on behalf of another, and never runs it. */
public interface Caller {
    /** Gives the thread that made the call. */
    Thread thread();

    /** Gives the thread whose call is being bound, which decides whether a confined segment can be used. */
    static Thread current() {
        Thread thread = Thread.currentThread();
        return thread instanceof Caller proxy ? proxy.thread() : thread;
    }
}
