package dev.culebra.classfile;

import dev.culebra.classfile.ClassFile.Member;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** Resolves and selects methods as the JVM does. Nothing here initialises a class. */
public final class MethodResolver {
    private MethodResolver() {}

    /** Gives the method that a call names. */
    public static Member resolve(Bytecode call, Class<?> from) {
        if (call.resolved instanceof Member known && known.isCurrent()) return known;
        Member member = resolve(Classes.load(call.owner, from), call.name, call.descriptor);
        if (Modifier.isStatic(member.access) != (call.opcode == Opcodes.INVOKESTATIC)) {
            throw Classes.unlinked(member.owner(), call.name);
        }
        call.resolved = member;
        return member;
    }

    /** Resolves as JVMS 5.4.3.3 and 5.4.3.4 say. */
    public static Member resolve(Class<?> owner, String name, String descriptor) {
        Member found = inClasses(owner, name, descriptor);
        if (found != null) return found;
        List<Member> inherited = mostSpecific(owner, name, descriptor);
        if (inherited.isEmpty()) throw Classes.unlinked(owner, name);
        return inherited.getFirst();
    }

    /** Looks in the type and its superclasses. Of those an interface has only the public methods of Object. */
    static @Nullable Member inClasses(Class<?> owner, String name, String descriptor) {
        for (Class<?> type = owner.isArray() ? Object.class : owner; type != null; type = type.getSuperclass()) {
            Member member = ClassFile.of(type).member(name, descriptor);
            if (member != null || name.startsWith("<")) return member;
        }
        Member ofObject = owner.isInterface() ? ClassFile.of(Object.class).member(name, descriptor) : null;
        return ofObject != null && Modifier.isPublic(ofObject.access) ? ofObject : null;
    }

    /** Gives the method that an {@code invokespecial} in {@code caller} runs, as JVMS 6.5 says. */
    public static Member special(Bytecode call, Class<?> caller) {
        Member resolved = resolve(call, caller);
        if (call.name.equals("<init>")) return resolved;
        Class<?> named = Classes.load(call.owner, caller);
        // A call that names any superclass starts looking at the direct one.
        boolean isSuper = named != caller && !named.isInterface() && !caller.isInterface();
        Class<?> start = isSuper && !Modifier.isPrivate(resolved.access) ? caller.getSuperclass() : named;
        Member found = inClasses(start, call.name, call.descriptor);
        if (found == null) return defaultMethod(start, resolved);
        if (Modifier.isStatic(found.access)) throw Classes.unlinked(start, call.name);
        return found;
    }

    /**
     * Gives the method that a virtual call of {@code resolved} runs on a receiver of this class, as JVMS 5.4.6 says. An
     * interface stands for a lambda that implements it.
     */
    public static Member select(Class<?> receiver, Member resolved) {
        if (Modifier.isPrivate(resolved.access) || Modifier.isFinal(resolved.access)) return resolved;
        Class<?> start = receiver.isArray() || receiver.isInterface() ? Object.class : receiver;
        Member overrider = overriderIn(start, resolved);
        if (overrider == null) return defaultMethod(receiver, resolved);
        if (resolved.owner().isInterface() && !Modifier.isPublic(overrider.access)) {
            throw Classes.unlinked(receiver, resolved.name);
        }
        return overrider;
    }

    /** A method without access modifier is overridden only from its package, or through a method that was. */
    private static @Nullable Member overriderIn(Class<?> receiver, Member resolved) {
        List<Member> lowestFirst = new ArrayList<>();
        for (Class<?> type = receiver; type != null && type != resolved.owner(); type = type.getSuperclass()) {
            if (Classes.isLambda(type)) continue;
            Member member = ClassFile.of(type).member(resolved.name, resolved.descriptor);
            if (member != null && isVirtual(member)) lowestFirst.add(member);
        }
        Member overrider = resolved.owner().isInterface() ? null : resolved;
        boolean isOpen = isInherited(resolved);
        for (Member member : lowestFirst.reversed()) {
            if (!isOpen && !samePackage(member.owner(), resolved.owner())) continue;
            overrider = member;
            isOpen |= isInherited(member);
        }
        return overrider;
    }

    private static boolean isVirtual(Member member) {
        return (member.access & (Modifier.PRIVATE | Modifier.STATIC)) == 0;
    }

    private static boolean isInherited(Member member) {
        return (member.access & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0;
    }

    private static boolean samePackage(Class<?> a, Class<?> b) {
        return a.getClassLoader() == b.getClassLoader() && a.getPackageName().equals(b.getPackageName());
    }

    /** Gives the one default method among the most specific declarations, or an abstract one if there is none. */
    private static Member defaultMethod(Class<?> owner, Member resolved) {
        List<Member> found = mostSpecific(owner, resolved.name, resolved.descriptor);
        boolean isAmbiguous = found.size() > 1 && found.get(1).hasCode();
        if (found.isEmpty() || isAmbiguous) throw Classes.unlinked(owner, resolved.name);
        return found.getFirst();
    }

    /** Gives the declarations in the interfaces that no subinterface declares again, with the default methods first. */
    private static List<Member> mostSpecific(Class<?> owner, String name, String descriptor) {
        List<Class<?>> interfaces = new ArrayList<>();
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) Classes.addInterfaces(type, interfaces);
        if (owner.isInterface()) interfaces.add(owner);
        List<Member> declared = new ArrayList<>();
        for (Class<?> type : interfaces) {
            Member member = ClassFile.of(type).member(name, descriptor);
            if (member != null && isVirtual(member)) declared.add(member);
        }
        List<Member> found = new ArrayList<>();
        for (Member member : declared) {
            boolean isHidden = false;
            for (Member other : declared)
                isHidden |= other != member && member.owner().isAssignableFrom(other.owner());
            if (!isHidden) found.add(member.hasCode() ? 0 : found.size(), member);
        }
        return found;
    }
}
