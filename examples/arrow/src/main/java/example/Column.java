package example;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;

/**
 * A view of an Arrow vector's own two buffers; nothing is copied. It is valid until the vector is closed or
 * reallocated, which the segments cannot know, so make one for each query and do not keep it.
 */
record Column(MemorySegment validity, MemorySegment values) {
    static Column of(BaseFixedWidthVector vector) {
        return new Column(view(vector.getValidityBuffer()), view(vector.getDataBuffer()));
    }

    private static MemorySegment view(ArrowBuf buffer) {
        return MemorySegment.ofAddress(buffer.memoryAddress()).reinterpret(buffer.capacity());
    }

    boolean isSet(int row) {
        return (validity.get(JAVA_BYTE, row >>> 3) >> (row & 7) & 1) != 0;
    }

    int getInt(int row) {
        return values.getAtIndex(JAVA_INT, row);
    }

    long getLong(int row) {
        return values.getAtIndex(JAVA_LONG, row);
    }

    double getDouble(int row) {
        return values.getAtIndex(JAVA_DOUBLE, row);
    }

    void setDouble(int row, double value) {
        values.setAtIndex(JAVA_DOUBLE, row, value);
    }

    /** Which of eight rows are not null. */
    byte getValidityByte(int index) {
        return validity.get(JAVA_BYTE, index);
    }

    void setValidityByte(int index, int bits) {
        validity.set(JAVA_BYTE, index, (byte) bits);
    }
}
