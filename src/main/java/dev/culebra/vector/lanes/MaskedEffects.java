package dev.culebra.vector.lanes;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.StoreGroup;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the lanes that ran some blocks take away with them. Each entry says for which of those lanes it holds, and
 * carries values. Its key is one of:
 *
 * <ul>
 *   <li>a {@link Block} that the lanes go to next, with its arguments; each lane goes to exactly one;
 *   <li>a {@link StoreGroup} that they store to, with what they store;
 *   <li>a {@link UpdatePoint} where they update a recurrence;
 *   <li>a {@link Value} that is needed after the inner loop that computed it.
 * </ul>
 */
public final class MaskedEffects {
    /** Outside the lanes {@code when}, the values hold anything. */
    public record Effect(Lanes when, List<Lanes> values) {}

    /** A block that is set aside, and the outcome of the way that led to it. */
    public record PendingPath(Block end, MaskedEffects outcome) {}

    private final StripBuilder strips;
    public final Map<Object, Effect> entries = new LinkedHashMap<>();

    public MaskedEffects(StripBuilder strips) {
        this.strips = strips;
    }

    public MaskedEffects copy() {
        MaskedEffects copy = new MaskedEffects(strips);
        copy.entries.putAll(entries);
        return copy;
    }

    public Effect get(Object key) {
        return Objects.requireNonNull(entries.get(key));
    }

    /** Gives the entry of the group whose first store this is, or null if no lane got to it. */
    public @Nullable Effect storeTo(Value store) {
        for (Map.Entry<Object, Effect> each : entries.entrySet()) {
            if (each.getKey() instanceof StoreGroup group && group.store == store) return each.getValue();
        }
        return null;
    }

    public Effect remove(Object key) {
        return Objects.requireNonNull(entries.remove(key));
    }

    /** Adds what some lanes did later, which overrides what they did before. */
    public void add(Object key, Lanes when, List<Lanes> values) {
        Effect old = entries.get(key);
        if (old == null) {
            entries.put(key, new Effect(when, values));
            return;
        }
        entries.put(key, new Effect(strips.or(old.when, when), select(when, values, old.values)));
    }

    /** Adds the outcome of blocks that the lanes {@code among} ran next. */
    public void add(MaskedEffects later, Lanes among) {
        for (Map.Entry<Object, Effect> each : later.entries.entrySet()) {
            Effect entry = each.getValue();
            add(each.getKey(), strips.and(among, entry.when), entry.values);
        }
    }

    private List<Lanes> select(Lanes condition, List<Lanes> whenTrue, List<Lanes> whenFalse) {
        List<Lanes> chosen = new ArrayList<>(whenTrue.size());
        for (int k = 0; k < whenTrue.size(); k++)
            chosen.add(strips.select(condition, whenTrue.get(k), whenFalse.get(k)));
        return chosen;
    }

    /** Gives the blocks that lanes go to. */
    public List<Block> targets() {
        List<Block> targets = new ArrayList<>(2);
        for (Object key : entries.keySet()) if (key instanceof Block block) targets.add(block);
        return targets;
    }

    /** Drops the mask of the one target that is left, if there is just one, since all lanes must go somewhere. */
    public void reconverge() {
        List<Block> targets = targets();
        if (targets.size() == 1) entries.put(targets.get(0), new Effect(strips.yes, get(targets.get(0)).values));
    }

    /** Joins paths of real control flow in a new open block, where this becomes the outcome of whichever ran. */
    public void becomeJoinOf(List<PendingPath> paths) {
        Map<Object, List<Lanes>> forms = new LinkedHashMap<>();
        for (PendingPath path : paths) {
            for (Object key : path.outcome.entries.keySet()) {
                List<Lanes> row = row(path.outcome.get(key));
                List<Lanes> form = forms.putIfAbsent(key, row);
                for (int k = 0; form != null && k < form.size(); k++) form.set(k, commonForm(form.get(k), row.get(k)));
            }
        }
        Builder b = strips.b;
        Block join = b.block();
        List<Lanes> passed = new ArrayList<>();
        for (PendingPath path : paths) {
            b.resume(path.end);
            passed.clear();
            for (Map.Entry<Object, List<Lanes>> each : forms.entrySet()) {
                Effect entry = path.outcome.entries.get(each.getKey());
                List<Lanes> form = each.getValue();
                for (int k = 0; k < form.size(); k++) {
                    Lanes own = entry != null ? row(entry).get(k) : k == 0 ? strips.no : filler(form.get(k));
                    passed.add(form.get(k).isVector() ? strips.spread(own) : own);
                }
            }
            b.jump(join, StripBuilder.flatten(passed));
        }
        List<Lanes> merged = StripBuilder.regroup(passed, b.enter(join));
        entries.clear();
        int next = 0;
        for (Map.Entry<Object, List<Lanes>> each : forms.entrySet()) {
            int end = next + each.getValue().size();
            entries.put(each.getKey(), new Effect(merged.get(next), merged.subList(next + 1, end)));
            next = end;
        }
    }

    private static List<Lanes> row(Effect entry) {
        List<Lanes> row = new ArrayList<>(entry.values);
        row.addFirst(entry.when);
        return row;
    }

    private Lanes commonForm(Lanes x, Lanes y) {
        if (x.isVector() || y.isVector()) return x.isVector() ? x : y;
        return x.stride == y.stride ? x : strips.spread(strips.constant(x.kind(), 0));
    }

    /**
     * Gives what a path passes for a value that it lacks: anything will do, and the value itself needs no parameter.
     */
    private Lanes filler(Lanes form) {
        Value[] parts = form.parts.clone();
        for (int s = 0; s < parts.length; s++) {
            if (!parts[s].block.dominates(strips.b.current())) parts[s] = strips.b.constant(parts[s].type, 0);
        }
        return form.with(parts);
    }
}
