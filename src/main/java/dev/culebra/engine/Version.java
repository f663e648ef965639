package dev.culebra.engine;

import dev.culebra.bytecode.Path;
import dev.culebra.bytecode.Translation;
import dev.culebra.runtime.Stack;
import dev.culebra.vector.Independence;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a site does with the calls that meet some assumptions: runs compiled code, or knows why it cannot. */
final class Version {
    final Site site;
    final Kernel kernel;
    /** What to read and check at each call. Without one, the version takes every call. */
    final @Nullable Translation translation;
    /** The class that must be initialised before it can be compiled. */
    @Nullable
    Class<?> awaited;

    final Overhead overhead = new Overhead(this);
    final Trial trial;

    // These are kept without locks: losing an update costs nothing that matters.
    int coldCalls;
    private int lastUsed;
    private boolean isUpToDate;

    private volatile @Nullable MethodHandle binder;
    private volatile @Nullable MethodHandle timedBinder;
    private volatile boolean staysCold;

    private volatile @Nullable Guards guards;
    private volatile @Nullable Kernel withMappedFile;
    private volatile @Nullable Independence independence;

    Version(Site site, Kernel kernel, @Nullable Translation translation) {
        this.site = site;
        this.kernel = kernel;
        this.translation = translation;
        this.lastUsed = site.versions.compiles;
        this.trial = new Trial(this);
    }

    /** Whether it was refused for a reason that will pass. */
    boolean isTemporary() {
        return awaited != null || kernel.cause() instanceof StackOverflowError;
    }

    Call bind(@Nullable Object[] arguments) {
        if (translation == null || !kernel.isCompiled()) return match(arguments);
        @Nullable Object[] values = new Object[translation.paths().size()];
        return new Call(this, arguments, values, translation.bind(arguments, values));
    }

    /** A call that only says whether the arguments are this version's. */
    Call match(@Nullable Object[] arguments) {
        @Nullable
        Object[] values =
                new Object[translation == null ? 0 : translation.paths().size()];
        return new Call(this, arguments, values, guards().check(arguments, values));
    }

    Guards guards() {
        Guards known = guards;
        if (known == null) {
            guards = known = translation == null ? new Guards(List.of(), List.of()) : Guards.of(translation);
        }
        return known;
    }

    /** Once it is hot; see {@link FastBinder}. */
    @Nullable
    MethodHandle binder() {
        return binder;
    }

    /** Makes its binder, if it has none and can have one. The lock of {@link Versions} guards this and {@link #coolDown}. */
    void heatUp() {
        if (binder != null || staysCold) return;
        try {
            binder = FastBinder.of(this);
        } catch (RuntimeException | LinkageError e) {
            Trace.fellBack(Compiler.failure("the binder of " + kernel.name, e));
        }
        staysCold = binder == null;
    }

    /** Drops the binder, which no longer does what the version should. */
    void coolDown() {
        binder = timedBinder = null;
        staysCold = false;
    }

    /** Whether binding is a cost that no binder will take away. */
    boolean bindsSlowly() {
        for (Translation.Slot slot : Objects.requireNonNull(translation).slots()) {
            if (slot.isCopy()) return true;
        }
        return staysCold;
    }

    /** The binder as a trial calls it, with boxed arguments. After a redo it would come back to the trial. */
    @Nullable
    MethodHandle timedBinder() {
        MethodHandle typed = binder;
        if (typed == null || overhead.hasRedone()) return null;
        MethodHandle timed = timedBinder;
        if (timed == null) {
            timedBinder = timed = site.root.spread(MethodHandles.insertArguments(typed, 0, site.root.java(), null));
        }
        return timed;
    }

    /** Time is counted in the site's compiles, so that threads which share a version seldom write to it. */
    void touch() {
        if (isUpToDate) return;
        isUpToDate = true;
        lastUsed = site.versions.compiles;
    }

    /** The site has compiled again. */
    void age() {
        isUpToDate = false;
    }

    int lastUsed() {
        return lastUsed;
    }

    /** Whether an object that it was specialised on has been collected. */
    boolean isDead() {
        if (translation == null) return false;
        for (Path path : translation.paths()) {
            if (path.source == Path.Source.CONSTANT && path.constant() == null) return true;
        }
        return false;
    }

    Executable executable() {
        return Objects.requireNonNull(kernel.compilation).executable;
    }

    /** What stands for the kernel in a call that would touch a mapped file. */
    Kernel withMappedFile() {
        Kernel refused = withMappedFile;
        if (refused == null) {
            String why = site.options.trustsMappedFiles()
                    ? " writes a mapped file that it also reaches through another mapping\n  Use slices of one mapping."
                    : " uses a mapped file, which would kill the JVM if it were truncated under native code\n"
                            + "  Use Jit.engine().trustMappedFiles() if that cannot happen.";
            withMappedFile = refused = Kernel.inJava(kernel.name, kernel.name + why, null);
        }
        return refused;
    }

    Independence independence() {
        Independence known = independence;
        if (known == null) {
            independence = known = Independence.of(Pipeline.beforeVectorizing(
                    Objects.requireNonNull(translation).program()));
        }
        return known;
    }

    /** Ends a hot call whose code did not simply return. It gives the stack back. */
    @Nullable
    Object takeOver(Stack stack, int status, @Nullable Object[] arguments, @Nullable Object[] values) throws Throwable {
        Call call = new Call(this, arguments, values, null);
        call.takeOver(((NativeCode) executable()).runOn(stack), status);
        return site.finish(call);
    }
}
