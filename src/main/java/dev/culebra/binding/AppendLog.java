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
 * of some columns, and Java makes the calls when those are full, and when native code leaves.
 */
public final class AppendLog implements CallOut {
    /** A log has at most so many columns, and a multiple of this many entries, so one int can hold both numbers. */
    public static final int MAX_COLUMNS = 64;

    /** The column that tells which call an entry is for, if there are several. */
    public static final int TAGS = 0;

    /** A column's number tells its type, by these in turn. */
    public static final List<Kind> KINDS = List.of(Kind.I32, Kind.I64, Kind.F32, Kind.F64);

    /** A longer log would leave the cache, and save nothing that counts. */
    private static final int MAX_CAPACITY = 4096;

    final Object target;
    final List<@Nullable Object> given = new ArrayList<>();
    private final int[] expected;
    private final int capacity;
    private @Nullable Object[] columns = new Object[KINDS.size()];
    private @Nullable AppendPlan plan;
    private int total;

    private AppendLog(int[] expected, Object target) {
        this.expected = expected;
        this.target = target;
        int count = expected[0];
        capacity = Math.min((count + count / 8 + MAX_COLUMNS) & -MAX_COLUMNS, MAX_CAPACITY);
        // A call that appends nothing tells nobody, so the guess fades unless it is renewed.
        expected[0] = count / 2;
    }

    public static Class<?> typeOf(int column) {
        return Primitives.classOf(Type.of(KINDS.get(column % KINDS.size()), 1)).arrayType();
    }

    Object column(int number) {
        return Objects.requireNonNull(columns[number]);
    }

    /**
     * The request is the count of entries in a full log, plus the number of a column. Its complement also has the calls made.
     * The answer is the column for the next entries.
     */
    @Override
    public Object answer(int request) {
        int number = (request < 0 ? ~request : request) % MAX_COLUMNS;
        int count = (request < 0 ? ~request : request) - number;
        if (request < 0) replay(count);
        if (count < MAX_CAPACITY)
            columns[number] = Array.newInstance(typeOf(number).getComponentType(), Math.min(8 * count, MAX_CAPACITY));
        return column(number);
    }

    private void replay(int count) {
        total = Math.min(total + count, MAX_CAPACITY);
        expected[0] = total;
        try {
            Objects.requireNonNull(plan).replay(this, count);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new IllegalStateException(checked);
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

    public static void drain(Object holder, int count) {
        in(holder).replay(count);
    }
}
