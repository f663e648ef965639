package dev.culebra.vector.plan;

import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.ValueMap;
import java.util.List;

/** Estimates how many vector registers one strip needs at once, from the live ranges of the scalar values in order. */
final class RegisterPressure {
    private RegisterPressure() {}

    static int of(LoopFacts facts) {
        LoopBody body = facts.body;
        List<Value> values = body.values;
        ValueMap<Integer> places = new ValueMap<>(body);
        int[] blockEnds = new int[body.blocks.size()];
        for (int place = 0; place < values.size(); place++) {
            places.put(values.get(place), place);
            blockEnds[body.indexOf(values.get(place).block)] = place;
        }
        int[] changes = new int[values.size() + 1];
        for (Value value : values) {
            if (value.type == Type.VOID || value.type.isBool() || !facts.needed.isNeeded(value)) continue;
            if (!facts.shapes.of(value).varies() || value.block.isCold()) continue;
            int end = places.get(value);
            for (Value user : facts.needed.users(value)) {
                // Stores wait for the end of the trip, and a loop needs what comes into it until its last block.
                Loop entered = user.op == Op.PARAM && user.block.isLoopHeader() && user.block.dominates(value.block)
                        ? user.block.loop()
                        : LoopBody.outermostLeft(user.block, value.block);
                int use = entered == null
                        ? places.get(user)
                        : blockEnds[body.indexOf(entered.blocks().getLast())];
                end = Math.max(end, user.op == Op.STORE && user.data() == value ? values.size() - 1 : use);
            }
            changes[places.get(value)]++;
            changes[end]--;
        }
        int most = 1;
        for (int place = 0, live = 0; place < changes.length; place++) {
            live += changes[place];
            most = Math.max(most, live);
        }
        return most;
    }
}
