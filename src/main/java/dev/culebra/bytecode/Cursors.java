package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.nio.Buffer;

/**
 * A buffer's position and limit, which are written back as fields are. Its mark cannot be read, so a third field has
 * the lowest place that either was set to: a mark above that is gone.
 */
final class Cursors {
    private final Walk w;
    private final Bound buffer;

    Cursors(Walk w, Bound buffer) {
        this.w = w;
        this.buffer = buffer;
    }

    Value capacity() {
        return w.input(query("capacity"));
    }

    Value limit() {
        return read(Accessor.LIMIT, "limit");
    }

    Value position() {
        return read(Accessor.MOVE, "position");
    }

    /** Leaves the mark alone. */
    void setPosition(Value position) {
        write(Accessor.MOVE, "position", position);
    }

    /** This and the next two give the buffer, as its own methods do. */
    Bound moveTo(Value position) {
        setPosition(position);
        write(Accessor.UNMARK, "capacity", w.b.op(Op.MIN, read(Accessor.UNMARK, "capacity"), position));
        return buffer;
    }

    Bound limitTo(Value limit) {
        write(Accessor.LIMIT, "limit", limit);
        return moveTo(w.b.op(Op.MIN, position(), limit));
    }

    Bound restart(Value limit) {
        write(Accessor.LIMIT, "limit", limit);
        write(Accessor.UNMARK, "capacity", w.b.i32(-1));
        setPosition(w.b.i32(0));
        return buffer;
    }

    private Path query(String name) {
        return w.paths.query(buffer, Buffer.class, name, int.class);
    }

    private Value read(Accessor writer, String initial) {
        return (Value) w.fields.read(buffer, writer, query(initial), int.class);
    }

    private void write(Accessor writer, String initial, Value value) {
        if (!w.fields.write(buffer, writer, value))
            w.fields.addWritten(buffer, writer, query(initial), writer.handle());
    }
}
