package dev.culebra.vector.recurrence;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.ControlDependence;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.lanes.IterationWindow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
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
    final Value key;
    final Value rival;
    /** This is {@code MIN} or {@code MAX}. */
    final Op best;
    /** This says whether of two equal values the earlier stays. */
    final boolean firstWins;
    /** This is true if the rival wins where a comparison of floats fails, as it does for a NaN. */
    final boolean admitsNaN;
    /** This lists the tests for whether the key is NaN, as in {@code if (Double.isNaN(min) || x < min)}. */
    final List<Value> nanTests;

    /** This holds the blocks that run or not by the test's outcome. */
    final Set<Block> governed = new HashSet<>();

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
            List<Value> nanTests,
            boolean truth,
            Set<Value> chains,
            Set<Block> won) {
        this.body = body;
        this.key = key;
        this.test = test;
        this.nanTests = nanTests;
        this.chains = chains;
        this.won = won;
        rival = test.args[test.args[0] == key ? 1 : 0];
        best = (test.args[0] == rival) == truth ? Op.MIN : Op.MAX;
        firstWins = (test.op == Op.LT) == truth;
        admitsNaN = !truth && rival.type.isFloat();
    }

    /**
     * Gives null unless a comparison of key and rival is all that reads the key, and is what leads to the site.
     * {@code chains} has the merges of all the variables that are assigned there.
     */
    static @Nullable Contest of(
            Value key,
            Value rival,
            List<Value> readers,
            UpdatePoint site,
            Set<Value> chains,
            LoopBody body,
            NeededValues needed) {
        Value test = null;
        List<Value> nanTests = new ArrayList<>();
        Set<Block> barred = new HashSet<>();
        for (Value reader : readers) {
            if ((reader.op == Op.NE || reader.op == Op.EQ) && reader.args[0] == reader.args[1]) {
                nanTests.add(reader);
                for (Value user : needed.users(reader)) {
                    if (user.op == Op.BRANCH) barred.add(user.block.successors()[reader.op == Op.NE ? 0 : 1]);
                }
            } else if (test == null
                    && (reader.op == Op.LT || reader.op == Op.LE)
                    && Arrays.asList(reader.args).contains(rival)) {
                test = reader;
            } else {
                return null;
            }
        }
        if (test == null) return null;
        List<Value> users = needed.users(test);
        if (site.condition != null) {
            boolean decides = site.condition == test && chains.containsAll(users);
            return decides ? new Contest(body, key, test, nanTests, site.truth, chains, Set.of()) : null;
        }
        Block fork = users.get(0).block;
        if (users.size() > 1 || users.get(0).op != Op.BRANCH || fork.loop() != body.loop || !body.forks(fork))
            return null;
        for (int way = 0; way < 2; way++) {
            Set<Block> won = onlyThrough(fork.successors()[way], barred, body);
            if (won.contains(site.block)) return new Contest(body, key, test, nanTests, way == 0, chains, won);
        }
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
                if (value.hasEffect() && needed.isNeeded(value) && (value.op != Op.CHECK || !isWon)) return false;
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

    private boolean differs(Value param) {
        Set<Value> arguments = new HashSet<>();
        for (Block from : param.block.predecessors())
            if (governed.contains(from)) arguments.add(param.argumentFrom(from));
        return arguments.size() > 1;
    }

    /** Tells whether vector code needs a key that a real value has replaced, rather than one that stands for none. */
    boolean needsRealKey() {
        return admitsNaN || !nanTests.isEmpty() || opposite != null;
    }

    /** Keeps vector code from running unless the keys are as it needs them. */
    void narrow(IterationWindow window, Map<Value, Value> initial, Builder b) {
        if (!needsRealKey()) return;
        Value own = Objects.requireNonNull(initial.get(key));
        window.require(b.op(Op.EQ, own, own));
        if (opposite == null) return;
        Value other = Objects.requireNonNull(initial.get(opposite.key));
        Op order = firstWins || opposite.firstWins ? Op.LE : Op.LT;
        window.require(best == Op.MIN ? b.op(order, own, other) : b.op(order, other, own));
    }
}
