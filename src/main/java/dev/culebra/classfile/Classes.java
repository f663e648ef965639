package dev.culebra.classfile;

import dev.culebra.range.RangeLoops;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.util.List;

/** Finds classes by name, and tells whose they are. Nothing here initialises a class. */
public final class Classes {
    private Classes() {}

    public static boolean isJdk(Class<?> type) {
        return type.getModule().isNamed()
                && (type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader());
    }

    public static boolean isMath(Class<?> type) {
        return type.getPackageName().equals("dev.culebra.math");
    }

    /** Tells whether it is plain Java that the library itself has translated. */
    public static boolean isOurs(Class<?> type) {
        return type == RangeLoops.class
                || Snippets.class.isAssignableFrom(type)
                || isMath(type)
                || isStreamStandIn(type);
    }

    /** Tells whether it is part of the loops that stand in for the JDK's streams. */
    public static boolean isStreamStandIn(Class<?> type) {
        return type.getPackageName().equals("dev.culebra.stream");
    }

    /** Tells whether it is one of the library's loops around the user's code, in which Java can go on after an exit. */
    public static boolean isOwnLoop(Class<?> type) {
        return type == RangeLoops.class || (isStreamStandIn(type) && !Snippets.class.isAssignableFrom(type));
    }

    /** Tells whether it is a class through which programs run kernels, which then have sites of their own. */
    public static boolean isApi(Class<?> type) {
        return switch (type.getName()) {
            case "dev.culebra.Jit", "dev.culebra.Engine", "dev.culebra.Range", "dev.culebra.Formula" -> true;
            default -> false;
        };
    }

    /** Tells whether a class is sure to live as long as another does, so that the other may hold it. */
    public static boolean outlives(Class<?> type, Class<?> other) {
        ClassLoader loader = type.getClassLoader();
        if (loader == null || loader == Classes.class.getClassLoader()) return true;
        for (ClassLoader each = other.getClassLoader(); each != null; each = each.getParent()) {
            if (each == loader) return true;
        }
        return false;
    }

    /** Gives a class's name for messages: in full for the JDK's classes, and without the package for users' own. */
    public static String nameOf(Class<?> type) {
        if (type.isArray()) return nameOf(type.getComponentType()) + "[]";
        String name = type.getName();
        return isJdk(type) ? name : name.substring(name.lastIndexOf('.') + 1);
    }

    /** Loads a class by its internal name, as code in {@code from} would. */
    public static Class<?> load(String name, Class<?> from) {
        try {
            return Class.forName(name.replace('/', '.'), false, from.getClassLoader());
        } catch (ClassNotFoundException | LinkageError missing) {
            throw new Refusal("a use of " + name + ", which cannot be loaded", "Put it on the class path.");
        }
    }

    public static Class<?> load(org.objectweb.asm.Type type, Class<?> from) {
        boolean isPrimitive = type.getSort() < org.objectweb.asm.Type.ARRAY;
        return isPrimitive ? Primitives.named(type.getDescriptor().charAt(0)) : load(type.getInternalName(), from);
    }

    /** Gives the class that an instruction such as {@code new} or {@code checkcast} names. */
    public static Class<?> named(Bytecode instruction, Class<?> from) {
        if (instruction.resolved instanceof Class<?> known) return known;
        Class<?> type = load(instruction.owner, from);
        instruction.resolved = type;
        return type;
    }

    public static void addInterfaces(Class<?> type, List<Class<?>> found) {
        for (Class<?> parent : type.getInterfaces()) {
            if (parent == Serializable.class || found.contains(parent)) continue;
            found.add(parent);
            addInterfaces(parent, found);
        }
    }

    public static Refusal unlinked(Class<?> owner, String name) {
        return new Refusal(
                "a use of " + nameOf(owner) + "." + name + ", which does not link",
                "Rebuild the caller against the class that is loaded.");
    }

    /** Tells whether a framework has generated it to intercept the calls of another object. */
    public static boolean isProxy(Class<?> type) {
        String name = type.getName();
        return Proxy.isProxyClass(type)
                || name.startsWith("jdk.MHProxy")
                || name.contains("CGLIB$$")
                || name.contains("$HibernateProxy");
    }

    public static boolean isLambda(Class<?> type) {
        return type.isHidden() && type.isSynthetic() && type.getName().contains("$$Lambda");
    }

    /** Gives what an {@code ldc} of a string or a class pushes. */
    public static Object objectOf(Bytecode ldc, Class<?> from) {
        if (ldc.constant instanceof String text) return text;
        if (ldc.constant instanceof org.objectweb.asm.Type type && type.getSort() != org.objectweb.asm.Type.METHOD)
            return load(type, from);
        throw new Refusal("a method handle or a dynamic constant", "Call the method directly.");
    }
}
