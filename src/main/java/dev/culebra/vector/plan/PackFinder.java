package dev.culebra.vector.plan;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Block;
import dev.culebra.ir.Element;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds like statements on neighbouring elements, as in a loop that was unrolled by hand or one over records of x, y and
 * z. Taken apart, each would shuffle its elements out of memory and back. But interleaving commutes with lane-wise
 * arithmetic, so it moves from the stores towards the loads, where the two shuffles cancel:
 *
 * <pre>
 * b[2i] = a[2i] * s;  b[2i + 1] = a[2i + 1] * t    ==&gt;    b[...] = a[...] * (s, t, s, t, ...)
 * </pre>
 */
final class PackFinder {
    private static final int MAX_DEPTH = 24;
    private static final int MAX_PACKS = 400;

    /** Arms with more instructions than this may be worth skipping, so they do not count as a select. */
    private static final int MAX_ARM = 4;

    private final LoopFacts facts;
    private final int lanes;
    private final Map<List<Value>, Pack> known = new HashMap<>();
    private final Set<Value> loads = new LinkedHashSet<>();

    PackFinder(LoopFacts facts, int lanes) {
        this.facts = facts;
        this.lanes = lanes;
        for (Value value : facts.body.values) if (value.op == Op.LOAD && isPlain(value)) loads.add(value);
    }

    /** Tells whether the fast loop may make a load for all lanes, at any time before its stores. */
    private boolean isPlain(Value load) {
        if (!facts.isEmitted(load) || load.block.loop() != facts.body.loop || facts.body.privateArrays.holds(load))
            return false;
        boolean isClosed = facts.shapes.of(load.memory()).isInvariant()
                && facts.shapes.of(load.index()).isClosed();
        boolean isSafe = facts.body.loop.alwaysRuns(load.block) || facts.tests.isSettled(load, true);
        return isClosed && isSafe && facts.dependences.groupReadBy(load) == null;
    }

    /** Lets some variables be a pack as they are. */
    void admit(List<Value> variables) {
        known.put(variables, new Pack(Pack.Source.VARIABLES, variables, List.of(), null, 0));
    }

    /** Gives the cheapest pack of some values, which have one type. */
    Pack of(List<Value> fields) {
        return of(fields, MAX_DEPTH);
    }

    private Pack of(List<Value> fields, int depth) {
        Pack best = known.get(fields);
        if (best != null) return best;
        best = new Pack(Pack.Source.SHUFFLES, fields, List.of(), null, shufflingCost(fields));
        Pack direct = fields.get(0).op == Op.LOAD
                ? fromMemory(fields)
                : depth > 0 && known.size() < MAX_PACKS ? computed(fields, depth) : null;
        if (direct != null && direct.cost <= best.cost) best = direct;
        known.put(fields, best);
        return best;
    }

    private double shufflingCost(List<Value> fields) {
        if (fields.get(0).type.isBool()) return Double.POSITIVE_INFINITY;
        Set<Value> moving = new HashSet<>();
        for (Value field : fields) {
            // The emitter takes a field's vectors at the end of the trip, when those of an arm or a variable are gone.
            boolean isFixed = facts.shapes.of(field).isInvariant();
            boolean isLeft = facts.shapes.of(field).isClosed()
                    || (facts.body.loop.alwaysRuns(field.block)
                            && field.block.loop() == facts.body.loop
                            && !facts.body.isVariable(field));
            // The vectors of a reduction may be in the layout of a pack.
            if (!isLeft || facts.recurrences.reduceThrough(field)) return Double.POSITIVE_INFINITY;
            if (!isFixed) moving.add(field);
        }
        return moving.isEmpty() ? 0 : OpCosts.interleaving(fields.size(), moving.size());
    }

    private @Nullable Pack fromMemory(List<Value> fields) {
        int size = fields.size();
        if (!loads.containsAll(fields)) return null;
        for (Value first : loads) {
            boolean isInOrder = true;
            boolean isWithin = facts.elementStride(first) == size;
            for (int f = 0; f < size && isWithin; f++) {
                int element = elementOf(fields.get(f), first);
                isInOrder &= element == f;
                isWithin = element >= 0 && element < size;
            }
            // Fields can change places only if each record lies within one vector.
            if (!isWithin || (!isInOrder && (lanes % size != 0 || !isLoaded(first, size - 1)))) continue;
            double saved = new HashSet<>(fields).size() * (OpCosts.stridedLoad(size, lanes) - 1);
            return new Pack(
                    Pack.Source.MEMORY, fields, List.of(), first, (isInOrder ? 0 : size * OpCosts.VECTOR_OP) - saved);
        }
        return null;
    }

    /** Tells whether the loop reads some element of a record, which is then known to exist. */
    private boolean isLoaded(Value first, int element) {
        for (Value load : loads) if (elementOf(load, first) == element) return true;
        return false;
    }

    /** Gives how many elements a load lies after another that moves with it, or a negative number. */
    private static int elementOf(Value load, Value first) {
        Element element = first.access().element();
        if (load.memory() != first.memory() || load.access().element() != element) return -1;
        Long distance = Aliases.distance(first, load);
        boolean isNear = distance != null && distance % element.bytes == 0 && Math.abs(distance) < Short.MAX_VALUE;
        return distance != null && isNear ? (int) (distance / element.bytes) : -1;
    }

    private @Nullable Pack computed(List<Value> fields, int depth) {
        Value model = fields.get(0);
        List<List<Value>> rows = new ArrayList<>();
        boolean alternates = false;
        for (Value field : fields) {
            boolean isOwn = facts.shapes.of(field).varies() && field.block.loop() == facts.body.loop;
            List<Value> operands = isOwn && !facts.body.isVariable(field) ? operandsOf(field) : null;
            if (operands == null || (field.op != model.op && !(isSum(field) && isSum(model)))) return null;
            alternates |= field.op != model.op;
            rows.add(operands);
        }
        if (new HashSet<>(fields).size() == 1) return null;
        List<Pack> operands = new ArrayList<>();
        double cost = alternates ? 2 * fields.size() * OpCosts.VECTOR_OP : 0;
        for (int k = 0; k < rows.get(0).size(); k++) {
            List<Value> column = new ArrayList<>();
            for (List<Value> row : rows) {
                if (row.get(k).type != rows.get(0).get(k).type) return null;
                column.add(row.get(k));
            }
            operands.add(of(column, depth - 1));
            cost += operands.getLast().cost;
        }
        return new Pack(alternates ? Pack.Source.ALTERNATION : Pack.Source.OPERATION, fields, operands, null, cost);
    }

    private static boolean isSum(Value value) {
        return value.op == Op.ADD || value.op == Op.SUB;
    }

    /** Lists the operands of harmless arithmetic, or those of the select that a short if-else comes to; else null. */
    private @Nullable List<Value> operandsOf(Value value) {
        if (value.op != Op.PARAM) return value.op.isLanewise() && value.isSpeculatable() ? List.of(value.args) : null;
        Block fork = value.block.dominator();
        Block[] arms = fork.successors();
        if (fork.terminator().op != Op.BRANCH || value.block.predecessors().size() != 2) return null;
        for (Block arm : arms) {
            if (!value.block.predecessors().contains(arm)
                    || arm.isCold()
                    || arm.body().size() > MAX_ARM) return null;
        }
        return List.of(fork.terminator().args[0], value.argumentFrom(arms[0]), value.argumentFrom(arms[1]));
    }

    /** Gives the first strided load that a value is computed from, or null. */
    @Nullable
    Value loadBehind(Value value) {
        List<Value> work = new ArrayList<>(List.of(value));
        for (int next = 0; next < work.size() && next < MAX_PACKS; next++) {
            Value each = work.get(next);
            if (loads.contains(each) && facts.elementStride(each) > 1) return each;
            List<Value> operands =
                    facts.body.loop.defines(each) && !facts.body.isVariable(each) ? operandsOf(each) : null;
            if (operands != null) work.addAll(operands);
        }
        return null;
    }
}
