package dev.culebra.interp;

import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;

/** Defines the ops that cut vectors of integers into other lanes, or move lanes within blocks. */
final class Reslicing {
    private Reslicing() {}

    /** Computes lane k of a result from the lanes of its first and last operands. Bits above the lane's are ignored. */
    static long lane(Value value, int k, long[] a, long[] b) {
        Kind to = value.type.kind;
        int perBlock = Type.BLOCK_BITS / to.bits;
        int place = k % perBlock;
        int blockStart = k - place;
        return switch (value.op) {
            case REINTERPRET -> bitsAt(a, value.args[0].type.kind.bits, k * to.bits);
            case ZIP -> (k % 2 == 0 ? a : b)[blockStart + ((int) value.imm * perBlock + place) / 2];
            case PACK, PACK_UNSIGNED -> {
                long wide = (place < perBlock / 2 ? a : b)[blockStart / 2 + place % (perBlock / 2)];
                yield value.op == Op.PACK
                        ? Math.clamp(wide, to.min(), to.max())
                        : Math.clamp(wide, 0L, 2 * to.max() + 1);
            }
            case LOOK_UP -> b[k] < 0 ? 0 : a[blockStart + (int) (b[k] % perBlock)];
            case DOT_PAIRS -> a[2 * k] * b[2 * k] + a[2 * k + 1] * b[2 * k + 1];
            case SUM_DISTANCES -> {
                long sum = 0;
                for (int n = k * Long.BYTES; n < (k + 1) * Long.BYTES; n++)
                    sum += Math.abs((a[n] & 0xff) - (b[n] & 0xff));
                yield sum;
            }
            case SIGN_BITS -> {
                long signs = 0;
                for (int n = 0; n < a.length; n++) signs |= (a[n] >>> 63) << n;
                yield signs;
            }
            default -> throw new Fault("is no instruction");
        };
    }

    /** Gives up to 64 bits of a vector, from some bit on. */
    private static long bitsAt(long[] lanes, int laneBits, int start) {
        long bits = 0;
        for (int shift = 0; shift < Long.SIZE && start + shift < lanes.length * laneBits; shift += Byte.SIZE) {
            int bit = start + shift;
            bits |= (lanes[bit / laneBits] >> (bit % laneBits) & 0xff) << shift;
        }
        return bits;
    }
}
