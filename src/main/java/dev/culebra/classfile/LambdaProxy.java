package dev.culebra.classfile;

import dev.culebra.runtime.Jvmti;
import dev.culebra.runtime.Jvmti.LoadedMethod;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * What the class that the JVM spins for a lambda says about it, for a lambda that has no serialized form to ask. Its
 * method loads the captures, loads and converts each argument, calls the implementation, and converts the result.
 *
 * @param instantiated the descriptor with the types to which the arguments are cast
 */
record LambdaProxy(Class<?> home, String method, String descriptor, Handle implementation, String instantiated) {
    /** The magic number and the version come before a class file's constants. */
    private static final int HEADER_BYTES = 8;
    /** So many zeros after the constants say that a class has no members. */
    private static final int EMPTY_CLASS_BYTES = 14;

    // ASM has no names for the short forms of the loads.
    private static final int FIRST_SHORT_LOAD = 0x1a;
    private static final int ALOAD_0 = 0x2a;
    private static final int LAST_SHORT_LOAD = 0x2d;

    private static final int CONSTANT_INTERFACE_METHOD = 11;

    /** Gives null if the JVM cannot be asked, or the class is not exactly of the form above. */
    static @Nullable LambdaProxy read(Class<?> type) {
        if (!LoadedClass.isAvailable()) return null;
        try {
            String name = type.getName();
            Class<?> home =
                    Class.forName(name.substring(0, name.lastIndexOf("$$Lambda")), false, type.getClassLoader());
            byte[] pool = Jvmti.constantPoolOf(type);
            ByteBuffer file = ByteBuffer.allocate(HEADER_BYTES + pool.length + EMPTY_CLASS_BYTES);
            ClassReader constants = new ClassReader(file.put(HEADER_BYTES, pool).array());
            for (LoadedMethod method : Objects.requireNonNull(Jvmti.methodsOf(type))) {
                if (Modifier.isPublic(method.access())) return decode(home, method, constants);
            }
            return null;
        } catch (ClassNotFoundException | IllegalArgumentException hiddenHomeOrDynamicConstant) {
            return null;
        }
    }

    private static @Nullable LambdaProxy decode(Class<?> home, LoadedMethod method, ClassReader constants) {
        char[] buffer = new char[constants.getMaxStringLength()];
        Type[] parameters = Type.getArgumentTypes(method.descriptor());
        ByteBuffer code = ByteBuffer.wrap(Jvmti.bytecodesOf(method));
        List<Handle> callees = new ArrayList<>();
        int loaded = 0;
        boolean followsLoad = false;
        while (code.hasRemaining()) {
            int opcode = Byte.toUnsignedInt(code.get());
            boolean isLongLoad = opcode >= Opcodes.ILOAD && opcode <= Opcodes.ALOAD;
            boolean loadsArgument = isLongLoad
                    ? code.get() != 0
                    : opcode >= FIRST_SHORT_LOAD && opcode <= LAST_SHORT_LOAD && opcode != ALOAD_0;
            if (loadsArgument) loaded++;
            if (opcode == Opcodes.CHECKCAST || opcode == Opcodes.NEW || opcode == Opcodes.GETFIELD) {
                int item = constants.getItem(code.getChar());
                if (followsLoad && opcode == Opcodes.CHECKCAST) {
                    parameters[loaded - 1] = Type.getObjectType(constants.readUTF8(item, buffer));
                }
            } else if (opcode >= Opcodes.INVOKEVIRTUAL && opcode <= Opcodes.INVOKEINTERFACE) {
                callees.add(calleeOf(opcode, constants, constants.getItem(code.getChar()), buffer));
                if (opcode == Opcodes.INVOKEINTERFACE) code.getShort();
            } else if (!isLongLoad && !isPlain(opcode)) {
                return null;
            }
            followsLoad = loadsArgument;
        }
        // Where every call boxes or unboxes, the implementation can be told from the conversions only if it is alone.
        if (callees.size() > 1) callees.removeIf(LambdaProxy::isBoxing);
        if (callees.size() != 1 || loaded != parameters.length) return null;
        Handle implementation = callees.getFirst();
        if (implementation.getOwner().equals(Type.getInternalName(MethodHandle.class))) return null;
        String instantiated = Type.getMethodDescriptor(Type.getReturnType(method.descriptor()), parameters);
        return new LambdaProxy(home, method.name(), method.descriptor(), implementation, instantiated);
    }

    /** Tells whether an instruction is one of those without an operand that such a method may have. */
    private static boolean isPlain(int opcode) {
        return (opcode >= FIRST_SHORT_LOAD && opcode <= LAST_SHORT_LOAD)
                || (opcode >= Opcodes.POP && opcode <= Opcodes.DUP)
                || (opcode >= Opcodes.I2L && opcode <= Opcodes.I2S)
                || (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN);
    }

    private static Handle calleeOf(int opcode, ClassReader constants, int item, char[] buffer) {
        int nameAndType = constants.getItem(constants.readUnsignedShort(item + 2));
        String name = constants.readUTF8(nameAndType, buffer);
        int kind = switch (opcode) {
            case Opcodes.INVOKEVIRTUAL -> Opcodes.H_INVOKEVIRTUAL;
            case Opcodes.INVOKESTATIC -> Opcodes.H_INVOKESTATIC;
            case Opcodes.INVOKEINTERFACE -> Opcodes.H_INVOKEINTERFACE;
            default -> name.equals("<init>") ? Opcodes.H_NEWINVOKESPECIAL : Opcodes.H_INVOKESPECIAL;
        };
        boolean isInterface = constants.readByte(item - 1) == CONSTANT_INTERFACE_METHOD;
        return new Handle(
                kind,
                constants.readClass(item, buffer),
                name,
                constants.readUTF8(nameAndType + 2, buffer),
                isInterface);
    }

    private static boolean isBoxing(Handle callee) {
        List<String> boxes =
                List.of("Boolean", "Byte", "Short", "Character", "Integer", "Long", "Float", "Double", "Number");
        String owner = callee.getOwner();
        if (!owner.startsWith("java/lang/") || !boxes.contains(owner.substring("java/lang/".length()))) return false;
        return callee.getName().endsWith("Value")
                || (callee.getName().equals("valueOf") && callee.getDesc().charAt(2) == ')');
    }
}
