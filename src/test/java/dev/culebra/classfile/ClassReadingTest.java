package dev.culebra.classfile;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.binding.EntryPoint;
import dev.culebra.interp.Interpreter;
import dev.culebra.translate.Feedback;
import dev.culebra.translate.Translator;
import dev.culebra.translate.state.Limits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Where bytecode comes from, and how much of it there may be. */
class ClassReadingTest {
    private static final int STATIC = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC;

    private static byte[] classOf(Consumer<ClassWriter> methods) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, "Made", null, "java/lang/Object", null);
        methods.accept(writer);
        return writer.toByteArray();
    }

    /** The body leaves the result on the stack. */
    private static void method(ClassWriter writer, String name, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(STATIC, name, "()I", null, null);
        body.accept(code);
        code.visitInsn(Opcodes.IRETURN);
        code.visitMaxs(0, 0);
    }

    private static byte[] returning(int value) {
        return classOf(writer -> method(writer, "f", code -> code.visitLdcInsn(value)));
    }

    private static Method inMemory(byte[] loaded, byte[] offered) throws ReflectiveOperationException {
        class Loader extends ClassLoader {
            @Override
            protected Class<?> findClass(String name) {
                return defineClass(name, loaded, 0, loaded.length);
            }

            @Override
            public InputStream getResourceAsStream(String name) {
                return offered == null ? null : new ByteArrayInputStream(offered);
            }
        }
        return new Loader().loadClass("Made").getMethod("f");
    }

    private static long run(Method method) {
        return new Interpreter(new Translator(null, object -> null, Feedback.NONE)
                        .translate(EntryPoint.of(method))
                        .program())
                .call();
    }

    private static void assertRefused(String cause, Method method) {
        Refusal refusal = assertThrows(Refusal.class, () -> run(method));
        assertTrue(refusal.summary().contains(cause), refusal.getMessage());
    }

    @Test
    void aVersionThatAsmDoesNotKnowIsRead() {
        byte[] future = returning(7);
        future[7] = 120;
        assertEquals(7, new ClassBytes(future).parse("f", "()I").code.getFirst().constant);
    }

    @Test
    void whatALoaderOffersAsAResourceDoesNotMatter() throws Exception {
        assertEquals(1, run(inMemory(returning(1), null)));
        assertEquals(1, run(inMemory(returning(1), returning(2))));
    }

    /** The two forms differ only in the exception table. */
    private static byte[] catchingFrom(int start) {
        return classOf(writer -> method(writer, "f", code -> {
            Label[] labels = {new Label(), new Label(), new Label(), new Label()};
            code.visitTryCatchBlock(labels[start], labels[2], labels[3], "java/lang/ArithmeticException");
            for (int k = 0; k < 3; k++) {
                code.visitLabel(labels[k]);
                code.visitInsn(Opcodes.NOP);
            }
            code.visitInsn(Opcodes.ICONST_0);
            code.visitInsn(Opcodes.IRETURN);
            code.visitLabel(labels[3]);
            code.visitInsn(Opcodes.ICONST_1);
        }));
    }

    @Test
    void handlersAreThoseThatWereLoaded() throws Exception {
        Class<?> type = inMemory(catchingFrom(0), catchingFrom(1)).getDeclaringClass();
        MethodBody.Handler handler =
                MethodResolver.resolve(type, "f", "()I").body().handlers.getFirst();
        assertEquals(0, handler.start());
    }

    @Test
    void namesNeedNotBeAscii() throws Exception {
        String name = "gr\u00f6\u00dfe\0\ud835\udc53";
        byte[] bytes = classOf(writer -> {
            method(writer, name, code -> code.visitLdcInsn(7));
            method(writer, "f", code -> code.visitMethodInsn(Opcodes.INVOKESTATIC, "Made", name, "()I", false));
        });
        assertEquals(7, run(inMemory(bytes, null)));
    }

    @Test
    void readingAClassDoesNotInitialiseIt() throws Exception {
        Method method = inMemory(returning(7), null);
        Class<?> type = method.getDeclaringClass();
        assertEquals(2, MethodResolver.resolve(type, "f", "()I").body().code.length);
        assertFalse(LoadedClass.isInitialised(type));
        assertEquals(7, method.invoke(null));
        assertTrue(LoadedClass.isInitialised(type));
    }

    @Test
    void readingAClassRedefinesNothing() throws Exception {
        Edition before = Edition.current();
        assertEquals(7, run(inMemory(returning(7), null)));
        assertFalse(before.isOutdated());
    }

    private static void write(Path file, int value) throws IOException {
        if (file.toString().endsWith(".jar")) {
            try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file))) {
                jar.putNextEntry(new JarEntry("Made.class"));
                jar.write(returning(value));
            }
        } else {
            Files.write(file, returning(value));
        }
    }

    private interface Rebuild {
        void run(Path file) throws Exception;
    }

    @Test
    void aFileThatWasRebuiltAfterLoadingDoesNotMatter(@TempDir Path folder) throws Exception {
        Rebuild inPlace = file -> write(file, 2);
        Rebuild anew = file -> {
            Files.delete(file);
            write(file, 2);
        };
        Rebuild moved = file -> {
            Path next = file.resolveSibling("next" + file.getFileName());
            write(next, 2);
            Files.move(next, file, StandardCopyOption.REPLACE_EXISTING);
        };
        for (String name : new String[] {"Made.class", "made.jar"}) {
            for (Rebuild rebuild : new Rebuild[] {inPlace, anew, moved}) {
                Path home = Files.createTempDirectory(folder, "classes");
                Path file = home.resolve(name);
                write(file, 1);
                URL url = (name.endsWith(".jar") ? file : home).toUri().toURL();
                try (URLClassLoader loader = new URLClassLoader(new URL[] {url})) {
                    Method method = loader.loadClass("Made").getMethod("f");
                    rebuild.run(file);
                    assertEquals(1, run(method));
                }
            }
        }
    }

    @Test
    void aChildFirstLoadersClassIsNotTakenFromItsParentsJar(@TempDir Path folder) throws Exception {
        write(folder.resolve("parent.jar"), 1);
        write(folder.resolve("child.jar"), 2);
        URL[] parentJar = {folder.resolve("parent.jar").toUri().toURL()};
        URL[] childJar = {folder.resolve("child.jar").toUri().toURL()};
        try (URLClassLoader parent = new URLClassLoader(parentJar);
                URLClassLoader child = new URLClassLoader(childJar, parent) {
                    @Override
                    public Class<?> loadClass(String name) throws ClassNotFoundException {
                        return name.equals("Made") ? findClass(name) : super.loadClass(name);
                    }
                }) {
            assertEquals(1, run(parent.loadClass("Made").getMethod("f")));
            Class<?> own = child.loadClass("Made");
            assertEquals(2, run(own.getMethod("f")));
            assertArrayEquals(returning(2), ClassResources.read(own));
        }
    }

    @Test
    void theProbesOfOfflineInstrumentationAreDropped() throws Exception {
        byte[] probed = classOf(writer -> {
            writer.visitMethod(STATIC | Opcodes.ACC_NATIVE, "$jacocoInit", "()[Z", null, null);
            method(writer, "f", code -> {
                code.visitMethodInsn(Opcodes.INVOKESTATIC, "Made", "$jacocoInit", "()[Z", false);
                code.visitVarInsn(Opcodes.ASTORE, 0);
                code.visitLdcInsn(7);
                code.visitVarInsn(Opcodes.ALOAD, 0);
                code.visitIntInsn(Opcodes.BIPUSH, 9);
                code.visitInsn(Opcodes.ICONST_1);
                code.visitInsn(Opcodes.BASTORE);
            });
        });
        assertEquals(7, run(inMemory(probed, probed)));
    }

    @Test
    void aLoopWithTwoEntriesIsRefused() throws Exception {
        byte[] tangled = classOf(writer -> method(writer, "f", code -> {
            Label first = new Label();
            Label second = new Label();
            code.visitInsn(Opcodes.ICONST_0);
            code.visitJumpInsn(Opcodes.IFEQ, second);
            code.visitLabel(first);
            code.visitInsn(Opcodes.NOP);
            code.visitLabel(second);
            code.visitInsn(Opcodes.ICONST_0);
            code.visitJumpInsn(Opcodes.IFNE, first);
            code.visitInsn(Opcodes.ICONST_0);
        }));
        assertRefused("a loop with two entries", inMemory(tangled, tangled));
    }

    /** Each method adds up this many calls of the next. */
    private static Method chain(int depth, int calls) throws ReflectiveOperationException {
        byte[] bytes = classOf(writer -> {
            for (int level = 0; level <= depth; level++) {
                String next = "f" + (level + 1);
                int count = level < depth ? calls : 0;
                method(writer, level == 0 ? "f" : "f" + level, code -> {
                    code.visitInsn(Opcodes.ICONST_1);
                    for (int k = 0; k < count; k++) {
                        code.visitMethodInsn(Opcodes.INVOKESTATIC, "Made", next, "()I", false);
                        code.visitInsn(Opcodes.IADD);
                    }
                });
            }
        });
        return inMemory(bytes, bytes);
    }

    @Test
    void inliningHasLimits() throws Exception {
        assertEquals(Limits.INLINING_DEPTH, run(chain(Limits.INLINING_DEPTH - 1, 1)));
        assertRefused("nested more than 256 deep", chain(Limits.INLINING_DEPTH, 1));
        // Inlined whole, this would pass the limit on instructions, so the calls that repeat become functions.
        assertEquals((1 << 17) - 1, run(chain(16, 2)));
    }
}
