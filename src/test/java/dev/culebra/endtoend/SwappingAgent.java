package dev.culebra.endtoend;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Range;
import dev.culebra.classfile.Edition;
import dev.culebra.runtime.ClassFileHook;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.ProtectionDomain;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** An agent, and a program that changes classes under its own kernels. It prints a line for each case. */
public final class SwappingAgent {
    private static final int HOT = 2000;
    private static final Engine STRICT = Jit.engine().strict();

    private static @Nullable Instrumentation given;

    private SwappingAgent() {}

    public static void premain(String options, Instrumentation instrumentation) {
        given = instrumentation;
    }

    private static Instrumentation jvm() {
        return Objects.requireNonNull(given);
    }

    /** Makes the methods of this name return a constant, or null if they return an object. */
    private static byte[] stub(byte[] file, String method, int result) {
        ClassReader reader = new ClassReader(file);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(
                new ClassVisitor(Opcodes.ASM9, writer) {
                    @Override
                    public @Nullable MethodVisitor visitMethod(
                            int access, String name, String descriptor, String signature, String[] exceptions) {
                        MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
                        if (!name.equals(method)) return code;
                        boolean isInt = descriptor.endsWith("I");
                        if (isInt) code.visitIntInsn(Opcodes.SIPUSH, result);
                        else code.visitInsn(Opcodes.ACONST_NULL);
                        code.visitInsn(isInt ? Opcodes.IRETURN : Opcodes.ARETURN);
                        code.visitMaxs(0, 0);
                        // HotSpot complains if an intrinsic loses its annotation.
                        return new MethodVisitor(Opcodes.ASM9) {
                            @Override
                            public AnnotationVisitor visitAnnotation(String type, boolean isVisible) {
                                return code.visitAnnotation(type, isVisible);
                            }
                        };
                    }
                },
                0);
        return writer.toByteArray();
    }

    private record Stubber(String className, String method, int result) implements ClassFileTransformer {
        @Override
        public byte @Nullable [] transform(
                ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] file) {
            return name != null && name.endsWith(className) ? stub(file, method, result) : null;
        }
    }

    private static void redefine(Class<?> type, String method, int result) throws Exception {
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            jvm().redefineClasses(new ClassDefinition(type, stub(in.readAllBytes(), method, result)));
        }
    }

    /** The kernel's result, and where it ran. */
    private static String show(IntUnaryOperator kernel) {
        return kernel.applyAsInt(1) + (Jit.explain(kernel).isNative() ? " native" : " Java");
    }

    private static IntUnaryOperator heated(IntUnaryOperator kernel) {
        for (int k = 0; k < HOT; k++) {
            var _ = kernel.applyAsInt(k);
        }
        return kernel;
    }

    /** Runs on the default engine, which may leave the loop to Java. */
    private static int viaLoop(Range.LongTerm term) {
        return (int) (Jit.range(1000).sumLong(term) / 1000);
    }

    static final class Woven {
        static int value() {
            return 1;
        }
    }

    static final class WovenAgain {
        static int value() {
            return 1;
        }
    }

    static final class Swapped {
        static int value() {
            return 1;
        }
    }

    static final class Mocked {
        static int value() {
            return 1;
        }
    }

    static final class Abandoned {
        static int value() {
            return 1;
        }
    }

    static final class Refused {
        static int value() {
            return System.getProperty("java.home").isEmpty() ? 0 : 1;
        }
    }

    static final class Raced {
        static int value() {
            return 0;
        }
    }

    enum Suit {
        ONLY
    }

    /** Runs in a second copy of the library. */
    public static final class Tenant implements IntSupplier {
        @Override
        public int getAsInt() {
            return (int) Jit.engine().strict().range(1).sumLong(i -> Integer.signum(i + 5));
        }
    }

    public static void main(String[] args) throws Exception {
        String prefix = "SwappingAgent$";
        jvm().addTransformer(new Stubber(prefix + "Woven", "value", 2), false);
        System.out.println("woven: " + show(STRICT.wrap(x -> x * Woven.value())));
        jvm().addTransformer(new Stubber(prefix + "WovenAgain", "value", 3), true);
        System.out.println("woven again: " + show(STRICT.wrap(x -> x * WovenAgain.value())));

        IntUnaryOperator swapped = heated(STRICT.wrap(x -> x * Swapped.value()));
        redefine(Swapped.class, "value", 4);
        System.out.println("swapped: " + show(swapped));

        IntUnaryOperator mocked = heated(STRICT.wrap(x -> x * Mocked.value()));
        Stubber mock = new Stubber(prefix + "Mocked", "value", 5);
        jvm().addTransformer(mock, true);
        jvm().retransformClasses(Mocked.class);
        System.out.println("mocked: " + show(mocked));
        jvm().removeTransformer(mock);
        jvm().retransformClasses(Mocked.class);
        System.out.println("restored: " + show(mocked));

        Stubber once = new Stubber(prefix + "Abandoned", "value", 6);
        jvm().addTransformer(once, true);
        jvm().retransformClasses(Abandoned.class);
        jvm().removeTransformer(once);
        System.out.println("abandoned: " + viaLoop(i -> Abandoned.value()));

        IntUnaryOperator refused = STRICT.wrap(x -> x * Refused.value());
        try {
            System.out.println("refused: " + show(refused));
        } catch (JitException expected) {
            redefine(Refused.class, "value", 7);
            System.out.println("refused no more: " + show(refused));
        }

        IntUnaryOperator suits = STRICT.wrap(x -> Suit.values() == null ? 8 : 0);
        System.out.print("values: " + show(suits));
        redefine(Suit.class, "values", 0);
        System.out.println(" " + show(suits));

        System.out.println("foreign name: " + foreignName());
        System.out.println("raced: " + race());
        System.out.println("tenant: " + tenant());

        Range.LongTerm bits = i -> Integer.compareUnsigned(i, -1) + Integer.reverse(0);
        System.out.print("JDK: " + viaLoop(bits));
        redefine(Integer.class, "reverse", 10);
        System.out.println(" " + viaLoop(bits));
    }

    /** The letters of this class's name take one, two and three bytes in the JVM. */
    private static boolean foreignName() throws Exception {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V22, 0, "dev/culebra/endtoend/\u00c4\u20ac", null, "java/lang/Object", null);
        Class<?> type = MethodHandles.lookup().defineClass(writer.toByteArray());
        int bucket = ClassFileHook.watch(type);
        int before = ClassFileHook.count(bucket);
        jvm().retransformClasses(type);
        return ClassFileHook.count(bucket) == before + 1;
    }

    /** Another thread keeps compiling while the class is redefined. Counts the calls that then gave an old result. */
    private static int race() throws Exception {
        IntUnaryOperator kernel = STRICT.wrap(x -> x * Raced.value());
        AtomicBoolean isOver = new AtomicBoolean();
        Thread caller = Thread.ofVirtual().start(() -> {
            while (!isOver.get()) {
                var _ = kernel.applyAsInt(1);
            }
        });
        int stale = 0;
        for (int round = 1; round <= Integer.getInteger("rounds", 10); round++) {
            redefine(Raced.class, "value", round);
            if (kernel.applyAsInt(1) != round) stale++;
        }
        isOver.set(true);
        caller.join();
        return stale;
    }

    /** Two copies of the library read the same class of the JDK, and neither takes that for a redefinition. */
    private static String tenant() throws Exception {
        int own = new Tenant().getAsInt();
        Edition edition = Edition.current();
        URL[] path = {home(Jit.class), home(ClassReader.class), home(SwappingAgent.class)};
        try (URLClassLoader copy = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
            Object tenant =
                    copy.loadClass(Tenant.class.getName()).getConstructor().newInstance();
            return own + " " + ((IntSupplier) tenant).getAsInt() + " " + edition.isOutdated();
        }
    }

    private static URL home(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }
}
