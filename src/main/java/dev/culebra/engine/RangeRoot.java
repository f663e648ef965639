package dev.culebra.engine;

import dev.culebra.bytecode.RangeLoops;
import dev.culebra.bytecode.Translation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** A loop of {@link RangeLoops} around one class of body. Its arguments say how far a call has come. */
final class RangeRoot extends Root {
    static final int FROM = 0;
    static final int TO = 1;
    static final int STATE = 2;

    final RangeOperation operation;

    RangeRoot(RangeOperation operation, Class<?> body) {
        super(operation.method(), body);
        this.operation = operation;
    }

    /** A copy of the loop for this site alone: in a shared one the call of the body is megamorphic, and not inlined. */
    @Override
    MethodHandle findJava() {
        try (InputStream file = RangeLoops.class.getResourceAsStream("RangeLoops.class")) {
            Lookup copy = MethodHandles.privateLookupIn(RangeLoops.class, MethodHandles.lookup())
                    .defineHiddenClass(Objects.requireNonNull(file).readAllBytes(), true);
            MethodType declared = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
            return copy.findStatic(copy.lookupClass(), method.getName(), declared);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot copy RangeLoops", e);
        }
    }

    static int from(@Nullable Object[] arguments) {
        return (int) Objects.requireNonNull(arguments[FROM]);
    }

    static int to(@Nullable Object[] arguments) {
        return (int) Objects.requireNonNull(arguments[TO]);
    }

    boolean hasState() {
        return operation != RangeOperation.FOR_EACH;
    }

    @Override
    long work(@Nullable Object[] arguments) {
        return (long) to(arguments) - from(arguments);
    }

    /** The arguments of a part of the range, with the same state. */
    static @Nullable Object[] part(@Nullable Object[] arguments, int from, int to) {
        @Nullable Object[] part = arguments.clone();
        part[FROM] = from;
        part[TO] = to;
        return part;
    }

    /** Moves a call on to an index. */
    void advance(@Nullable Object[] arguments, int index, @Nullable Object state) {
        arguments[FROM] = index;
        if (hasState()) arguments[STATE] = state;
    }

    /**
     * Runs in Java the iteration that native code left, and moves the call past it. A sum of doubles runs to the end of
     * its block, since native code can start only with empty partial sums.
     */
    void redo(@Nullable Object[] arguments, int index, long stateBits, double[] partialSums) throws Throwable {
        Object state = hasState() ? Translation.box(type.returnType(), stateBits) : null;
        if (operation == RangeOperation.SUM_DOUBLE) {
            int start = index - (int) (((long) index - from(arguments)) % RangeLoops.BLOCK);
            int end = (int) Math.min((long) start + RangeLoops.BLOCK, to(arguments));
            IntToDoubleFunction term = (IntToDoubleFunction) Objects.requireNonNull(arguments[STATE + 1]);
            double block = RangeLoops.finishBlock(start, index, end, partialSums, term);
            advance(arguments, end, operation.combine(state, block));
        } else {
            advance(arguments, index, state);
            advance(arguments, index + 1, runInJava(part(arguments, index, index + 1)));
        }
    }
}
