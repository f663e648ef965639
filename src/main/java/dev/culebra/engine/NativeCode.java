package dev.culebra.engine;

import dev.culebra.ir.Frame;
import dev.culebra.ir.Span;
import dev.culebra.runtime.CodeMemory;
import dev.culebra.runtime.Downcalls;
import dev.culebra.runtime.Safepoint;
import dev.culebra.runtime.Stack;
import dev.culebra.x86.MachineCode;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Machine code in executable memory, which is freed once this and every call of it are gone. */
final class NativeCode implements Executable {
    final MemorySegment memory;
    final MemorySegment start;
    final @Nullable Leaf leaf;

    private final MachineCode code;
    private final MemorySegment resume;
    private final int slotCount;

    NativeCode(MachineCode code, @Nullable Leaf leaf, int slotCount) {
        this.code = code;
        this.leaf = leaf;
        this.slotCount = slotCount;
        this.memory = CodeMemory.install(code.bytes());
        this.start = memory.asSlice(code.start());
        this.resume = leaf == null ? memory.asSlice(code.resume()) : start;
        if (leaf == null) Downcalls.prepare(slotCount);
    }

    List<Span> listing() {
        return code.lines(memory.address());
    }

    @Override
    public @Nullable Run newRun() {
        if (leaf != null) return new LeafRun(leaf);
        Stack stack = Stack.borrow();
        return stack == null ? null : runOn(stack);
    }

    /** The run gives the stack back when it is closed. */
    Run runOn(Stack stack) {
        return new FramedRun(stack);
    }

    private final class FramedRun extends Run {
        private final Stack stack;
        private boolean hasOverflowed;

        FramedRun(Stack stack) {
            super(stack.frame(), slotCount);
            this.stack = stack;
        }

        @Override
        int start() {
            frame.put(Frame.STACK_LIMIT, stack.limit());
            return enter(start);
        }

        @Override
        int resume() {
            return enter(resume);
        }

        @Override
        boolean findsRows() {
            return true;
        }

        private int enter(MemorySegment entry) {
            int status = (int) Downcalls.callFramed(entry, stack.frameAddress(), slots);
            hasOverflowed = status == Frame.OVERFLOWED;
            return status;
        }

        @Override
        public void close() {
            if (hasOverflowed) stack.trim();
            stack.giveBack();
            Safepoint.allow();
        }
    }

    /** Its frame is only the result. */
    private final class LeafRun extends Run {
        private final Leaf shape;
        private final long[] registers = new long[Downcalls.INTEGER_REGISTERS + Downcalls.FLOAT_REGISTERS];

        LeafRun(Leaf shape) {
            super(LongBuffer.allocate(Frame.RESULT + 1), 0);
            this.shape = shape;
        }

        @Override
        void setInput(int index, long bits) {
            int nextInteger = 0;
            int nextFloat = Downcalls.INTEGER_REGISTERS;
            for (int k = 0; k < shape.inputs().length; k++) {
                int register = shape.parameters().get(k).isFloat() ? nextFloat++ : nextInteger++;
                if (shape.inputs()[k] == index) registers[register] = bits;
            }
        }

        @Override
        MemorySegment setSlot(int slot, @Nullable Object contents) {
            return MemorySegment.NULL;
        }

        @Override
        int start() {
            frame.put(
                    Frame.RESULT,
                    Downcalls.callLeaf(start, registers, shape.result().isFloat()));
            return Frame.RETURNED;
        }

        @Override
        int resume() {
            throw new IllegalStateException("a leaf never leaves");
        }
    }
}
