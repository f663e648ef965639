package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * What is known of the JDK's objects, whose fields are out of reach. A pure method is called now if its arguments are
 * constants. If they are only fixed for the call and it cannot throw, it is a step of a path.
 */
final class Library {
    /** Those of String's methods whose result depends on more than the arguments, or can change. */
    private static final Set<String> IMPURE_ON_STRINGS = Set.of(
            "formatted",
            "getBytes",
            "toCharArray",
            "split",
            "splitWithDelimiters",
            "chars",
            "codePoints",
            "lines",
            "repeat",
            "indent");

    private static final Set<String> PURE_ON_CLASSES = Set.of(
            "isArray",
            "isPrimitive",
            "isInterface",
            "isEnum",
            "isAssignableFrom",
            "getComponentType",
            "getSuperclass",
            "getName",
            "getSimpleName",
            "desiredAssertionStatus");
    private static final Set<String> TOTAL_ON_STRINGS = Set.of(
            "length",
            "isEmpty",
            "isBlank",
            "hashCode",
            "equals",
            "equalsIgnoreCase",
            "startsWith",
            "endsWith",
            "contains",
            "indexOf");
    private static final Set<String> LOOKUPS =
            Set.of("get", "getOrDefault", "containsKey", "contains", "indexOf", "size", "isEmpty");

    private static final Set<String> SEARCHES = Set.of("contains", "indexOf");

    private static final List<Class<?>> IMMUTABLE = classesOf(
            List.of(), List.of(0), List.of(0, 1).subList(0, 1), Set.of(), Set.of(0), Map.of(), Map.of(0, 0));

    @SuppressWarnings("JdkObsolete")
    private static final List<Class<?>> OTHER_LISTS = classesOf(
            new ArrayList<>(),
            new LinkedList<>(),
            Arrays.asList(0, 1),
            Collections.singletonList(0),
            Collections.emptyList());

    /** What {@code List.of(x)} holds beside x. Java never sees a list that the kernel made. */
    private static final Object NO_SECOND_ELEMENT = new Object();

    private final Walk w;

    Library(Walk w) {
        this.w = w;
    }

    /** The JDK does not name these classes, but its factories show them. */
    private static List<Class<?>> classesOf(Object... samples) {
        List<Class<?>> classes = new ArrayList<>();
        for (Object sample : samples) classes.add(sample.getClass());
        return classes;
    }

    /** An immutable object of the JDK that holds none of a user's. */
    static boolean isValue(Object object) {
        Class<?> type = object.getClass();
        return type == String.class
                || Primitives.unboxed(type) != null
                || (Classes.isJdk(type) && (object instanceof MemoryLayout || object instanceof ByteOrder))
                || type == Locale.class
                || type == BigDecimal.class
                || type == BigInteger.class;
    }

    /** Whether {@code List.of} or its kin gives such a collection. A lazy one runs the user's code, and is not. */
    static boolean isImmutable(Class<?> collection) {
        return IMMUTABLE.contains(collection);
    }

    /** Whether it is a list whose {@code size} and {@code get} are pure. */
    boolean isPlainList(Bound object) {
        if (!List.class.isAssignableFrom(object.type)) return false;
        return isPlainList(object.type) || (ListViews.isView(object.type) && showsPlainList(object));
    }

    static boolean isPlainList(Class<?> list) {
        return isImmutable(list) || OTHER_LISTS.contains(list);
    }

    private boolean showsPlainList(Bound view) {
        MethodHandle test = Accessor.PLAIN.handle().bindTo(new ListViews());
        return w.paths.pin(w.paths.step(Accessor.PLAIN, Accessor.PLAIN.title(), test, w.paths.pathOf(view)), false)
                != 0;
    }

    static boolean isPlainTable(Class<?> type) {
        return isImmutable(type)
                || type == HashMap.class
                || type == HashSet.class
                || type == LinkedHashSet.class
                || type == EnumMap.class
                || EnumSet.class.isAssignableFrom(type);
    }

    /** Other boxes are left out: {@code new} promises an object that {@code valueOf} might share. */
    static boolean canBeVirtual(Class<?> type) {
        return type == Object.class
                || type == Double.class
                || type == Float.class
                || type.getPackageName().equals("java.util");
    }

    /** Whether its methods need no field that {@link #accessorOf} lacks. */
    static boolean canBeWalked(Class<?> type) {
        return type == Object.class
                || isOptional(type)
                || type.isArray()
                || Primitives.unboxed(type) != null
                || Enum.class.isAssignableFrom(type);
    }

    /** The public method that reads a field of the JDK, if there is one. */
    static @Nullable MethodHandle accessorOf(Variable field) {
        if (field.isStatic) return null;
        String name = field.field.getName();
        if (field.owner == Enum.class && !name.equals("hash")) return method(Enum.class, name, field.type);
        if (Primitives.unboxed(field.owner) != null)
            return method(field.owner, field.type.getName() + "Value", field.type);
        if (!isOptional(field.owner)) return null;
        if (name.equals("isPresent")) return method(field.owner, name, boolean.class);
        Object zero = field.type.isPrimitive() ? Primitives.box(field.type, 0) : null;
        return MethodHandles.insertArguments(
                method(field.owner, "orElse", field.type, field.type), 1, new Object[] {zero});
    }

    private static boolean isOptional(Class<?> type) {
        return type == Optional.class
                || type == OptionalInt.class
                || type == OptionalLong.class
                || type == OptionalDouble.class;
    }

    /** The value of a private constant of the JDK, if a public method gives it or any object will do. */
    static @Nullable Object constantOf(Variable field) {
        if (field.toString().equals("java.util.ImmutableCollections.EMPTY")) return NO_SECOND_ELEMENT;
        if (!isOptional(field.owner)) return null;
        if (field.owner == Optional.class) return Optional.empty();
        if (field.owner == OptionalInt.class) return OptionalInt.empty();
        return field.owner == OptionalLong.class ? OptionalLong.empty() : OptionalDouble.empty();
    }

    /** Erased. */
    static MethodHandle method(Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
        try {
            return Rights.erase(
                    MethodHandles.publicLookup().findVirtual(owner, name, MethodType.methodType(result, parameters)));
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }

    static Enum<?> enumConstant(Class<?> type, String name) {
        for (Object constant : type.getEnumConstants()) {
            if (((Enum<?>) constant).name().equals(name)) return (Enum<?>) constant;
        }
        throw Classes.unlinked(type, name);
    }

    /** Null unless it is pure and its arguments are constants. */
    @Nullable
    Object callStatic(Instruction call, Object[] arguments) {
        boolean isPure = switch (call.owner) {
            case "java/nio/ByteOrder" -> call.name.equals("nativeOrder");
            case "java/lang/Integer", "java/lang/Long", "java/lang/Double", "java/lang/Float" ->
                call.name.startsWith("parse");
            case "java/lang/Character" -> call.result != 'L' && !call.parameters.contains("L");
            case "java/lang/Enum" -> call.name.equals("valueOf");
            case "java/util/List", "java/util/Set", "java/util/Map" -> call.name.equals("of") && arguments.length == 0;
            default -> false;
        };
        if (isPure && call.owner.equals("java/lang/Enum")) initialiseEnum(arguments[0]);
        Object folded = isPure ? fold(call, arguments, false) : null;
        if (folded != null || !isPure || arguments.length == 0 || !(arguments[0] instanceof Value codePoint))
            return folded;
        if (call.name.equals("digit")) return CharacterTables.digit(w.b, call, codePoint, (Value) arguments[1]);
        return arguments.length == 1 ? CharacterTables.lookUp(w.b, call, codePoint) : null;
    }

    /** {@code Enum.valueOf} initialises the class that it is given, and folding must not do that sooner than Java. */
    private void initialiseEnum(Object argument) {
        if (w.decided((Ref) argument) instanceof Bound given && given.isConstant()) {
            if (given.sample instanceof Class<?> type && type.isEnum()) w.initialise(type);
        }
    }

    /** Null if nothing is known of the method. The receiver is the first argument. */
    @Nullable
    Object callOn(Bound receiver, Instruction call, Object[] arguments) {
        Class<?> type = receiver.type;
        boolean isLookup = LOOKUPS.contains(call.name) && (isPlainTable(type) || isPlainList(receiver));
        if (type == String.class && receiver.isConstant() && call.name.endsWith("erCase") && arguments.length == 1) {
            w.paths.pin(w.paths.bound(w.paths.step(Accessor.LOCALE), Locale.class), false);
        }
        boolean isPure = type == Class.class
                ? PURE_ON_CLASSES.contains(call.name)
                : type == String.class
                        ? !IMPURE_ON_STRINGS.contains(call.name)
                        : isValue(Objects.requireNonNull(receiver.sample)) && isQuery(call);
        Object folded = isPure || (isLookup && isImmutable(type)) ? fold(call, arguments, receiver.isHinted) : null;
        if (folded != null) return folded;
        if (type == String.class && call.name.equals("charAt")) return charAt(receiver, call, arguments);
        boolean takesChars = type == String.class && call.name.equals("toCharArray");
        if (takesChars && !w.lessons.uncopied.contains(receiver.sample)) return w.matrices.charsOf(receiver);
        boolean isTotal = isLookup || (type == String.class && TOTAL_ON_STRINGS.contains(call.name));
        return isTotal ? step(receiver, call, arguments) : null;
    }

    private static boolean isQuery(Instruction call) {
        return call.name.endsWith("Value")
                || call.name.startsWith("with")
                || call.name.startsWith("byte")
                || call.name.equals("order")
                || (call.name.equals("varHandle") && call.parameters.length() == 1);
    }

    /** An enum that is also text has a {@code toString} of the user's, which a method on strings would run. */
    private static boolean isKey(@Nullable Object sample) {
        if (sample instanceof Enum && sample instanceof CharSequence) return false;
        return sample != null && (isValue(sample) || sample instanceof Enum || sample instanceof Class);
    }

    private @Nullable Object fold(Instruction call, Object[] arguments, boolean isHinted) {
        // A method with no result, such as wait, is called for its effect.
        if (call.result == 'V') return null;
        @Nullable Object[] values = new Object[arguments.length];
        for (int k = 0; k < values.length; k++) {
            if (arguments[k] instanceof Value value) {
                if (!value.isConstant()) return null;
                values[k] = Primitives.box(Primitives.named(call.parameters.charAt(k)), value.imm);
            } else if (w.decided((Ref) arguments[k]) instanceof Bound bound && bound.isConstant()) {
                boolean isReceiver = k == 0 && call.opcode != Opcodes.INVOKESTATIC;
                if (!isReceiver && !isKey(bound.sample)) return null;
                values[k] = bound.sample;
            } else {
                return null;
            }
        }
        Object result;
        try {
            result = Handles.call(w.rights.link(call, Object.class), values);
        } catch (RuntimeException thrown) {
            w.exits.replayUnless(w.b.bool(false), call, arguments);
            throw new IllegalStateException("the path should have ended", thrown);
        }
        return call.result == 'L'
                ? w.paths.computed(result, isHinted)
                : w.constant(Primitives.named(call.result), result, false);
    }

    private @Nullable Object step(Bound receiver, Instruction call, Object[] arguments) {
        Path[] operands = new Path[arguments.length];
        operands[0] = w.paths.pathOf(receiver);
        for (int k = 1; k < operands.length; k++) {
            Bound key = arguments[k] instanceof Ref ref ? keyOf(w.decided(ref)) : null;
            if (key == null) return null;
            operands[k] = w.paths.pathOf(key);
        }
        MethodHandle reader = Rights.erase(w.rights.link(call, Object.class));
        Cost cost = SEARCHES.contains(call.name) && !(receiver.sample instanceof Set) ? Cost.SCAN : Cost.FIXED;
        Path path = w.paths.step(call.name + call.descriptor, call.name, cost, reader, operands);
        boolean isHinted = receiver.isHinted && w.paths.hasSample(path);
        if (!path.type.isPrimitive()) {
            Bound result = w.paths.bound(path, Object.class);
            return isHinted ? w.paths.pin(result, true) : result;
        }
        // A switch on a string is specialised, as one on an enum is.
        boolean steers = call.name.equals("equals") || w.activation.method.code[w.activation.index + 1].isSwitch();
        if (isHinted || (steers && w.paths.hasSample(path))) w.paths.pin(path, isHinted);
        return w.input(path);
    }

    /** An argument whose {@code equals} and {@code hashCode} are pure. */
    private @Nullable Bound keyOf(Ref ref) {
        if (ref instanceof Bound bound) return isKey(bound.sample) ? bound : null;
        Class<?> content = ref instanceof Ref.Virtual box ? Primitives.unboxed(box.type) : null;
        if (content == null || !(w.state.heap.get((Ref.Virtual) ref)[0] instanceof Value value && value.isConstant()))
            return null;
        return (Bound) w.paths.computed(Primitives.box(content, value.imm), false);
    }

    private Object charAt(Bound string, Instruction call, Object[] arguments) {
        Ref.Slice chars = w.matrices.charsOf(string);
        Value index = (Value) arguments[1];
        w.exits.replayUnless(w.b.op(Op.BELOW, index, chars.length), call, arguments);
        return w.arrays.load(chars, index);
    }
}
