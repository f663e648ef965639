package dev.culebra.vector.recurrence;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.StackBuffer;
import dev.culebra.vector.lanes.StripBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The arithmetic by which some variables get their next values, for a trip to repeat lane by lane in scalar code. */
final class SerialSteps {
    private static final int MAX_LINKS = 24;

    /** This lists the arithmetic between the variables and their next values, in order. */
    final List<Value> links = new ArrayList<>();
    /** This lists the operands of the links that do not depend on the variables. */
    final List<Value> inputs = new ArrayList<>();
    /** A step takes this many cycles from the variables to the last of their next values. */
    int latency;

    private final List<Value> variables;
    private final List<Value> nexts;

    private SerialSteps(List<Value> variables, List<Value> nexts) {
        this.variables = variables;
        this.nexts = nexts;
    }

    /** Gives null unless plain arithmetic, with no branch, leads from the variables to their next values. */
    static @Nullable SerialSteps of(List<Value> variables, List<Value> nexts, LoopBody body) {
        SerialSteps steps = new SerialSteps(variables, nexts);
        Set<Value> sources = body.sourcesOf(nexts);
        Map<Value, Integer> depths = new HashMap<>();
        for (Value variable : variables) depths.put(variable, 0);
        for (Value value : body.values) {
            if (!sources.contains(value) || depths.containsKey(value) || body.isVariable(value)) continue;
            // A parameter of an inner loop may depend on a value that comes later.
            if (value.block.loop() != body.loop) return null;
            int depth = -1;
            for (Value operand : body.operands(value)) depth = Math.max(depth, depths.getOrDefault(operand, -1));
            if (depth < 0) continue;
            if (!value.op.isLanewise() || !value.isSpeculatable() || steps.links.size() == MAX_LINKS) return null;
            depths.put(value, depth + latency(value));
            steps.links.add(value);
            steps.latency = Math.max(steps.latency, depth + latency(value));
        }
        Set<Value> used = new LinkedHashSet<>(nexts);
        for (Value link : steps.links) Collections.addAll(used, link.args);
        used.removeAll(depths.keySet());
        steps.inputs.addAll(used);
        return steps;
    }

    private static int latency(Value link) {
        return switch (link.op) {
            case DIV, REM, SQRT -> 14;
            case MUL, MUL_HIGH, MUL_HIGH_UNSIGNED -> 3;
            default -> link.type.isFloat() ? 3 : 1;
        };
    }

    /** Emits what lets scalar code read the lanes of the inputs. */
    Stepper prepare(StripBuilder strips, List<Lanes> lanes) {
        Stepper stepper = new Stepper(strips.b);
        for (int k = 0; k < inputs.size(); k++) {
            if (lanes.get(k).isUniform())
                stepper.scalars.put(inputs.get(k), lanes.get(k).first());
            else stepper.buffers.put(inputs.get(k), StackBuffer.of(strips, lanes.get(k)));
        }
        return stepper;
    }

    /** Emits the steps of one trip. */
    final class Stepper {
        private final Builder b;
        private final Map<Value, Value> scalars = new HashMap<>();
        private final Map<Value, StackBuffer> buffers = new LinkedHashMap<>();

        private Stepper(Builder b) {
            this.b = b;
        }

        /** Gives the variables after a lane's step. */
        Value[] step(Value[] before, Value lane) {
            for (Map.Entry<Value, StackBuffer> each : buffers.entrySet())
                scalars.put(each.getKey(), each.getValue().get(lane));
            for (int v = 0; v < before.length; v++) scalars.put(variables.get(v), before[v]);
            for (Value link : links) scalars.put(link, b.emit(link.op, link.type, scalarsOf(List.of(link.args))));
            return scalarsOf(nexts);
        }

        private Value[] scalarsOf(List<Value> values) {
            Value[] found = new Value[values.size()];
            for (int k = 0; k < found.length; k++) found[k] = Objects.requireNonNull(scalars.get(values.get(k)));
            return found;
        }
    }
}
