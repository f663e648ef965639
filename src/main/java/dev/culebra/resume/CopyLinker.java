package dev.culebra.resume;

import static java.lang.invoke.MethodType.methodType;

import dev.culebra.binding.CastMessage;
import dev.culebra.classfile.BootstrapLinker;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.CallTree;
import dev.culebra.classfile.ClassFile;
import dev.culebra.classfile.ClassStatus;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.classfile.Refusal;
import dev.culebra.math.PortableMath;
import dev.culebra.resume.MethodCopies.Mode;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.LambdaConversionException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Links the call sites of one copy to what the original's instructions do. Each is linked when it is first reached, so
 * classes are loaded and initialised, and fail to link, just when they would in the original.
 */
final class CopyLinker implements BiFunction<Integer, MethodType, CallSite> {
    enum Meaning {
        /** What the instruction does. */
        ITSELF,
        /** Whether an object is of the class that the instruction names. */
        TEST,
        /** The message of a cast that has failed. */
        CAST_MESSAGE
    }

    /** What one call site stands for. */
    record LinkRequest(Meaning kind, Bytecode instruction) {}

    private final MethodCopies copies;
    private final Mode mode;
    private final Class<?> home;
    private final List<LinkRequest> links;

    CopyLinker(MethodCopies copies, Mode mode, MethodBody original, List<LinkRequest> links) {
        this.copies = copies;
        this.mode = mode;
        this.home = original.owner;
        this.links = links;
    }

    @Override
    public CallSite apply(Integer number, MethodType type) {
        LinkRequest link = links.get(number);
        try {
            if (link.instruction.isCall()) return linkCall(link.instruction, type);
            return new ConstantCallSite(targetOf(link, type).asType(type));
        } catch (Error e) {
            throw e;
        } catch (Throwable e) {
            throw errorOf(link.instruction, e);
        }
    }

    /** The error that the JVM throws where an instruction does not link. */
    private LinkageError errorOf(Bytecode instruction, Throwable failure) {
        if (instruction.opcode == Opcodes.INVOKEDYNAMIC || instruction.opcode == Opcodes.LDC) {
            return new BootstrapMethodError(failure);
        }
        try {
            Class.forName(instruction.owner.replace('/', '.'), false, home.getClassLoader());
        } catch (ClassNotFoundException missing) {
            return (LinkageError) new NoClassDefFoundError(instruction.owner).initCause(missing);
        }
        for (Throwable each = failure; each != null; each = each.getCause()) {
            if (each instanceof LinkageError error) return error;
        }
        return (LinkageError) new IncompatibleClassChangeError(failure.getMessage()).initCause(failure);
    }

    private MethodHandle targetOf(LinkRequest link, MethodType type) throws Throwable {
        Bytecode instruction = link.instruction;
        Lookup ours = MethodHandles.lookup();
        if (link.kind == Meaning.TEST) return ours.bind(named(instruction), "isInstance", type);
        if (link.kind == Meaning.CAST_MESSAGE) {
            MethodType ofBoth = methodType(String.class, Class.class, Object.class);
            return ours.findStatic(CopyLinker.class, "castMessage", ofBoth).bindTo(named(instruction));
        }
        return switch (instruction.opcode) {
            case Opcodes.NEW -> initialiserOf(named(instruction));
            case Opcodes.ANEWARRAY ->
                MethodHandles.arrayConstructor(named(instruction).arrayType());
            case Opcodes.MULTIANEWARRAY -> nestedArrayConstructor(named(instruction), instruction.operand);
            case Opcodes.INVOKEDYNAMIC ->
                instruction.makesLambda()
                        ? Lambdas.shapeOf(instruction, home).factory(copies.access)
                        : new BootstrapLinker(home, copies.access).link(instruction);
            case Opcodes.LDC -> MethodHandles.constant(type.returnType(), constantOf(instruction));
            default -> copies.access.linkOrThrow(instruction, home);
        };
    }

    private @Nullable Object constantOf(Bytecode ldc) throws Throwable {
        Object constant = Objects.requireNonNull(ldc.constant);
        if (constant instanceof Type type && type.getSort() != Type.METHOD) {
            return Class.forName(type.getInternalName().replace('/', '.'), false, home.getClassLoader());
        }
        return new BootstrapLinker(home, copies.access).load(constant);
    }

    private Class<?> named(Bytecode instruction) {
        return Classes.load(instruction.owner, home);
    }

    @SuppressWarnings("UnusedMethod")
    private static String castMessage(Class<?> wanted, Object object) {
        return CastMessage.of(object.getClass(), wanted);
    }

    /** A handle that initialises a class, unless that is done. */
    static MethodHandle initialiserOf(Class<?> type) throws ReflectiveOperationException {
        if (Initialisers.isDone(type)) return MethodHandles.empty(methodType(void.class));
        return MethodHandles.lookup().bind(ClassStatus.of(type), "initialise", methodType(void.class));
    }

    private static MethodHandle nestedArrayConstructor(Class<?> type, int dimensions)
            throws ReflectiveOperationException {
        Class<?> element = type;
        for (int k = 0; k < dimensions; k++) element = element.getComponentType();
        return MethodHandles.lookup()
                .findStatic(Array.class, "newInstance", methodType(Object.class, Class.class, int[].class))
                .bindTo(element)
                .asCollector(int[].class, dimensions);
    }

    private CallSite linkCall(Bytecode call, MethodType type)
            throws ReflectiveOperationException, LambdaConversionException {
        if (CallTree.isInexactMath(call) && isUnchanged(call) && copies.host.choosePortableMath()) {
            return new ConstantCallSite(MethodHandles.lookup().findStatic(PortableMath.class, call.name, type));
        }
        MethodHandle real = copies.access.linkOrThrow(call, home).asType(type);
        if (call.owner.startsWith("java/util/stream/") && call.owner.endsWith("Stream"))
            return new ConstantCallSite(StreamFunctions.forwardIn(real, call, copies, mode));
        ClassFile.Member resolved = call.name.equals("<init>") ? null : resolve(call);
        if (resolved == null) return new ConstantCallSite(real);
        boolean isVirtual = call.opcode == Opcodes.INVOKEVIRTUAL || call.opcode == Opcodes.INVOKEINTERFACE;
        if (isVirtual && !resolved.isExact()) return new InlineCache(copies, mode, call, resolved, real).site;

        MethodHandle copy = copyOf(
                copies, mode, call.opcode == Opcodes.INVOKESPECIAL ? MethodResolver.special(call, home) : resolved);
        if (copy == null) return new ConstantCallSite(real);
        if (call.opcode == Opcodes.INVOKESTATIC) {
            return new ConstantCallSite(MethodHandles.foldArguments(copy, initialiserOf(resolved.owner())));
        }
        MethodHandle isNull =
                MethodHandles.lookup().findStatic(Objects.class, "isNull", methodType(boolean.class, Object.class));
        return new ConstantCallSite(MethodHandles.guardWithTest(isNull, real, copy));
    }

    private boolean isUnchanged(Bytecode call) {
        try {
            MethodResolver.resolve(call, home).confirm();
            return true;
        } catch (Refusal mocked) {
            return false;
        }
    }

    /** Gives null for a method that cannot be looked at, or that has a polymorphic signature. */
    private ClassFile.@Nullable Member resolve(Bytecode call) {
        if (call.opcode == Opcodes.INVOKESTATIC && call.owner.startsWith("java/")) return null;
        try {
            return MethodResolver.resolve(call, home);
        } catch (Refusal unreadable) {
            return null;
        }
    }

    /** A copy of a method, or null if the method itself will do or must. */
    static @Nullable MethodHandle copyOf(MethodCopies copies, Mode mode, ClassFile.Member method) {
        if (Classes.isJdk(method.owner()) || Classes.isApi(method.owner()) || !method.hasCode()) return null;
        try {
            return copies.isWorthCopying(method.body(), mode) ? copies.copyOf(method.body(), mode) : null;
        } catch (Refusal unreadable) {
            return null;
        }
    }
}
