package dev.culebra.interp;

import dev.culebra.ir.Block;
import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One call of a function: its values, the place it has reached, and the ops that need nothing else. */
final class InterpretedCall {
    /** The lanes that the IR leaves open hold this, so that code which relies on them goes wrong. */
    private static final long JUNK = 0x5A5A5A5A5A5A5A5AL;

    final ValueOffsets layout;
    final @Nullable InterpretedCall caller;
    /** This is the mark to which memory is released on return. */
    final int localsMark;
    /** This is how many words this call and those below it hold. */
    final long stackWords;

    Block block;
    /** This is the index of the next instruction in the block's body. */
    int next;

    private final long[] words;
    private long[] passed = {};

    InterpretedCall(ValueOffsets layout, @Nullable InterpretedCall caller, int localsMark) {
        this.layout = layout;
        this.caller = caller;
        this.localsMark = localsMark;
        this.words = layout.initial.clone();
        this.stackWords = words.length + (caller == null ? 0 : caller.stackWords);
        this.block = layout.function.entry();
    }

    long get(Value value) {
        return get(value, 0);
    }

    long get(Value value, int lane) {
        return words[layout.offsets[value.id] + lane];
    }

    void set(Value value, long bits) {
        set(value, 0, bits);
    }

    void set(Value value, int lane, long bits) {
        words[layout.offsets[value.id] + lane] = value.type.kind.normalize(bits);
    }

    void copy(Value target, InterpretedCall from, Value source) {
        for (int lane = 0; lane < target.type.lanes; lane++) set(target, lane, from.get(source, lane));
    }

    void goTo(Block target) {
        block = target;
        next = 0;
    }

    /** Reads every argument before it writes a parameter, since one may be the other. */
    void jump(Block target, Value[] args) {
        int count = 0;
        for (Value arg : args) count += arg.type.lanes;
        if (passed.length < count) passed = new long[count];
        count = 0;
        for (Value arg : args) for (int lane = 0; lane < arg.type.lanes; lane++) passed[count++] = get(arg, lane);
        count = 0;
        for (Value param : target.params()) {
            for (int lane = 0; lane < param.type.lanes; lane++) set(param, lane, passed[count++]);
        }
        goTo(target);
    }

    void computeLanes(Value value) {
        Value[] args = value.args;
        Value second = args[Math.min(1, args.length - 1)];
        Value last = args[args.length - 1];
        boolean divides = value.op.trapsOnZero(value.type);
        for (int lane = 0; lane < value.type.lanes; lane++) {
            long x = get(args[0], lane);
            long y = get(second, lane);
            if (divides && y == 0) throw new Fault("divides by zero in lane " + lane);
            set(value, lane, Evaluator.evaluate(value.op, value.type.kind, last.type.kind, x, y, get(last, lane)));
        }
    }

    void computeAcrossLanes(Value value) {
        Value[] args = value.args;
        int lanes = value.type.lanes;
        switch (value.op) {
            case IOTA -> {
                for (int lane = 0; lane < lanes; lane++) set(value, lane, lane);
            }
            case VECTOR -> {
                for (int lane = 0; lane < lanes; lane++) set(value, lane, value.numbers()[lane]);
            }
            case REINTERPRET, ZIP, PACK, PACK_UNSIGNED, LOOK_UP, DOT_PAIRS, SUM_DISTANCES, SIGN_BITS -> {
                long[] first = lanesOf(args[0]);
                long[] last = lanesOf(args[args.length - 1]);
                for (int lane = 0; lane < lanes; lane++) set(value, lane, Reslicing.lane(value, lane, first, last));
            }
            case BROADCAST -> {
                for (int lane = 0; lane < lanes; lane++) set(value, lane, get(args[0]));
            }
            case EXTRACT -> set(value, get(args[0], (int) value.imm));
            case INSERT -> {
                copy(value, this, args[0]);
                set(value, (int) value.imm, get(args[1]));
            }
            case SHUFFLE -> {
                int width = args[0].type.lanes;
                int[] picks = value.numbers();
                for (int lane = 0; lane < lanes; lane++) {
                    set(value, lane, get(args[picks[lane] / width], picks[lane] % width));
                }
            }
            case PERMUTE -> {
                for (int lane = 0; lane < lanes; lane++) {
                    long index = get(args[1], lane);
                    set(value, lane, index >= 0 && index < lanes ? get(args[0], (int) index) : JUNK);
                }
            }
            case COMPRESS -> {
                int kept = 0;
                for (int lane = 0; lane < lanes; lane++) {
                    if (get(args[1], lane) != 0) set(value, kept++, get(args[0], lane));
                }
                while (kept < lanes) set(value, kept++, JUNK);
            }
            case REDUCE -> set(value, foldByHalves(value.reduction(), value.type.kind, lanesOf(args[0])));
            case ANY -> set(value, foldByHalves(Op.OR, Kind.BOOL, lanesOf(args[0])));
            case MASK_BITS -> {
                long bits = 0;
                for (int lane = 0; lane < args[0].type.lanes; lane++) bits |= get(args[0], lane) << lane;
                set(value, bits);
            }
            default -> throw new Fault("is no instruction");
        }
    }

    private long[] lanesOf(Value value) {
        int start = layout.offsets[value.id];
        return Arrays.copyOfRange(words, start, start + value.type.lanes);
    }

    /** Folds lanes into one by halves, and overwrites them meanwhile. */
    static long foldByHalves(Op op, Kind kind, long[] lanes) {
        for (int half = lanes.length / 2; half > 0; half /= 2) {
            for (int k = 0; k < half; k++) lanes[k] = Evaluator.evaluate(op, kind, kind, lanes[k], lanes[k + half], 0);
        }
        return lanes[0];
    }
}
