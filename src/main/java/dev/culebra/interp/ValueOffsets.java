package dev.culebra.interp;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Table;
import dev.culebra.ir.Value;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Where each of a function's values lies in an activation's words: one word for each lane. */
final class ValueOffsets {
    final Function function;
    /** This holds each value's offset, by its id. */
    final int[] offsets;
    /** This holds the words of a fresh activation: constants are in place. */
    final long[] initial;

    final Map<Table, MemorySegment> tables = new HashMap<>();

    private final List<Value> constants = new ArrayList<>();
    private int size;

    ValueOffsets(Function function) {
        this.function = function;
        offsets = new int[function.valueCount()];
        Arrays.fill(offsets, -1);
        for (Block block : function.blocks()) {
            for (Value param : block.params()) place(param);
            for (Value value : block.body()) {
                for (Value arg : value.args) place(arg);
                place(value);
                if (value.op == Op.TABLE) tables.put(value.table(), CheckedMemory.contentsOf(value.table()));
            }
            for (Value arg : block.terminator().args) place(arg);
        }
        initial = new long[size];
        for (Value constant : constants) {
            Arrays.fill(initial, offsets[constant.id], offsets[constant.id] + constant.type.lanes, constant.imm);
        }
    }

    private void place(Value value) {
        if (offsets[value.id] >= 0) return;
        offsets[value.id] = size;
        size += value.type.lanes;
        if (value.isConstant()) constants.add(value);
    }
}
