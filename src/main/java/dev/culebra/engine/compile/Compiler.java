package dev.culebra.engine.compile;

import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Edition;
import dev.culebra.classfile.Refusal;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.trace.Trace;
import dev.culebra.ir.Block;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Value;
import dev.culebra.runtime.NativeFailure;
import dev.culebra.translate.Feedback;
import dev.culebra.translate.Translator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes kernels. Whatever goes wrong, the result is a kernel that says why it runs as Java. */
public final class Compiler {
    /** With assertions on, as in tests, a fault in the compiler is not hidden behind the fallback. */
    private static final boolean THROWS_FAULTS = Compiler.class.desiredAssertionStatus();

    private Compiler() {}

    /** Starts, on other threads, what the first compile of a method would wait for. */
    public static void prepare(Options options) {
        Host.prepare(options.ceiling());
        if (options.ceiling().isNative()) Edition.prepare();
    }

    /** Compiles a method for the kind of arguments that one call has. */
    public static Kernel compile(
            String name, EntryPoint root, @Nullable Object[] samples, Options options, Feedback feedback) {
        InstructionSet ceiling = options.ceiling();
        Kernel kernel = Host.isRuledOut(ceiling) ? null : translateAndFinish(name, root, samples, options, feedback);
        if (kernel == null || Host.bestUnder(ceiling) == InstructionSet.JAVA) {
            return traced(withoutBackEnd(name, options), options);
        }
        // Class files need not be what the JVM runs, so only the interpreter makes do with them.
        String unseen = ceiling.isNative() ? Edition.obstacle() : "";
        return traced(
                unseen.isEmpty() ? kernel : Kernel.inJava(name, "cannot compile " + name + ": " + unseen), options);
    }

    /** Compiles a program that another front end makes, and is asked for only if there may be a back end. */
    public static Kernel compile(String name, Supplier<Program> frontEnd, Options asked) {
        // Such a program has several tiers, which must agree to the bit.
        Options options = asked.withFastMath(false);
        Host.prepare(options.ceiling());
        Kernel kernel =
                Host.isRuledOut(options.ceiling()) ? withoutBackEnd(name, options) : lower(name, frontEnd, options);
        if (kernel.lacksBackEnd()) kernel.offerPreview(() -> Preview.of(name, frontEnd.get(), options));
        return traced(kernel, options);
    }

    private static Kernel lower(String name, Supplier<Program> frontEnd, Options options) {
        long start = System.nanoTime();
        try {
            Program program = frontEnd.get();
            return finish(name, null, program, null, System.nanoTime() - start, options);
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            return failure(name, e);
        }
    }

    private static Kernel translateAndFinish(
            String name, EntryPoint root, @Nullable Object[] samples, Options options, Feedback feedback) {
        Edition edition = Edition.current();
        long start = System.nanoTime();
        try {
            Translation translation =
                    new Translator(options.lookup(), WrappedLambdas.UNWRAP, feedback).translate(root, samples);
            Program program = translation.program();
            Position place = placeOf(program);
            String fullName = place == null ? name : root.name() + " at " + place;
            return finish(fullName, edition, program, translation, System.nanoTime() - start, options);
        } catch (Refusal refusal) {
            return new Kernel(name, edition, null, System.nanoTime() - start, null, refusal.getMessage(), refusal);
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            return failure(name, e);
        }
    }

    private static Kernel finish(
            String name,
            @Nullable Edition edition,
            Program program,
            @Nullable Translation translation,
            long nanos,
            Options options) {
        InstructionSet isa = Host.bestUnder(options.ceiling());
        if (isa == InstructionSet.JAVA) return withoutBackEnd(name, options);
        // Relaxed code can never be given up, which one that may leave at each iteration cannot afford.
        Refusal exit = options.fastMath() && !options.strict() && translation != null
                ? LoopExits.firstCause(translation)
                : null;
        Pipeline passes = new Pipeline(name, program, isa, options.fastMath() && exit == null);
        Kernel kernel = new Kernel(name, edition, translation, nanos, new Compilation(passes), "", null);
        if (exit != null)
            kernel.whyExact = "fastMath() is not applied, since a loop may leave for Java: " + exit.summary();
        return kernel;
    }

    private static Kernel withoutBackEnd(String name, Options options) {
        return Kernel.withoutBackEnd(name, options.ceiling());
    }

    /** The kernel that stands for a compile which threw. */
    public static Kernel failure(String name, Throwable thrown) {
        String why;
        if (thrown instanceof NativeFailure || thrown instanceof UnsupportedOperationException) {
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
        return new Kernel(name, null, null, 0, null, "cannot compile " + name + ": " + why, thrown);
    }

    private static Kernel traced(Kernel kernel, Options options) {
        Compilation compilation = kernel.compilation;
        if (compilation == null) {
            if (!options.isOff()) Trace.fellBack(kernel.name, kernel.whyJava());
            return kernel;
        }
        if (compilation.executable instanceof NativeCode code) Trace.installed(kernel.name, code.memory);
        Trace.compiled(kernel.name, compilation.passes.isa.name(), compilation.lanes(), kernel.compileNanos());
        if (Trace.DUMPS_ASSEMBLY) Trace.dump(kernel.name, compilation.assembly());
        return kernel;
    }

    /** The outermost line of the user's that left any code, which is the nearest thing to a name that a lambda has. */
    private static @Nullable Position placeOf(Program program) {
        for (Block block : program.entry().blocks()) {
            for (Value value : block.body()) {
                Position outermost = null;
                for (Position each = value.position; each != null; each = each.caller()) {
                    if (each.line() > 0) outermost = each;
                }
                if (outermost != null) return outermost;
            }
        }
        return null;
    }
}
