package dev.culebra.classfile;

import dev.culebra.probe.SerializationAccess;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** Access to users' members: through an open package, through the user's own lookup, or because they are public. */
public final class MemberAccess {
    private static final Lookup OURS = MethodHandles.lookup();

    private final @Nullable Lookup given;

    public MemberAccess(@Nullable Lookup given) {
        this.given = given;
    }

    /** Gives the lookup with the most access that the library can get to this class. */
    Lookup in(Class<?> type) {
        MemberAccess.class.getModule().addReads(type.getModule());
        Lookup lookup = isOpen(type, OURS) ? OURS : given != null && isOpen(type, given) ? given : null;
        try {
            return lookup == null ? MethodHandles.publicLookup() : MethodHandles.privateLookupIn(type, lookup);
        } catch (IllegalAccessException weakLookup) {
            return MethodHandles.publicLookup();
        }
    }

    /** Tells whether all the members of a class can be reached. */
    public boolean isOpen(Class<?> type) {
        return isOpen(type, OURS) || (given != null && given.hasFullPrivilegeAccess() && isOpen(type, given));
    }

    /** Gives the rights of the class's own code, which bootstrap methods ask for. */
    Lookup fullyIn(Class<?> type) throws IllegalAccessException {
        Lookup inside = in(type);
        return inside.hasFullPrivilegeAccess()
                ? inside
                : MethodHandles.privateLookupIn(type, Residents.lookupBeside(inside));
    }

    /** Tells whether a copy of a method could do all that it does. */
    public boolean canCopy(MethodBody method) {
        return mayCopy(method) && CopyRules.allowCodeOf(method);
    }

    /** As {@link #canCopy}, but does not look at the code, and so may be wrong in a few odd cases. */
    public boolean mayCopy(MethodBody method) {
        return CopyRules.allowKindOf(method) && isOpen(method.owner);
    }

    /** Tells whether a copy of a method could run some of its instructions. Public members need no open package. */
    public boolean canRun(MethodBody method, BitSet instructions) {
        if (!CopyRules.allowKindOf(method) || !CopyRules.allowCodeOf(method)) return false;
        if (isOpen(method.owner)) return true;
        try {
            for (int i = instructions.nextSetBit(0); i >= 0; i = instructions.nextSetBit(i + 1)) {
                Bytecode instruction = method.code[i];
                if (instruction.opcode == Opcodes.INVOKEDYNAMIC && !instruction.concatenates()) return false;
                if (instruction.opcode >= Opcodes.GETSTATIC && instruction.opcode <= Opcodes.INVOKEINTERFACE) {
                    var _ = link(instruction, method.owner);
                }
            }
            return true;
        } catch (Refusal closed) {
            return false;
        }
    }

    private static boolean isOpen(Class<?> type, Lookup from) {
        return type.getModule().isOpen(type.getPackageName(), from.lookupClass().getModule());
    }

    /** Gives a field's getter, with {@code Object} for every reference type, or null if the field is out of reach. */
    public @Nullable MethodHandle getterOrNull(FieldInfo variable) {
        try {
            return erase(in(variable.owner).unreflectGetter(variable.field));
        } catch (IllegalAccessException closed) {
            return null;
        }
    }

    public MethodHandle setter(FieldInfo variable) {
        try {
            if (variable.isFinal) variable.field.trySetAccessible();
            return erase(in(variable.owner).unreflectSetter(variable.field));
        } catch (IllegalAccessException closed) {
            throw closed(variable.owner, "the field " + variable);
        }
    }

    /** Gives what a call or field instruction in {@code from} does. A constructor also makes the object. */
    public MethodHandle link(Bytecode instruction, Class<?> from) {
        try {
            return link(instruction, from, in(from));
        } catch (ReflectiveOperationException closed) {
            throw closed(
                    from, "a use of " + Classes.nameOf(Classes.load(instruction.owner, from)) + "." + instruction.name);
        }
    }

    /** As {@link #link}, for code that is running. A method that asks who calls it is told of a class beside the caller. */
    public MethodHandle linkOrThrow(Bytecode instruction, Class<?> from) throws ReflectiveOperationException {
        try {
            return link(instruction, from, in(from));
        } catch (IllegalAccessException denied) {
            if (!instruction.isCall() || !isOpen(from) || !Classes.isJdk(Classes.load(instruction.owner, from)))
                throw denied;
            return link(instruction, from, Residents.lookupBeside(in(from)));
        }
    }

    private static MethodHandle link(Bytecode instruction, Class<?> from, Lookup lookup)
            throws ReflectiveOperationException {
        Class<?> owner = Classes.load(instruction.owner, from);
        String name = instruction.name;
        if (!instruction.isCall()) {
            Class<?> type = Classes.load(org.objectweb.asm.Type.getType(instruction.descriptor), from);
            return switch (instruction.opcode) {
                case Opcodes.GETSTATIC -> lookup.findStaticGetter(owner, name, type);
                case Opcodes.PUTSTATIC -> lookup.findStaticSetter(owner, name, type);
                case Opcodes.GETFIELD -> lookup.findGetter(owner, name, type);
                default -> lookup.findSetter(owner, name, type);
            };
        }
        MethodType type = typeOf(instruction.descriptor, from);
        MethodHandle handle = switch (instruction.opcode) {
            case Opcodes.INVOKESTATIC -> lookup.findStatic(owner, name, type);
            case Opcodes.INVOKESPECIAL ->
                name.equals("<init>")
                        ? lookup.findConstructor(owner, type)
                        : lookup.findSpecial(owner, name, type, from);
            default -> lookup.findVirtual(owner, name, type);
        };
        return handle.asFixedArity();
    }

    public static MethodType typeOf(String descriptor, Class<?> from) {
        org.objectweb.asm.Type[] declared = org.objectweb.asm.Type.getArgumentTypes(descriptor);
        Class<?>[] parameters = new Class<?>[declared.length];
        for (int k = 0; k < parameters.length; k++) parameters[k] = Classes.load(declared[k], from);
        return MethodType.methodType(Classes.load(org.objectweb.asm.Type.getReturnType(descriptor), from), parameters);
    }

    public static MethodHandle erase(MethodHandle handle) {
        return handle.asType(handle.type().erase());
    }

    public static Refusal closed(Class<?> type, String construct) {
        if (Classes.isJdk(type) || !type.getModule().isNamed()) {
            return new Refusal(
                    construct + ", which is out of reach",
                    "Do this outside the kernel, and pass primitives or arrays.");
        }
        Module library = MemberAccess.class.getModule();
        return Refusal.ofKernel(
                construct + ", since module " + type.getModule().getName() + " does not open its package",
                "Add 'opens " + type.getPackageName() + (library.isNamed() ? " to " + library.getName() : "")
                        + ";' to module-info.java, or use Jit.engine().lookup(MethodHandles.lookup()).");
    }

    /** Gives a serializable class's {@code writeReplace}, whether or not its package is open. */
    static MethodHandle writeReplaceOf(Class<? extends Serializable> type) {
        MethodHandle handle = SerializationAccess.writeReplaceOf(type);
        if (handle == null) throw closed(type, "a lambda");
        return handle;
    }

    /** Gives a constructor that makes an object of the class without running any of its code. */
    public static Constructor<?> allocatorOf(Class<?> type) {
        Constructor<?> allocator = SerializationAccess.allocatorOf(type);
        if (allocator == null) throw closed(type, "a new " + Classes.nameOf(type) + " that Java would have to see");
        return allocator;
    }

    /** Gives a public instance method, with {@code Object} for every reference type. */
    public static MethodHandle publicMethod(Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
        try {
            return erase(
                    MethodHandles.publicLookup().findVirtual(owner, name, MethodType.methodType(result, parameters)));
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }
}
