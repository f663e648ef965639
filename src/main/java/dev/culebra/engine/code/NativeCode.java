package dev.culebra.engine.code;

import dev.culebra.backend.MachineCode;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import dev.culebra.runtime.CodeMemory;
import dev.culebra.runtime.Downcalls;
import dev.culebra.runtime.Safepoint;
import dev.culebra.runtime.Stack;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Machine code in executable memory, which is freed once this and every call of it are gone. */
public final class NativeCode implements Executable {
    public final MemorySegment memory;
    public final MemorySegment start;
    public final MemorySegment resume;
    public final @Nullable Leaf leaf;
    /** The most stack that one level of recursion takes; 0 if there is none. */
    public final int bytesPerRecursion;

    private final MachineCode code;
    private final int slotCount;
    private final boolean mayPause;

    public NativeCode(MachineCode code, @Nullable Leaf leaf, Program program) {
        this.code = code;
        this.leaf = leaf;
        this.slotCount = program.slots;
        this.mayPause = Executable.mayPause(program);
        this.bytesPerRecursion = code.bytesPerRecursion();
        this.memory = CodeMemory.install(code.bytes());
        this.start = memory.asSlice(code.start());
        this.resume = leaf == null ? memory.asSlice(code.resume()) : start;
        if (leaf == null) Downcalls.prepare(slotCount);
    }

    public List<Span> listing() {
        return code.lines(memory.address());
    }

    @Override
    public boolean mayPause() {
        return mayPause;
    }

    /** Calls a leaf with the bits of each input word, and gives its result's bits. */
    public long callLeaf(long[] inputs) {
        Leaf shape = Objects.requireNonNull(leaf);
        long[] arguments = new long[shape.inputs().length];
        int floats = 0;
        for (int k = 0; k < arguments.length; k++) {
            if (shape.parameters().get(k).isFloat()) floats |= 1 << k;
            if (shape.inputs()[k] >= 0) arguments[k] = inputs[shape.inputs()[k]];
        }
        return Downcalls.callLeaf(start, arguments, floats, shape.result().isFloat());
    }

    @Override
    public @Nullable Run newRun() {
        if (leaf != null) return new LeafRun(leaf);
        Stack stack = Stack.borrow(bytesPerRecursion);
        return stack == null ? null : new FramedRun(stack);
    }

    /** The run that a binder started, and that left with a status. It gives the stack back when it is closed. */
    public Run runOn(Stack stack, int status) {
        FramedRun run = new FramedRun(stack);
        run.note(status);
        return run;
    }

    private final class FramedRun extends Run {
        private final Stack stack;
        private int entries;
        private boolean hasOverflowed;

        FramedRun(Stack stack) {
            super(stack.frame(), slotCount);
            this.stack = stack;
        }

        @Override
        public int start() {
            frame.put(Frame.STACK_LIMIT, stack.limit(bytesPerRecursion));
            return enter(start);
        }

        @Override
        public int resume() {
            return enter(resume);
        }

        @Override
        public MemorySegment stackMemory(long address, long bytes) {
            return stack.slice(address, bytes);
        }

        private int enter(MemorySegment entry) {
            return note((int) Downcalls.callFramed(entry, stack.frameAddress(), slots));
        }

        int note(int status) {
            entries++;
            hasOverflowed = status == Frame.OVERFLOWED;
            return status;
        }

        @Override
        public void close() {
            // A recursion cannot go deep without polling.
            if (bytesPerRecursion > 0 && (hasOverflowed || entries > 1)) stack.trim(hasOverflowed);
            stack.giveBack();
            Safepoint.allow();
        }
    }

    /** Its frame is only the result. */
    private final class LeafRun extends Run {
        private final long[] inputs;

        LeafRun(Leaf shape) {
            super(LongBuffer.allocate(Frame.RESULT + 1), 0);
            this.inputs = new long[shape.inputs()[shape.inputs().length - 1] + 1];
        }

        @Override
        public void setInput(int index, long bits) {
            if (index < inputs.length) inputs[index] = bits;
        }

        @Override
        public void setSlot(int slot, @Nullable Object contents) {}

        @Override
        public int start() {
            frame.put(Frame.RESULT, callLeaf(inputs));
            return Frame.RETURNED;
        }

        @Override
        public int resume() {
            throw new IllegalStateException("a leaf never leaves");
        }

        @Override
        public MemorySegment stackMemory(long address, long bytes) {
            throw new IllegalStateException("a leaf has no arrays");
        }
    }
}
