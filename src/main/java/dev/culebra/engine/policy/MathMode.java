package dev.culebra.engine.policy;

/**
 * Whose bits a site's {@code Math.exp} and its kin have. Native code's may differ from the JVM's in the last place, and a
 * site must give the same for the same inputs for life. So whichever comes first decides. If native code does, the site's
 * Java runs in copies that call the same <em>portable</em> routines. If code that nobody has looked at runs as plain Java
 * first, native code with such calls is never used.
 */
public final class MathMode {
    private enum Bits {
        UNDECIDED,
        PORTABLE,
        JVM
    }

    private volatile Bits bits = Bits.UNDECIDED;
    private volatile boolean hasRunUnseen;

    public boolean isPortable() {
        return bits == Bits.PORTABLE;
    }

    public boolean mayBePortable() {
        return bits != Bits.JVM;
    }

    public boolean isDecided() {
        return bits != Bits.UNDECIDED;
    }

    /** Tells whether Java has run a call, or a part of one, that native code might take later. */
    public boolean hasRunUnseen() {
        return hasRunUnseen;
    }

    /** Decides for the portable routines unless it is too late, and gives whether the site uses them. */
    public boolean choosePortable() {
        decide(Bits.PORTABLE);
        return isPortable();
    }

    /** Records that a call runs as Java although native code might take it later. It runs in copies if they are needed. */
    public void noteUnseenJava() {
        noteUnseenCopies();
        decide(Bits.JVM);
    }

    /** As {@link #noteUnseenJava}, for a call that runs in copies wherever it may reach inexact Math. */
    public void noteUnseenCopies() {
        if (!hasRunUnseen) hasRunUnseen = true;
    }

    /**
     * Gives whether a new version with inexact Math may run natively.
     *
     * @param isHidden whether it has such a call where no copy reaches, as in a constructor
     */
    public boolean admit(boolean isHidden) {
        return !(isHidden && hasRunUnseen) && choosePortable();
    }

    private void decide(Bits first) {
        if (isDecided()) return;
        synchronized (this) {
            if (!isDecided()) bits = first;
        }
    }
}
