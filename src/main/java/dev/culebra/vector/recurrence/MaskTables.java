package dev.culebra.vector.recurrence;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.StripBuilder;

/** Looks up vectors of lane numbers by the bits of a mask. */
final class MaskTables {
    /** With more lanes than this, a table would be too large. */
    static final int MAX_LANES = 8;

    private static final Table[] RANKS = {table(4, true), table(8, true)};
    private static final Table[] MEMBERS = {table(4, false), table(8, false)};

    private MaskTables() {}

    /** Gives for each lane how many lanes before it the mask has. */
    static Value ranks(StripBuilder strips, Value mask) {
        return lookUp(strips, RANKS, mask);
    }

    /** Gives the numbers of the mask's lanes, in order, followed by anything. */
    static Value members(StripBuilder strips, Value mask) {
        return lookUp(strips, MEMBERS, mask);
    }

    private static Value lookUp(StripBuilder strips, Table[] tables, Value mask) {
        Builder b = strips.b;
        Value table = b.emit(Op.TABLE, Type.I64, 0, tables[strips.width / MAX_LANES]);
        Access row = new Access(Element.U8, Region.CONSTANT, strips.width, 0);
        return b.emit(Op.LOAD, strips.type(Kind.I32), 0, row, table, b.emit(Op.MASK_BITS, Type.I32, mask));
    }

    private static Table table(int width, boolean holdsRanks) {
        long[] entries = new long[width * (1 << width)];
        for (int bits = 0; bits < 1 << width; bits++) {
            for (int lane = 0, rank = 0; lane < width; rank += bits >> lane++ & 1) {
                entries[bits * width + (holdsRanks ? lane : rank)] = holdsRanks ? rank : lane;
            }
        }
        return new Table(Element.U8, entries);
    }
}
