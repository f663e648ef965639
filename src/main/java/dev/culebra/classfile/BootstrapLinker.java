package dev.culebra.classfile;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Links {@code invokedynamic} and loads constants as the JVM would for a class, by running their own bootstrap methods. */
public final class BootstrapLinker {
    private final Class<?> home;
    private final MemberAccess access;

    public BootstrapLinker(Class<?> home, MemberAccess access) {
        this.home = home;
        this.access = access;
    }

    /** Gives what an {@code invokedynamic} does. A concatenation needs no rights, so it works in a closed module too. */
    public MethodHandle link(Bytecode site) throws Throwable {
        MethodType type = MemberAccess.typeOf(site.descriptor, home);
        Lookup lookup = site.concatenates() ? MethodHandles.lookup() : access.fullyIn(home);
        if (site.concatenates()) type = type.erase().changeReturnType(String.class);
        Handle bootstrap = (Handle) Objects.requireNonNull(site.constant);
        Object linked = bootstrap(lookup, bootstrap, site.name, type, site.bootstrapArguments);
        return ((CallSite) Objects.requireNonNull(linked)).dynamicInvoker();
    }

    private @Nullable Object bootstrap(Lookup lookup, Handle method, String name, Object type, Object[] constants)
            throws Throwable {
        List<@Nullable Object> arguments = new ArrayList<>(List.of(lookup, name, type));
        for (Object constant : constants) arguments.add(load(constant));
        return handleOf(method, lookup).invokeWithArguments(arguments);
    }

    /** The value of an entry in the constant pool. */
    public @Nullable Object load(Object constant) throws Throwable {
        if (constant instanceof Handle handle) return handleOf(handle, access.fullyIn(home));
        if (constant instanceof Type type) {
            return type.getSort() == Type.METHOD
                    ? MemberAccess.typeOf(type.getDescriptor(), home)
                    : Classes.load(type, home);
        }
        if (!(constant instanceof ConstantDynamic dynamic)) return constant;
        Object[] constants = new Object[dynamic.getBootstrapMethodArgumentCount()];
        for (int k = 0; k < constants.length; k++) constants[k] = dynamic.getBootstrapMethodArgument(k);
        Class<?> type = Classes.load(Type.getType(dynamic.getDescriptor()), home);
        return bootstrap(access.fullyIn(home), dynamic.getBootstrapMethod(), dynamic.getName(), type, constants);
    }

    private MethodHandle handleOf(Handle handle, Lookup lookup) throws ReflectiveOperationException {
        Class<?> owner = Classes.load(handle.getOwner(), home);
        String name = handle.getName();
        if (handle.getTag() <= Opcodes.H_PUTSTATIC) {
            Class<?> type = Classes.load(Type.getType(handle.getDesc()), home);
            return switch (handle.getTag()) {
                case Opcodes.H_GETFIELD -> lookup.findGetter(owner, name, type);
                case Opcodes.H_GETSTATIC -> lookup.findStaticGetter(owner, name, type);
                case Opcodes.H_PUTFIELD -> lookup.findSetter(owner, name, type);
                default -> lookup.findStaticSetter(owner, name, type);
            };
        }
        MethodType type = MemberAccess.typeOf(handle.getDesc(), home);
        return switch (handle.getTag()) {
            case Opcodes.H_INVOKESTATIC -> lookup.findStatic(owner, name, type);
            case Opcodes.H_INVOKESPECIAL -> lookup.findSpecial(owner, name, type, home);
            case Opcodes.H_NEWINVOKESPECIAL -> lookup.findConstructor(owner, type);
            default -> lookup.findVirtual(owner, name, type);
        };
    }
}
