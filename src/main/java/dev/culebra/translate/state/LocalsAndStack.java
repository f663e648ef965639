package dev.culebra.translate.state;

import dev.culebra.classfile.MethodBody;
import dev.culebra.ir.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * A method's local variables, followed by its operand stack. A primitive is a {@link Value}. As in the JVM, a long or a
 * double takes two places; the second is null, and so is a dead local.
 */
public final class LocalsAndStack {
    public final @Nullable Object[] places;
    public final int locals;
    public int top;

    public LocalsAndStack(int locals, int stack) {
        this(new Object[locals + stack], locals, locals);
    }

    private LocalsAndStack(@Nullable Object[] places, int locals, int top) {
        this.places = places;
        this.locals = locals;
        this.top = top;
    }

    /** Gives a method's locals and stack on entry, with the arguments in the first locals. */
    public static LocalsAndStack entering(MethodBody method, Object[] arguments) {
        LocalsAndStack operands = new LocalsAndStack(method.maxLocals, method.maxStack);
        int local = 0;
        for (Object argument : arguments) {
            operands.places[local] = argument;
            local += widthOf(argument);
        }
        return operands;
    }

    public LocalsAndStack copy() {
        return new LocalsAndStack(places.clone(), locals, top);
    }

    public LocalsAndStack blank() {
        return new LocalsAndStack(new Object[places.length], locals, top);
    }

    private static int widthOf(@Nullable Object value) {
        return value instanceof Value primitive && primitive.type.kind.bits == Long.SIZE ? 2 : 1;
    }

    public void push(Object value) {
        places[top++] = value;
        if (widthOf(value) == 2) places[top++] = null;
    }

    /** What is popped stays in place, so that an instruction can be tried again. */
    public Object pop() {
        Object value = places[--top];
        return value != null ? value : Objects.requireNonNull(places[--top]);
    }

    public Object peek() {
        Object value = places[top - 1];
        return value != null ? value : Objects.requireNonNull(places[top - 2]);
    }

    public Value popValue() {
        return (Value) pop();
    }

    public Ref popRef() {
        return (Ref) pop();
    }

    public Object[] pop(int count) {
        Object[] values = new Object[count];
        for (int k = count - 1; k >= 0; k--) values[k] = pop();
        return values;
    }

    void load(int local) {
        push(Objects.requireNonNull(places[local]));
    }

    void store(int local) {
        places[local] = pop();
        if (widthOf(places[local]) == 2) places[local + 1] = null;
    }

    /** Does an instruction from {@code pop} to {@code swap}. */
    void shuffle(int opcode) {
        switch (opcode) {
            case Opcodes.POP -> top--;
            case Opcodes.POP2 -> top -= 2;
            case Opcodes.DUP, Opcodes.DUP_X1, Opcodes.DUP_X2 -> duplicate(1, opcode - Opcodes.DUP);
            case Opcodes.DUP2, Opcodes.DUP2_X1, Opcodes.DUP2_X2 -> duplicate(2, opcode - Opcodes.DUP2);
            default -> {
                Object upper = pop();
                Object lower = pop();
                push(upper);
                push(lower);
            }
        }
    }

    private void duplicate(int count, int skipped) {
        int bottom = top - count - skipped;
        System.arraycopy(places, bottom, places, bottom + count, count + skipped);
        System.arraycopy(places, top, places, bottom, count);
        top += count;
    }
}
