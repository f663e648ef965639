package dev.culebra.vector.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * The values that vector code must compute, and who uses them. It leaves out what only a settled test, the values that
 * an exit hands out, or the code after the loop would need: the scalar loop computes those.
 */
public final class NeededValues {

    private final ValueMap<List<Value>> users;
    private final List<Value> work = new ArrayList<>();

    public NeededValues(LoopBody body, HoistedTests tests, Usage usage) {

        users = new ValueMap<>(body);
        for (Value value : body.values) {
            boolean isCarried = value.op == Op.PARAM && value.block == body.header && usage.isLive(value);
            boolean acts = value.hasEffect() && value.op != Op.JUMP && !tests.isSettled(value, false);
            if (isCarried || acts) need(value);
        }
        while (!work.isEmpty()) {
            Value user = work.removeLast();
            for (Value operand : body.operands(user)) {
                if (body.loop.defines(operand)) need(operand).add(user);
            }
        }
    }

    private List<Value> need(Value value) {
        if (!users.has(value)) {
            users.put(value, new ArrayList<>(2));
            work.add(value);
        }
        return users.get(value);
    }

    public boolean isNeeded(Value value) {
        return users.has(value);
    }

    /** Lists a value's users. A value that is passed to a parameter counts that parameter among them. */
    public List<Value> users(Value value) {
        return users.get(value);
    }

    /** Tells whether a value that is needed is used after the inner loop that defines it. */
    public boolean outlives(Value value, Loop inner) {
        for (Value user : users(value)) {
            if (user.op != Op.PARAM && !inner.defines(user)) return true;
            if (user.op != Op.PARAM) continue;
            for (Block from : user.block.predecessors()) {
                if (!inner.contains(from) && user.argumentFrom(from) == value) return true;
            }
        }
        return false;
    }
}
