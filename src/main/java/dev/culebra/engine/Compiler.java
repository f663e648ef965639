package dev.culebra.engine;

import dev.culebra.Isa;
import dev.culebra.JitException;
import dev.culebra.bytecode.Refusal;
import dev.culebra.bytecode.Translation;
import dev.culebra.bytecode.Translator;
import dev.culebra.ir.Block;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Value;
import dev.culebra.runtime.NativeFailure;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes kernels. Whatever goes wrong, the result is a kernel that says why it runs as Java. */
final class Compiler {
    /** With assertions on, as in tests, a fault in the compiler is not hidden behind the fallback. */
    private static final boolean THROWS_FAULTS = Compiler.class.desiredAssertionStatus();

    private Compiler() {}

    /** A version of a site for the kind of arguments that one call has. */
    static Version compile(Site site, @Nullable Object[] samples) {
        Isa ceiling = site.options.ceiling();
        Version version = Machine.isRuledOut(ceiling) ? null : translate(site, samples);
        if (version != null && Machine.isaUnder(ceiling) != Isa.JAVA) return version;
        return new Version(site, withoutBackEnd(site.root.toString(), site.options), null);
    }

    private static Version translate(Site site, @Nullable Object[] samples) {
        Options options = site.options;
        String name = site.root.toString();
        long start = System.nanoTime();
        Translation translation;
        try {
            translation = new Translator(options.lookup(), Wrappers.UNWRAP).translate(site.root.method, samples);
        } catch (Refusal refusal) {
            Kernel refused = new Kernel(name, null, System.nanoTime() - start, null, refusal.getMessage(), null);
            Version version = new Version(site, refused, refusal.circumstances());
            version.awaited = refusal.awaited();
            return version;
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            return new Version(site, failure(name, e), null);
        }
        long nanos = System.nanoTime() - start;
        Program program = translation.program();
        return new Version(
                site, compile(nameOf(site.root, program), program, translation, nanos, options), translation);
    }

    /** A kernel of a program that another front end makes. */
    static Kernel compile(String name, Supplier<Program> frontEnd, Options options) {
        Machine.prepare(options.ceiling());
        if (Machine.isRuledOut(options.ceiling())) return withoutBackEnd(name, options);
        long start = System.nanoTime();
        Program program;
        try {
            program = frontEnd.get();
        } catch (JitException refusal) {
            return Kernel.inJava(name, String.valueOf(refusal.getMessage()), null);
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            return failure(name, e);
        }
        return compile(name, program, null, System.nanoTime() - start, options);
    }

    private static Kernel compile(
            String name, Program program, @Nullable Translation translation, long nanos, Options options) {
        Isa isa = Machine.isaUnder(options.ceiling());
        if (isa == Isa.JAVA) return withoutBackEnd(name, options);
        try {
            Pipeline passes = new Pipeline(name, program, isa);
            String loss = Overhead.isWatchedUnder(options) ? Overhead.foreseeLoss(passes.result) : "";
            return new Kernel(name, translation, nanos, loss.isEmpty() ? new Compilation(passes) : null, loss, null);
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            return failure(name, e);
        }
    }

    private static Kernel withoutBackEnd(String name, Options options) {
        return Kernel.inJava(name, "cannot compile " + name + ": " + Machine.obstacleUnder(options.ceiling()), null);
    }

    static Kernel failure(String name, Throwable thrown) {
        String why;
        if (thrown instanceof NativeFailure) {
            why = thrown.getMessage();
        } else if (thrown instanceof StackOverflowError) {
            why = "the thread has too little stack left";
        } else if (THROWS_FAULTS) {
            throw new AssertionError("the compiler failed on " + name, thrown);
        } else {
            why = "a fault in the compiler: "
                    + thrown.toString().lines().findFirst().orElse("")
                    + "\n  Please report it, with the kernel's source and this stack trace.";
        }
        return Kernel.inJava(name, "cannot compile " + name + ": " + why, thrown);
    }

    /** The outermost line of the user's that left any code, which is the nearest thing to a name that a lambda has. */
    private static String nameOf(Root root, Program program) {
        for (Block block : program.entry().blocks()) {
            for (Value value : block.body()) {
                Position outermost = null;
                for (Position each = value.position; each != null; each = each.caller()) {
                    if (each.line() > 0) outermost = each;
                }
                if (outermost != null) return root.method.getName() + " at " + outermost;
            }
        }
        return root.toString();
    }
}
