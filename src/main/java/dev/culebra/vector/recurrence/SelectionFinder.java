package dev.culebra.vector.recurrence;

import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.ControlDependence;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.ShapeAnalysis;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Groups {@link Assignment}s by their site, and recognises the groups that keep the values of one winning iteration. */
final class SelectionFinder {
    private final LoopBody body;
    private final ShapeAnalysis shapes;
    private final NeededValues needed;
    private final Map<Contest, Recurrence> contests = new LinkedHashMap<>();

    private SelectionFinder(LoopBody body, ShapeAnalysis shapes, NeededValues needed) {
        this.body = body;
        this.shapes = shapes;
        this.needed = needed;
    }

    /** Leaves out the assignments that are no selection. */
    static List<Recurrence> find(
            List<Assignment> assignments, LoopBody body, ShapeAnalysis shapes, NeededValues needed) {
        return new SelectionFinder(body, shapes, needed).find(new ArrayList<>(assignments));
    }

    private List<Recurrence> find(List<Assignment> assignments) {
        List<Recurrence> found = new ArrayList<>();
        while (!assignments.isEmpty()) {
            UpdatePoint site = assignments.get(0).site();
            List<Assignment> read = new ArrayList<>();
            List<Value> unread = new ArrayList<>();
            Set<Value> chains = new HashSet<>();
            for (Iterator<Assignment> each = assignments.iterator(); each.hasNext(); ) {
                Assignment assignment = each.next();
                if (!assignment.site().sameAs(site)) continue;
                each.remove();
                chains.addAll(assignment.chain());
                if (assignment.readers().isEmpty()) unread.add(assignment.variable());
                else read.add(assignment);
            }
            boolean isContest = addContest(read, unread, chains);
            if (!isContest && !unread.isEmpty()) found.add(new SelectReduction(unread, site, null));
        }
        if (contests.isEmpty()) return found;
        ControlDependence control = new ControlDependence(body);
        List<Contest> all = new ArrayList<>(contests.keySet());
        for (Contest contest : all) if (!contest.standsAlone(all, control, needed)) return found;
        found.addAll(contests.values());
        return found;
    }

    private boolean addContest(List<Assignment> read, List<Value> unread, Set<Value> chains) {
        List<Value> variables = new ArrayList<>(unread);
        Set<Value> readers = new LinkedHashSet<>();
        for (Assignment each : read) {
            variables.addFirst(each.variable());
            readers.addAll(each.readers());
        }
        for (Assignment key : read) {
            Contest contest = Contest.of(key.variable(), key.fresh(), readers, key.site(), chains, body, needed);
            if (contest == null) continue;
            Collections.swap(variables, 0, variables.indexOf(key.variable()));
            contests.put(contest, new SelectReduction(variables, key.site(), contest));
            return true;
        }
        return read.size() == 1 && addIndexedExtreme(read.get(0), variables, chains);
    }

    private boolean addIndexedExtreme(Assignment index, List<Value> variables, Set<Value> chains) {
        Value key = null;
        for (Value reader : index.readers())
            if (AccessForms.isArrayLoad(reader) && reader.index() == index.variable()) key = reader;
        if (key == null
                || !shapes.of(key.memory()).isInvariant()
                || needed.users(key).size() != 1) return false;
        Set<Value> absorbed = new HashSet<>(index.readers());
        for (Value reader : index.readers()) {
            if (reader == key) continue;
            boolean isBoundsCheck =
                    reader.op == Op.BELOW && reader.args[1].op == Op.LENGTH && reader.args[1].args[0] == key.memory();
            for (Value check : needed.users(reader)) isBoundsCheck &= check.op == Op.CHECK;
            if (!isBoundsCheck) return false;
            absorbed.addAll(needed.users(reader));
        }
        Value test = needed.users(key).get(0);
        Value rival = test.args.length == 2 ? test.args[test.args[0] == key ? 1 : 0] : key;
        boolean isAlike = rival.op == Op.LOAD
                && rival.memory() == key.memory()
                && rival.access().sameAs(key.access());
        if (!isAlike || rival.index() != index.fresh()) return false;
        Contest contest = Contest.of(key, rival, Set.of(test), index.site(), chains, body, needed);
        if (contest == null || contest.admitsNaN) return false;
        variables.addFirst(key);
        contests.put(
                contest, new IndexedExtreme(new SelectReduction(variables, index.site(), contest), rival, absorbed));
        return true;
    }
}
