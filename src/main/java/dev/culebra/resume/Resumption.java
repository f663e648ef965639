package dev.culebra.resume;

import static java.lang.invoke.MethodType.methodType;

import dev.culebra.binding.Departure;
import dev.culebra.binding.ResumePoint;
import dev.culebra.classfile.MethodBody;
import dev.culebra.resume.MethodCopies.Mode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finishes in Java the frames that native code has left, by way of a {@link FrameRunner} that no stack trace shows. */
public final class Resumption {
    private static final MethodHandle FINISH;
    private static final MethodHandle CALL;

    static {
        try (InputStream file = Resumption.class.getResourceAsStream("FrameRunner.class")) {
            Lookup runner = MethodHandles.lookup()
                    .defineHiddenClass(Objects.requireNonNull(file).readAllBytes(), true);
            Class<?> type = runner.lookupClass();
            FINISH = runner.findStatic(type, "finish", methodType(Object.class, MethodCopies.class, Departure.class));
            CALL = runner.findStatic(
                    type,
                    "call",
                    methodType(Object.class, MethodCopies.class, Mode.class, ResumePoint.class, Object[].class));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot load FrameRunner", e);
        }
    }

    private Resumption() {}

    /** Runs the frames to the end of the outermost, and gives its result, boxed as a {@link JavaFrame}'s places are. */
    public static @Nullable Object finish(MethodCopies copies, Departure departure) throws Throwable {
        return (Object) FINISH.invokeExact(copies, departure);
    }

    /** Gives a handle of the method's erased type, which runs it so that native code can take over its loops. */
    static MethodHandle entryOf(MethodCopies copies, Mode mode, MethodBody method) {
        String asInts = (method.parameters + method.result).replaceAll("[ZBCS]", "I");
        int last = asInts.length() - 1;
        MethodHandle widened = MethodHandles.insertArguments(CALL, 0, copies, mode, ResumePoint.before(method, 0))
                .asCollector(Object[].class, last)
                .asType(ErasedCode.erasedType(asInts.substring(0, last), asInts.charAt(last)));
        return MethodHandles.explicitCastArguments(widened, ErasedCode.erasedType(method.parameters, method.result));
    }
}
