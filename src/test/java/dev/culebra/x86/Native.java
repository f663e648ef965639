package dev.culebra.x86;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.backend.MachineCode;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Target;
import dev.culebra.runtime.CodeMemory;
import dev.culebra.runtime.Cpu;
import dev.culebra.runtime.Downcalls;
import dev.culebra.runtime.Stack;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;

/** Runs a framed program's machine code, on a stack that it borrows until it is closed. */
public final class Native implements Sample.Machine, AutoCloseable {
    private final MachineCode code;
    private final MemorySegment text;
    private final Stack stack = Objects.requireNonNull(Stack.borrow(0));

    public Native(MachineCode code) {
        this.code = code;
        this.text = CodeMemory.install(code.bytes());
        frame().setAtIndex(JAVA_LONG, Frame.STACK_LIMIT, stack.limit(0));
    }

    /** The targets that this machine can run. With none, a test would pass without having run anything, so it fails. */
    public static List<Target> targets() {
        int level = Cpu.host().level();
        assertTrue(level >= 3, () -> "there is no back end: " + Cpu.host().obstacle());
        return level >= 4 ? List.of(Target.NARROW, Target.WIDE) : List.of(Target.NARROW);
    }

    @Override
    public MemorySegment frame() {
        return MemorySegment.ofBuffer(stack.frame());
    }

    @Override
    public long start(MemorySegment... slots) {
        return call(code.start(), slots);
    }

    @Override
    public long resume(MemorySegment... slots) {
        return call(code.resume(), slots);
    }

    @Override
    @SuppressWarnings("restricted")
    public MemorySegment read(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    private long call(int offset, MemorySegment[] slots) {
        MemorySegment[] padded = Downcalls.emptySlots(slots.length);
        System.arraycopy(slots, 0, padded, 0, slots.length);
        return Downcalls.callFramed(text.asSlice(offset), stack.frameAddress(), padded);
    }

    @Override
    public void close() {
        stack.giveBack();
    }
}
