package dev.culebra.engine.call;

import static org.objectweb.asm.Opcodes.ARRAYLENGTH;

import dev.culebra.binding.Translation;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.classgen.MethodWriter.Variable;
import dev.culebra.engine.code.Run;
import dev.culebra.engine.code.SlotContents;
import dev.culebra.ir.Frame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One step in handing a call's values to native code. As with a {@link BindStep}, it is either run or written out. */
sealed interface FrameStep {
    void run(Run run, @Nullable Object[] values);

    void emit(BinderWriter binder, MethodWriter code);

    /** Puts a primitive into an input word. */
    record Input(int index, int value) implements FrameStep {
        @Override
        public void run(Run run, @Nullable Object[] values) {
            run.setInput(index, Translation.bitsOf(values[value]));
        }

        @Override
        public void emit(BinderWriter binder, MethodWriter code) {
            binder.loadBits(value);
            binder.storeWord(Frame.input(index));
        }
    }

    /** Leaves a slot empty, for a fetch to fill. */
    record EmptySlot(int slot) implements FrameStep {
        @Override
        public void run(Run run, @Nullable Object[] values) {
            run.setSlot(slot, null);
        }

        @Override
        public void emit(BinderWriter binder, MethodWriter code) {
            code.push(0L);
            binder.storeWord(Frame.length(slot));
            code.push(SlotContents.NULL_SIZE);
            binder.storeWord(Frame.size(slot));
            code.push(MemorySegment.class, MemorySegment.NULL);
            binder.pass(code.store(MemorySegment.class));
        }
    }

    /**
     * Puts an array or a segment into a slot. An array of references has a length, but no memory to pass.
     *
     * @param type {@code MemorySegment}, {@code Object[]}, or an array of numbers
     */
    record FilledSlot(int slot, int value, Class<?> type) implements FrameStep {
        @Override
        public void run(Run run, @Nullable Object[] values) {
            run.setSlot(slot, values[value]);
        }

        @Override
        public void emit(BinderWriter binder, MethodWriter code) {
            if (type == MemorySegment.class) {
                code.push(0L);
            } else {
                load(binder, code);
                code.instruction(ARRAYLENGTH);
                code.toBits(int.class);
            }
            binder.storeWord(Frame.length(slot));

            if (type == Object[].class) code.push(MemorySegment.class, MemorySegment.NULL);
            else load(binder, code);
            if (type.isArray() && type != Object[].class) {
                code.callStatic(MemorySegment.class, "ofArray", MemorySegment.class, type);
            }
            Variable segment = code.store(MemorySegment.class);
            code.load(segment);
            code.callVirtual(MemorySegment.class, "byteSize", long.class);
            binder.storeWord(Frame.size(slot));
            binder.pass(segment);
        }

        private void load(BinderWriter binder, MethodWriter code) {
            binder.load(value);
            code.cast(type);
        }
    }
}
