package dev.culebra.vector.recurrence;

import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A variable that keeps its value, except that at one site it takes {@code fresh}. */
record Assignment(Value variable, UpdatePoint site, Value fresh, Set<Value> chain, List<Value> readers) {
    /** Gives null unless the variable is one. Only the variable itself may be read, and no merge that it passes. */
    static @Nullable Assignment of(Value variable, LoopBody body, NeededValues needed) {
        // Back from the header, through every merge that the old value can pass unchanged.
        Set<Value> carriers = new HashSet<>(List.of(variable));
        for (Value value : body.values) {
            boolean merges = value.op == Op.SELECT || (value.op == Op.PARAM && !value.block.isLoopHeader());
            if (merges && needed.isNeeded(value) && !Collections.disjoint(body.choices(value), carriers))
                carriers.add(value);
        }
        UpdatePoint site = null;
        Value fresh = null;
        Value merge = null;
        List<Value> readers = new ArrayList<>();
        for (Value link : body.values) {
            if (!carriers.contains(link)) continue;
            if (link.block.loop() != body.loop) return null;
            List<Value> choices = body.choices(link);
            for (int k = 0; k < choices.size(); k++) {
                if (carriers.contains(choices.get(k))) continue;
                if (site != null) return null;
                site = link.op == Op.SELECT
                        ? new UpdatePoint(link.block, link.args[0], k == 0)
                        : new UpdatePoint(body.waysInto(link.block).get(k), null, true);
                fresh = choices.get(k);
                merge = link;
            }
            for (Value user : needed.users(link)) {
                if (carriers.contains(user) && !(user.op == Op.SELECT && user.args[0] == link)) continue;
                if (link != variable) return null;
                if (!readers.contains(user)) readers.add(user);
            }
        }
        if (site == null || fresh == null || merge == null) return null;
        Assignment assignment = new Assignment(variable, site, fresh, carriers, readers);
        return assignment.isNeverUndone(merge, body) ? assignment : null;
    }

    /** Tells whether a lane that passed the site is sure to bring the fresh value back to the header. */
    private boolean isNeverUndone(Value merge, LoopBody body) {
        Set<Block> afterSite = body.reachedFrom(List.of(site.block));
        for (Value link : chain) {
            // With two merges in a row, the later could choose the earlier's input.
            if (link != variable && link != merge && (link.op == Op.SELECT || !afterSite.contains(link.block)))
                return false;
            if (link.op == Op.SELECT) continue;
            for (Block way : body.waysInto(link.block)) {
                Value choice = link.argumentFrom(way);
                if (choice == variable && afterSite.contains(way)) return false;
            }
        }
        return true;
    }
}
