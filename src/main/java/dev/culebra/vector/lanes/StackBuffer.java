package dev.culebra.vector.lanes;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;

/** A few values on the stack, through which vector code and scalar code pass lanes. Booleans are held as 0 or 1. */
public final class StackBuffer {
    private final Builder b;
    private final boolean holdsBooleans;
    private final Access access;
    private final Value address;

    public StackBuffer(Builder b, Kind kind, int length) {
        this.b = b;
        holdsBooleans = kind == Kind.BOOL;
        access = Access.indexed(holdsBooleans ? Element.I32 : Element.of(kind), Region.PRIVATE);
        address = b.emit(Op.LOCAL, Type.I64, (long) length * access.scale(), null);
    }

    /** Emits a buffer that holds some lanes. */
    public static StackBuffer of(StripBuilder strips, Lanes lanes) {
        StackBuffer buffer = new StackBuffer(strips.b, lanes.kind(), strips.iterations());
        Value[] parts = strips.spread(lanes).parts;
        for (int s = 0; s < parts.length; s++) buffer.set(strips.b.i32(s * strips.width), parts[s]);
        return buffer;
    }

    public Value get(Value index) {
        return decode(b.load(access, address, index));
    }

    public void set(Value index, Value value) {
        b.store(access, address, index, encode(value));
    }

    /** Reads the values from some index on. */
    public Lanes read(StripBuilder strips, Value first) {
        Value[] parts = new Value[strips.count];
        Type type = strips.type(access.element().kind);
        for (int s = 0; s < parts.length; s++)
            parts[s] = decode(b.emit(Op.LOAD, type, 0, access, address, b.op(Op.ADD, first, (long) s * strips.width)));
        return Lanes.vectors(parts);
    }

    private Value encode(Value value) {
        Type number = value.type.withKind(Kind.I32);
        return holdsBooleans ? b.op(Op.SELECT, value, b.constant(number, 1), b.constant(number, 0)) : value;
    }

    private Value decode(Value value) {
        return holdsBooleans ? b.op(Op.NE, value, 0) : value;
    }
}
