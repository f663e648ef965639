package dev.culebra.ir;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An entry function and all that it calls. */
public final class Program {
    /** The entry comes first. */
    public final List<Function> functions;
    /** How many slots of the {@link Frame} it has. */
    public final int slots;

    private final Map<String, Function> byName = new HashMap<>();

    /** Keeps what the first of {@code bodies} can reach. A callee that is not among them brings its own body. */
    public Program(List<Function> bodies, int slots) {
        for (Function body : bodies) byName.put(body.name, body);
        List<Function> reached = new ArrayList<>(bodies.subList(0, 1));
        Set<String> seen = new HashSet<>();
        seen.add(reached.get(0).name);
        for (int next = 0; next < reached.size(); next++) {
            for (Block block : reached.get(next).blocks) {
                for (Value value : block.body) {
                    if (value.op == Op.CALL && seen.add(value.callee().name)) reached.add(resolve(value.callee()));
                }
            }
        }
        this.functions = List.copyOf(reached);
        this.slots = slots;
    }

    public Function entry() {
        return functions.get(0);
    }

    /** This program's body for what a call names. */
    public Function resolve(Function callee) {
        return byName.getOrDefault(callee.name, callee);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (Function function : functions)
            text.append(text.isEmpty() ? "" : "\n").append(function);
        return text.toString();
    }
}
