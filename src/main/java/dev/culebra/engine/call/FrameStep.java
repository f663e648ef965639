package dev.culebra.engine.call;

import static org.objectweb.asm.Opcodes.ACONST_NULL;

import dev.culebra.binding.Translation;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.engine.code.Run;
import dev.culebra.ir.Frame;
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
    record EmptySlot(int slot, Class<?> type) implements FrameStep {
        @Override
        public void run(Run run, @Nullable Object[] values) {
            run.setSlot(slot, null);
        }

        @Override
        public void emit(BinderWriter binder, MethodWriter code) {
            code.instruction(ACONST_NULL);
            binder.slots.add(type, true);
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
            binder.load(value);
            binder.slots.add(type, false);
        }
    }
}
