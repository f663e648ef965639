package dev.culebra.opt;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.FirstIteration;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Loads made ahead of the check that protects them. Such a load has a bounds test of its own, and gives 0 when that
 * fails; the check then stops the program before anything uses the 0.
 *
 * <p>Bounds prove nothing of native memory. There, the test is whether the loop's {@link FirstIteration} reaches the load.
 */
final class GuardedLoads {
    private GuardedLoads() {}

    static boolean isPossible(Value load) {
        boolean hasKnownSize = load.memory().type == Type.I32 || sizeOf(load.memory()) >= 0;
        return load.mask() == null && (isAlwaysInBounds(load) || (hasKnownSize && !load.type.isVector()));
    }

    /**
     * Emits a load like {@code load} before its loop, with other operands.
     *
     * @param first the way to the load, which is needed if the load may fault
     */
    static Value emit(Builder b, Copier copier, Value load, @Nullable FirstIteration first, Value... args) {
        if (isAlwaysInBounds(load)) return b.emit(Op.LOAD, load.type, 0, load.aux, args);
        Value isSafe = load.access().region().mayFault()
                ? Objects.requireNonNull(first).emitReaches(copier, b)
                : isInBounds(b, load, args[0], args[1]);
        Block inside = b.block();
        Block outside = b.coldBlock();
        Block after = b.block();
        b.branch(isSafe, inside, outside);
        if (b.tryEnter(inside)) b.jump(after, b.load(load.access(), args[0], args[1]));
        if (b.tryEnter(outside)) b.jump(after, b.constant(load.type, 0));
        return b.enter(after)[0];
    }

    /** Gives how many bytes lie at an address, or -1. */
    private static long sizeOf(Value address) {
        return switch (address.op) {
            case LOCAL -> address.imm;
            case TABLE -> (long) address.table().length() * address.table().element.bytes;
            case FRAME -> (long) Frame.WORDS * Long.BYTES;
            default -> -1;
        };
    }

    private static boolean isAlwaysInBounds(Value load) {
        Value index = load.index();
        if (!index.isConstant() || index.type.isVector() || index.imm < 0) return false;
        long offset = Aliases.fixedPart(load);
        return offset >= 0 && offset <= sizeOf(Aliases.baseOf(load.memory())) - Aliases.bytesOf(load);
    }

    private static Value isInBounds(Builder b, Value load, Value memory, Value index) {
        Access access = load.access();
        boolean isSlot = memory.type == Type.I32;
        if (isSlot && index.type == Type.I32 && isArrayElement(access)) {
            return b.op(Op.BELOW, index, elementsIn(b, memory, access.element()));
        }
        Value size = isSlot ? b.emit(Op.SIZE, Type.I64, memory) : b.i64(sizeOf(load.memory()));
        Value wide = b.convert(Op.CONVERT, Kind.I64, index);
        Value offset = b.op(Op.ADD, b.op(Op.MUL, wide, access.scale()), access.displacement());
        Value starts = b.op(Op.MAX, b.op(Op.SUB, size, access.element().bytes - 1), 0);
        Value fits = b.op(Op.BELOW, offset, starts);
        return index.type == Type.I32 ? b.op(Op.AND, fits, b.op(Op.LE, b.i32(0), index)) : fits;
    }

    /**
     * Emits how many elements a slot holds. Where the program would not have made the load, a slot that is chosen at
     * run time may be any. Its length may then count smaller elements, or rows that have no address, so only its size
     * can be trusted.
     */
    private static Value elementsIn(Builder b, Value slot, Element element) {
        if (slot.isConstant()) return b.emit(Op.LENGTH, Type.I32, slot);
        Value size = b.op(Op.MAX, b.emit(Op.SIZE, Type.I64, slot), 0);
        Value elements = b.op(Op.USHR, size, Integer.numberOfTrailingZeros(element.bytes));
        return b.convert(Op.CONVERT, Kind.I32, b.op(Op.MIN, elements, Integer.MAX_VALUE));
    }

    private static boolean isArrayElement(Access access) {
        int bytes = switch (access.region()) {
            case BOOLEANS, BYTES -> Byte.BYTES;
            case SHORTS, CHARS -> Short.BYTES;
            case INTS, FLOATS -> Integer.BYTES;
            case LONGS, DOUBLES -> Long.BYTES;
            case STAGED -> access.element().bytes;
            case VIEW, RAW, PRIVATE, CONSTANT -> 0;
        };
        return access.scale() == bytes && access.element().bytes == bytes && access.displacement() == 0;
    }
}
