package dev.culebra.vector.recurrence;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.ShapeAnalysis;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Recognises what a loop does with each variable that is not an induction. It follows the variable's <em>chain</em>:
 * the joins, selects and operations by which its value goes round the loop.
 */
public final class RecurrenceFinder {
    /** A variable that keeps its value, except that at one site it takes {@code fresh}. */
    private record Assignment(Value variable, UpdatePoint site, Value fresh, Set<Value> chain, List<Value> readers) {}

    private final LoopBody body;
    private final ShapeAnalysis shapes;
    private final NeededValues needed;

    private RecurrenceFinder(LoopBody body, ShapeAnalysis shapes, NeededValues needed) {
        this.body = body;
        this.shapes = shapes;
        this.needed = needed;
    }

    public static Recurrences find(LoopBody body, ShapeAnalysis shapes, NeededValues needed) throws Obstacle {
        return new Recurrences(new RecurrenceFinder(body, shapes, needed).find());
    }

    private List<Recurrence> find() throws Obstacle {
        List<Recurrence> found = new ArrayList<>();
        List<Assignment> assignments = new ArrayList<>();
        for (Value variable : body.header.params()) {
            if (!needed.isNeeded(variable) || InductionVariable.of(variable) != null) continue;
            Recurrence recurrence = Reduction.of(new Chain(Carried.variable(variable, body), body, needed));
            if (recurrence == null) recurrence = asPreviousValue(variable);
            Assignment assignment = recurrence == null ? asAssignment(variable) : null;
            if (assignment != null) recurrence = asCompressIndex(assignment);
            if (recurrence != null) found.add(recurrence);
            else if (assignment != null) assignments.add(assignment);
            else throw dependence(variable);
        }
        while (!assignments.isEmpty()) {
            List<Assignment> together = new ArrayList<>();
            for (Assignment other : assignments) {
                if (!other.site.sameAs(assignments.get(0).site)) continue;
                together.add(other.readers.isEmpty() ? together.size() : 0, other);
            }
            assignments.removeAll(together);
            found.add(asSelectReduction(together));
        }
        for (Value value : body.values) {
            MemoryReduction tally = value.op == Op.STORE && !body.privateArrays.holds(value)
                    ? MemoryReduction.of(value, shapes, needed)
                    : null;
            if (tally != null) found.add(tally);
        }
        PartialSums sums = PartialSums.of(body, shapes);
        if (sums != null) found.add(sums);
        return found;
    }

    private Obstacle dependence(Value variable) {
        Value user = needed.users(variable).isEmpty()
                ? variable
                : needed.users(variable).get(0);
        for (Value other : needed.users(variable)) if (other.op != Op.PARAM) user = other;
        return new Obstacle("an iteration needs a value from the one before", user);
    }

    /**
     * Recognises a variable that holds another value's previous one. That value must be computed before the variable is
     * used, so that it cannot depend on it.
     */
    private @Nullable PreviousValue asPreviousValue(Value variable) {
        if (body.loop.latches().size() > 1
                || variable.type.isBool()
                || needed.users(variable).isEmpty()) return null;
        Value source = body.operands(variable).get(0);
        Value origin = source;
        for (int hops = 0; isVariable(origin) && !shapes.of(origin).isClosed(); hops++) {
            if (hops == body.header.params().length) return null;
            origin = body.operands(origin).get(0);
        }
        if (shapes.of(origin).isClosed()) return new PreviousValue(variable, source);
        if (origin.block.loop() != body.loop) return null;
        for (Value user : needed.users(variable)) {
            boolean isLater = user.block == origin.block
                    ? user.op != Op.PARAM && user.id > origin.id
                    : origin.block.dominates(user.block);
            if (!isLater && !isVariable(user)) return null;
        }
        return new PreviousValue(variable, source);
    }

    private boolean isVariable(Value value) {
        return value.op == Op.PARAM && value.block == body.header;
    }

    private @Nullable Assignment asAssignment(Value variable) {
        // Back from the header, through every merge that the old value can pass unchanged.
        Set<Value> carriers = new HashSet<>(List.of(variable));
        for (Value value : body.values) {
            boolean merges = value.op == Op.SELECT || (value.op == Op.PARAM && !value.block.isLoopHeader());
            if (merges && needed.isNeeded(value) && !Collections.disjoint(choices(value), carriers))
                carriers.add(value);
        }
        UpdatePoint site = null;
        Value fresh = null;
        Value merge = null;
        List<Value> readers = new ArrayList<>();
        for (Value link : body.values) {
            if (!carriers.contains(link)) continue;
            if (link.block.loop() != body.loop) return null;
            List<Value> choices = choices(link);
            for (int k = 0; k < choices.size(); k++) {
                if (carriers.contains(choices.get(k))) continue;
                if (site != null) return null;
                site = link.op == Op.SELECT
                        ? new UpdatePoint(link.block, link.args[0], k == 0)
                        : new UpdatePoint(ways(link).get(k), null, true);
                fresh = choices.get(k);
                merge = link;
            }
            for (Value user : needed.users(link)) {
                if (carriers.contains(user) && !(user.op == Op.SELECT && user.args[0] == link)) continue;
                if (link != variable) return null;
                if (!readers.contains(user)) readers.add(user);
            }
        }
        if (site == null || fresh == null || merge == null || !isNeverUndone(variable, merge, site, carriers))
            return null;
        return new Assignment(variable, site, fresh, carriers, readers);
    }

    private List<Value> choices(Value merge) {
        return merge.op == Op.SELECT ? List.of(merge.args[1], merge.args[2]) : body.operands(merge);
    }

    private List<Block> ways(Value param) {
        return param.block == body.header ? body.loop.latches() : param.block.predecessors();
    }

    /** Tells whether a lane that passed the site is sure to bring the fresh value back to the header. */
    private boolean isNeverUndone(Value variable, Value merge, UpdatePoint site, Set<Value> carriers) {
        BitSet afterSite = new BitSet();
        afterSite.set(site.block.id());
        for (Block block : body.blocks) {
            if (block == body.header) continue;
            for (Block from : block.predecessors()) if (afterSite.get(from.id())) afterSite.set(block.id());
        }
        for (Value link : carriers) {
            if (link.op == Op.SELECT && link != merge) return false;
            if (link.op == Op.SELECT) continue;
            List<Value> choices = choices(link);
            for (int k = 0; k < choices.size(); k++) {
                Value choice = choices.get(k);
                boolean isOld = choice == variable
                        || (carriers.contains(choice) && choice != merge && !afterSite.get(choice.block.id()));
                if (isOld && afterSite.get(ways(link).get(k).id())) return false;
            }
        }
        // With two merges in a row, the later could choose the earlier's input.
        for (Value link : carriers) {
            if (link != variable && link != merge && !afterSite.get(link.block.id())) return false;
        }
        return true;
    }

    private @Nullable CompressIndex asCompressIndex(Assignment assignment) {
        Value variable = assignment.variable;
        Value next = assignment.fresh;
        UpdatePoint site = assignment.site;
        boolean counts = next.op == Op.ADD && next.args[0] == variable && next.args[1].isConstant(1);
        if (!counts || variable.type != Type.I32 || site.condition != null) return null;
        if (!assignment.chain.containsAll(needed.users(next))) return null;
        Set<Value> absorbed = new HashSet<>(assignment.chain);
        List<Value> limits = new ArrayList<>();
        for (Value reader : assignment.readers) {
            absorbed.add(reader);
            if (reader.op == Op.BELOW
                    && reader.args[1].op == Op.LENGTH
                    && shapes.of(reader.args[1]).isInvariant()) {
                limits.add(reader.args[1]);
                for (Value check : needed.users(reader)) {
                    if (check.op != Op.CHECK || !runsJustWith(check.block, site.block)) return null;
                    absorbed.add(check);
                }
            } else if (reader != next) {
                boolean appends = reader.op == Op.STORE && reader.memory() != variable && reader.data() != variable;
                if (!appends || body.privateArrays.holds(reader) || AccessForms.elementStride(reader.access(), 1) != 1)
                    return null;
                if (!runsJustWith(reader.block, site.block)) return null;
            }
        }
        return new CompressIndex(variable, site, absorbed, limits);
    }

    /** Tells whether no fork or join lies between an earlier block and a later one. */
    private boolean runsJustWith(Block earlier, Block later) {
        Block block = later;
        while (block != earlier && block.predecessors().size() == 1 && !body.forks(block.dominator()))
            block = block.dominator();
        return block == earlier;
    }

    private Recurrence asSelectReduction(List<Assignment> together) throws Obstacle {
        List<Value> variables = new ArrayList<>();
        Set<Value> chains = new HashSet<>();
        for (Assignment assignment : together) {
            if (!variables.isEmpty() && !assignment.readers.isEmpty()) throw dependence(assignment.variable);
            variables.add(assignment.variable);
            chains.addAll(assignment.chain);
        }
        Assignment key = together.get(0);
        if (key.readers.isEmpty()) return new SelectReduction(variables, key.site, null, false);
        Recurrence found =
                key.readers.size() == 1 ? asContest(variables, key.site, key.readers.get(0), key.fresh, chains) : null;
        if (found == null) found = asIndexedExtreme(key, variables, chains);
        if (found == null) throw dependence(key.variable);
        return found;
    }

    /** Recognises a selection by {@code test}, if that compares the first variable with the rival that replaces it. */
    private @Nullable SelectReduction asContest(
            List<Value> variables, UpdatePoint site, Value test, Value rival, Set<Value> chains) {
        if ((test.op != Op.LT && test.op != Op.LE) || !Arrays.asList(test.args).contains(rival)) return null;
        Boolean truth = truthAt(site, test, chains);
        // A comparison that fails lets a NaN in, and then the order of the iterations matters.
        if (truth == null || (!truth && rival.type.isFloat())) return null;
        return new SelectReduction(
                variables, site, (test.args[0] == rival) == truth ? Op.MIN : Op.MAX, (test.op == Op.LT) == truth);
    }

    private @Nullable IndexedExtreme asIndexedExtreme(Assignment index, List<Value> variables, Set<Value> chains) {
        Value key = null;
        for (Value reader : index.readers)
            if (AccessForms.isArrayLoad(reader) && reader.index() == index.variable) key = reader;
        if (key == null
                || !shapes.of(key.memory()).isInvariant()
                || needed.users(key).size() != 1) return null;
        Set<Value> absorbed = new HashSet<>(index.readers);
        for (Value reader : index.readers) {
            if (reader == key) continue;
            boolean isBoundsCheck =
                    reader.op == Op.BELOW && reader.args[1].op == Op.LENGTH && reader.args[1].args[0] == key.memory();
            for (Value check : needed.users(reader)) isBoundsCheck &= check.op == Op.CHECK;
            if (!isBoundsCheck) return null;
            absorbed.addAll(needed.users(reader));
        }
        Value test = needed.users(key).get(0);
        Value rival = test.args.length == 2 ? test.args[test.args[0] == key ? 1 : 0] : key;
        boolean isAlike = rival.op == Op.LOAD
                && rival.memory() == key.memory()
                && rival.access().sameAs(key.access());
        if (!isAlike || rival.index() != index.fresh) return null;
        List<Value> withKey = new ArrayList<>(variables);
        withKey.addFirst(key);
        SelectReduction contest = asContest(withKey, index.site, test, rival, chains);
        return contest == null ? null : new IndexedExtreme(contest, rival, absorbed);
    }

    /**
     * Gives the truth of the test that leads to the site; null unless the test decides that, and nothing but the
     * chains.
     */
    private @Nullable Boolean truthAt(UpdatePoint site, Value test, Set<Value> chains) {
        List<Value> users = needed.users(test);
        if (site.condition != null) return site.condition == test && chains.containsAll(users) ? site.truth : null;
        Block arm = site.block;
        Value branch = arm.dominator().terminator();
        if (arm.predecessors().size() != 1 || branch.op != Op.BRANCH || !users.equals(List.of(branch))) return null;
        Block[] arms = branch.block.successors();
        Block join = arm.successors()[0];
        for (Block each : arms) {
            if (each.terminator().op != Op.JUMP || each.successors()[0] != join) return null;
            for (Value value : each.body()) if (value.hasEffect() && value.op != Op.CHECK) return null;
        }
        for (Value value : arms[arms[0] == arm ? 1 : 0].body()) if (value.hasEffect()) return null;
        for (Value param : join.params()) {
            boolean differs = param.argumentFrom(arms[0]) != param.argumentFrom(arms[1]);
            boolean isInduction = join == body.header && InductionVariable.of(param) != null;
            if (needed.isNeeded(param) && differs && !isInduction && !chains.contains(param)) return null;
        }
        return arms[0] == arm;
    }
}
