package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What the lanes that ran some blocks take away with them. Each entry says for which of those lanes it holds, and
 * carries values. Its key is one of:
 *
 * <ul>
 *   <li>a {@link Block} that the lanes go to next, with its arguments; each lane goes to exactly one;
 *   <li>a {@link Cell} that they store to, with what they store;
 *   <li>a {@link Site} where they update a recurrence;
 *   <li>a {@link Value} that is needed after the inner loop that computed it.
 * </ul>
 */
final class Outcome {
    /** Outside the lanes {@code when}, the values hold anything. */
    record Entry(Lanes when, List<Lanes> values) {}

    /** A block that is set aside, and the outcome of the way that led to it. */
    record Path(Block end, Outcome outcome) {}

    private final Strips strips;
    final Map<Object, Entry> entries = new LinkedHashMap<>();

    Outcome(Strips strips) {
        this.strips = strips;
    }

    Outcome copy() {
        Outcome copy = new Outcome(strips);
        copy.entries.putAll(entries);
        return copy;
    }

    Entry get(Object key) {
        return Objects.requireNonNull(entries.get(key));
    }

    Entry remove(Object key) {
        return Objects.requireNonNull(entries.remove(key));
    }

    /** Adds what some lanes did later, which overrides what they did before. */
    void add(Object key, Lanes when, List<Lanes> values) {
        Entry old = entries.get(key);
        if (old == null) {
            entries.put(key, new Entry(when, values));
            return;
        }
        entries.put(key, new Entry(strips.or(old.when, when), select(when, values, old.values)));
    }

    /** Adds the outcome of blocks that the lanes {@code among} ran next. */
    void add(Outcome later, Lanes among) {
        for (Map.Entry<Object, Entry> each : later.entries.entrySet()) {
            Entry entry = each.getValue();
            add(each.getKey(), strips.and(among, entry.when), entry.values);
        }
    }

    private List<Lanes> select(Lanes condition, List<Lanes> whenTrue, List<Lanes> whenFalse) {
        List<Lanes> chosen = new ArrayList<>(whenTrue.size());
        for (int k = 0; k < whenTrue.size(); k++)
            chosen.add(strips.select(condition, whenTrue.get(k), whenFalse.get(k)));
        return chosen;
    }

    /** The blocks that lanes go to. */
    List<Block> targets() {
        List<Block> targets = new ArrayList<>(2);
        for (Object key : entries.keySet()) if (key instanceof Block block) targets.add(block);
        return targets;
    }

    /** Lanes must go somewhere: if one target is left, all go there. This is how a mask ends at a join. */
    void reconverge() {
        List<Block> targets = targets();
        if (targets.size() == 1) entries.put(targets.get(0), new Entry(strips.yes, get(targets.get(0)).values));
    }

    /** Joins paths of real control flow in a new open block, where this becomes the outcome of whichever ran. */
    void becomeJoinOf(List<Path> paths) {
        Map<Object, List<Lanes>> forms = new LinkedHashMap<>();
        for (Path path : paths) {
            for (Object key : path.outcome.entries.keySet()) {
                List<Lanes> row = row(path.outcome.get(key));
                List<Lanes> form = forms.putIfAbsent(key, row);
                for (int k = 0; form != null && k < form.size(); k++) form.set(k, commonForm(form.get(k), row.get(k)));
            }
        }
        Builder b = strips.b;
        Block join = b.block();
        List<Lanes> passed = new ArrayList<>();
        for (Path path : paths) {
            b.resume(path.end);
            passed.clear();
            for (Map.Entry<Object, List<Lanes>> each : forms.entrySet()) {
                Entry entry = path.outcome.entries.get(each.getKey());
                List<Lanes> form = each.getValue();
                for (int k = 0; k < form.size(); k++) {
                    Lanes own = entry != null ? row(entry).get(k) : k == 0 ? strips.no : filler(form.get(k));
                    passed.add(form.get(k).isVector() ? strips.spread(own) : own);
                }
            }
            b.jump(join, Strips.flatten(passed));
        }
        List<Lanes> merged = Strips.regroup(passed, b.enter(join));
        entries.clear();
        int next = 0;
        for (Map.Entry<Object, List<Lanes>> each : forms.entrySet()) {
            int end = next + each.getValue().size();
            entries.put(each.getKey(), new Entry(merged.get(next), merged.subList(next + 1, end)));
            next = end;
        }
    }

    private static List<Lanes> row(Entry entry) {
        List<Lanes> row = new ArrayList<>(entry.values);
        row.addFirst(entry.when);
        return row;
    }

    private Lanes commonForm(Lanes x, Lanes y) {
        if (x.isVector() || y.isVector()) return x.isVector() ? x : y;
        return x.stride == y.stride ? x : strips.spread(strips.constant(x.kind(), 0));
    }

    /** What a path passes for a value that it lacks: anything will do, and the value itself needs no parameter. */
    private Lanes filler(Lanes form) {
        Value[] parts = form.parts.clone();
        for (int s = 0; s < parts.length; s++) {
            if (!parts[s].block.dominates(strips.b.current())) parts[s] = strips.b.constant(parts[s].type, 0);
        }
        return form.with(parts);
    }
}
