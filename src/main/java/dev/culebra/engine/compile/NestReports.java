package dev.culebra.engine.compile;

import dev.culebra.ir.Loop;
import dev.culebra.ir.Position;
import dev.culebra.opt.nest.NestOptimizer;
import dev.culebra.opt.nest.schedule.Change;
import dev.culebra.opt.nest.schedule.Technique;
import dev.culebra.vector.LoopReport;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;

/** Gives each loop of a restructured nest one report, where the vectoriser has made one for each of its copies. */
final class NestReports {
    private NestReports() {}

    static void merge(NestOptimizer nests, List<LoopReport> reports) {
        IdentityHashMap<Position, List<LoopReport>> copies = new IdentityHashMap<>();
        for (Loop loop : nests.copied) copies.put(loop.header.position(), new ArrayList<>());
        List<LoopReport> merged = new ArrayList<>();
        for (LoopReport report : reports) {
            List<LoopReport> own = copies.get(report.position());
            if (own == null) merged.add(report);
            else own.add(report);
        }
        for (Loop loop : nests.copied) {
            List<LoopReport> own = Objects.requireNonNull(copies.put(loop.header.position(), List.of()));
            if (!own.isEmpty()) merged.add(describe(loop, own, nests.changes));
        }
        reports.clear();
        reports.addAll(merged);
    }

    /** The last of the copies is the original, which seldom runs. */
    private static LoopReport describe(Loop loop, List<LoopReport> copies, List<Change> changes) {
        Position position = loop.header.position();
        LoopReport best = copies.getFirst();
        for (LoopReport copy : copies.subList(0, copies.size() - 1)) if (copy.lanes() > best.lanes()) best = copy;
        if (best.lanes() == 1 && copies.getLast().isMissed()) best = copies.getLast();
        int lanes = best.lanes();
        boolean isInLanes = false;
        List<String> phrases = new ArrayList<>();
        for (Change change : changes) {
            if (change.position() != position) continue;
            lanes = Math.max(lanes, change.lanes());
            isInLanes |= change.lanes() > 1
                    || change.technique() == Technique.INSIDE_LANES
                    || change.technique() == Technique.TILE;
            String phrase = change.technique() == Technique.LANES
                    ? "runs in " + change.lanes() + " lanes"
                    : change.technique().phrase;
            if (!phrases.contains(phrase)) phrases.add(phrase);
        }
        boolean isMissed = best.isMissed() && loop.children().isEmpty() && !isInLanes;
        if ((isMissed || best.lanes() > 1) && !isInLanes) phrases.add(best.note());
        if (phrases.isEmpty()) phrases.add("runs in order, in a nest that was restructured");
        return new LoopReport(position, lanes, isMissed, String.join(", and ", phrases));
    }
}
