package dev.culebra.vector;

import dev.culebra.ir.Loop;
import dev.culebra.ir.Position;
import dev.culebra.vector.fission.Fission;
import dev.culebra.vector.plan.LoopChooser;
import dev.culebra.vector.plan.VectorPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Says what became of each loop of a function, and why. */
final class LoopReporter {
    private LoopReporter() {}

    /** Describes every loop. {@code mostly} has the lanes of the loops that were pruned, and {@code partly} of those that were split. */
    static List<LoopReport> of(LoopChooser choices, Map<Loop, Integer> mostly, Map<Loop, Integer> partly) {
        Set<Loop> around = Fission.aroundAny(partly.keySet());
        around.addAll(Fission.aroundAny(mostly.keySet()));
        List<LoopReport> reports = new ArrayList<>();
        Loop lastVectorised = null;
        for (Loop loop : choices.function.loops()) {
            Position position = loop.header.position();
            VectorPlan plan = choices.planFor(loop);
            Integer lanes = partly.get(loop);
            Integer usualLanes = mostly.get(loop);
            if (plan != null || lanes != null || usualLanes != null) lastVectorised = loop;
            if (usualLanes != null) {
                String note =
                        "runs in " + usualLanes + " lanes, and in order around an iteration that takes a rare path";
                reports.add(new LoopReport(position, usualLanes, false, note));
            } else if (plan != null) {
                String note = "runs in " + plan.mostLanes() + " lanes";
                if (plan.facts.recurrences.orderedSum() != null) note += ", but adds up a floating-point sum in order";
                if (plan.facts.recurrences.takeStepsInOrder()) note += ", but takes the steps of a recurrence in order";
                if (!plan.facts.dependences.hazards.isEmpty()) note += ", or scalar in a call where its arrays overlap";
                reports.add(new LoopReport(position, plan.mostLanes(), false, note));
            } else if (lanes != null) {
                String note =
                        "runs partly in " + lanes + " lanes, and the rest in order because " + choices.missed.get(loop);
                reports.add(new LoopReport(position, lanes, false, note));
            } else if (lastVectorised != null && lastVectorised.contains(loop.header)) {
                String note = "runs as part of the vectorised loop around it";
                if (mostly.containsKey(lastVectorised)) note += ", unless it is on a rare path";
                if (partly.containsKey(lastVectorised)) {
                    note = "runs in one part of the split loop around it";
                    String reason = choices.missed.get(loop);
                    if (reason != null) note += ", and not in lanes of its own because " + reason;
                }
                reports.add(new LoopReport(position, 1, false, note));
            } else if (choices.missed.containsKey(loop) && !around.contains(loop)) {
                reports.add(new LoopReport(position, 1, true, "stays scalar because " + choices.missed.get(loop)));
            } else if (isInColdLoop(loop)) {
                reports.add(new LoopReport(position, 1, true, "stays scalar because it is on a path that seldom runs"));
            } else {
                reports.add(new LoopReport(position, 1, false, "runs in order around a vectorised loop"));
            }
        }
        return reports;
    }

    private static boolean isInColdLoop(Loop loop) {
        for (Loop around = loop; around != null; around = around.parent()) if (around.header.isCold()) return true;
        return false;
    }
}
