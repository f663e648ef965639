package dev.culebra.translate.jdk;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathCost;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Handles;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Value;
import dev.culebra.probe.JdkClasses;
import dev.culebra.probe.ListViews;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Staged;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * The methods of the JDK that have no effect, on objects whose fields are out of reach. Such a call is <em>folded</em>,
 * that is made now, if its arguments are constants. If they are only fixed for the call and the method cannot throw, it
 * becomes a step of an {@link AccessPath}.
 */
enum PureCall implements Intrinsic {
    /** The method may throw, so it can only be folded. */
    FOLD,
    /** The method is folded only on an immutable receiver. */
    FOLD_ON_VALUE,
    /** The method of a string never throws. */
    TOTAL,
    /** The method of a string depends on the default locale, unless it is given one. */
    CHANGE_CASE,
    /** The method finds a key in a set or a map. */
    LOOK_UP,
    /** The method looks through a list. */
    SEARCH,
    /** The method initialises the enum that it is given. */
    ENUM_CONSTANT,
    /** The method of {@link Character} is folded, or else may have {@link CharacterTables}. */
    ON_CHARACTERS;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        if (call.opcode == Opcodes.INVOKESTATIC) return callStatic(walk, call, arguments);
        if (this == TOTAL && arguments[0] instanceof Staged) return callForEach(walk, call, arguments);
        if (!(arguments[0] instanceof Bound receiver)) return null;
        return switch (this) {
            case FOLD -> fold(walk, call, arguments);
            case FOLD_ON_VALUE -> isValue(Objects.requireNonNull(receiver.sample)) ? fold(walk, call, arguments) : null;
            case CHANGE_CASE -> {
                if (receiver.isConstant() && arguments.length == 1)
                    walk.paths().pin(walk.paths().bound(walk.paths().step(PathStep.LOCALE), Locale.class), false);
                yield fold(walk, call, arguments);
            }
            case TOTAL -> foldOrStep(walk, receiver, call, arguments);
            case LOOK_UP -> JdkClasses.isPlainTable(receiver.type) ? foldOrStep(walk, receiver, call, arguments) : null;
            case SEARCH -> isPlainList(walk, receiver) ? foldOrStep(walk, receiver, call, arguments) : null;
            case ENUM_CONSTANT, ON_CHARACTERS -> null;
        };
    }

    private @Nullable Object callStatic(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        // Folding must not initialise the class sooner than Java would.
        if (this == ENUM_CONSTANT && walk.outside().decided((Ref) arguments[0]) instanceof Bound given) {
            if (given.sample instanceof Class<?> type && type.isEnum())
                walk.initialisation().require(type);
        }
        if (this != ON_CHARACTERS) return fold(walk, call, arguments);
        if (call.result == 'L' || call.parameters.contains("L")) return null;
        Object folded = fold(walk, call, arguments);
        return folded != null ? folded : CharacterTables.call(walk.here().b(), call, arguments);
    }

    private @Nullable Object foldOrStep(IntrinsicContext walk, Bound receiver, Bytecode call, Object[] arguments) {
        Object folded = this == TOTAL || JdkClasses.isImmutable(receiver.type) ? fold(walk, call, arguments) : null;
        if (folded != null) return folded;
        Object staged = callForEach(walk, call, arguments);
        if (staged != null) return staged;
        boolean scans =
                this == SEARCH || (this == TOTAL && (call.name.equals("contains") || call.name.equals("indexOf")));
        return step(walk, scans ? PathCost.SCAN : PathCost.FIXED, receiver, call, arguments);
    }

    private static @Nullable Object fold(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        // A method with no result, such as wait, is called for its effect.
        if (call.result == 'V') return null;
        @Nullable Object[] values = new Object[arguments.length];
        for (int k = 0; k < values.length; k++) {
            if (arguments[k] instanceof Value value) {
                if (!value.isConstant()) return null;
                values[k] = Primitives.box(Primitives.named(call.parameters.charAt(k)), value.imm);
            } else if (walk.outside().decided((Ref) arguments[k]) instanceof Bound bound && bound.isConstant()) {
                boolean isReceiver = k == 0 && call.opcode != Opcodes.INVOKESTATIC;
                if (!isReceiver && !isKey(bound.sample)) return null;
                values[k] = bound.sample;
            } else {
                return null;
            }
        }
        Object result;
        try {
            result = Handles.call(walk.memberAccess().link(call, Object.class), values);
        } catch (RuntimeException thrown) {
            walk.exits().callThrowsUnless(walk.here().b().bool(false));
            throw new IllegalStateException("the path should have ended", thrown);
        }
        if (call.result != 'L') return walk.outside().constant(Primitives.named(call.result), result, false);
        boolean isHinted = call.opcode != Opcodes.INVOKESTATIC && ((Bound) arguments[0]).isHinted;
        return result != null && isValue(result)
                ? walk.paths().computed(result, isHinted)
                : walk.paths().constant(result, isHinted);
    }

    private static @Nullable Object step(
            IntrinsicContext walk, PathCost cost, Bound receiver, Bytecode call, Object[] arguments) {
        AccessPath[] operands = new AccessPath[arguments.length];
        operands[0] = walk.paths().pathOf(receiver);
        for (int k = 1; k < operands.length; k++) {
            Bound key =
                    arguments[k] instanceof Ref ref ? keyOf(walk, walk.outside().decided(ref)) : null;
            if (key == null) return null;
            operands[k] = walk.paths().pathOf(key);
        }
        MethodHandle reader = MemberAccess.erase(walk.memberAccess().link(call, Object.class));
        AccessPath path = walk.paths().step(call.name + call.descriptor, call.name, cost, reader, operands);
        boolean isHinted = receiver.isHinted && walk.paths().hasSample(path);
        if (!path.type.isPrimitive()) {
            Bound result = walk.paths().bound(path, Object.class);
            return isHinted ? walk.paths().pin(result, true) : result;
        }
        // A switch on a string is specialised, as one on an enum is.
        boolean steers = call.name.equals("equals")
                || walk.here()
                        .frame()
                        .method
                        .code[walk.here().frame().index + 1]
                        .isSwitch();
        if (isHinted || (steers && walk.paths().hasSample(path))) walk.paths().pin(path, isHinted);
        return walk.outside().input(path);
    }

    /** Translates a call that has one staged string or box among its arguments, and otherwise only keys. */
    private static @Nullable Object callForEach(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        int place = -1;
        for (int k = 0; k < arguments.length; k++) {
            if (!(arguments[k] instanceof Ref ref)) return null;
            if (walk.outside().decided(ref) instanceof Staged object && isValue(object.sample)) place = k;
        }
        if (place < 0) return null;
        List<AccessPath> operands = new ArrayList<>();
        int[] order = new int[arguments.length];
        for (int k = 0; k < arguments.length; k++) {
            if (k == place) continue;
            Ref argument = walk.outside().decided((Ref) arguments[k]);
            Bound operand = k == 0 && argument instanceof Bound receiver ? receiver : keyOf(walk, argument);
            if (operand == null || operand.sample == AccessPath.UNKNOWN) return null;
            operands.add(walk.paths().pathOf(operand));
            order[k] = operands.size();
        }
        MethodHandle method = MemberAccess.erase(walk.memberAccess().link(call, Object.class));
        if (place > 0) method = MethodHandles.permuteArguments(method, method.type(), order);
        return walk.staged().call((Staged) arguments[place], call.name + call.descriptor + place, method, operands);
    }

    /** Gives the argument as a bound object if its {@code equals} and {@code hashCode} are pure, and otherwise null. */
    private static @Nullable Bound keyOf(IntrinsicContext walk, Ref ref) {
        if (ref instanceof Bound bound) return isKey(bound.sample) ? bound : null;
        Class<?> content = ref instanceof Ref.Virtual box ? Primitives.unboxed(box.type) : null;
        if (content == null
                || !(walk.here().state().heap.get((Ref.Virtual) ref)[0] instanceof Value value && value.isConstant()))
            return null;
        return (Bound) walk.paths().computed(Primitives.box(content, value.imm), false);
    }

    /** An enum that is also text has a {@code toString} of the user's, which a method on strings would run. */
    private static boolean isKey(@Nullable Object sample) {
        if (sample instanceof Enum && sample instanceof CharSequence) return false;
        return sample != null && (isValue(sample) || sample instanceof Enum || sample instanceof Class);
    }

    /** Tells whether this is an immutable object of the JDK that holds none of a user's. */
    private static boolean isValue(Object object) {
        Class<?> type = object.getClass();
        return type == String.class
                || Primitives.unboxed(type) != null
                || (Classes.isJdk(type) && (object instanceof MemoryLayout || object instanceof ByteOrder))
                || type == Locale.class
                || type == BigDecimal.class
                || type == BigInteger.class;
    }

    /** Tells whether it is a list whose {@code size} and {@code get} are pure. The caller goes on to read it. */
    static boolean isPlainList(IntrinsicContext walk, Bound object) {
        if (!List.class.isAssignableFrom(object.type)) return false;
        walk.appends().noteRead(object);
        return JdkClasses.isPlainList(object.type) || (ListViews.isView(object.type) && showsPlainList(walk, object));
    }

    private static boolean showsPlainList(IntrinsicContext walk, Bound view) {
        MethodHandle test = PathStep.PLAIN.handle().bindTo(new ListViews());
        return walk.paths()
                        .pin(
                                walk.paths()
                                        .step(
                                                PathStep.PLAIN,
                                                PathStep.PLAIN.title(),
                                                test,
                                                walk.paths().pathOf(view)),
                                false)
                != 0;
    }
}
