package dev.culebra.engine.call;

import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.LCMP;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Translation;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.classgen.MethodWriter.Variable;
import dev.culebra.ir.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;

/**
 * Stores the value of a field that native code has kept in an output word. A field that did not change is left alone,
 * since another thread may own it.
 */
record WriteBack(int output, Translation.WrittenField field) {
    void run(long[] outputs, @Nullable Object[] values) throws Throwable {
        AccessPath owner = field.owner();
        Object value = Translation.box(field.initial().type, outputs[output]);
        if (Translation.bitsOf(value) == Translation.bitsOf(values[field.initial().id])) return;
        if (owner == null) field.writer().invoke(value);
        else field.writer().invoke(values[owner.id], value);
    }

    void emit(BinderWriter binder, MethodWriter code) {
        Class<?> type = field.initial().type;
        binder.loadWord(Frame.output(output));
        code.fromBits(type);
        Variable value = code.store(type);
        Label unchanged = new Label();
        code.load(value);
        code.toBits(type);
        binder.loadBits(field.initial().id);
        code.instruction(LCMP);
        code.jump(IFEQ, unchanged);
        AccessPath owner = field.owner();
        binder.invoke(field.writer(), owner == null ? List.of(value) : List.of(binder.variableOf(owner.id), value));
        code.place(unchanged);
    }
}
