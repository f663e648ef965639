package dev.culebra.ir;

import java.util.ArrayList;
import java.util.List;

/** Which of a function's values matter: those that an effect needs, directly or through block parameters. */
public final class Usage {
    private final int[] uses;
    private final List<Value> work = new ArrayList<>();

    public Usage(Function function) {
        uses = new int[function.valueCount];
        for (Block block : function.blocks) {
            for (Value value : block.body) if (value.hasEffect()) useAll(value.args);
            if (block.terminator().op != Op.JUMP) useAll(block.terminator().args);
        }
        while (!work.isEmpty()) {
            Value value = work.removeLast();
            if (value.op == Op.PARAM) {
                for (Block from : value.block.predecessors) use(value.argumentFrom(from));
            } else if (!value.hasEffect()) {
                useAll(value.args);
            }
        }
    }

    private void useAll(Value[] values) {
        for (Value value : values) use(value);
    }

    private void use(Value value) {
        if (uses[value.id]++ == 0) work.add(value);
    }

    /** Counts the uses of a value by instructions that matter. */
    public int count(Value value) {
        return uses[value.id];
    }

    public boolean isLive(Value value) {
        return uses[value.id] > 0 || value.hasEffect();
    }
}
