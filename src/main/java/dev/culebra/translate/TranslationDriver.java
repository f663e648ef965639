package dev.culebra.translate;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Assumption;
import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.Exit;
import dev.culebra.binding.Rejection;
import dev.culebra.binding.ResumePoint;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.Handles;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Type;
import dev.culebra.translate.flow.Knowledge;
import dev.culebra.translate.flow.Walker;
import dev.culebra.translate.jdk.Jdk;
import dev.culebra.translate.state.Budget;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.WrittenFields;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One root on its way to a {@link Translation}: it is walked until a walk has nothing more to learn. */
final class TranslationDriver {
    private static final String ENTRY = "kernel";

    private final Findings findings;
    private final Budget budget = new Budget();

    private final Translator translator;
    private final EntryPoint root;
    private final @Nullable Object[] samples;
    private final AccessPath[] arguments;
    private PathTable paths;
    private WrittenFields writtenFields;

    TranslationDriver(Translator translator, EntryPoint root, @Nullable Object[] samples, Findings findings) {
        this.translator = translator;
        this.root = root;
        this.findings = findings;
        this.samples = samples;
        if (root.header() != null || translator.feedback.sharesWorkWithJava())
            findings.learn(Findings.SHARES_WORK_WITH_JAVA);
        arguments = new AccessPath[samples.length];
        startPaths();
    }

    private void startPaths() {
        paths = new PathTable(root.owner(), budget);
        writtenFields = new WrittenFields();
        for (int k = 0; k < samples.length; k++) {
            Object sample = samples[k] == AccessPath.UNKNOWN ? guess(root.type().parameterType(k)) : samples[k];
            arguments[k] = paths.argument(k, root.type().parameterType(k), sample);
        }
    }

    /** Some declared types have no instances of their own. */
    private static Object guess(Class<?> type) {
        if (type == MemorySegment.class) return MemorySegment.NULL;
        return type == ByteBuffer.class ? ByteBuffer.allocate(0) : AccessPath.UNKNOWN;
    }

    Translation translate() {
        while (true) {
            findings.startWalk();
            try {
                Translation translation = walk();
                if (translator.feedback.isAdaptive() && wouldMixMath(translation))
                    findings.learn(Findings.SHARES_WORK_WITH_JAVA);
                else if (!findings.isStale()) return translation;
                // A guest program that has been walked to its end is finite, and far too slow without its hints.
                if (findings.holds(Findings.USES_HINTS)) budget.renewOnce();
            } catch (Restart restart) {
                if (restart.dropsPaths()) startPaths();
            } catch (Refusal refusal) {
                if (!findings.isStale() || budget.isSpent()) throw withCircumstances(refusal);
            } catch (StackOverflowError overflow) {
                throw withCircumstances(Refusal.ofLimit(
                        "calls nested this deep on this thread's stack",
                        "Make the first call on a thread with a larger stack, or nest fewer calls."));
            }
        }
    }

    /** After an exit, Java would give hidden Math other bits than native code has given it for the same input. */
    private static boolean wouldMixMath(Translation translation) {
        for (Exit exit : translation.exits()) if (exit.cause() != null) return translation.hidesInexactMath();
        return false;
    }

    private Rejection withCircumstances(Refusal refusal) {
        Builder b = new Builder(new Function(ENTRY, List.of(), Type.VOID, false));
        b.ret();
        List<Assumption> distinct = new ArrayList<>();
        writtenFields.assumeDistinct(paths, distinct);
        Translation circumstances = new Translation(
                new Program(List.of(b.finish()), 0),
                void.class,
                paths.all(),
                paths.ordered(distinct),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                findings.notes(),
                List.of(),
                paths.anchor(),
                findings.holds(Findings.USES_INEXACT_MATH),
                findings.hidesInexactMath());
        return new Rejection(refusal, circumstances);
    }

    private Translation walk() {
        Class<?> declared = root.type().returnType();
        Type type = declared.isPrimitive() ? Primitives.typeOf(declared) : Type.VOID;
        CurrentPoint start = new CurrentPoint(new Function(ENTRY, List.of(), type, false), budget, rootPosition());
        Jdk jdk = Jdk.INSTANCE;
        Knowledge known = new Knowledge(
                translator.access,
                translator.unwrap,
                jdk,
                jdk,
                findings,
                paths,
                writtenFields,
                translator.feedback.history(),
                translator.feedback.forcedExits());
        return new Walker(known, start).translate(root, arguments);
    }

    /** The first line of the lambda that the root is given, if that can be found. */
    private Position rootPosition() {
        ResumePoint header = root.header();
        if (header != null && !header.method().isHidden())
            return header.method().position(header.index(), null);
        for (AccessPath argument : arguments) {
            Object sample = lambdaIn(paths.sampleOf(argument));
            if (sample == null) continue;
            try {
                return Lambdas.shapeOf(sample).position();
            } catch (Refusal unreadable) {
                return Position.NONE;
            }
        }
        return Position.NONE;
    }

    /** Gives the object if it is a lambda, or else some function of the stream that it is a part of. */
    private @Nullable Object lambdaIn(@Nullable Object object) {
        if (object == null || Classes.isLambda(object.getClass())) return object;
        if (object instanceof Enum || !Classes.isStreamStandIn(object.getClass())) return null;
        for (FieldInfo field : FieldInfo.layoutOf(object.getClass())) {
            Object found =
                    lambdaIn(Handles.call(Objects.requireNonNull(translator.access.getterOrNull(field)), object));
            if (found != null) return found;
        }
        return null;
    }
}
