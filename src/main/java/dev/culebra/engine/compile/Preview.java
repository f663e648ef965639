package dev.culebra.engine.compile;

import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.Exit;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.Refusal;
import dev.culebra.engine.options.Options;
import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import dev.culebra.translate.Feedback;
import dev.culebra.translate.Translator;
import dev.culebra.vector.LoopReport;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel would come to on a machine with a back end, for reports on one that has none. All stages run, and only
 * the code is not installed.
 *
 * @param passes absent if the kernel would be refused
 * @param refusal why it would be; empty otherwise
 */
public record Preview(
        @Nullable Translation translation, @Nullable Pipeline passes, String refusal) {
    public static Preview of(String name, EntryPoint root, @Nullable Object[] samples, Options options) {
        try {
            Feedback none = new Feedback(null, !options.strict(), false, null);
            Translation translation =
                    new Translator(options.lookup(), WrappedLambdas.UNWRAP, none).translate(root, samples);
            return new Preview(translation, of(name, translation.program(), options).passes, "");
        } catch (Refusal refusal) {
            // This JVM cannot be asked what it has initialised, but every way through the kernel needs this class.
            Class<?> awaited = refusal.awaited();
            if (awaited == null || Initialisers.isReady(awaited))
                return new Preview(null, null, String.valueOf(refusal.getMessage()));
            Initialisers.initialiseEarly(awaited);
            return of(name, root, samples, options);
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            return new Preview(null, null, Compiler.failure(name, e).whyJava());
        }
    }

    static Preview of(String name, Program program, Options options) {
        return new Preview(null, new Pipeline(name, program, options.ceiling(), options.fastMath()), "");
    }

    /** The verdict, and then a line for each loop and each exit. */
    List<String> remarks() {
        if (passes == null) return List.of("An x86-64 server would refuse it too:", refusal);
        Set<String> remarks = new LinkedHashSet<>();
        remarks.add("An x86-64 server with " + passes.isa + " would compile it, "
                + (passes.lanes() > 1 ? "in " + passes.lanes() + " lanes." : "as scalar code."));
        if (translation != null) remarks.addAll(translation.notes());
        for (LoopReport loop : passes.loops) remarks.add(loop.toString());
        for (Exit exit : translation == null ? List.<Exit>of() : translation.exits()) {
            Refusal cause = exit.cause();
            if (cause != null)
                remarks.add("It would leave for Java at " + exit.description() + "\n  " + cause.advice());
        }
        return List.copyOf(remarks);
    }

    List<Span> assembly() {
        return passes == null
                ? List.of()
                : Host.backendFor(passes.isa).compile(passes.result).lines(0);
    }
}
