package dev.culebra.vector.narrow;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.narrow.Dataflow.LeafKind;
import dev.culebra.vector.narrow.Dataflow.Origin;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Emits the loads and stores of a trip. Each 128-bit block of a vector serves a <em>run</em> of neighbouring
 * iterations: as many as the narrowest element fits into it. Bytes are moved only within blocks, which is cheap, to
 * part the fields of {@code rgb[3 * i + 1]}, to put them together again or to reverse them. Where a run takes more than
 * 16 bytes of memory, a vector's blocks are not adjacent there, and each is loaded or stored by itself.
 */
final class Streams {
    /** A stream may move by at most this many bytes in an iteration. */
    static final int MAX_STRIDE = 16;

    private final Dataflow flow;
    private final Parts parts;
    private final Builder b;
    private final Scalars scalars;

    /** The trip starts this many iterations after the one whose indices {@link #scalars} has. */
    final int skipped;

    private final int run;

    /** A vector has this many blocks. */
    private final int blocks;

    /**
     * This holds the vectors that are loaded for each record, by its lowest field, and for each round of the blocks.
     */
    private final Map<Long, Value[][]> loaded = new HashMap<>();

    /** The narrowest stream has elements of {@code narrowest} bits. */
    Streams(Dataflow flow, Parts parts, Scalars scalars, int skipped, int narrowest) {
        this.skipped = skipped;
        this.flow = flow;
        this.parts = parts;
        this.b = parts.b;
        this.scalars = scalars;
        run = Type.BLOCK_BITS / narrowest;
        blocks = parts.iterations / Parts.BLOCK_BYTES;
    }

    /** Gives how many times a trip fills all blocks with a run. */
    private int rounds() {
        return Parts.BLOCK_BYTES / run;
    }

    /** Gives the number in the trip of the iteration that each lane holds. */
    Value[] numbering(int bits) {
        Value[] numbers = new Value[bits / Byte.SIZE];
        int perRound = numbers.length / rounds();
        int perBlock = Type.BLOCK_BITS / bits;
        for (int p = 0; p < numbers.length; p++) {
            int[] lanes = new int[blocks * perBlock];
            for (int k = 0; k < lanes.length; k++) {
                lanes[k] =
                        skipped + (p / perRound * blocks + k / perBlock) * run + p % perRound * perBlock + k % perBlock;
            }
            numbers[p] = b.emit(Op.VECTOR, parts.type(bits), 0, lanes);
        }
        return numbers;
    }

    /** Emits whether all that a load reads in the trip lies in one page, which is then that of its first element. */
    Value staysInPage(Value load, long stride) {
        Access access = load.access();
        Value memory = scalars.get(load.memory());
        Value base = memory.type == Type.I32 ? b.emit(Op.BASE, Type.I64, memory) : memory;
        Value offset = b.op(Op.MUL, b.convert(Op.CONVERT, Kind.I64, scalars.get(load.index())), access.scale());
        long travel = (parts.iterations - 1) * stride;
        Value lowest = b.op(
                Op.ADD, b.op(Op.ADD, base, offset), access.displacement() + skipped * stride + Math.min(travel, 0));
        return b.op(
                Op.LE,
                b.op(Op.AND, lowest, Region.PAGE_BYTES - 1),
                Region.PAGE_BYTES - Math.abs(travel) - access.element().bytes);
    }

    /** Gives the elements of a stream, as integers of their width. */
    Value[] load(Origin stream) throws Obstacle {
        Value load = stream.value();
        int bytes = load.access().element().bytes;
        if (Math.abs(stream.stride()) > MAX_STRIDE || bytes > Integer.BYTES)
            throw new Obstacle("a load is too wide", load);
        int stride = (int) stream.stride();
        // The fields of one record share their loads.
        Value lowest = load;
        int start = 0;
        int end = bytes;
        for (Origin other : flow.origins) {
            if (other.kind() != LeafKind.STREAM
                    || other.stride() != stride
                    || other.value().memory() != load.memory()) continue;
            Long distance = Aliases.distance(load, other.value());
            if (distance == null) continue;
            long from = Math.min(start, distance);
            long to = Math.max(end, distance + other.value().access().element().bytes);
            if (to - from > Math.abs(stride)) continue;
            if (from < start) lowest = other.value();
            start = (int) from;
            end = (int) to;
        }
        int span = (run - 1) * Math.abs(stride) + end - start;
        Value[][] sources = loadRecord(lowest, stride, span);
        if (bytes == 1 && stride == 4) return new Value[] {transposed(sources[0], span)[-start]};
        int perRound = bytes / rounds();
        Value[] elements = new Value[bytes];
        for (int p = 0; p < bytes; p++) {
            int[] picks = new int[Parts.BLOCK_BYTES];
            for (int k = 0; k < picks.length; k++) {
                int iteration = (p % perRound * Parts.BLOCK_BYTES + k) / bytes;
                int offset = (stride > 0 ? iteration : run - 1 - iteration) * Math.abs(stride) - start + k % bytes;
                int source = offset / Parts.BLOCK_BYTES;
                picks[k] = source * Parts.BLOCK_BYTES + offset - pieceStart(source, span);
            }
            elements[p] = parts.as(bytes * Byte.SIZE, parts.pickBytes(sources[p / perRound], picks));
        }
        return elements;
    }

    /**
     * Parts records of four bytes into their fields. Each piece is sorted by field, and then its ints change places.
     */
    private Value[] transposed(Value[] pieces, int span) {
        Value[][] sorted = new Value[pieces.length][];
        for (int piece = 0; piece < pieces.length; piece++) {
            int[] picks = new int[Parts.BLOCK_BYTES];
            int overlap = piece * Parts.BLOCK_BYTES - pieceStart(piece, span);
            for (int k = 0; k < picks.length; k++) picks[k] = (overlap + k % 4 * 4 + k / 4) % Parts.BLOCK_BYTES;
            sorted[piece] = new Value[] {parts.as(Integer.SIZE, parts.pickBytes(new Value[] {pieces[piece]}, picks))};
        }
        Value[] fields = zipped(sorted);
        for (int f = 0; f < fields.length; f++) fields[f] = parts.as(Byte.SIZE, fields[f]);
        return fields;
    }

    /** The last piece of a run's bytes overlaps the one before, so that nothing beyond them is read. */
    private static int pieceStart(int piece, int span) {
        return Math.min(piece * Parts.BLOCK_BYTES, span - Parts.BLOCK_BYTES);
    }

    /** Gives the offset from a trip's first element to the lowest of a run. */
    private int runStart(int round, int block, int stride) {
        return (skipped + (round * blocks + block) * run + (stride > 0 ? 0 : run - 1)) * stride;
    }

    private Value[][] loadRecord(Value lowest, int stride, int span) {
        long key = LaneWidths.key(lowest, span);
        Value[][] sources = loaded.get(key);
        if (sources != null) return sources;
        sources = new Value[rounds()][Math.ceilDiv(span, Parts.BLOCK_BYTES)];
        for (int round = 0; round < sources.length; round++) {
            for (int piece = 0; piece < sources[round].length; piece++) {
                Value[] loads = new Value[run * stride == Parts.BLOCK_BYTES ? 1 : blocks];
                Type type = loads.length == 1 ? parts.type(Byte.SIZE * rounds()) : Type.of(Kind.I32, 4);
                for (int block = 0; block < loads.length; block++) {
                    Access access = at(lowest, type, runStart(round, block, stride) + pieceStart(piece, span));
                    loads[block] =
                            b.emit(Op.LOAD, type, 0, access, scalars.get(lowest.memory()), scalars.get(lowest.index()));
                }
                sources[round][piece] = parts.ofBlocks(loads);
            }
        }
        loaded.put(key, sources);
        return sources;
    }

    private static Access at(Value access, Type type, int offset) {
        Access own = access.access();
        return new Access(Element.of(type.kind), own.region(), own.scale(), own.displacement() + offset);
    }

    /** Stores the fields of records that lie side by side, with {@code lowest} the store of the first field. */
    void store(Value lowest, int stride, Value[][] fields) {
        int perRound = fields[0].length / rounds();
        for (int round = 0; round < rounds(); round++) {
            Value[][] own = new Value[fields.length][];
            for (int f = 0; f < own.length; f++)
                own[f] = Arrays.copyOfRange(fields[f], round * perRound, (round + 1) * perRound);
            Value[] pieces = stride > 0 && own.length != 3 ? zipped(own) : picked(own, stride > 0);
            boolean isAdjacent = run * stride == Parts.BLOCK_BYTES;
            for (int block = 0; block < (isAdjacent ? 1 : blocks); block++) {
                for (int piece = 0; piece < pieces.length; piece++) {
                    Value data = isAdjacent ? pieces[piece] : parts.block(pieces[piece], block);
                    Access access = at(lowest, data.type, runStart(round, block, stride) + piece * Parts.BLOCK_BYTES);
                    b.store(access, scalars.get(lowest.memory()), scalars.get(lowest.index()), data);
                }
            }
        }
    }

    private Value[] zipped(Value[][] fields) {
        if (fields.length == 4) return parts.zip(parts.zip(fields[0], fields[2]), parts.zip(fields[1], fields[3]));
        return fields.length == 2 ? parts.zip(fields[0], fields[1]) : fields[0];
    }

    private Value[] picked(Value[][] fields, boolean ascends) {
        int bytes = Parts.bitsOf(fields[0]) / Byte.SIZE;
        int perField = fields[0].length;
        Value[] sources = new Value[fields.length * perField];
        for (int s = 0; s < sources.length; s++) sources[s] = fields[s / perField][s % perField];
        Value[] pieces = new Value[sources.length];
        for (int piece = 0; piece < pieces.length; piece++) {
            int[] picks = new int[Parts.BLOCK_BYTES];
            for (int k = 0; k < picks.length; k++) {
                int element = (piece * Parts.BLOCK_BYTES + k) / bytes;
                int iteration = ascends ? element / fields.length : run - 1 - element / fields.length;
                picks[k] = element % fields.length * perField * Parts.BLOCK_BYTES + iteration * bytes + k % bytes;
            }
            pieces[piece] = parts.pickBytes(sources, picks);
        }
        return pieces;
    }

    /** Stores the lanes of a mask. Only the narrowest elements have their lanes in the order of memory. */
    void storeWhere(Value store, int stride, Value[] data, Value[] mask) throws Obstacle {
        if (run * stride != Parts.BLOCK_BYTES) throw new Obstacle("only some iterations store", store);
        // The first lane may be switched off, and its index negative.
        Value index = b.convert(Op.CONVERT, Kind.I64, scalars.get(store.index()));
        for (int p = 0; p < data.length; p++) {
            Access access = at(store, data[p].type, skipped * stride + p * parts.iterations);
            b.emit(Op.STORE, Type.VOID, 0, access, scalars.get(store.memory()), index, data[p], mask[p]);
        }
    }
}
