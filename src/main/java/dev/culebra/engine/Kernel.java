package dev.culebra.engine;

import dev.culebra.JitException;
import dev.culebra.bytecode.Translation;
import org.jspecify.annotations.Nullable;

/** What became of one attempt to compile: the facts behind reports, warnings and the trace. */
final class Kernel {
    final String name;
    /** Absent for a ready-made program, and where the front end refused. */
    final @Nullable Translation translation;

    final long translationNanos;
    final @Nullable Compilation compilation;

    private final @Nullable Throwable cause;

    /** Why it runs as Java; empty if it does not. */
    private volatile String obstacle;

    /** Why {@code parallel()} ran it in order, if it did. */
    volatile String whyInOrder = "";

    /** The kernel that took over this one's calls. */
    volatile @Nullable Kernel successor;

    Kernel(
            String name,
            @Nullable Translation translation,
            long translationNanos,
            @Nullable Compilation compilation,
            String obstacle,
            @Nullable Throwable cause) {
        this.name = name;
        this.translation = translation;
        this.translationNanos = translationNanos;
        this.compilation = compilation;
        this.obstacle = obstacle;
        this.cause = cause;
    }

    static Kernel inJava(String name, String obstacle, @Nullable Throwable cause) {
        return new Kernel(name, null, 0, null, obstacle, cause);
    }

    Kernel latest() {
        Kernel next = successor;
        return next != null ? next : this;
    }

    /** Whether its calls go to compiled code, be that native or interpreted. */
    boolean isCompiled() {
        return obstacle.isEmpty();
    }

    String obstacle() {
        return obstacle;
    }

    @Nullable
    Throwable cause() {
        return cause;
    }

    void giveUp(String why) {
        obstacle = why;
    }

    long compileNanos() {
        return translationNanos + (compilation == null ? 0 : compilation.totalNanos());
    }

    JitException refusal() {
        return new JitException(obstacle, cause);
    }
}
