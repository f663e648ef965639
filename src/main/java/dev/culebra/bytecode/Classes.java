package dev.culebra.bytecode;

import dev.culebra.bytecode.ClassFile.Member;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** Finds classes and methods by name, as the JVM links them. Nothing here initialises a class. */
final class Classes {
    private Classes() {}

    static boolean isJdk(Class<?> type) {
        return type.getModule().isNamed()
                && (type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader());
    }

    static boolean isJdkName(String name) {
        return name.startsWith("java.") || name.startsWith("jdk.") || name.startsWith("sun.");
    }

    static boolean isMath(Class<?> type) {
        return type.getPackageName().equals("dev.culebra.math");
    }

    /** Whether it is plain Java that the library itself has translated. */
    static boolean isOurs(Class<?> type) {
        return type == RangeLoops.class || type.getNestHost() == Substitutes.class || isMath(type);
    }

    /** In full for the JDK's classes, and without the package for users' own. */
    static String nameOf(Class<?> type) {
        if (type.isArray()) return nameOf(type.getComponentType()) + "[]";
        String name = type.getName();
        return isJdk(type) ? name : name.substring(name.lastIndexOf('.') + 1);
    }

    /** By its internal name, as {@code from} would load it. */
    static Class<?> load(String name, Class<?> from) {
        try {
            return Class.forName(name.replace('/', '.'), false, from.getClassLoader());
        } catch (ClassNotFoundException | LinkageError missing) {
            throw new Refusal("a use of " + name + ", which cannot be loaded", "Put it on the class path.");
        }
    }

    static Class<?> load(org.objectweb.asm.Type type, Class<?> from) {
        boolean isPrimitive = type.getSort() < org.objectweb.asm.Type.ARRAY;
        return isPrimitive ? Primitives.named(type.getDescriptor().charAt(0)) : load(type.getInternalName(), from);
    }

    /** The class that an instruction such as {@code new} or {@code checkcast} names. */
    static Class<?> named(Instruction instruction, Class<?> from) {
        if (instruction.resolved instanceof Class<?> known) return known;
        Class<?> type = load(instruction.owner, from);
        instruction.resolved = type;
        return type;
    }

    /** The method that a call names. */
    static Member resolve(Instruction call, Class<?> from) {
        if (call.resolved instanceof Member known && known.isCurrent()) return known;
        Member member = resolve(load(call.owner, from), call.name, call.descriptor);
        if (Modifier.isStatic(member.access) != (call.opcode == Opcodes.INVOKESTATIC)) {
            throw unlinked(member.owner(), call.name);
        }
        call.resolved = member;
        return member;
    }

    static Member resolve(Class<?> owner, String name, String descriptor) {
        for (Class<?> type = owner.isArray() ? Object.class : owner; type != null; type = type.getSuperclass()) {
            Member member = ClassFile.of(type).member(name, descriptor);
            if (member != null) return member;
        }
        Member inherited = fromInterfaces(owner, name, descriptor);
        if (inherited == null && owner.isInterface()) return resolve(Object.class, name, descriptor);
        if (inherited == null) throw unlinked(owner, name);
        return inherited;
    }

    /** The method that a virtual call of {@code resolved} runs on a receiver of this class. */
    static Member select(Class<?> receiver, Member resolved) {
        if (Modifier.isPrivate(resolved.access) || Modifier.isFinal(resolved.access)) return resolved;
        Member overrider = overriderIn(receiver.isArray() ? Object.class : receiver, resolved);
        if (overrider == null) overrider = fromInterfaces(receiver, resolved.name, resolved.descriptor);
        if (overrider == null) throw unlinked(receiver, resolved.name);
        return overrider;
    }

    /** A method without access modifier is overridden only from its package, or through a method that was. */
    private static @Nullable Member overriderIn(Class<?> receiver, Member resolved) {
        List<Member> candidates = new ArrayList<>();
        for (Class<?> type = receiver; type != null && type != Object.class; type = type.getSuperclass()) {
            Member member = type.isInterface() || Lambdas.isLambda(type)
                    ? null
                    : ClassFile.of(type).member(resolved.name, resolved.descriptor);
            if (member == null || (member.access & (Modifier.PRIVATE | Modifier.STATIC)) != 0) continue;
            if (isInherited(resolved) || samePackage(type, resolved.owner())) {
                return candidates.isEmpty() || !isInherited(member) ? member : candidates.get(0);
            }
            candidates.add(member);
        }
        return resolved.owner() == Object.class ? resolved : objectMethod(resolved);
    }

    /** An interface may declare equals, hashCode or toString again. */
    private static @Nullable Member objectMethod(Member resolved) {
        return switch (resolved.name) {
            case "equals", "hashCode", "toString" ->
                ClassFile.of(Object.class).member(resolved.name, resolved.descriptor);
            default -> null;
        };
    }

    private static boolean isInherited(Member member) {
        return (member.access & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0;
    }

    private static boolean samePackage(Class<?> a, Class<?> b) {
        return a.getClassLoader() == b.getClassLoader() && a.getPackageName().equals(b.getPackageName());
    }

    /** Among the most specific declarations in the interfaces, the default method if there is one. */
    private static @Nullable Member fromInterfaces(Class<?> owner, String name, String descriptor) {
        List<Class<?>> interfaces = new ArrayList<>();
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) addInterfaces(type, interfaces);
        if (owner.isInterface()) interfaces.add(owner);
        List<Member> declared = new ArrayList<>();
        for (Class<?> type : interfaces) {
            Member member = ClassFile.of(type).member(name, descriptor);
            if (member != null && (member.access & (Modifier.PRIVATE | Modifier.STATIC)) == 0) declared.add(member);
        }
        Member best = null;
        for (Member member : declared) {
            boolean isHidden = false;
            for (Member other : declared)
                isHidden |= other != member && member.owner().isAssignableFrom(other.owner());
            if (isHidden || (best != null && Modifier.isAbstract(member.access))) continue;
            if (best != null && !Modifier.isAbstract(best.access)) throw unlinked(owner, name);
            best = member;
        }
        return best;
    }

    static void addInterfaces(Class<?> type, List<Class<?>> found) {
        for (Class<?> parent : type.getInterfaces()) {
            if (parent == Serializable.class || found.contains(parent)) continue;
            found.add(parent);
            addInterfaces(parent, found);
        }
    }

    static Refusal unlinked(Class<?> owner, String name) {
        return new Refusal(
                "a use of " + nameOf(owner) + "." + name + ", which does not link",
                "Rebuild the caller against the class that is loaded.");
    }
}
