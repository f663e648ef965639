package dev.culebra.ir;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds an address into an array that is used after the collector may have moved the array. An address is a {@link
 * Op#BASE}, or comes from one by adding an offset or by choice. The distance between two addresses is a plain number.
 */
final class StaleAddresses {
    private final Function function;
    private final BitSet addresses = new BitSet();

    private StaleAddresses(Function function) {
        this.function = function;
    }

    static @Nullable Value find(Function function) {
        StaleAddresses search = new StaleAddresses(function);
        search.markAddresses();
        return search.addresses.isEmpty() ? null : search.firstStale();
    }

    private void markAddresses() {
        for (int known = -1; known < addresses.cardinality(); ) {
            known = addresses.cardinality();
            for (Block block : function.blocks) {
                for (Value value : block.body) if (makesAddress(value)) addresses.set(value.id);
                Value end = block.terminator();
                for (int k = 0; end.op == Op.JUMP && k < end.args.length; k++) {
                    if (isAddress(end.args[k])) addresses.set(block.successors[0].params[k].id);
                }
            }
        }
    }

    private boolean makesAddress(Value value) {
        Value[] args = value.args;
        return switch (value.op) {
            case BASE -> true;
            case ADD, SUB -> isAddress(args[0]) != isAddress(args[1]);
            case SELECT -> isAddress(args[1]) || isAddress(args[2]);
            case BROADCAST -> isAddress(args[0]);
            default -> false;
        };
    }

    private boolean isAddress(Value value) {
        return addresses.get(value.id);
    }

    /** Carries the set of stale addresses forward until it settles. */
    private @Nullable Value firstStale() {
        BitSet[] staleAtEnd = new BitSet[function.blocks.size()];
        for (int k = 0; k < staleAtEnd.length; k++) staleAtEnd[k] = new BitSet();
        for (boolean changed = true; changed; ) {
            changed = false;
            for (Block block : function.blocks) {
                BitSet stale = new BitSet();
                for (Block from : block.predecessors) stale.or(staleAtEnd[from.id]);
                for (Value param : block.params) stale.clear(param.id);
                for (Value value : block.body) {
                    for (Value arg : value.args) if (stale.get(arg.id)) return arg;
                    if (value.letsArraysMove()) stale.or(addresses);
                    stale.clear(value.id);
                }
                for (Value arg : block.terminator().args) if (stale.get(arg.id)) return arg;
                changed |= !stale.equals(staleAtEnd[block.id]);
                staleAtEnd[block.id] = stale;
            }
        }
        return null;
    }
}
