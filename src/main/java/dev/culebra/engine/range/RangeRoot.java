package dev.culebra.engine.range;

import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Refusal;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.engine.call.Call;
import dev.culebra.engine.site.JavaSide;
import dev.culebra.engine.site.LoopRoot;
import dev.culebra.engine.site.Root;
import dev.culebra.range.RangeLoops;
import dev.culebra.range.RangeOperation;
import dev.culebra.resume.MethodCopies;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** A loop of {@link RangeLoops} around one class of body. Its arguments are {@code from, to}, any state, and the body. */
final class RangeRoot extends Root implements LoopRoot {
    static final int FROM = 0;
    static final int TO = 1;
    static final int STATE = 2;
    /** A long part is a multiple of this, so that it is whole strips of any vector loop. */
    private static final int ALIGNMENT = 4096;
    // The words of an exit that redoes an iteration.
    private static final int INDEX_WORD = 0;
    private static final int STATE_WORD = 1;

    final RangeOperation operation;
    /** How long an index took in the last parallel call. */
    volatile double nanosPerIndex = Double.POSITIVE_INFINITY;

    /** Whether a call has been shared between threads. */
    volatile boolean hasForked;

    RangeRoot(RangeOperation operation, Class<?> body) {
        super(EntryPoint.of(operation.method()), body);
        this.operation = operation;
    }

    /** A copy of the loop for this site alone: in a shared one the call of the body is megamorphic, and not inlined. */
    @Override
    protected MethodHandle findJava() {
        try (InputStream file = RangeLoops.class.getResourceAsStream("RangeLoops.class")) {
            Lookup copy = MethodHandles.privateLookupIn(RangeLoops.class, MethodHandles.lookup())
                    .defineHiddenClass(Objects.requireNonNull(file).readAllBytes(), true);
            return copy.findStatic(copy.lookupClass(), entry.name(), entry.type());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot copy RangeLoops", e);
        }
    }

    @Override
    protected MethodHandle copyIn(MethodCopies copies, MethodCopies.Mode mode) {
        return copies.entryTo(operation.method(), java(), mode);
    }

    static int from(@Nullable Object[] arguments) {
        return (int) Objects.requireNonNull(arguments[FROM]);
    }

    static int to(@Nullable Object[] arguments) {
        return (int) Objects.requireNonNull(arguments[TO]);
    }

    @Override
    public long work(@Nullable Object[] arguments) {
        return (long) to(arguments) - from(arguments);
    }

    @Override
    protected void loadWork(MethodWriter code, List<MethodWriter.Variable> arguments) {
        for (int bound : new int[] {TO, FROM}) {
            code.load(arguments.get(bound));
            code.toBits(int.class);
        }
        code.instruction(Opcodes.LSUB);
    }

    /** The arguments of a part of the range, with the same state. */
    static @Nullable Object[] part(@Nullable Object[] arguments, int from, int to) {
        @Nullable Object[] part = arguments.clone();
        part[FROM] = from;
        part[TO] = to;
        return part;
    }

    @Override
    public @Nullable Object @Nullable [] head(@Nullable Object[] arguments, long work) {
        long unit = Math.max(operation.block(), work >= ALIGNMENT ? ALIGNMENT : 1);
        long length = Math.max(1, Math.min(work, Integer.MAX_VALUE) / unit) * unit;
        return work(arguments) < 2 * length ? null : part(arguments, from(arguments), (int) (from(arguments) + length));
    }

    @Override
    public void skip(@Nullable Object[] arguments, @Nullable Object[] head, @Nullable Object result) {
        moveTo(arguments, to(head), result);
    }

    private void moveTo(@Nullable Object[] arguments, int index, @Nullable Object state) {
        arguments[FROM] = index;
        if (operation.hasState()) arguments[STATE] = state;
    }

    @Override
    public @Nullable Object result(@Nullable Object[] arguments) {
        return operation.hasState() ? arguments[STATE] : null;
    }

    @Override
    public long iterationsBefore(Call left) {
        return (long) indexOf(left) - from(left.arguments);
    }

    private static int indexOf(Call left) {
        return (int) left.exitWord(INDEX_WORD);
    }

    /** The state at the start of the block that holds the iteration. */
    private @Nullable Object stateOf(Call left) {
        return operation.hasState() ? Translation.box(type.returnType(), left.exitWord(STATE_WORD)) : null;
    }

    private int startOfBlock(Call left) {
        return indexOf(left) - (int) (iterationsBefore(left) % operation.block());
    }

    @Override
    public void moveToIteration(Call left) {
        moveTo(left.arguments, indexOf(left), stateOf(left));
    }

    @Override
    public void redo(Call left, JavaSide java, @Nullable Refusal cause) throws Throwable {
        @Nullable Object[] arguments = left.arguments;
        int index = indexOf(left);
        if (operation.block() > 1) {
            finishBlock(left, index, left.partialSums(), java, cause);
        } else {
            moveTo(arguments, index, stateOf(left));
            moveTo(arguments, index + 1, java.run(part(arguments, index, index + 1), cause));
        }
    }

    @Override
    public void complete(Call left, @Nullable Object value, JavaSide java, @Nullable Refusal cause) throws Throwable {
        int index = indexOf(left);
        if (operation.block() > 1) {
            double[] sums = left.partialSums();
            RangeLoops.addTerm(sums, index - startOfBlock(left), (double) Objects.requireNonNull(value));
            finishBlock(left, index + 1, sums, java, cause);
        } else {
            Object last = left.arguments[left.arguments.length - 1];
            moveTo(left.arguments, index + 1, operation.accumulate(stateOf(left), index, value, last));
        }
    }

    /** Native code can start only where a block does, so Java runs from an index to the end of this one. */
    private void finishBlock(Call left, int from, double[] sums, JavaSide java, @Nullable Refusal cause)
            throws Throwable {
        @Nullable Object[] arguments = left.arguments;
        int start = startOfBlock(left);
        int end = (int) Math.min((long) start + operation.block(), to(arguments));
        Method finish = RangeOperation.methodNamed("finishBlock");
        MethodHandle real = MethodHandles.lookup().unreflect(finish);
        MethodHandle rest = java.handleOf(finish, real.asType(real.type().erase()), cause);
        double block = (double) rest.invokeExact(start, from, end, (Object) sums, arguments[STATE + 1]);
        moveTo(arguments, end, operation.combine(stateOf(left), block));
    }
}
