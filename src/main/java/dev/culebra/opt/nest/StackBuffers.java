package dev.culebra.opt.nest;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The stack memory of a function's buffers. No two nests run at once, so a nest takes over what those before it had. */
final class StackBuffers {
    private final Builder b;
    private final List<Value> all = new ArrayList<>();
    private final Map<Storage, Value> taken = new HashMap<>();

    StackBuffers(Builder b) {
        this.b = b;
    }

    void startNest() {
        taken.clear();
    }

    int bytes() {
        int bytes = 0;
        for (Value local : all) bytes += (int) local.imm;
        return bytes;
    }

    Value addressOf(Storage buffer) {
        Value address = taken.get(buffer);
        if (address == null) {
            address = take(buffer.capacity * (buffer.type.kind.bits / Byte.SIZE));
            taken.put(buffer, address);
        }
        return address;
    }

    private Value take(int bytes) {
        for (Value local : all) if (local.imm == bytes && !taken.containsValue(local)) return local;
        all.add(b.emit(Op.LOCAL, Type.I64, bytes, null));
        return all.getLast();
    }
}
