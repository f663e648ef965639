package dev.culebra.vector.narrow;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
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

    /** Emits the blocks of each plane that has been asked for. Entries beyond a table's end are 0. */
    void copy(Parts parts, Scalars scalars) {
        Builder b = parts.b;
        for (Plane plane : planes) {
            plane.blocks = new Value[Math.ceilDiv(plane.entries, Parts.BLOCK_BYTES)];
            Value buffer = toBuffer(parts, plane, scalars.get(plane.memory));
            Value before = b.constant(parts.type(Byte.SIZE), 0);
            for (int k = 0; k < plane.blocks.length; k++) {
                Access place = new Access(Element.I32, Region.PRIVATE, 1, k * Parts.BLOCK_BYTES);
                Value[] copies = new Value[parts.iterations / Parts.BLOCK_BYTES];
                Arrays.fill(copies, b.emit(Op.LOAD, Type.of(Kind.I32, 4), 0, place, buffer, b.i32(0)));
                Value block = parts.as(Byte.SIZE, parts.ofBlocks(copies));
                plane.blocks[k] = k * Parts.BLOCK_BYTES == HALF ? block : b.op(Op.XOR, block, before);
                before = block;
            }
        }
    }

    private static Value toBuffer(Parts parts, Plane plane, Value memory) {
        Builder b = parts.b;
        Type ints = parts.type(Integer.SIZE);
        int size = plane.blocks.length * Parts.BLOCK_BYTES;
        Value buffer = b.emit(Op.LOCAL, Type.I64, size, null);
        Value length = plane.memory.op == Op.TABLE
                ? b.i32(plane.memory.table().length())
                : b.emit(Op.LENGTH, Type.I32, memory);
        Block header = b.loop(Block.Role.BRIEF, b.i32(0));
        Value start = header.params()[0];
        Block more = b.block();
        Block done = b.block();
        b.branch(b.op(Op.LT, start, size), more, done);
        b.enter(more);
        Value exists = b.op(Op.LT, b.emit(Op.IOTA, ints), b.emit(Op.BROADCAST, ints, b.op(Op.SUB, length, start)));
        Value entries = b.emit(Op.LOAD, ints, 0, plane.access, memory, start, exists);
        b.store(Access.indexed(Element.U8, Region.PRIVATE), buffer, start, b.op(Op.USHR, entries, plane.shift));
        b.jump(header, b.op(Op.ADD, start, ints.lanes));
        b.enter(done);
        return buffer;
    }
}
