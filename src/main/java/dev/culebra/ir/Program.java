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
    /** The program uses this many slots of the {@link Frame}. */
    public final int slots;

    private final Map<String, Function> byName = new HashMap<>();
    private final boolean isEntryCalled;

    /** Keeps what the first of {@code bodies} can reach. A callee that is not among them brings its own body. */
    public Program(List<Function> bodies, int slots) {
        for (Function body : bodies) byName.put(body.name, body);
        List<Function> reached = new ArrayList<>(bodies.subList(0, 1));
        Set<String> seen = new HashSet<>();
        seen.add(reached.get(0).name);
        boolean callsEntry = false;
        for (int next = 0; next < reached.size(); next++) {
            for (Block block : reached.get(next).blocks) {
                for (Value value : block.body) {
                    callsEntry |= value.op == Op.CALL && value.callee().name.equals(reached.get(0).name);
                    if (value.op == Op.CALL && seen.add(value.callee().name)) reached.add(resolve(value.callee()));
                }
            }
        }
        this.functions = List.copyOf(reached);
        this.slots = slots;
        this.isEntryCalled = callsEntry;
    }

    public Function entry() {
        return functions.get(0);
    }

    /** Tells whether any call names one of its functions. Only the entry may have none. */
    public boolean isCalled(Function function) {
        return isEntryCalled || !function.name.equals(entry().name);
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
