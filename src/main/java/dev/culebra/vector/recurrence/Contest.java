package dev.culebra.vector.recurrence;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.ControlDependence;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.IterationWindow;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The test by which a rival replaces the best value so far, its <em>key</em>, as in {@code if (x < min) min = x}. In vector
 * code each lane has a key of its own, which is easier to beat than the best of all. So the test may decide nothing but
 * the assignments, and checks that only a winner makes.
 */
final class Contest {
    private static final int MAX_DEPTH = 4;

    final Value key;
    final Value rival;
    /** This is {@code MIN} or {@code MAX}. */
    final Op best;
    /** This says whether of two equal values the earlier stays. */
    final boolean firstWins;
    /** This is true if the rival wins where a comparison of floats fails, as it does for a NaN. */
    final boolean admitsNaN;
    /**
     * This has the tests for whether there is no winner yet, as in {@code if (at < 0 || x < min)} or {@code Double.isNaN(min)},
     * each with its truth in that case. Vector code runs only while there is one.
     */
    final Map<Value, Boolean> vacancies;

    /** This holds the blocks that run or not by the test's outcome. */
    private final Set<Block> governed = new HashSet<>();

    /** This is the contest for the other extreme of the same values, if one is in the other's {@code else}. */
    @Nullable
    Contest opposite;

    private final LoopBody body;
    private final Value test;
    private final Set<Value> chains;
    /** This holds the blocks that only a winner runs. */
    private final Set<Block> won;

    private Contest(
            LoopBody body,
            Value key,
            Value test,
            Map<Value, Boolean> vacancies,
            boolean truth,
            Set<Value> chains,
            Set<Block> won) {
        this.body = body;
        this.key = key;
        this.test = test;
        this.vacancies = vacancies;
        this.chains = chains;
        this.won = won;
        rival = test.args[test.args[0] == key ? 1 : 0];
        best = (test.args[0] == rival) == truth ? Op.MIN : Op.MAX;
        firstWins = (test.op == Op.LT) == truth;
        admitsNaN = !truth && rival.type.isFloat();
    }

    /**
     * Gives null unless a comparison of key and rival is what leads to the site, and the other readers of the variables that
     * are assigned there only test for a vacancy. {@code chains} has the merges of all those variables.
     */
    static @Nullable Contest of(
            Value key,
            Value rival,
            Set<Value> readers,
            UpdatePoint site,
            Set<Value> chains,
            LoopBody body,
            NeededValues needed) {
        Value test = null;
        for (Value reader : readers) {
            if (reader.op != Op.LT && reader.op != Op.LE) continue;
            for (int k = 0; k < 2; k++)
                if (reader.args[k] == key && areEqual(reader.args[1 - k], rival, body, MAX_DEPTH)) test = reader;
        }
        if (test == null) return null;
        List<Value> users = needed.users(test);
        Block fork = users.get(0).block;
        Map<Value, Boolean> vacancies = new LinkedHashMap<>();
        Set<Block> barred = new HashSet<>();
        for (Value reader : readers) {
            if (reader == test) continue;
            Block arm = armForVacancy(reader, fork, chains, body, needed);
            if (arm == null) return null;
            vacancies.put(reader, arm == arm.dominator().successors()[0]);
            barred.add(arm);
        }
        if (site.condition != null) {
            boolean decides = site.condition == test && chains.containsAll(users);
            return decides ? new Contest(body, key, test, vacancies, site.truth, chains, Set.of()) : null;
        }
        if (users.size() > 1 || users.get(0).op != Op.BRANCH || fork.loop() != body.loop || !body.forks(fork))
            return null;
        for (int way = 0; way < 2; way++) {
            Set<Block> won = onlyThrough(fork.successors()[way], barred, body);
            if (won.contains(site.block)) return new Contest(body, key, test, vacancies, way == 0, chains, won);
        }
        return null;
    }

    /** Compares by structure, since in {@code if (at < 0 || a[i] < min) min = a[i]} no one load serves both uses. */
    private static boolean areEqual(Value x, Value y, LoopBody body, int depth) {
        if (x == y) return true;
        if (depth == 0 || x.op != y.op || x.type != y.type) return false;
        if (x.op == Op.LOAD) {
            for (Value value : body.values) if (value.op == Op.STORE && Aliases.mayShareMemory(value, x)) return false;
            return x.access().sameAs(y.access()) && Aliases.areSamePlace(x, y);
        }
        boolean areEqual = x.op.isLanewise();
        for (int k = 0; k < x.args.length; k++) areEqual = areEqual && areEqual(x.args[k], y.args[k], body, depth - 1);
        return areEqual;
    }

    /** If a reader compares a variable with itself or an invariant, and one way from it skips the contest, this gives that way. */
    private static @Nullable Block armForVacancy(
            Value reader, Block contest, Set<Value> chains, LoopBody body, NeededValues needed) {
        if (!reader.op.isComparison()
                || reader.block.loop() != body.loop
                || needed.users(reader).size() != 1) return null;
        for (Value arg : reader.args)
            if (body.loop.defines(arg) && !(chains.contains(arg) && body.isVariable(arg))) return null;
        Value branch = needed.users(reader).get(0);
        if (branch.op != Op.BRANCH) return null;
        Block[] arms = branch.block.successors();
        for (int way = 0; way < 2; way++) if (arms[way].dominates(contest)) return arms[1 - way];
        return null;
    }

    /** Gives the blocks that an iteration reaches through an arm or not at all, if it never takes the barred ones. */
    private static Set<Block> onlyThrough(Block arm, Set<Block> barred, LoopBody body) {
        Set<Block> only = new HashSet<>(barred);
        only.add(arm);
        for (Block block : body.blocks) if (only.containsAll(block.predecessors())) only.add(block);
        return only;
    }

    /**
     * Tells whether the test decides nothing but its own assignments, or also those of an opposite contest. While the
     * minimum is below the maximum no value wins both, so it does not matter that one hides the other.
     */
    boolean standsAlone(List<Contest> all, ControlDependence control, NeededValues needed) {
        Value branch = needed.users(test).get(0);
        if (branch.op != Op.BRANCH) return true;
        governed.addAll(control.between(branch.block));
        for (Contest other : all) {
            boolean isOpposite = other.rival == rival && other.best != best && !other.admitsNaN && !admitsNaN;
            if (isOpposite && governed.contains(needed.users(other.test).get(0).block)) opposite = other;
        }
        for (Block block : governed) {
            if (block.loop() != body.loop) return false;
            boolean isWon = won.contains(block) || (opposite != null && opposite.won.contains(block));
            if (body.mayLeave(block.terminator()) && !isWon) return false;
            for (Value value : block.body()) {
                if (value.hasEffect()
                        && needed.isNeeded(value)
                        && (value.op != Op.CHECK || !(isWon || checksLeader(value)))) return false;
            }
        }
        Block meeting = control.meetingOf(branch.block);
        for (Value param : meeting.params()) {
            boolean isAssigned = chains.contains(param) || (opposite != null && opposite.chains.contains(param));
            boolean isInduction = meeting == body.header && InductionVariable.of(param) != null;
            if (needed.isNeeded(param) && !isAssigned && !isInduction && differs(param)) return false;
        }
        return true;
    }

    /** Tells whether a check is of the index at which the opposite key is read. That contest makes it in every trip. */
    private boolean checksLeader(Value check) {
        Value test = check.args[0];
        return opposite != null
                && opposite.key.op == Op.LOAD
                && test.op == Op.BELOW
                && test.args[0] == opposite.key.index();
    }

    private boolean differs(Value param) {
        Set<Value> arguments = new HashSet<>();
        for (Block from : param.block.predecessors())
            if (governed.contains(from)) arguments.add(param.argumentFrom(from));
        return arguments.size() > 1;
    }

    /** Tells whether lanes may run a block in an iteration where Java does not. */
    boolean overruns(Block block) {
        return governed.contains(block) || (!vacancies.isEmpty() && !body.loop.alwaysRuns(block));
    }

    /** Tells whether vector code needs a key that a real value has replaced, rather than one that stands for none. */
    boolean needsRealKey() {
        return admitsNaN || !vacancies.isEmpty() || opposite != null;
    }

    /** Keeps vector code from running unless the keys are as it needs them. */
    void narrow(IterationWindow window, Map<Value, Value> initial, ClosedForms invariants, Builder b) {
        for (Map.Entry<Value, Boolean> vacancy : vacancies.entrySet()) {
            Value[] args = vacancy.getKey().args.clone();
            for (int k = 0; k < args.length; k++)
                args[k] = body.loop.defines(args[k])
                        ? Objects.requireNonNull(initial.get(args[k]))
                        : invariants.get(args[k]);
            Value holds = b.op(vacancy.getKey().op, args);
            window.require(vacancy.getValue() ? b.op(Op.NOT, holds) : holds);
        }
        if (!admitsNaN && opposite == null) return;
        Value own = initialKey(initial, invariants, b);
        window.require(b.op(Op.EQ, own, own));
        if (opposite == null) return;
        Value other = opposite.initialKey(initial, invariants, b);
        Op order = firstWins || opposite.firstWins ? Op.LE : Op.LT;
        window.require(best == Op.MIN ? b.op(order, own, other) : b.op(order, other, own));
    }

    private Value initialKey(Map<Value, Value> initial, ClosedForms invariants, Builder b) {
        if (key.op != Op.LOAD) return Objects.requireNonNull(initial.get(key));
        return Carried.loadIfPresent(
                b, key, invariants.get(key.memory()), Objects.requireNonNull(initial.get(key.index())));
    }

    /** Gives the lanes whose variables, as a trip leaves them, would look vacant to the next iteration. */
    Lanes vacated(VectorIteration trip) {
        StripBuilder strips = trip.strips;
        Lanes vacated = strips.no;
        for (Map.Entry<Value, Boolean> vacancy : vacancies.entrySet()) {
            Value[] args = vacancy.getKey().args;
            // A key that has won a comparison is no NaN.
            if (args[0] == key && args[1] == key && !admitsNaN) continue;
            Lanes holds = strips.compare(vacancy.getKey().op, trip.values.get(args[0]), trip.values.get(args[1]));
            vacated = strips.or(vacated, vacancy.getValue() ? holds : strips.not(holds));
        }
        return vacated;
    }
}
