package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Local;
import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** The methods that {@link RangeLoops} and {@link Substitutes} leave to the translator. */
final class Natives {
    private final Walk w;

    Natives(Walk w) {
        this.w = w;
    }

    /** As {@link Calls#VOID} says. */
    @Nullable
    Object ofRangeLoops(String name, Object[] arguments) {
        switch (name) {
            case "iteration" -> {
                if (w.activation.isRootRange()) w.exits.startIteration(arguments);
            }
            case "beginSum" -> {
                Value sums = w.activation.isRootRange()
                        ? w.b.op(Op.ADD, w.b.emit(Op.FRAME, Type.I64), (long) Frame.SUMS * Long.BYTES)
                        : w.b.emit(Op.LOCAL, Type.I64, (long) Frame.PARTIAL_SUMS * Double.BYTES, null);
                w.b.emit(Op.SUM_BEGIN, Type.VOID, sums);
                return new Local(double[].class, sums, w.b.i32(Frame.PARTIAL_SUMS), w.nextObject++);
            }
            case "addTerm" ->
                w.b.emit(Op.SUM_ADD, Type.VOID, ((Local) arguments[0]).address, (Value) arguments[1], (Value)
                        arguments[2]);
            case "endSum" -> {
                return w.b.emit(Op.SUM_END, Type.F64, ((Local) arguments[0]).address);
            }
            default -> {
                return null;
            }
        }
        return Calls.VOID;
    }

    @Nullable
    Object ofSubstitutes(String name, Object[] x) {
        return switch (name) {
            case "length" -> w.arrays.lengthOf(known(x[0]));
            case "element" -> w.rows.elementOf(known(x[0]), (Value) x[1]);
            case "move" -> {
                Ref to = w.arrays.checked(known(x[2]), (Value) x[3]);
                w.arrays.store(
                        to, (Value) x[3], w.arrays.load(w.arrays.checked(known(x[0]), (Value) x[1]), (Value) x[1]));
                yield Calls.VOID;
            }
            case "movedAtOnce" -> flag(movedAtOnce(known(x[0]), (Value) x[1], known(x[2]), (Value) x[3], (Value) x[4]));
            case "areAlike" -> flag(areAlike(Ref.classOf(known(x[0])), Ref.classOf(known(x[1]))));
            case "mayBeSame" -> flag(mayBeSame(known(x[0]), known(x[1])));
            case "newArrayLike" -> w.arrays.allocate(Ref.classOf(known(x[0])), (Value) x[1]);
            case "settled" -> settled((Value) x[0]);
            case "isConstant" -> flag(((Value) x[0]).isConstant());
            case "isBox" -> flag(Primitives.unboxed(Ref.classOf(known(x[0]))) != null);
            case "isBelowUnsigned" -> w.intOf(w.b.op(Op.BELOW, (Value) x[0], (Value) x[1]));
            default -> null;
        };
    }

    private Ref known(Object argument) {
        return w.nonNull((Ref) argument);
    }

    private Value settled(Value count) {
        Path path = count.isConstant() ? null : w.hints.pathOf(count);
        if (path == null || !w.paths.hasSample(path)) return count;
        long sample = Primitives.bitsOf(w.paths.sampleOf(path));
        return sample <= Limits.UNROLLED_ELEMENTS ? w.b.i32((int) w.paths.pin(path, false)) : count;
    }

    private Value flag(boolean value) {
        return w.b.i32(value ? 1 : 0);
    }

    private static boolean areAlike(Class<?> from, Class<?> to) {
        if (from.isArray() && to.isArray() && to.isAssignableFrom(from)) return true;
        if (!Object[].class.isAssignableFrom(from) || !Object[].class.isAssignableFrom(to)) return false;
        throw new Refusal("a copy that must check the class of each element", "Give both arrays one type.");
    }

    private static boolean mayBeSame(Ref a, Ref b) {
        if (a instanceof Virtual || b instanceof Virtual) return a == b;
        return (a instanceof Local) == (b instanceof Local);
    }

    /** Constant indices keep a virtual array so, and a few elements need no loop. */
    private boolean movedAtOnce(Ref from, Value fromIndex, Ref to, Value toIndex, Value count) {
        boolean areVirtual = from instanceof Virtual && to instanceof Virtual;
        boolean isFrozen = from instanceof Bound bound && bound.isHinted && to instanceof Virtual;
        int limit = areVirtual || isFrozen ? Limits.SEPARATE_ELEMENTS : Limits.UNROLLED_ELEMENTS;
        // A negative count is on a path that an earlier check leaves, though the builder may not see that.
        if (!count.isConstant() || count.imm < 0 || count.imm > limit) return false;
        Object[] elements = new Object[(int) count.imm];
        for (int k = 0; k < elements.length; k++) {
            w.count();
            Value index = w.b.op(Op.ADD, fromIndex, k);
            elements[k] = w.arrays.load(index.isConstant() ? w.arrays.checked(from, index) : from, index);
        }
        for (int k = 0; k < elements.length; k++) {
            Value index = w.b.op(Op.ADD, toIndex, k);
            w.arrays.store(index.isConstant() ? w.arrays.checked(to, index) : to, index, elements[k]);
        }
        return true;
    }
}
