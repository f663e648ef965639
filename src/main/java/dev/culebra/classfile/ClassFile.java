package dev.culebra.classfile;

import dev.culebra.runtime.Jvmti.LoadedMethod;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * The methods of a class, as the JVM runs them. Each is parsed when it is first needed.
 *
 * <p>The library's own routines are read from its class files, since they are meant as they were written. So is every
 * class while the JVM cannot be asked, which only the interpreter accepts.
 */
public final class ClassFile {
    /** A declared method. */
    public final class Member {
        public final int access;
        public final String name;
        final String descriptor;
        /** This is set if the method is marked {@code dev.culebra.math.Rare}, and so is called rather than inlined. */
        public boolean isRare;
        /**
         * This is set if the method is marked rare or {@code dev.culebra.math.Unusual}, so that a branch to it is cold.
         */
        public boolean isUnusual;

        /** This is null once the JVM has confirmed the method's code, and where it is not asked. */
        private @Nullable LoadedMethod unconfirmed;

        private @Nullable MethodBody body;

        private Member(int access, String name, String descriptor) {
            this.access = access;
            this.name = name;
            this.descriptor = descriptor;
            members.put(name + descriptor, this);
        }

        public Class<?> owner() {
            return type;
        }

        boolean isCurrent() {
            return ClassFile.this.isCurrent();
        }

        /** Tells whether a virtual call of it can select no other method. */
        public boolean isExact() {
            return (access & (Modifier.STATIC | Modifier.PRIVATE | Modifier.FINAL)) != 0
                    || Modifier.isFinal(type.getModifiers());
        }

        public boolean hasCode() {
            return !Modifier.isNative(access) && !Modifier.isAbstract(access);
        }

        public MethodBody body() {
            if (!hasCode()) {
                throw new Refusal(
                        "a call of the " + (Modifier.isNative(access) ? "native" : "abstract") + " method "
                                + Classes.nameOf(type) + "." + name,
                        "Call it before the kernel, and pass its result in.");
            }
            synchronized (ClassFile.this) {
                if (body != null) return body;
                confirm();
                ClassBytes read = bytes();
                String file = read.source == null ? Classes.nameOf(type) : read.source;
                body = new MethodBody(type, file, access, name, descriptor, read.parse(name, descriptor));
                return body;
            }
        }

        /** Refuses unless the JVM runs the code that the class file has. */
        public void confirm() {
            synchronized (ClassFile.this) {
                if (loaded == null || unconfirmed == null) return;
                if (!loaded.runs(unconfirmed, bytes())) {
                    throw new Refusal(
                            "a call of " + Classes.nameOf(type) + "." + name + ", which an agent has changed",
                            "Keep the agent or the mock away from this class.");
                }
                unconfirmed = null;
            }
        }
    }

    private static final ClassValue<ClassFile> FILES = new ClassCache<>() {
        @Override
        protected ClassFile computeValue(Class<?> type) {
            return new ClassFile(type);
        }
    };

    private final Class<?> type;
    private final boolean isOurs;
    private final @Nullable LoadedClass loaded;
    private final Map<String, Member> members = new HashMap<>();
    private @Nullable ClassBytes bytes;

    private ClassFile(Class<?> type) {
        this.type = type;
        isOurs = Classes.isOurs(type);
        loaded = isOurs || !LoadedClass.isAvailable() ? null : new LoadedClass(type);
        if (loaded == null) {
            bytes().accept(new Index(), ClassReader.SKIP_CODE);
            return;
        }
        for (LoadedMethod method : loaded.methods()) {
            Member member = new Member(method.access(), method.name(), method.descriptor());
            if (member.hasCode()) member.unconfirmed = method;
        }
    }

    public static ClassFile of(Class<?> type) {
        ClassFile known = FILES.get(type);
        if (known.isCurrent()) return known;
        FILES.remove(type);
        return of(type);
    }

    private boolean isCurrent() {
        return loaded != null ? loaded.isCurrent() : isOurs || !LoadedClass.isAvailable();
    }

    private ClassBytes bytes() {
        if (bytes == null) bytes = loaded == null ? new ClassBytes(ClassResources.read(type)) : loaded.read();
        return bytes;
    }

    public @Nullable Member member(String name, String descriptor) {
        return members.get(name + descriptor);
    }

    /** Gives the method with this name, in a class that has only one. */
    public Member memberNamed(String name) {
        for (Member member : members.values()) if (member.name.equals(name)) return member;
        throw Classes.unlinked(type, name);
    }

    private final class Index extends ClassVisitor {
        Index() {
            super(Opcodes.ASM9);
        }

        @Override
        public @Nullable MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] exceptions) {
            Member member = new Member(access, name, descriptor);
            if (!Classes.isMath(type)) return null;
            return new MethodVisitor(Opcodes.ASM9) {
                @Override
                public @Nullable AnnotationVisitor visitAnnotation(String annotation, boolean visible) {
                    member.isRare |= annotation.equals("Ldev/culebra/math/Rare;");
                    member.isUnusual |= member.isRare || annotation.equals("Ldev/culebra/math/Unusual;");
                    return null;
                }
            };
        }
    }
}
