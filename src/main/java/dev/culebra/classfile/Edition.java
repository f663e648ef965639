package dev.culebra.classfile;

import dev.culebra.runtime.ClassFileHook;
import dev.culebra.runtime.Jvmti;

/**
 * The state of all the classes that the compiler has looked at. It ends when an agent, a debugger or jshell begins to
 * redefine one of them, and with it ends every translation and refusal that was made meanwhile.
 */
public record Edition(int number) {
    /** Starts to connect to the JVM's tool interface, on another thread. */
    public static void prepare() {
        Jvmti.prepare();
    }

    /**
     * Waits for the connection, and gives the empty string or the reason why there is none. Without one the compiler
     * reads class files, which need not be what the JVM runs.
     */
    public static String obstacle() {
        return Jvmti.obstacle();
    }

    /** Take this after {@link #prepare}, if that is called at all, and before translating. */
    public static Edition current() {
        return new Edition(ClassFileHook.watchedTotal());
    }

    /** This costs one load, and once true it stays so. */
    public boolean isOutdated() {
        return number != ClassFileHook.watchedTotal();
    }
}
