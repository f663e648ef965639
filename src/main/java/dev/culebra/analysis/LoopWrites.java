package dev.culebra.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Region;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;

/** What each of a function's loops writes. */
public final class LoopWrites {
    /** Beyond this, a loop is taken to write everything, which keeps a query's time constant. */
    private static final int MAX_LISTED = 64;

    /** This lists each loop's writes, by the id of its header. */
    private final List<List<Value>> writes = new ArrayList<>();

    public LoopWrites(Function function) {
        for (Block block : function.blocks()) {
            writes.add(block.isLoopHeader() ? new ArrayList<>() : List.of());
            if (block.loop() == null) continue;
            for (Value value : block.body()) if (Aliases.writes(value)) record(value);
        }
    }

    private void record(Value write) {
        for (Loop loop = write.block.loop(); loop != null; loop = loop.parent()) {
            List<Value> listed = writes.get(loop.header.id());
            if (listed.size() <= MAX_LISTED) listed.add(write);
        }
    }

    /** Tells whether a loop can change what an access touches, whose operands are the same in all its iterations. */
    public boolean mayChange(Loop loop, Value access) {
        if (access.access().region() == Region.CONSTANT) return false;
        List<Value> listed = writes.get(loop.header.id());
        for (Value write : listed) if (Aliases.mayChange(write, access)) return true;
        return listed.size() > MAX_LISTED;
    }
}
