package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile.Member;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.JdkAdvice;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Function;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Virtual;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** Plugs what is known of the JDK into the translator: its methods by the {@link KnownMethods}, and its classes here. */
public final class Jdk implements Library, Intrinsics {
    public static final Jdk INSTANCE = new Jdk();

    /** What {@code List.of(x)} holds beside x. Java never sees a list that the kernel made. */
    private static final Object NO_SECOND_ELEMENT = new Object();

    private Jdk() {}

    @Override
    public @Nullable Object callExact(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        return KnownMethods.TABLE.apply(walk, null, call, arguments);
    }

    @Override
    public @Nullable Object callOn(IntrinsicContext walk, Class<?> receiver, Bytecode call, Object[] arguments) {
        Object known = KnownMethods.TABLE.apply(walk, receiver, call, arguments);
        if (known != null || !Classes.isJdk(receiver)) return known;
        boolean isMade = arguments[0] instanceof Virtual object
                && receiver != String.class
                && !Ref.isSegmentSlice(object)
                && !Ref.isMadeBuffer(object);
        if (isMade || RandomIntrinsic.isNative((Ref) arguments[0]) || canBeWalked(receiver)) return null;
        throw new Refusal(
                "a call of " + call.owner.replace('/', '.') + "." + call.name + overloadOf(call) + " on a "
                        + Classes.nameOf(receiver),
                JdkAdvice.forMethod(receiver.getName() + "." + call.name));
    }

    /** Gives a call's parameters if another method of its name does compile, and otherwise nothing. */
    private static String overloadOf(Bytecode call) {
        if (call.descriptor.startsWith("()")
                || !call.owner.matches(".*(BitSet|Builder|Buffer)")
                || !KnownMethods.TABLE.hasName(call)) return "";
        List<String> names = new ArrayList<>();
        for (Class<?> type : MemberAccess.typeOf(call.descriptor, Jdk.class).parameterList())
            names.add(type.getSimpleName());
        return "(" + String.join(", ", names) + ")";
    }

    /** Tells whether its methods need no field that {@link #getterOf} lacks. */
    private static boolean canBeWalked(Class<?> type) {
        return type == Object.class
                || isOptional(type)
                || type.isArray()
                || Primitives.unboxed(type) != null
                || Enum.class.isAssignableFrom(type);
    }

    /** Other boxes are left out: {@code new} promises an object that {@code valueOf} might share. */
    @Override
    public boolean canBeVirtual(Class<?> type) {
        return type == Object.class
                || type == Double.class
                || type == Float.class
                || type == StringBuilder.class
                || type == AtomicLong.class
                || type == AtomicInteger.class
                || type.getPackageName().equals("java.util");
    }

    @Override
    public @Nullable MethodHandle getterOf(FieldInfo field) {
        if (field.isStatic) return null;
        String name = field.field.getName();
        if (field.owner == Enum.class && !name.equals("hash"))
            return MemberAccess.publicMethod(Enum.class, name, field.type);
        if (Primitives.unboxed(field.owner) != null)
            return MemberAccess.publicMethod(field.owner, field.type.getName() + "Value", field.type);
        if (!isOptional(field.owner)) return null;
        if (name.equals("isPresent")) return MemberAccess.publicMethod(field.owner, name, boolean.class);
        Object zero = field.type.isPrimitive() ? Primitives.box(field.type, 0) : null;
        return MethodHandles.insertArguments(
                MemberAccess.publicMethod(field.owner, "orElse", field.type, field.type), 1, new Object[] {zero});
    }

    private static boolean isOptional(Class<?> type) {
        return type == Optional.class
                || type == OptionalInt.class
                || type == OptionalLong.class
                || type == OptionalDouble.class;
    }

    @Override
    public @Nullable Object constantOf(FieldInfo field) {
        if (field.toString().equals("java.util.ImmutableCollections.EMPTY")) return NO_SECOND_ELEMENT;
        if (!isOptional(field.owner)) return null;
        if (field.owner == Optional.class) return Optional.empty();
        if (field.owner == OptionalInt.class) return OptionalInt.empty();
        return field.owner == OptionalLong.class ? OptionalLong.empty() : OptionalDouble.empty();
    }

    @Override
    public boolean hasConstantTables(Class<?> owner) {
        String name = owner.getName();
        return name.startsWith("java.lang.FdLibm$") || name.startsWith("jdk.internal.util.random.RandomSupport$");
    }

    @Override
    public boolean mayBeNative(Bytecode call) {
        if (!call.owner.startsWith("java/") || call.owner.startsWith("java/util/function/")) return true;
        if (call.opcode == Opcodes.INVOKESTATIC && call.result != 'L' && !call.owner.equals("java/lang/Thread"))
            return true;
        if (call.name.equals("<init>")) return call.owner.startsWith("java/lang/") && !call.owner.contains("String");
        return call.owner.equals("java/util/Iterator") || isDraw(call) || KnownMethods.TABLE.hasName(call);
    }

    private static boolean isDraw(Bytecode call) {
        boolean isOwn = call.owner.endsWith("/SplittableRandom") || call.owner.endsWith("/ThreadLocalRandom");
        return call.name.startsWith("next") && (isOwn || call.owner.startsWith("java/util/random/"));
    }

    @Override
    public boolean isRepeatable(Bytecode call) {
        return RepeatableCalls.include(call);
    }

    @Override
    public double chanceOfRetry(MethodBody method) {
        if (method.owner == Random.class && method.name.equals("nextInt")) return 0;
        // A point of the square misses the disc so often.
        if (method.owner == Random.class
                ? method.name.equals("nextGaussian")
                : method.owner == Substitutes.class && method.name.equals("polarGaussian")) return 1 - Math.PI / 4;
        return method.owner.getName().equals("jdk.internal.util.random.RandomSupport") ? 0 : Double.NaN;
    }

    @Override
    public Class<?> listIterator() {
        return Substitutes.Cursor.class;
    }

    @Override
    public Function routine(Member routine) {
        return MathRoutines.get(routine);
    }
}
