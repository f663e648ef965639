package dev.culebra.binding;

import dev.culebra.staging.StagedSet;
import dev.culebra.staging.StagingArea;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The calls that the entries of an {@link AppendLog} stand for. */
public final class AppendPlan {
    /**
     * One place that appends.
     *
     * @param method takes the target and the argument
     * @param columns by the index of a word in the argument's recipe, the column that holds it
     */
    public record Append(MethodHandle method, Recipe argument, List<Integer> columns) {}

    /** In {@link #needs}, this stands for the call's staging area. */
    public static final int STAGING_AREA = -1;

    private final List<Append> appends;
    private final List<Integer> needs = new ArrayList<>();
    /** Handles are slow to make, and most plans need none. A race only makes them twice. */
    private volatile MethodHandle @Nullable [] handles;

    /** An entry's tag is its place among these. */
    public AppendPlan(List<Append> appends) {
        this.appends = List.copyOf(appends);
        for (Append append : appends) ArgumentHandles.addNeeds(append.argument, needs);
    }

    /** Tells whether a log can make an argument by this recipe. */
    public static boolean canMake(Recipe argument) {
        return ArgumentHandles.canMake(argument);
    }

    /** Gives the ids of the paths whose values the log must be given, in order. */
    public List<Integer> needs() {
        return List.copyOf(needs);
    }

    void replay(AppendLog log, int count) throws Throwable {
        if (log.target instanceof ArrayList<?> list) list.ensureCapacity(list.size() + count);
        if (appends.size() == 1 && appends.getFirst().argument instanceof Recipe.Word word) {
            Object column = log.column(appends.getFirst().columns.getFirst());
            if (appendsAll(log.target, word.type(), column, count)) return;
        }
        if (appends.size() == 1
                && appends.getFirst().argument instanceof Recipe.StagedAt staged
                && log.target instanceof List
                && staged.position() instanceof Recipe.Word) {
            addStaged(
                    log,
                    staged.set(),
                    (int[]) log.column(appends.getFirst().columns.getFirst()),
                    count);
            return;
        }
        MethodHandle[] calls = handles();
        int[] tags = calls.length == 1 ? null : (int[]) log.column(AppendLog.TAGS);
        for (int k = 0; k < count; k++) calls[tags == null ? 0 : tags[k]].invokeExact(log, k);
    }

    private MethodHandle[] handles() throws ReflectiveOperationException {
        MethodHandle[] made = handles;
        if (made != null) return made;
        made = new MethodHandle[appends.size()];
        for (int k = 0; k < made.length; k++) made[k] = ArgumentHandles.callOf(appends.get(k), needs);
        handles = made;
        return made;
    }

    /** Does the commonest appends in plain loops, and tells whether this is one of them. */
    @SuppressWarnings("unchecked")
    private static boolean appendsAll(Object target, Class<?> type, Object column, int count) {
        if (target instanceof StringBuilder text) {
            if (type == char.class) appendChars(text, (int[]) column, count);
            return type == char.class;
        }
        if (type == int.class) addInts((List<Object>) target, (int[]) column, count);
        else if (type == long.class) addLongs((List<Object>) target, (long[]) column, count);
        else if (type == double.class) addDoubles((List<Object>) target, (double[]) column, count);
        else return false;
        return true;
    }

    @SuppressWarnings("unchecked")
    private static void addStaged(AppendLog log, StagedSet set, int[] positions, int count) {
        StagingArea area = (StagingArea) Objects.requireNonNull(log.given.getFirst());
        List<@Nullable Object> list = (List<@Nullable Object>) log.target;
        for (int k = 0; k < count; k++) list.add(area.objectAt(set, positions[k]));
    }

    private static void addInts(List<Object> list, int[] values, int count) {
        for (int k = 0; k < count; k++) list.add(values[k]);
    }

    private static void addLongs(List<Object> list, long[] values, int count) {
        for (int k = 0; k < count; k++) list.add(values[k]);
    }

    private static void addDoubles(List<Object> list, double[] values, int count) {
        for (int k = 0; k < count; k++) list.add(values[k]);
    }

    /** The character that finds the builder full goes by itself, so that the capacity grows as it would have. */
    private static void appendChars(StringBuilder text, int[] values, int count) {
        char[] chars = new char[count];
        for (int k = 0; k < count; k++) chars[k] = (char) values[k];
        for (int done = 0; done < count; ) {
            int room = Math.min(text.capacity() - text.length(), count - done);
            if (room == 0) text.append(chars[done++]);
            else text.append(chars, done, room);
            done += room;
        }
    }
}
