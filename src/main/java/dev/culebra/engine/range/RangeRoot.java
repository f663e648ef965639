package dev.culebra.engine.range;

import dev.culebra.binding.Translation;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.engine.call.Call;
import dev.culebra.engine.site.LoopRoot;
import dev.culebra.engine.site.Root;
import dev.culebra.range.RangeLoops;
import dev.culebra.range.RangeOperation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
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

    RangeRoot(RangeOperation operation, Class<?> body) {
        super(operation.method(), body);
        this.operation = operation;
    }

    /** A copy of the loop for this site alone: in a shared one the call of the body is megamorphic, and not inlined. */
    @Override
    protected MethodHandle findJava() {
        try (InputStream file = RangeLoops.class.getResourceAsStream("RangeLoops.class")) {
            Lookup copy = MethodHandles.privateLookupIn(RangeLoops.class, MethodHandles.lookup())
                    .defineHiddenClass(Objects.requireNonNull(file).readAllBytes(), true);
            return copy.findStatic(copy.lookupClass(), method.getName(), declaredType());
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

    @Override
    public long work(@Nullable Object[] arguments) {
        return (long) to(arguments) - from(arguments);
    }

    @Override
    protected void loadWork(MethodWriter code, List<MethodWriter.Local> arguments) {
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
    public @Nullable Object[] argumentsAt(Call left) {
        @Nullable Object[] at = left.arguments.clone();
        moveTo(at, indexOf(left), stateOf(left));
        return at;
    }

    @Override
    public boolean canRewind(Call left, boolean mayRepeat) {
        return mayRepeat || startOfBlock(left) == indexOf(left);
    }

    @Override
    public void rewind(Call left) {
        moveTo(left.arguments, startOfBlock(left), stateOf(left));
    }

    /** Native code can start only where a block does, so Java runs to the end of one. */
    @Override
    public void redo(Call left, int iterations) throws Throwable {
        @Nullable Object[] arguments = left.arguments;
        int index = indexOf(left);
        int start = startOfBlock(left);
        Object state = stateOf(left);
        if (operation.block() > 1) {
            int end = (int) Math.min((long) start + operation.block(), to(arguments));
            Object term = Objects.requireNonNull(arguments[STATE + 1]);
            moveTo(arguments, end, operation.finishBlock(state, start, index, end, left.partialSums(), term));
        } else {
            int end = (int) Math.min((long) index + iterations, to(arguments));
            moveTo(arguments, index, state);
            moveTo(arguments, end, runInJava(part(arguments, index, end)));
        }
    }
}

