package dev.culebra.vector.emit;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.List;

/**
 * Keeps a load that runs ahead of Java (see {@link Speculation}) in a page that Java reads too.
 *
 * <p>The first lane of a trip does just what Java does, so a page that it reads is safe, and stays so. The guard remembers
 * the indices of the last run of such pages. When another lane wants an index outside them, the trip is cut short before that
 * lane, which then comes first in the next trip. This is what a first-faulting load does in Arm's SVE.
 */
final class PageGuard {
    private static final Access LOWEST = Access.indexed(Element.I64, Region.PRIVATE);
    private static final Access COUNT = LOWEST.plus(Long.BYTES);

    /** This word holds how many indices the lowest lane of a fast trip may have, so that one comparison tests all lanes. */
    private static final Access STARTS = COUNT.plus(Long.BYTES);

    /** A run of pages grows to this many indices at most. */
    private static final int MAX_COUNT = 1 << 19;

    /** A distance beyond this is outside the run for every lane, and still fits an int. */
    private static final int FAR = 2 * MAX_COUNT;

    private final Builder b;
    private final Access access;

    /** In a trip of the fast loop, the last lane's index is this many strides from the first's. */
    private final int fastSteps;

    /** This is the address of three words on the stack: the lowest safe index, how many there are, and {@link #STARTS}. */
    private final Value state;

    /** Emits the start, at which no page is known. */
    PageGuard(Builder b, Value load, int fastIterations) {
        this.b = b;
        access = load.access();
        fastSteps = fastIterations - 1;
        state = b.emit(Op.LOCAL, Type.I64, 3L * Long.BYTES, null);
        for (Access word : List.of(LOWEST, COUNT, STARTS)) b.store(word, state, b.i32(0), b.i64(0));
    }

    /** Emits the test before the load. After it, every lane of the mask is safe. */
    void emit(VectorIteration trip, Value memory, Lanes index, Lanes mask) {
        StripBuilder strips = trip.strips;
        Value isInside = index.isVector()
                ? b.op(Op.NOT, strips.any(strips.and(mask, outside(strips, index))))
                : isSafe(index, trip);
        Diamond known = Diamond.likely(b, isInside);
        if (known.enterThen()) known.give();
        if (known.enterElse()) {
            Lanes numbers = Lanes.strided(b.i32(0), 1);
            Lanes isFirst = strips.compare(Op.EQ, numbers, strips.constant(Kind.I32, 0));
            Diamond leads = new Diamond(b, mask.isUniform() ? mask.first() : strips.any(strips.and(mask, isFirst)));
            if (leads.enterThen()) {
                rememberPage(memory, firstOf(index), Math.abs(index.stride) * fastSteps);
                leads.give();
            }
            if (leads.enterElse()) leads.give();
            leads.join();
            trip.cutBefore(strips.and(strips.and(mask, strips.not(isFirst)), outside(strips, index)));
            known.give();
        }
        known.join();
    }

    private Value firstOf(Lanes index) {
        Value first = index.first();
        if (index.isVector()) first = b.emit(Op.EXTRACT, first.type.scalar(), 0, null, first);
        return b.convert(Op.CONVERT, Kind.I64, first);
    }

    private Value read(Access word) {
        return b.load(word, state, b.i32(0));
    }

    private Value isSafe(Lanes strided, VectorIteration trip) {
        long span = strided.stride * (trip.strips.iterations() - 1);
        Value lowestLane = b.op(Op.ADD, firstOf(strided), Math.min(span, 0));
        Value starts = trip.isFast ? read(STARTS) : starts(read(COUNT), Math.abs(span));
        return b.op(Op.BELOW, b.op(Op.SUB, lowestLane, read(LOWEST)), starts);
    }

    private Value starts(Value count, long span) {
        return b.op(Op.MAX, b.op(Op.SUB, count, span), 0);
    }

    /** Gives the lanes whose index is not known to be safe. */
    private Lanes outside(StripBuilder strips, Lanes index) {
        Lanes distances;
        if (index.isVector()) {
            Lanes lowest = Lanes.uniform(b.convert(Op.CONVERT, index.kind(), read(LOWEST)));
            distances = strips.apply(Op.SUB, index.kind(), index, lowest);
        } else {
            // Longs might not fit a vector with this many lanes.
            Value distance = b.op(Op.MAX, b.op(Op.MIN, b.op(Op.SUB, firstOf(index), read(LOWEST)), FAR), -FAR);
            distances = Lanes.strided(b.convert(Op.CONVERT, Kind.I32, distance), index.stride);
        }
        Lanes count = Lanes.uniform(b.convert(Op.CONVERT, distances.kind(), read(COUNT)));
        return strips.not(strips.compare(Op.BELOW, distances, count));
    }

    /** Notes the indices whose elements lie wholly in the page where the element at {@code index} starts. */
    private void rememberPage(Value memory, Value index, long fastSpan) {
        int shift = Integer.numberOfTrailingZeros(access.scale());
        Value base = memory.type == Type.I32 ? b.emit(Op.BASE, Type.I64, memory) : memory;
        Value address = b.op(Op.ADD, b.op(Op.ADD, base, b.op(Op.SHL, index, shift)), access.displacement());
        Value offset = b.op(Op.AND, address, Region.PAGE_BYTES - 1);
        Value below = b.op(Op.SHR, offset, shift);
        Value above = b.op(Op.SHR, b.op(Op.SUB, b.i64(Region.PAGE_BYTES - access.element().bytes), offset), shift);
        Value lowest = b.op(Op.SUB, index, below);
        Value count = b.op(Op.ADD, b.op(Op.ADD, below, above), 1);
        // A page that touches the known run extends it, since an inner loop may go back and forth between the two.
        Value gap = b.op(Op.SUB, lowest, read(LOWEST));
        Value touches = b.op(Op.AND, b.op(Op.LE, gap, read(COUNT)), b.op(Op.LE, b.op(Op.NEG, count), gap));
        Value start = b.op(Op.MIN, gap, 0);
        Value joined = b.op(Op.SUB, b.op(Op.MAX, b.op(Op.ADD, gap, count), read(COUNT)), start);
        Value joins = b.op(Op.AND, touches, b.op(Op.LE, joined, MAX_COUNT));
        count = b.op(Op.SELECT, joins, joined, count);
        b.store(LOWEST, state, b.i32(0), b.op(Op.SELECT, joins, b.op(Op.ADD, read(LOWEST), start), lowest));
        b.store(COUNT, state, b.i32(0), count);
        b.store(STARTS, state, b.i32(0), starts(count, fastSpan));
    }
}
