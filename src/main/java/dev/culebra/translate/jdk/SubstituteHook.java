package dev.culebra.translate.jdk;

import dev.culebra.binding.AccessPath;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.heap.ArrayAccess;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Local;
import dev.culebra.translate.state.Ref.Virtual;
import java.util.Objects;

/** The native methods of {@link Substitutes}, which ask the translator what plain Java cannot say. */
enum SubstituteHook implements Intrinsic {
    LENGTH("length"),
    ELEMENT("element"),
    MOVE("move"),
    MOVED_AT_ONCE("movedAtOnce"),
    ARE_ALIKE("areAlike"),
    MAY_BE_SAME("mayBeSame"),
    NEW_ARRAY_LIKE("newArrayLike"),
    SETTLED("settled"),
    IS_CONSTANT("isConstant"),
    IS_BOX("isBox"),
    IS_BELOW_UNSIGNED("isBelowUnsigned"),
    REFUSE("refuse");

    final String method;

    SubstituteHook(String method) {
        this.method = method;
    }

    @Override
    public Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        Object[] x = arguments.clone();
        for (int k = 0; k < x.length; k++)
            if (x[k] instanceof Ref ref) x[k] = walk.exits().nonNull(ref);
        ArrayAccess arrays = walk.arrayAccess();
        return switch (this) {
            case LENGTH -> walk.arrayMemory().lengthOf((Ref) x[0]);
            case ELEMENT -> walk.elementAccess().elementOf((Ref) x[0], (Value) x[1]);
            case MOVE -> {
                Value from = (Value) x[1];
                Value to = (Value) x[3];
                arrays.store(inRange(walk, (Ref) x[2], to), to, arrays.load(inRange(walk, (Ref) x[0], from), from));
                yield Intrinsics.VOID;
            }
            case MOVED_AT_ONCE ->
                flag(walk, movedAtOnce(walk, (Ref) x[0], (Value) x[1], (Ref) x[2], (Value) x[3], (Value) x[4]));
            case ARE_ALIKE -> flag(walk, areAlike(Ref.classOf((Ref) x[0]), Ref.classOf((Ref) x[1])));
            case MAY_BE_SAME -> flag(walk, mayBeSame((Ref) x[0], (Ref) x[1]));
            case NEW_ARRAY_LIKE -> arrays.allocate(Ref.classOf((Ref) x[0]), (Value) x[1]);
            case SETTLED -> settled(walk, (Value) x[0]);
            case IS_CONSTANT -> flag(walk, ((Value) x[0]).isConstant());
            case IS_BOX -> flag(walk, Primitives.unboxed(Ref.classOf((Ref) x[0])) != null);
            case REFUSE -> throw new Refusal(textOf(x[0]), textOf(x[1]));
            case IS_BELOW_UNSIGNED -> walk.here().intOf(walk.here().b().op(Op.BELOW, (Value) x[0], (Value) x[1]));
        };
    }

    /** A substitute has checked the whole range. A constant outside it is on a dead path, which must still end. */
    private static Ref inRange(IntrinsicContext walk, Ref array, Value index) {
        return index.isConstant() ? walk.arrayAccess().checked(array, index) : array;
    }

    private static String textOf(Object literal) {
        return (String) Objects.requireNonNull(((Bound) literal).sample);
    }

    private static Value flag(IntrinsicContext walk, boolean value) {
        return walk.here().b().i32(value ? 1 : 0);
    }

    private static Value settled(IntrinsicContext walk, Value count) {
        AccessPath path = count.isConstant() ? null : walk.hints().pathOf(count);
        if (path == null || !walk.paths().hasSample(path)) return count;
        long sample = Primitives.bitsOf(walk.paths().sampleOf(path));
        return sample <= Limits.UNROLLED_ELEMENTS
                ? walk.here().b().i32((int) walk.paths().pin(path, false))
                : count;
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
    private static boolean movedAtOnce(
            IntrinsicContext walk, Ref from, Value fromIndex, Ref to, Value toIndex, Value count) {
        boolean areVirtual = from instanceof Virtual && to instanceof Virtual;
        boolean isFrozen = from instanceof Bound bound && bound.isHinted && to instanceof Virtual;
        int limit = areVirtual || isFrozen ? Limits.SEPARATE_ELEMENTS : Limits.UNROLLED_ELEMENTS;
        // A negative count is on a path that an earlier check leaves, though the builder may not see that.
        if (!count.isConstant() || count.imm < 0 || count.imm > limit) return false;
        Object[] elements = new Object[(int) count.imm];
        for (int k = 0; k < elements.length; k++) {
            walk.here().count();
            Value index = walk.here().b().op(Op.ADD, fromIndex, k);
            elements[k] = walk.arrayAccess().load(inRange(walk, from, index), index);
        }
        for (int k = 0; k < elements.length; k++) {
            Value index = walk.here().b().op(Op.ADD, toIndex, k);
            walk.arrayAccess().store(inRange(walk, to, index), index, elements[k]);
        }
        return true;
    }
}
