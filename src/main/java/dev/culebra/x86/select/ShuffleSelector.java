package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.byLane;
import static dev.culebra.x86.select.NodeBuilder.elementBytes;
import static dev.culebra.x86.select.NodeBuilder.isWide;
import static dev.culebra.x86.select.NodeBuilder.pick;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Address;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.Node.Form;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Selects the ops that move data between lanes. A shuffle is worked out in 32-bit <em>words</em>, whatever its kind.
 */
final class ShuffleSelector {
    /** This stands in place of a word's number where any will do. */
    static final int ANY = -1;

    private static final int NO_PATTERN = -1;

    private final NodeBuilder code;
    private final OperandSelector in;
    private final MaskSelector masks;
    private final PairShuffles pairs;

    ShuffleSelector(NodeBuilder code, OperandSelector in, MaskSelector masks) {
        this.code = code;
        this.in = in;
        this.masks = masks;
        this.pairs = new PairShuffles(code, in);
    }

    NodeInput select(Value value) {
        Value a = value.args[0];
        return switch (value.op) {
            case BROADCAST -> broadcast(value.type, a);
            case EXTRACT -> extract(value.type, in.register(a), size(a.type), (int) value.imm);
            case INSERT -> insert(value.type, a, value.args[1], (int) value.imm);
            case PERMUTE -> permuteBy(value.type, a, in.register(value.args[1]));
            case COMPRESS -> compress(value.type, a, value.args[1]);
            default -> shuffle(value, a, value.args[1]);
        };
    }

    private Node broadcast(Type type, Value scalar) {
        NodeInput source = type.isNarrow() ? in.register(scalar) : in.source(scalar);
        if (type.isFloat()) return code.vector(pick(type, VBROADCASTSS, VBROADCASTSD), size(type), source);
        boolean isDirect = code.hasEvex || source instanceof Address;
        if (!isDirect) source = code.vector(pick(type, VMOVD, VMOVQ), size(scalar.type), source);
        return code.vector(byLane(type, VPBROADCASTB, VPBROADCASTW, VPBROADCASTD, VPBROADCASTQ), size(type), source);
    }

    private NodeInput extract(Type lane, NodeInput vector, int size, int number) {
        int bytes = size(lane);
        NodeInput part = part(vector, size, 16, number * bytes / 16);
        int place = number % (16 / bytes);
        if (lane.isFloat())
            return place == 0 ? part : code.vector(VPSHUFD, 16, part, imm(isWide(lane) ? 0b11_10 : place));
        return place == 0
                ? code.general(pick(lane, VMOVD, VMOVQ), bytes, part)
                : code.general(pick(lane, VPEXTRD, VPEXTRQ), bytes, part, imm(place));
    }

    /** Gives part k of a vector that is cut into parts of some bytes. */
    private NodeInput part(NodeInput vector, int size, int bytes, int k) {
        if (k == 0) return vector;
        return code.vector(
                bytes == 32 ? VEXTRACTF64X4 : code.hasEvex ? VEXTRACTF32X4 : VEXTRACTF128, size, vector, imm(k));
    }

    /** Stores a 128-bit block of a larger vector in one instruction, if that is what the value is. */
    boolean storePart(Address address, Value value) {
        if (size(value.type) != 16 || !in.isPrivate(value, Op.SHUFFLE)) return false;
        int[] lanes = value.numbers();
        Value whole = value.args[0];
        boolean isBlock = lanes[0] % lanes.length == 0 && isRun(lanes, 0, lanes.length, lanes[0]);
        if (!isBlock || lanes[0] == 0 || lanes[0] >= whole.type.lanes) return false;
        Mnemonic extract = code.hasEvex ? VEXTRACTF32X4 : VEXTRACTF128;
        code.effect(extract, size(whole.type), address, in.register(whole), imm(lanes[0] / lanes.length));
        return true;
    }

    /** Joins two halves into one vector of the given size. */
    Node join(int size, NodeInput low, NodeInput high) {
        return code.vector(
                size == 64 ? VINSERTF64X4 : code.hasEvex ? VINSERTF32X4 : VINSERTF128, size, low, high, imm(1));
    }

    private Node insert(Type type, Value vector, Value scalar, int lane) {
        Node repeated = broadcast(type, scalar);
        if (code.hasEvex) return repeated.merging(code.maskConstant(1 << lane), in.register(vector));
        return code.vector(
                VPBLENDD, size(type), in.register(vector), repeated, imm(isWide(type) ? 3 << 2 * lane : 1 << lane));
    }

    /** Gives the low {@code bytes} of each 32-bit lane, side by side. */
    Node narrow(NodeInput vector, int size, int bytes) {
        if (code.hasEvex) return code.vector(bytes == 1 ? VPMOVDB : VPMOVDW, size, vector);
        long kept = bytes == 1 ? 0x0C08_0400L : 0x0D0C_0908_0504_0100L;
        Node packed = code.vector(VPSHUFB, size, vector, code.pattern(size, kept, 0));
        if (size == 16) return packed;
        if (bytes == 2) return code.vector(VPERMPD, size, packed, imm(0b10_00));
        return code.vector(VPUNPCKLDQ, 16, packed, part(packed, size, 16, 1));
    }

    /** AVX2 looks the permutation up by the mask's bits, in a table with four bits for each word. */
    private Node compress(Type type, Value vector, Value mask) {
        int size = size(type);
        VirtualRegister lanes = masks.of(mask, type, false);
        if (code.hasEvex)
            return code.vector(pick(type, VPCOMPRESSD, VPCOMPRESSQ), size, in.register(vector))
                    .zeroing(lanes)
                    .breakDependency();
        // Each bit of the mask becomes four, which pick the numbers of its words out of 0 to 7.
        long[] orders = new long[256];
        for (int bits = 0; bits < orders.length; bits++) {
            orders[bits] = Integer.compress(0x7654_3210, Integer.expand(bits, 0x1111_1111) * 0xF);
        }
        Node bits = code.node(Form.PLAIN, VMOVMSKPS, size, code.variable(Bank.GENERAL, 4), lanes);
        VirtualRegister table = code.addressOf(Address.at(code.pool.of(orders, Integer.BYTES)));
        Node order = code.vector(VPBROADCASTD, 32, Address.at(table).indexed(bits.value(), Integer.BYTES));
        VirtualRegister shifts = code.elements(new long[] {0, 4, 8, 12, 16, 20, 24, 28}, Integer.BYTES);
        return code.vector(VPERMD, 32, code.vector(VPSRLVD, 32, order, shifts), in.register(vector));
    }

    /** AVX2 permutes only words by a register, so there a 64-bit index k becomes the words 2k and 2k + 1. */
    private Node permuteBy(Type type, Value vector, VirtualRegister indices) {
        int size = Math.max(32, size(type));
        if (!isWide(type) || code.hasEvex)
            return code.vector(pick(type, VPERMD, VPERMQ), size, indices, whole(vector, size));
        Node evens = code.vector(VPSHUFD, size, code.vector(VPADDD, size, indices, indices), imm(0b10_10_00_00));
        Node words = code.vector(VPOR, size, evens, code.constant(type, 1L << 32));
        return code.vector(VPERMD, size, words, in.source(vector));
    }

    private NodeInput shuffle(Value value, Value a, Value b) {
        int span = elementBytes(value.type) / 4;
        int size = Math.max(size(value.type), size(a.type));
        int[] fromA = new int[size / 4];
        int[] fromB = new int[size / 4];
        Arrays.fill(fromA, ANY);
        Arrays.fill(fromB, ANY);
        int takenFromB = 0;
        int count = size(value.type) / 4;
        for (int k = 0; k < count; k++) {
            int lane = value.numbers()[k / span];
            boolean isFromB = lane >= a.type.lanes && a != b;
            (isFromB ? fromB : fromA)[k] = lane % a.type.lanes * span + k % span;
            if (isFromB) takenFromB |= 1 << k;
        }
        if (takenFromB == 0) return permute(a, fromA, count);
        if (Integer.bitCount(takenFromB) == count) return permute(b, fromB, count);
        if (isRun(fromA, 0, count / 2, 0) && isRun(fromB, count / 2, count, 0) && count >= 8) {
            return join(4 * count, in.register(a), size(b.type) == 2 * count ? in.source(b) : in.register(b));
        }
        if (size(value.type) == size(a.type)) {
            Node direct = pairs.select(a, b, fromA, fromB);
            if (direct != null) return direct;
        }
        if (!code.hasEvex) {
            NodeInput merged = blendThenPermute(a, b, fromA, fromB, count);
            if (merged != null) return merged;
            NodeInput left = permute(a, fromA, count);
            return code.vector(VPBLENDD, 4 * count, left, permute(b, fromB, count), imm(takenFromB));
        }
        for (int k = 0; k < count; k++) if (fromB[k] != ANY) fromA[k] = fromB[k] + fromA.length;
        return code.vector(VPERMT2D, size, in.register(a), indices(fromA), whole(b, size))
                .tie();
    }

    /** One permute will do if no place is wanted from both vectors, as with the pieces of a strided load. */
    private @Nullable NodeInput blendThenPermute(Value a, Value b, int[] fromA, int[] fromB, int count) {
        int placesInA = 0;
        int placesInB = 0;
        int[] words = fromA.clone();
        for (int k = 0; k < count; k++) {
            if (fromB[k] == ANY) placesInA |= 1 << fromA[k];
            else placesInB |= 1 << fromB[k];
            if (fromB[k] != ANY) words[k] = fromB[k];
        }
        if ((placesInA & placesInB) != 0 || size(a.type) != 4 * words.length) return null;
        Node blend = code.vector(VPBLENDD, size(a.type), in.register(a), in.source(b), imm(placesInB));
        return isIdentity(words, count) ? blend : reorder(blend, words);
    }

    private static boolean isRun(int[] words, int from, int to, int first) {
        for (int k = from; k < to; k++) if (words[k] != first + k - from) return false;
        return true;
    }

    /** Reorders a vector's words, of which only the first {@code count} matter. */
    private NodeInput permute(Value vector, int[] words, int count) {
        int size = 4 * words.length;
        if (isIdentity(words, count) || (vector.isConstant() && size(vector.type) == size)) return in.register(vector);
        if (words[0] % count == 0 && isRun(words, 0, count, words[0]))
            return part(in.register(vector), size, 4 * count, words[0] / count);
        int pattern = size == 64 ? fourWay(words, 4) : NO_PATTERN;
        if (pattern != NO_PATTERN)
            return code.vector(VSHUFF64X2, size, in.register(vector), in.register(vector), imm(pattern));
        if (size == 32 && size(vector.type) == size && !code.hasEvex && isBlock(words, 0) && isBlock(words, 4)) {
            // AMD's cores move whole halves in one step, and take two for vpermpd.
            return code.vector(
                    VPERM2F128, size, in.register(vector), in.register(vector), imm(words[0] / 4 | words[4] / 4 << 4));
        }
        return reorder(whole(vector, size), words);
    }

    /** Tells whether four words are a whole 128-bit block of their source. */
    private static boolean isBlock(int[] words, int from) {
        return words[from] % 4 == 0 && isRun(words, from, from + 4, words[from]);
    }

    private static boolean isIdentity(int[] words, int count) {
        for (int k = 0; k < count; k++) if (words[k] != k && words[k] != ANY) return false;
        return true;
    }

    private Node reorder(NodeInput vector, int[] words) {
        int size = 4 * words.length;
        int pattern = fourWay(words, 1);
        if (pattern != NO_PATTERN) return code.vector(VPSHUFD, size, vector, imm(pattern));
        pattern = fourWay(words, 2);
        if (pattern != NO_PATTERN) return code.vector(VPERMPD, size, vector, imm(pattern));
        return code.vector(VPERMD, size, indices(words), vector);
    }

    /** Gives an operand of a size. A load can be folded only if the instruction reads no more than it would. */
    private NodeInput whole(Value vector, int size) {
        return size(vector.type) == size ? in.source(vector) : in.register(vector);
    }

    /** Gives the immediate that does it by reordering each four pieces of {@code span} words alike, if there is one. */
    private static int fourWay(int[] words, int span) {
        int pattern = 0;
        int known = 0;
        for (int k = 0; k < words.length; k++) {
            if (words[k] == ANY) continue;
            int shift = k / span % 4 * 2;
            int piece = words[k] / span % 4;
            boolean fits = words[k] % span == k % span && words[k] / (4 * span) == k / (4 * span);
            if (!fits || ((known >> shift & 1) != 0 && (pattern >> shift & 3) != piece)) return NO_PATTERN;
            pattern |= piece << shift;
            known |= 1 << shift;
        }
        return pattern;
    }

    private VirtualRegister indices(int[] words) {
        long[] elements = new long[words.length];
        for (int k = 0; k < words.length; k++) elements[k] = Math.max(words[k], 0);
        return code.elements(elements, Integer.BYTES);
    }
}
