package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.ShuffleSelector.ANY;

import dev.culebra.ir.Value;
import dev.culebra.x86.mir.Node;
import org.jspecify.annotations.Nullable;

/**
 * Finds the shuffles of two vectors that need no vector of indices. Most such instructions do the same thing to each
 * 128-bit block, so they are written here for one block: 0 to 3 are the words of the first operand, 4 to 7 those of the
 * second.
 */
final class PairShuffles {
    private static final int BLOCK = 4;

    private final NodeBuilder code;
    private final OperandSelector in;

    /** An operand, and the word of it that each word of the result takes, or {@code ANY} where it takes none. */
    private static final class ShuffleSource {
        final Value vector;
        final int[] words;

        ShuffleSource(Value vector, int[] words) {
            this.vector = vector;
            this.words = words;
        }

        /** Any word of a constant is as good as another. */
        boolean gives(int place, int word) {
            return words[place] == word || (words[place] != ANY && vector.isConstant());
        }
    }

    PairShuffles(NodeBuilder code, OperandSelector in) {
        this.code = code;
        this.in = in;
    }

    /** Gives null if no such instruction does it. The result is as large as each operand. */
    @Nullable
    Node select(Value a, Value b, int[] fromA, int[] fromB) {
        boolean isBlend = true;
        for (int k = 0; k < fromA.length; k++) isBlend &= fromA[k] == k || fromB[k] == k;
        if (isBlend && !code.hasEvex) return null;
        ShuffleSource first = new ShuffleSource(a, fromA);
        ShuffleSource second = new ShuffleSource(b, fromB);
        Node node = withinBlocks(first, second);
        if (node == null) node = withinBlocks(second, first);
        if (node != null || code.hasEvex || fromA.length != 2 * BLOCK) return node;
        node = wholeBlocks(first, second);
        if (node == null) node = window(first, second);
        return node != null ? node : window(second, first);
    }

    private @Nullable Node withinBlocks(ShuffleSource a, ShuffleSource b) {
        int size = Integer.BYTES * a.words.length;
        if (matches(a, b, 0, 4, 1, 5)) return code.vector(VPUNPCKLDQ, size, in.register(a.vector), in.source(b.vector));
        if (matches(a, b, 2, 6, 3, 7)) return code.vector(VPUNPCKHDQ, size, in.register(a.vector), in.source(b.vector));
        for (int start = 1; start < BLOCK; start++) {
            if (!matches(a, b, start, start + 1, start + 2, start + 3)) continue;
            return code.vector(VPALIGNR, size, in.register(b.vector), in.source(a.vector), imm(4L * start));
        }
        int[] picks = {a.words[0] & 3, a.words[1] & 3, BLOCK + (b.words[2] & 3), BLOCK + (b.words[3] & 3)};
        if (!matches(a, b, picks)) return null;
        int pattern = picks[0] | picks[1] << 2 | (picks[2] & 3) << 4 | (picks[3] & 3) << 6;
        return code.vector(VSHUFPS, size, in.register(a.vector), in.source(b.vector), imm(pattern));
    }

    private static boolean matches(ShuffleSource a, ShuffleSource b, int... picks) {
        for (int k = 0; k < a.words.length; k++) {
            int pick = picks[k % BLOCK];
            if (!(pick < BLOCK ? a : b).gives(k, k - k % BLOCK + pick % BLOCK)) return false;
        }
        return true;
    }

    private @Nullable Node wholeBlocks(ShuffleSource a, ShuffleSource b) {
        int pattern = 0;
        for (int start = 0; start < 2 * BLOCK; start += BLOCK) {
            ShuffleSource from = a.words[start] != ANY ? a : b;
            int block = from.words[start] / BLOCK;
            for (int k = 0; k < BLOCK; k++) if (!from.gives(start + k, block * BLOCK + k)) return null;
            pattern |= (from == a ? block : 2 + block) << start;
        }
        return code.vector(VPERM2F128, 32, in.register(a.vector), in.source(b.vector), imm(pattern));
    }

    /**
     * Selects a run of words that starts in one vector and ends in the other, by way of the two blocks in the middle.
     */
    private @Nullable Node window(ShuffleSource low, ShuffleSource high) {
        int count = 2 * BLOCK;
        int start = count;
        for (int word : low.words) if (word != ANY) start--;
        for (int k = 0; k < count; k++)
            if (!(start + k < count ? low : high).gives(k, (start + k) % count)) return null;
        Node middle = code.vector(VPERM2F128, 32, in.register(low.vector), in.register(high.vector), imm(0x21));
        return start < BLOCK
                ? code.vector(VPALIGNR, 32, middle, in.register(low.vector), imm(4L * start))
                : code.vector(VPALIGNR, 32, in.register(high.vector), middle, imm(4L * (start - BLOCK)));
    }
}
