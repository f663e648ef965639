package dev.culebra.vector.plan;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.recurrence.Recurrence;
import dev.culebra.vector.recurrence.Reduction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The stores and reductions that the fast loop computes as {@link Pack}s. */
public final class Packs {
    /**
     * Like terms that an iteration folds into one variable, as in {@code sum += a[i] + a[i + 1]}.
     *
     * @param factors the terms, or if they are products that were fused with their sum, the two factors of each
     */
    public record Terms(Reduction reduction, List<Pack> factors) {}

    /**
     * Like variables that each take one field, as in {@code even += a[i]; odd += a[i + 1]}.
     *
     * @param next what the iteration makes of them
     */
    public record Variables(List<Reduction> reductions, Pack next) {}

    /** This has what is stored to each packed record, by the group of its first field. */
    public final Map<StoreGroup, Pack> stored = new HashMap<>();

    public final List<Terms> terms = new ArrayList<>();
    public final List<Variables> variables = new ArrayList<>();

    private final LoopFacts facts;
    /** This holds the stores and values that only packs need, so that they have no vectors of their own. */
    private final Set<Value> covered = new HashSet<>();

    private final Set<Pack> all = new HashSet<>();
    private double shuffling;

    Packs(LoopFacts facts, int lanes) {
        this.facts = facts;
        boolean hasFields = false;
        for (Value value : facts.body.values)
            hasFields |= value.isAccess() && facts.isEmitted(value) && facts.elementStride(value) > 1;
        if (!hasFields || !facts.speculation.guarded.isEmpty()) return;
        PackFinder finder = new PackFinder(facts, lanes);
        for (StoreGroup group : facts.dependences.groups) addRecord(group, finder);
        List<Reduction> single = new ArrayList<>();
        for (Recurrence recurrence : facts.recurrences.all()) {
            if (recurrence instanceof Reduction reduction
                    && !addTerms(reduction, false, finder)
                    && !addTerms(reduction, true, finder)) single.add(reduction);
        }
        while (!single.isEmpty()) addVariables(single, finder);
        for (Value value : facts.body.values.reversed()) {
            if (value.op == Op.STORE || facts.body.isVariable(value) || !covered.contains(value)) continue;
            for (Value user : facts.needed.users(value))
                if (!covered.contains(user) && user.op != Op.BRANCH) covered.remove(value);
        }
    }

    public boolean isEmpty() {
        return all.isEmpty();
    }

    /** Tells whether a load or store is only a part of plain ones that packs make. */
    boolean covers(Value access) {
        return covered.contains(access);
    }

    /** Gives the cycles that a strip spends on shuffling fields into packs. */
    double shuffling() {
        return shuffling;
    }

    private void addRecord(StoreGroup group, PackFinder finder) {
        List<StoreGroup> record = facts.dependences.anyRecordAround(group);
        if (record.size() < 2 || record.get(0) != group || facts.elementStride(group.store) < 0) return;
        List<Value> stores = new ArrayList<>();
        List<Value> fields = new ArrayList<>();
        for (Value store : facts.body.values) {
            if (store.op == Op.STORE
                    && !facts.body.privateArrays.holds(store)
                    && record.contains(facts.dependences.groupOf(store))) stores.add(store);
        }
        for (StoreGroup field : record) {
            if (!facts.body.loop.alwaysRuns(field.store.block)) return;
            fields.add(field.store.data());
        }
        Pack pack = finder.of(fields);
        if (stores.size() > record.size() || pack.source == Pack.Source.SHUFFLES || Double.isInfinite(pack.cost))
            return;
        stored.put(group, pack);
        covered.addAll(stores);
        use(pack);
    }

    private boolean addTerms(Reduction reduction, boolean splits, PackFinder finder) {
        List<Value> parts = new ArrayList<>();
        List<List<Value>> found = reduction.terms(splits, facts.needed, parts);
        Value first = found.size() < 2 ? null : finder.loadBehind(found.get(0).get(0));
        if (first == null || facts.elementStride(first) != found.size()) return false;
        TreeMap<Long, List<Value>> byAddress = new TreeMap<>();
        for (List<Value> term : found) {
            Value load = finder.loadBehind(term.get(0));
            if (load != null && term.size() == found.get(0).size()) byAddress.put(Aliases.fixedPart(load), term);
        }
        if (byAddress.size() < found.size()) return false;
        List<Pack> factors = new ArrayList<>();
        double cost = 0;
        for (int k = 0; k < found.get(0).size(); k++) {
            List<Value> column = new ArrayList<>();
            for (List<Value> term : byAddress.values()) column.add(term.get(k));
            factors.add(finder.of(column));
            cost += factors.getLast().cost;
        }
        if (cost >= 0) return false;
        terms.add(new Terms(reduction, factors));
        covered.addAll(parts);
        for (Pack factor : factors) use(factor);
        return true;
    }

    /** Takes the first of some reductions out, with those that it makes a pack with. */
    private void addVariables(List<Reduction> single, PackFinder finder) {
        Reduction model = single.get(0);
        Value first = finder.loadBehind(model.next());
        TreeMap<Long, Reduction> byAddress = new TreeMap<>();
        for (Reduction other : first == null ? List.<Reduction>of() : single) {
            Value load = finder.loadBehind(other.next());
            boolean isAlike = other.variable().type == model.variable().type && other.next().op == model.next().op;
            if (isAlike && load != null && first != null && load.memory() == first.memory())
                byAddress.putIfAbsent(Aliases.fixedPart(load), other);
        }
        single.remove(model);
        if (first == null
                || byAddress.size() != facts.elementStride(first)
                || facts.body.loop.latches().size() > 1) return;
        List<Value> own = new ArrayList<>();
        List<Value> nexts = new ArrayList<>();
        for (Reduction reduction : byAddress.values()) {
            own.add(reduction.variable());
            nexts.add(reduction.next());
        }
        finder.admit(own);
        Pack next = finder.of(nexts);
        if (next.cost >= 0) return;
        variables.add(new Variables(List.copyOf(byAddress.values()), next));
        single.removeAll(byAddress.values());
        covered.addAll(own);
        use(next);
    }

    private void use(Pack pack) {
        if (!all.add(pack)) return;
        if (pack.source == Pack.Source.SHUFFLES) shuffling += pack.cost;
        else covered.addAll(pack.fields);
        for (Pack operand : pack.operands) use(operand);
    }
}
