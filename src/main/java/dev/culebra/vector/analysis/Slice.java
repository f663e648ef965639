package dev.culebra.vector.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A part of an iteration that a trip computes before all else, because a recurrence needs it to give the other lanes
 * their values. It runs ahead of the iteration's tests and whatever its branches do, so it may hold only arithmetic,
 * merges, and loads that can be kept in bounds.
 */
public final class Slice {
    private static final int MAX_VALUES = 300;

    public final Set<Value> values = new LinkedHashSet<>();

    /** This holds the values from the iteration before that the slice reads. */
    public final Set<Value> carriedInputs = new LinkedHashSet<>();

    private final LoopBody body;
    private final ShapeAnalysis shapes;
    private final HoistedTests tests;
    private final Set<Value> carried;
    private final Set<Block> walked = new HashSet<>();

    /** {@code carried} has all the values that come from the iteration before, apart from induction variables. */
    public Slice(LoopBody body, ShapeAnalysis shapes, HoistedTests tests, Set<Value> carried) {
        this.body = body;
        this.shapes = shapes;
        this.tests = tests;
        this.carried = carried;
    }

    /** Adds a value with all that it needs, and tells whether that can run ahead. */
    public boolean add(Value value) {
        if (carried.contains(value)) carriedInputs.add(value);
        if (carried.contains(value)
                || body.isVariable(value)
                || shapes.of(value).isClosed()) return true;
        if (!values.add(value)) return true;
        if (values.size() > MAX_VALUES || value.block.loop() != body.loop || value.block.isCold()) return false;
        boolean mayRun = switch (value.op) {
            case PARAM -> shapes.of(value).stride() == 0 && addConditions(value);
            case LOAD -> mayLoad(value);
            default -> value.op.isLanewise();
        };
        for (Value operand : body.operands(value)) mayRun = mayRun && add(operand);
        return mayRun;
    }

    /** Adds what decides among the operands of a select, or among the arguments for a parameter. */
    public boolean addConditions(Value merge) {
        if (merge.op == Op.SELECT) return add(merge.args[0]);
        if (merge.block.loop() != body.loop) return false;
        List<Block> ways = body.waysInto(merge.block);
        Block top = body.partingOf(merge.block);
        List<Block> work = new ArrayList<>();
        for (Block way : ways) if (merge.argumentFrom(way) != merge.argumentFrom(ways.getLast())) work.add(way);
        Set<Block> seen = new HashSet<>(List.of(top));
        while (!work.isEmpty()) {
            Block block = work.removeLast();
            if (!seen.add(block)) continue;
            for (Block from : block.predecessors()) {
                if (from.loop() != body.loop) return false;
                if (body.forks(from) && walked.add(from) && !add(from.terminator().args[0])) return false;
                work.add(from);
            }
        }
        return true;
    }

    private boolean mayLoad(Value load) {
        if (body.privateArrays.holds(load) || !shapes.of(load.memory()).isInvariant()) return false;
        return AccessForms.isArrayLoad(load) || AccessForms.staysInTable(load) || tests.isReachedByAll(load);
    }
}
