package dev.culebra.bytecode;

import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** The methods of a loaded class, as its class file has them. Each is parsed when it is first needed. */
final class ClassFile {
    /** A declared method. */
    final class Member {
        final int access;
        final String name;
        final String descriptor;
        /** It carries {@code dev.culebra.math.Rare}. */
        boolean isRare;
        /** It carries that or {@code dev.culebra.math.Unusual}, so a branch to it is cold. */
        boolean isUnusual;

        private @Nullable MethodBody body;

        private Member(int access, String name, String descriptor) {
            this.access = access;
            this.name = name;
            this.descriptor = descriptor;
        }

        Class<?> owner() {
            return type;
        }

        boolean isCurrent() {
            return ClassFile.this.isCurrent();
        }

        MethodBody body() {
            if (Modifier.isNative(access) || Modifier.isAbstract(access)) {
                throw new Refusal(
                        "a call of the " + (Modifier.isNative(access) ? "native" : "abstract") + " method "
                                + Classes.nameOf(type) + "." + name,
                        "Call it before the kernel, and pass its result in.");
            }
            synchronized (ClassFile.this) {
                if (body == null) body = new MethodBody(type, file, access, name, descriptor, read(this));
                return body;
            }
        }
    }

    private static final ClassValue<ClassFile> FILES = new ClassCache<>() {
        @Override
        protected ClassFile computeValue(Class<?> type) {
            return new ClassFile(type);
        }
    };

    private static final int VERSION_OFFSET = 6;

    private final Class<?> type;
    private final @Nullable Object edition;
    private final ClassReader reader;
    private final Map<String, Member> members = new HashMap<>();
    private String file;
    private CodeReader reading = new CodeReader();

    private ClassFile(Class<?> type) {
        this.type = type;
        edition = Editions.of(type);
        file = Classes.nameOf(type);
        Provenance source = new Provenance(type);
        byte[] bytes = source.read();
        // ASM rejects versions that it has not seen, though the parts read here do not change between them.
        bytes[VERSION_OFFSET] = 0;
        bytes[VERSION_OFFSET + 1] = Opcodes.V22;
        reader = new ClassReader(bytes) {
            @Override
            protected void readBytecodeInstructionOffset(int offset) {
                reading.offset = offset;
            }
        };
        reader.accept(new Index(), ClassReader.SKIP_CODE);
        source.confirm(members.keySet());
    }

    static ClassFile of(Class<?> type) {
        if (!FILES.get(type).isCurrent()) FILES.remove(type);
        return FILES.get(type);
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isCurrent() {
        return edition == null || edition == Editions.of(type);
    }

    @Nullable
    Member member(String name, String descriptor) {
        return members.get(name + descriptor);
    }

    /** Of a class that has just one with this name. */
    Member memberNamed(String name) {
        for (Member member : members.values()) if (member.name.equals(name)) return member;
        throw Classes.unlinked(type, name);
    }

    private CodeReader read(Member wanted) {
        reading = new CodeReader();
        reader.accept(
                new ClassVisitor(Opcodes.ASM9) {
                    @Override
                    public @Nullable MethodVisitor visitMethod(
                            int access, String name, String descriptor, String signature, String[] exceptions) {
                        return name.equals(wanted.name) && descriptor.equals(wanted.descriptor) ? reading : null;
                    }
                },
                ClassReader.SKIP_FRAMES);
        return reading;
    }

    private final class Index extends ClassVisitor {
        Index() {
            super(Opcodes.ASM9);
        }

        @Override
        public void visitSource(@Nullable String source, String debug) {
            if (source != null) file = source;
        }

        @Override
        public @Nullable MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] exceptions) {
            Member member = new Member(access, name, descriptor);
            members.put(name + descriptor, member);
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
