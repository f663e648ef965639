package dev.culebra.binding;

import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Type;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one call appends to one list or {@code StringBuilder}. Native code stores each entry's primitives at the same index
 * of some columns, and Java makes the calls when native code leaves. Only the count of entries says how many are real, so
 * an exit that goes back to an earlier count undoes the others.
 */
public final class AppendLog implements CallOut {
    /** A log has at most so many columns, and a multiple of this many entries, so one int can ask for a column to grow. */
    public static final int MAX_COLUMNS = 64;

    /** The column that tells which call an entry is for, if there are several. */
    public static final int TAGS = 0;

    /** A column's number tells its type, by these in turn. */
    public static final List<Kind> KINDS = List.of(Kind.I32, Kind.I64, Kind.F32, Kind.F64);

    private static final int MAX_FIRST_CAPACITY = 1 << 20;

    final Object target;
    final List<@Nullable Object> given = new ArrayList<>();
    private final int[] expected;
    private final int capacity;
    private @Nullable Object[] columns = new Object[KINDS.size()];
    private @Nullable AppendPlan plan;

    private AppendLog(int[] expected, Object target) {
        this.expected = expected;
        this.target = target;
        int count = Math.min(expected[0], MAX_FIRST_CAPACITY);
        capacity = (count + count / 8 + MAX_COLUMNS) & -MAX_COLUMNS;
        // A call that appends nothing tells nobody, so the guess fades unless it is renewed.
        expected[0] = count / 2;
    }

    public static Class<?> typeOf(int column) {
        return Primitives.classOf(Type.of(KINDS.get(column % KINDS.size()), 1)).arrayType();
    }

    Object column(int number) {
        return Objects.requireNonNull(columns[number]);
    }

    /** The request is the capacity so far, plus the number of a column. The answer is that column, with more room. */
    @Override
    public @Nullable Object answer(int request) {
        int number = request % MAX_COLUMNS;
        int full = request - number;
        Object old = column(number);
        if (Array.getLength(old) > full) return old;
        long length = Math.min((full < MAX_FIRST_CAPACITY ? 4L : 2L) * full, Integer.MAX_VALUE & -MAX_COLUMNS);
        if (length == full) return null;
        try {
            Object grown = Array.newInstance(old.getClass().getComponentType(), (int) length);
            System.arraycopy(old, 0, grown, 0, full);
            columns[number] = grown;
            return grown;
        } catch (OutOfMemoryError noRoom) {
            return null;
        }
    }

    // The rest are steps of paths, and the writer of the count.

    /** Starts a log. The array holds how many entries the last call has made. */
    public static Object open(Object expected, Object target) {
        return CallOut.holding(new AppendLog((int[]) expected, target));
    }

    private static AppendLog in(Object holder) {
        return (AppendLog) CallOut.heldBy(holder);
    }

    public static int capacity(Object holder) {
        return in(holder).capacity;
    }

    public static Object newColumn(Object holder, int number) {
        AppendLog log = in(holder);
        if (number >= log.columns.length) log.columns = Arrays.copyOf(log.columns, MAX_COLUMNS);
        log.columns[number] = Array.newInstance(typeOf(number).getComponentType(), log.capacity);
        return log.column(number);
    }

    public static int sizeBefore(Object holder) {
        return ((List<?>) in(holder).target).size();
    }

    public static Object plan(Object holder, Object plan) {
        in(holder).plan = (AppendPlan) plan;
        in(holder).given.clear();
        return holder;
    }

    /** Adds the next of the plan's {@link AppendPlan#needs}. */
    public static Object give(Object holder, @Nullable Object value) {
        in(holder).given.add(value);
        return holder;
    }

    public static void drain(Object holder, int count) throws Throwable {
        AppendLog log = in(holder);
        log.expected[0] = count;
        Objects.requireNonNull(log.plan).replay(log, count);
    }
}
