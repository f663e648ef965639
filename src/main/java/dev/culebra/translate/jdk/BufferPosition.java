package dev.culebra.translate.jdk;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.Ref.Bound;
import java.nio.Buffer;

/**
 * A buffer's position and limit, which are written back as fields are. Its mark cannot be read, so a third field has
 * the lowest place that either was set to: a mark above that is gone.
 */
final class BufferPosition {
    private final IntrinsicContext walk;
    private final Bound buffer;

    BufferPosition(IntrinsicContext walk, Bound buffer) {
        this.walk = walk;
        this.buffer = buffer;
    }

    Value capacity() {
        return walk.outside().input(query("capacity"));
    }

    Value limit() {
        return read(PathStep.LIMIT, "limit");
    }

    Value position() {
        return read(PathStep.MOVE, "position");
    }

    /** Sets the position after a relative access, which leaves the mark alone. */
    void setPosition(Value position) {
        write(PathStep.MOVE, "position", position);
    }

    /** Sets the position. This and the next two methods give the buffer, as its own methods do. */
    Bound moveTo(Value position) {
        setPosition(position);
        write(PathStep.UNMARK, "capacity", walk.here().b().op(Op.MIN, read(PathStep.UNMARK, "capacity"), position));
        return buffer;
    }

    Bound limitTo(Value limit) {
        write(PathStep.LIMIT, "limit", limit);
        return moveTo(walk.here().b().op(Op.MIN, position(), limit));
    }

    Bound restart(Value limit) {
        write(PathStep.LIMIT, "limit", limit);
        write(PathStep.UNMARK, "capacity", walk.here().b().i32(-1));
        setPosition(walk.here().b().i32(0));
        return buffer;
    }

    private AccessPath query(String name) {
        return walk.paths().query(buffer, Buffer.class, name, int.class);
    }

    private Value read(PathStep writer, String initial) {
        return (Value) walk.fieldVariables().read(buffer, writer, query(initial), int.class);
    }

    private void write(PathStep writer, String initial, Value value) {
        if (!walk.fieldVariables().write(buffer, writer, value))
            walk.fieldVariables().addWritten(buffer, writer, query(initial), writer.handle());
    }
}
