package dev.culebra.opt;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Element;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a number that is put together from neighbouring bytes, as in {@code b[i] & 255 | b[i + 1] << 8}, by one load.
 * The bytes' checks stay, and have all passed by then.
 */
final class ByteMerger extends Copier {
    /** This depth allows for eight bytes, each with a shift and an "or". */
    private static final int MAX_DEPTH = 2 * Long.BYTES;

    /** A loaded byte, extended and shifted left. */
    private record Piece(Value load, int shift, boolean isSigned) {}

    /** Two, four or eight pieces that lie side by side both in memory and in the number. */
    private record ByteRun(Piece lowest, Piece highest, int bytes) {
        boolean isBigEndian() {
            return Aliases.liesAfter(highest.load, lowest.load, bytes - 1);
        }
    }

    private final Map<Value, ByteRun> words;

    private ByteMerger(Function source, Map<Value, ByteRun> words) {
        super(source);
        this.words = words;
    }

    static Function run(Function function) {
        Map<Value, ByteRun> words = new HashMap<>();
        for (Block block : function.blocks()) {
            // The loads that would give the same if they were made now.
            List<Value> fresh = new ArrayList<>();
            for (Value value : block.body()) {
                if (value.hasEffect() && value.op != Op.CHECK) fresh.clear();
                else if (isByte(value)) fresh.add(value);
                ByteRun word = fresh.size() > 1 && joins(value) ? wordOf(value, fresh.get(0)) : null;
                if (word != null) words.put(value, word);
            }
        }
        return words.isEmpty() ? function : new ByteMerger(function, words).run();
    }

    private static boolean isByte(Value value) {
        if (value.op != Op.LOAD || value.type != Type.I32 || value.mask() != null) return false;
        Access access = value.access();
        return access.element().bytes == 1
                && (access.region() == Region.BYTES || access.region().isUntyped());
    }

    /**
     * Tells whether a value is an "or", an exclusive or, or a sum. The three are alike where no bit is set in both
     * operands.
     */
    private static boolean joins(Value value) {
        return (value.op == Op.OR || value.op == Op.XOR || value.op == Op.ADD) && value.type.isInteger();
    }

    private static @Nullable ByteRun wordOf(Value root, Value oldestFresh) {
        @Nullable Piece[] byPlace = new Piece[root.type.kind.bits / Byte.SIZE];
        if (!collect(root, 0, MAX_DEPTH, byPlace)) return null;
        List<Piece> pieces = new ArrayList<>();
        for (Piece piece : byPlace) if (piece != null) pieces.add(piece);
        if (Integer.bitCount(pieces.size()) != 1) return null;
        ByteRun word = new ByteRun(pieces.getFirst(), pieces.getLast(), pieces.size());
        for (int k = 0; k < pieces.size(); k++) {
            Piece piece = pieces.get(k);
            boolean isFresh = piece.load.block == root.block && piece.load.id >= oldestFresh.id;
            boolean isInPlace = piece.shift == word.lowest.shift + k * Byte.SIZE
                    && piece.load.memory() == word.lowest.load.memory()
                    && Aliases.liesAfter(word.lowest.load, piece.load, word.isBigEndian() ? -k : k);
            if (!isFresh || !isInPlace || (piece.isSigned && piece != word.highest)) return null;
        }
        return word;
    }

    /** Tells whether a value is made of nothing but pieces, each in a place of its own. */
    private static boolean collect(Value value, int shift, int depth, @Nullable Piece[] byPlace) {
        if (depth == 0 || shift % Byte.SIZE != 0 || shift >= value.type.kind.bits) return false;
        if (joins(value)) {
            return collect(value.args[0], shift, depth - 1, byPlace)
                    && collect(value.args[1], shift, depth - 1, byPlace);
        }
        if (value.op == Op.SHL && value.args[1].isConstant()) {
            return collect(value.args[0], shift + (int) value.args[1].imm, depth - 1, byPlace);
        }
        Piece piece = pieceOf(value, shift);
        if (piece == null || byPlace[shift / Byte.SIZE] != null) return false;
        byPlace[shift / Byte.SIZE] = piece;
        return true;
    }

    private static @Nullable Piece pieceOf(Value value, int shift) {
        if (isByte(value)) return new Piece(value, shift, value.access().element() == Element.I8);
        boolean cuts = value.op == Op.AND && value.args[1].isConstant(0xff);
        boolean widens = (value.op == Op.CONVERT || value.op == Op.ZERO_EXTEND) && value.args[0].type == Type.I32;
        Piece inner = cuts || widens ? pieceOf(value.args[0], shift) : null;
        if (inner == null || (inner.isSigned && value.op == Op.ZERO_EXTEND)) return null;
        return cuts ? new Piece(inner.load, shift, false) : inner;
    }

    @Override
    protected void copyValue(Value old) {
        ByteRun word = words.get(old);
        if (word == null) {
            super.copyValue(old);
            return;
        }
        Value number = load(word);
        boolean needsZeros = old.type == Type.I64 && word.bytes == Integer.BYTES && !word.highest.isSigned;
        bind(
                old,
                b.op(
                        Op.SHL,
                        b.convert(needsZeros ? Op.ZERO_EXTEND : Op.CONVERT, old.type.kind, number),
                        word.lowest.shift));
    }

    private Value load(ByteRun word) {
        Value first = (word.isBigEndian() ? word.highest : word.lowest).load;
        boolean isShort = word.bytes == Short.BYTES;
        Element element = isShort
                ? (word.highest.isSigned ? Element.I16 : Element.U16)
                : Element.of(word.bytes == Long.BYTES ? Kind.I64 : Kind.I32);
        // In the region of byte arrays, all accesses are taken to be of one size.
        Access bytes = first.access();
        Region region = bytes.region().isUntyped() ? bytes.region() : Region.VIEW;
        Access access = new Access(element, region, bytes.scale(), bytes.displacement());
        Value loaded = b.load(access, map(first.memory()), map(first.index()));
        if (!word.isBigEndian()) return loaded;
        Value reversed = b.op(Op.REVERSE_BYTES, loaded);
        return isShort ? b.op(word.highest.isSigned ? Op.SHR : Op.USHR, reversed, Short.SIZE) : reversed;
    }
}
