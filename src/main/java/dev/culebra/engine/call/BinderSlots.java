package dev.culebra.engine.call;

import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IF_ICMPNE;

import dev.culebra.binding.Exit;
import dev.culebra.classfile.Primitives;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.classgen.MethodWriter.Variable;
import dev.culebra.engine.code.SlotContents;
import dev.culebra.ir.Frame;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/**
 * The slots of a binder, as one variable each. They hold the arrays themselves, and a segment is made of each just before
 * every downcall, where HotSpot can see that it need not be allocated.
 */
final class BinderSlots {
    /** A slot's type is {@code MemorySegment}, {@code Object[]}, or an array of primitives. */
    private record HeldSlot(Variable contents, Class<?> type, boolean isFetchedInto) {}

    private final BinderWriter binder;
    private final MethodWriter code;
    private final List<HeldSlot> slots = new ArrayList<>();

    BinderSlots(BinderWriter binder, MethodWriter code) {
        this.binder = binder;
        this.code = code;
    }

    /** Pops what the next slot starts with. */
    void add(Class<?> type, boolean isFetchedInto) {
        slots.add(new HeldSlot(code.store(Object.class), type, isFetchedInto));
        writeExtent(slots.size() - 1);
    }

    List<Variable> contents() {
        List<Variable> all = new ArrayList<>();
        for (HeldSlot slot : slots) all.add(slot.contents);
        return all;
    }

    private void writeExtent(int number) {
        HeldSlot slot = slots.get(number);
        code.load(slot.contents);
        code.callStatic(SlotContents.class, "lengthOf", int.class, Object.class);
        code.toBits(int.class);
        binder.storeWord(Frame.length(number));
        code.load(slot.contents);
        if (slot.type == MemorySegment.class) {
            code.cast(MemorySegment.class);
            code.callVirtual(MemorySegment.class, "byteSize", long.class);
        } else {
            code.push(slot.type == Object[].class ? 0 : Primitives.elementOf(slot.type.componentType()).bytes);
            code.callStatic(BinderSlots.class, "sizeOf", long.class, Object.class, int.class);
        }
        binder.storeWord(Frame.size(number));
    }

    static long sizeOf(@Nullable Object array, int elementBytes) {
        return array == null ? SlotContents.NULL_SIZE : (long) Array.getLength(array) * elementBytes;
    }

    /** Pushes the memory of each slot. */
    void pushSegments() {
        for (HeldSlot slot : slots) {
            if (slot.type == Object[].class || slot.type == boolean[].class) {
                code.push(MemorySegment.class, MemorySegment.NULL);
                continue;
            }
            code.load(slot.contents);
            if (slot.isFetchedInto) {
                code.push(Object.class, Array.newInstance(slot.type.componentType(), 0));
                code.callStatic(Objects.class, "requireNonNullElse", Object.class, Object.class, Object.class);
            }
            code.cast(slot.type);
            if (slot.type.isArray()) code.callStatic(MemorySegment.class, "ofArray", MemorySegment.class, slot.type);
        }
    }

    /** Serves a fetch and goes to {@code done}. It falls through, with no effect, at a row that is null or needs a copy. */
    void fetch(Exit.Fetch fetch, Label done) {
        code.instruction(Opcodes.ACONST_NULL);
        Variable outer = code.store(Object.class);
        Variable outerNumber = outputWord(1);
        for (int number = 0; number < slots.size(); number++) {
            if (slots.get(number).type != Object[].class) continue;
            Label other = jumpUnless(outerNumber, number);
            code.load(slots.get(number).contents);
            code.assign(outer);
            code.place(other);
        }
        Variable index = outputWord(2);
        code.push(Exit.Fetch.class, fetch);
        code.load(outer);
        code.load(index);
        code.callVirtual(Exit.Fetch.class, "contents", Object.class, Object.class, int.class);
        Variable row = code.store(Object.class);

        Variable target = outputWord(0);
        for (int number = 0; number < slots.size(); number++) {
            HeldSlot slot = slots.get(number);
            if (!slot.isFetchedInto || slot.type == boolean[].class) continue;
            Label other = jumpUnless(target, number);
            code.push(Class.class, slot.type);
            code.load(row);
            code.callVirtual(Class.class, "isInstance", boolean.class, Object.class);
            code.jump(IFEQ, other);
            code.load(row);
            code.assign(slot.contents);
            writeExtent(number);
            code.jump(GOTO, done);
            code.place(other);
        }
    }

    private Variable outputWord(int index) {
        binder.loadWord(Frame.output(index));
        code.fromBits(int.class);
        return code.store(int.class);
    }

    /** Gives the label of a jump that is taken unless a variable has a value. */
    private Label jumpUnless(Variable variable, int value) {
        Label other = new Label();
        code.load(variable);
        code.push(value);
        code.jump(IF_ICMPNE, other);
        return other;
    }
}
