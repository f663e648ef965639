package dev.culebra.ir;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds an earlier value that computes the same thing and dominates the place where it is wanted. */
final class ValueNumbers {
    /** Copies in sibling blocks pile up in one chain; giving up early keeps the search constant in time. */
    private static final int MAX_PROBES = 24;

    private record ChainLink(
            Value value, int hash, @Nullable ChainLink next) {}

    private @Nullable ChainLink[] chains = new ChainLink[128];
    private int size;

    @Nullable
    Value find(Op op, Type type, Value[] args, long imm, @Nullable Object aux, Block place) {
        int hash = hash(op, args, imm);
        ChainLink entry = chains[hash & (chains.length - 1)];
        for (int probes = 0; entry != null && probes < MAX_PROBES; probes++, entry = entry.next) {
            Value value = entry.value;
            if (entry.hash == hash
                    && value.op == op
                    && value.type == type
                    && value.imm == imm
                    && value.aux == aux
                    && sameOperands(op, value.args, args)
                    && value.block.dominates(place)) {
                return value;
            }
        }
        return null;
    }

    private static boolean sameOperands(Op op, Value[] a, Value[] b) {
        return Arrays.equals(a, b) || (op.isCommutative() && a[0] == b[1] && a[1] == b[0]);
    }

    void add(Value value) {
        if (++size > chains.length) {
            @Nullable ChainLink[] old = chains;
            chains = new ChainLink[old.length * 4];
            for (ChainLink chain : old) {
                for (ChainLink entry = chain; entry != null; entry = entry.next) link(entry.value, entry.hash);
            }
        }
        link(value, hash(value.op, value.args, value.imm));
    }

    private void link(Value value, int hash) {
        int bucket = hash & (chains.length - 1);
        chains[bucket] = new ChainLink(value, hash, chains[bucket]);
    }

    private static int hash(Op op, Value[] args, long imm) {
        long hash = (imm ^ imm >>> 32) * 128 + op.ordinal();
        int first = op.isCommutative() && args[0].id > args[1].id ? 1 : 0;
        for (int k = 0; k < args.length; k++) hash = hash * 1_000_003 + args[k ^ first].id;
        return (int) (hash * 0x9E3779B97F4A7C15L >>> 32);
    }
}
