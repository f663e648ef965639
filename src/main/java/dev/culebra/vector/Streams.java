package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Byte offsets that a light fast loop carries for the arrays that it runs through. An address made of a base and such a
 * counter measured 5% faster on Zen 5 than one computed from the iteration's number.
 */
final class Streams {
    /** Each takes a register. */
    private static final int MAX_STREAMS = 4;

    /** For each offset, an access that defines it. */
    private final List<Value> leaders = new ArrayList<>();

    private final Plan plan;
    private List<Lanes> offsets = List.of();

    Streams(Plan plan, boolean isFast) {
        this.plan = plan;
        if (!isFast || !plan.costs.isLight()) return;
        for (Value value : plan.body.values) {
            if (isStream(value) && numberOf(value) < 0 && leaders.size() < MAX_STREAMS) leaders.add(value);
        }
    }

    /** It is in bounds in every iteration of the fast loop, so its index does not wrap. */
    private boolean isStream(Value access) {
        if (!access.isAccess()
                || !plan.demand.isNeeded(access)
                || !plan.shapes.of(access.index()).isClosed()) return false;
        return plan.isAdjacent(access)
                && (plan.body.loop.alwaysRuns(access.block) || plan.bounds.isSettled(access, true));
    }

    private int numberOf(Value access) {
        for (int k = 0; k < leaders.size(); k++) if (Addresses.distance(access, leaders.get(k)) != null) return k;
        return -1;
    }

    List<Lanes> start(Builder b, Copier outer, Value iteration) {
        List<Lanes> initial = new ArrayList<>();
        if (leaders.isEmpty()) return initial;
        ClosedForms first = new ClosedForms(plan.body, plan.shapes, outer, b, iteration);
        for (Value leader : leaders) {
            Value index = b.convert(Op.CONVERT, Kind.I64, first.get(leader.index()));
            initial.add(Lanes.uniform(b.op(Op.MUL, index, leader.access().scale())));
        }
        return initial;
    }

    void enter(List<Lanes> carried) {
        offsets = carried;
    }

    List<Lanes> advance(Strips strips) {
        List<Lanes> next = new ArrayList<>();
        for (int k = 0; k < leaders.size(); k++) {
            long step = plan.footprint.byteStride(leaders.get(k)) * strips.iterations();
            next.add(Lanes.uniform(strips.b.op(Op.ADD, offsets.get(k).first(), step)));
        }
        return next;
    }

    /** Where the first lane of an access is. */
    record Place(Access access, Value index) {}

    /** By a stream's offset if there is one, and else by {@code index}. */
    Place placeOf(Value access, Value index) {
        int number = isStream(access) ? numberOf(access) : -1;
        Value leader = number < 0 ? access : leaders.get(number);
        long distance = Objects.requireNonNull(Addresses.distance(access, leader));
        if (number < 0 || distance != (short) distance) return new Place(access.access(), index);
        Access own = access.access();
        int displacement = leader.access().displacement() + (int) distance;
        return new Place(
                new Access(own.element(), own.region(), 1, displacement),
                offsets.get(number).first());
    }
}
