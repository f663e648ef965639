package dev.culebra.ir;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which of a function's values matter: those that an effect needs, directly or through block parameters. */
public final class Usage {
    private final int[] uses;
    private final List<Value> work = new ArrayList<>();
    private final Map<Value, List<Value>> exits = new HashMap<>();

    public Usage(Function function) {
        uses = new int[function.valueCount];
        for (Block block : function.blocks) {
            for (Value value : block.body) if (value.hasEffect()) useOperands(value);
            if (block.terminator().op != Op.JUMP) useOperands(block.terminator());
        }
        while (!work.isEmpty()) {
            Value value = work.removeLast();
            if (value.op == Op.PARAM) {
                for (Block from : value.block.predecessors) use(value.argumentFrom(from));
            } else if (!value.hasEffect()) {
                useOperands(value);
            }
        }
    }

    private void useOperands(Value user) {
        for (Value arg : user.args) {
            use(arg);
            if (arg.op != Op.LOCAL || !user.handsOut()) continue;
            exits.putIfAbsent(arg, new ArrayList<>());
            exitsWith(arg).add(user);
        }
    }

    private void use(Value value) {
        if (uses[value.id]++ == 0) work.add(value);
    }

    /** Counts the uses of a value by instructions that matter. */
    public int count(Value value) {
        return uses[value.id];
    }

    /** Lists the checks and exits that hand out a local's address, once for each time that they name it. */
    public List<Value> exitsWith(Value local) {
        return exits.getOrDefault(local, List.of());
    }

    public boolean isLive(Value value) {
        return uses[value.id] > 0 || value.hasEffect();
    }
}
