package dev.culebra.engine.call;

import dev.culebra.binding.Exit;
import dev.culebra.classfile.Primitives;
import dev.culebra.classgen.HiddenClass;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.code.SlotContents;
import dev.culebra.ir.Frame;
import dev.culebra.runtime.Downcalls;
import dev.culebra.runtime.Safepoint;
import dev.culebra.runtime.Stack;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * Takes a hot call through its polls and fetches without allocating. The downcall is in a generated method of its own, and
 * not in the binder, so that HotSpot has the room to inline it all and see that its segments need not be made.
 */
final class Resumer {
    /** Enters the code at the place where it has paused. */
    abstract static class Downcall {
        abstract long resume(long frame, @Nullable Object[] slots);
    }

    /** No code of the user's runs during a pause, so a thread needs only one. It is empty between calls. */
    private static final ThreadLocal<@Nullable Object[]> SLOTS = new ThreadLocal<>();

    private final Exit[] exits;
    private final Class<?>[] types;
    private final int[] elementBytes;
    private final Downcall downcall;

    Resumer(CallPlan plan, NativeCode code) {
        exits = plan.exits.toArray(new Exit[0]);
        types = plan.slotTypes.toArray(new Class<?>[0]);
        elementBytes = new int[types.length];
        for (int k = 0; k < types.length; k++) {
            if (Primitives.isArray(types[k])) elementBytes[k] = Primitives.elementOf(types[k].componentType()).bytes;
        }
        downcall = write(code);
    }

    /** A recursion that pauses may have gone deep, so its stack needs a {@link Call} to trim it. */
    static boolean suits(NativeCode code) {
        return code.mayPause() && code.bytesPerRecursion == 0;
    }

    /** Gives the array into which a binder puts what each slot starts with. */
    static @Nullable Object[] slots() {
        if (SLOTS.get() == null) SLOTS.set(new Object[Frame.MAX_SLOTS]);
        return SLOTS.get();
    }

    /** Gives the status at which the code needs more than this can do. Unless it has returned, the slots must be taken. */
    int run(Stack stack, int firstStatus, @Nullable Object[] slots) {
        int status = firstStatus;
        boolean keepsSlots = false;
        try {
            while (status == Frame.POLLED || (status >= 0 && serve(exits[status], stack.frame(), slots))) {
                Safepoint.allow();
                status = (int) downcall.resume(stack.frameAddress(), slots);
            }
            keepsSlots = status != Frame.RETURNED;
            return status;
        } finally {
            if (!keepsSlots) Arrays.fill(slots, 0, types.length, null);
        }
    }

    /** Gives the contents of the slots, for the {@link Call} that goes on. */
    @Nullable
    Object[] take(@Nullable Object[] slots) {
        @Nullable Object[] taken = Arrays.copyOf(slots, types.length);
        Arrays.fill(slots, 0, types.length, null);
        return taken;
    }

    /** Gives false, having had no effect, at an exit that is no pause, and at a row that needs a copy. */
    private boolean serve(Exit exit, LongBuffer frame, @Nullable Object[] slots) {
        if (exit instanceof Exit.Put) putRow(frame, slots);
        if (!(exit instanceof Exit.Fetch fetch)) return exit instanceof Exit.Put;
        int slot = (int) frame.get(Frame.output(0));
        Object row = fetch.contents(slots[(int) frame.get(Frame.output(1))], (int) frame.get(Frame.output(2)));
        if (row != null && (row instanceof boolean[] || row instanceof MemorySegment || !types[slot].isInstance(row)))
            return false;
        slots[slot] = row;
        int length = SlotContents.lengthOf(row);
        frame.put(Frame.length(slot), length);
        frame.put(Frame.size(slot), row == null ? SlotContents.NULL_SIZE : (long) length * elementBytes[slot]);
        return true;
    }

    /** Does what an {@link Exit.Put} asks for. */
    static void putRow(LongBuffer frame, @Nullable Object[] slots) {
        @Nullable Object[] rows = (Object[]) Objects.requireNonNull(slots[(int) frame.get(Frame.output(1))]);
        rows[(int) frame.get(Frame.output(2))] = slots[(int) frame.get(Frame.output(0))];
    }

    private Downcall write(NativeCode target) {
        HiddenClass home = new HiddenClass(MethodHandles.lookup(), "Resume", Downcall.class);
        MethodWriter code =
                new MethodWriter(home, 0, "resume", MethodType.methodType(long.class, long.class, Object[].class));
        MethodHandle handle = Downcalls.framed(types.length);
        code.push(MethodHandle.class, handle);
        code.push(MemorySegment.class, target.resume);
        code.load(code.parameters.get(0));
        for (int k = 0; k < types.length; k++) pushSegment(code, k);
        code.invokeExact(handle.type());
        code.returns(long.class);
        code.end();
        return home.defineAndCreate(Downcall.class);
    }

    private void pushSegment(MethodWriter code, int slot) {
        Class<?> type = types[slot];
        if (type == Object[].class || type == boolean[].class) {
            code.push(MemorySegment.class, MemorySegment.NULL);
            return;
        }
        code.load(code.parameters.get(1));
        code.push(slot);
        code.instruction(Opcodes.AALOAD);
        code.push(Object.class, type.isArray() ? Array.newInstance(type.componentType(), 0) : MemorySegment.NULL);
        code.callStatic(Objects.class, "requireNonNullElse", Object.class, Object.class, Object.class);
        code.cast(type);
        if (type.isArray()) code.callStatic(MemorySegment.class, "ofArray", MemorySegment.class, type);
    }
}
