package dev.culebra.vector.narrow;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Looks up small tables with byte shuffles. A table is held as <em>planes</em>, one for each byte of its entries, and a
 * plane as blocks of 16 entries. They are copied before the loop, which cannot change them: the tests for overlap see
 * to that.
 */
final class ByteTables {
    static final int MAX_ENTRIES = 256;

    /** An index of this much or more is negative as a byte. */
    private static final int HALF = MAX_ENTRIES / 2;

    /** One byte of the entries of a table, and how many of them some look-up can reach. */
    private static final class Plane {
        final Value memory;
        final Access access;
        final int shift;
        int entries;
        Value[] blocks = Value.NONE;

        Plane(Value memory, Access access, int shift) {
            this.memory = memory;
            this.access = access;
            this.shift = shift;
        }
    }

    private final List<Plane> planes = new ArrayList<>();

    /** Gives a plane's entries for some indices. Before {@link #copy}, it only notes the need and emits a stand-in. */
    Value lookUp(Parts parts, Value memory, Value load, int shift, Value indices) throws Obstacle {
        Access access = load.access();
        boolean isWhole = memory.op == Op.TABLE
                ? memory.table().element.bytes == access.element().bytes
                : memory.type == Type.I32 && !access.region().isUntyped();
        boolean isPlain =
                access.sameAs(Access.indexed(access.element(), access.region())) && access.element().kind == Kind.I32;
        if (!isWhole || !isPlain) throw new Obstacle("a table is not an array of integers");
        Plane plane = planeOf(memory, access, shift);
        plane.entries = Math.max(plane.entries, (int) load.imm);

        // An index reaches each block up to its own, and those hold differences that add up to its entry.
        Builder b = parts.b;
        Value found = b.constant(indices.type, 0);
        Value rest = indices;
        for (int start = 0; start < load.imm; start += Parts.BLOCK_BYTES) {
            if (start == HALF) rest = b.op(Op.XOR, indices, HALF);
            else if (start > 0) rest = b.op(Op.SUB_SATURATED, rest, Parts.BLOCK_BYTES);
            Value block = plane.blocks.length == 0 ? indices : plane.blocks[start / Parts.BLOCK_BYTES];
            found = b.op(Op.XOR, found, b.emit(Op.LOOK_UP, indices.type, block, rest));
        }
        return found;
    }

    private Plane planeOf(Value memory, Access access, int shift) {
        for (Plane plane : planes) {
            if (plane.memory == memory && plane.shift == shift && plane.access.element() == access.element())
                return plane;
        }
        planes.add(new Plane(memory, access, shift));
        return planes.getLast();
    }

    /**
     * Gives about how many cycles {@link #copy} takes. A loop with fewer iterations than that is better off without.
     */
    int setUpCost() {
        int cost = 0;
        for (Plane plane : planes) {
            if (plane.memory.op != Op.TABLE) cost += plane.entries / (plane.access.element().bytes == 1 ? 4 : 1);
        }
        return cost;
    }

    /** Emits the blocks of each plane that has been asked for. */
    void copy(Parts parts, Scalars scalars) {
        Builder b = parts.b;
        for (Plane plane : planes) {
            int count = Math.ceilDiv(plane.entries, Parts.BLOCK_BYTES);
            if (plane.memory.op == Op.TABLE) {
                plane.blocks = new Value[count];
                for (int k = 0; k < count; k++) plane.blocks[k] = constantBlock(parts, plane, k * Parts.BLOCK_BYTES);
                continue;
            }
            Value[] own = fromArray(parts, plane, scalars.get(plane.memory), count);
            plane.blocks = own.clone();
            for (int k = 1; k < count; k++)
                if (k * Parts.BLOCK_BYTES != HALF) plane.blocks[k] = b.op(Op.XOR, own[k], own[k - 1]);
        }
    }

    /** Entries beyond the table's end are 0. */
    private static Value constantBlock(Parts parts, Plane plane, int start) {
        Table table = plane.memory.table();
        int[] lanes = new int[parts.iterations];
        for (int k = 0; k < lanes.length; k++) {
            int index = start + k % Parts.BLOCK_BYTES;
            long entry = index < table.length() ? plane.access.element().cut(table.get(index)) : 0;
            long before = start % HALF == 0 ? 0 : plane.access.element().cut(table.get(index - Parts.BLOCK_BYTES));
            lanes[k] = (byte) ((entry ^ before) >> plane.shift);
        }
        return parts.b.emit(Op.VECTOR, parts.type(Byte.SIZE), 0, lanes);
    }

    /** An array of bytes that fills the blocks is read as it is, and any other goes through a buffer. */
    private static Value[] fromArray(Parts parts, Plane plane, Value slot, int count) {
        Builder b = parts.b;
        int size = count * Parts.BLOCK_BYTES;
        Value length = b.emit(Op.LENGTH, Type.I32, slot);
        boolean isBytes = plane.access.element().bytes == 1 && plane.shift == 0;
        Diamond fills = new Diamond(b, isBytes ? b.op(Op.LE, b.i32(size), length) : b.bool(false));
        if (fills.enterThen()) fills.give(repeatedBlocks(parts, slot, plane.access.region(), count));
        if (fills.enterElse())
            fills.give(repeatedBlocks(parts, toBuffer(parts, plane, slot, length, size), Region.PRIVATE, count));
        return fills.join();
    }

    /** Loads blocks, each into all blocks of a vector. */
    private static Value[] repeatedBlocks(Parts parts, Value memory, Region region, int count) {
        Value[] vectors = new Value[count];
        for (int k = 0; k < count; k++) {
            Access place = new Access(Element.I32, region, 1, k * Parts.BLOCK_BYTES);
            Value[] copies = new Value[parts.iterations / Parts.BLOCK_BYTES];
            Arrays.fill(copies, parts.b.emit(Op.LOAD, Type.of(Kind.I32, 4), 0, place, memory, parts.b.i32(0)));
            vectors[k] = parts.as(Byte.SIZE, parts.ofBlocks(copies));
        }
        return vectors;
    }

    /**
     * Copies a plane to the stack. What lies beyond the array's end there is anything, since no valid index gets to it.
     */
    private static Value toBuffer(Parts parts, Plane plane, Value memory, Value length, int size) {
        Builder b = parts.b;
        Type ints = parts.type(Integer.SIZE);
        Value buffer = b.emit(Op.LOCAL, Type.I64, size, null);
        Block header = b.loop(Block.Role.BRIEF, b.i32(0));
        Value start = header.params()[0];
        Block more = b.block();
        Block done = b.block();
        b.branch(b.op(Op.LT, start, b.op(Op.MIN, length, size)), more, done);
        b.enter(more);
        Value exists = b.op(Op.LT, b.emit(Op.IOTA, ints), b.emit(Op.BROADCAST, ints, b.op(Op.SUB, length, start)));
        Value entries = b.emit(Op.LOAD, ints, 0, plane.access, memory, start, exists);
        b.store(Access.indexed(Element.U8, Region.PRIVATE), buffer, start, b.op(Op.USHR, entries, plane.shift));
        b.jump(header, b.op(Op.ADD, start, ints.lanes));
        b.enter(done);
        return buffer;
    }
}
