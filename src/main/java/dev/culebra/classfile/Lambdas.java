package dev.culebra.classfile;

import dev.culebra.ir.Position;
import java.io.Serializable;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * What a lambda does. The class that the JVM spins for it has no file, so its one method is written again here: it
 * takes the captures and then the arguments, converts them, and calls the implementation.
 */
public final class Lambdas {
    /** All lambdas from one expression. */
    public static final class LambdaShape {
        public final List<Class<?>> interfaces;
        public final String method;
        public final String descriptor;
        /** The class where the expression stands. */
        public final Class<?> home;

        public final Type[] captures;
        /** This is the {@code invokedynamic} that makes them, if the shape was read from that. */
        public @Nullable Bytecode site;

        final Handle implementation;
        private final String instantiated;
        private final List<MethodBody> adapters = new ArrayList<>(1);
        private volatile @Nullable MethodHandle factory;

        private LambdaShape(
                List<Class<?>> interfaces,
                String method,
                String descriptor,
                Class<?> home,
                Type[] captures,
                Handle implementation,
                String instantiated) {
            this.interfaces = interfaces;
            this.method = method;
            this.descriptor = descriptor;
            this.home = home;
            this.captures = captures;
            this.implementation = implementation;
            this.instantiated = instantiated;
        }

        /** Gives the instruction that calls its implementation. */
        public Bytecode call() {
            Bytecode call = new Bytecode(opcodeOf(implementation), 0, 0);
            call.owner = implementation.getOwner();
            call.calls(implementation.getName(), implementation.getDesc());
            return call;
        }

        /** Gives a handle that makes such a lambda from its captures. The shape of what it makes is known from then on. */
        public MethodHandle factory(MemberAccess access) throws Throwable {
            MethodHandle known = factory;
            if (known != null) return known;
            known = new BootstrapLinker(home, access).link(Objects.requireNonNull(site));
            @Nullable Object[] zeros = new Object[captures.length];
            for (int k = 0; k < zeros.length; k++) {
                Class<?> type = known.type().parameterType(k);
                zeros[k] = type.isPrimitive() ? Primitives.box(type, 0) : null;
            }
            SHAPES.get(Objects.requireNonNull(Handles.invoke(known, zeros)).getClass())
                    .set(this);
            factory = known;
            return known;
        }

        /** Gives the default method, or the method of {@code Object}, that a call runs. Gives null for the lambda's own. */
        public ClassFile.@Nullable Member inheritedMethod(Bytecode call, ClassFile.Member resolved) {
            if (call.name.equals(method)
                    && call.descriptor.equals(descriptor)
                    && !Modifier.isPrivate(resolved.access)) {
                return null;
            }
            ClassFile.Member selected = resolved;
            for (Class<?> type : interfaces) {
                if (selected.owner().isAssignableFrom(type)) selected = MethodResolver.select(type, selected);
            }
            return Modifier.isAbstract(selected.access) ? null : selected;
        }

        /** Gives the place where the lambda's body starts. For a method reference that is only the method's name. */
        public Position position() {
            String name = implementation.getName();
            // These are the names that Java, Kotlin and Scala give to a lambda's body.
            boolean isBody = name.startsWith("lambda$") || name.contains("$lambda") || name.startsWith("$anonfun$");
            if (!isBody || !implementation.getOwner().equals(Type.getInternalName(home))) {
                return new Position(implementation.getOwner().replace('/', '.') + "." + name, "", 0, null);
            }
            return MethodResolver.resolve(home, name, implementation.getDesc())
                    .body()
                    .position(0, null);
        }

        /** Gives the interface's method, or a bridge to it, as a static method. */
        public synchronized MethodBody adapter(String called) {
            StringBuilder whole = new StringBuilder("(");
            for (Type capture : captures) whole.append(capture.getDescriptor());
            String wanted = whole.append(called, 1, called.length()).toString();
            for (MethodBody adapter : adapters) if (adapter.descriptor.equals(wanted)) return adapter;
            adapters.add(new MethodBody(home, "", MethodBody.GENERATED, method, wanted, writeAdapter(this, wanted)));
            return adapters.getLast();
        }
    }

    private static final ClassValue<AtomicReference<@Nullable LambdaShape>> SHAPES = new ClassCache<>() {
        @Override
        protected AtomicReference<@Nullable LambdaShape> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    };

    private Lambdas() {}

    /** Gives the shape of a lambda that was made outside the kernel. */
    public static LambdaShape shapeOf(Object lambda) {
        Class<?> type = lambda.getClass();
        LambdaShape known = SHAPES.get(type).get();
        if (known != null) return known;
        SHAPES.get(type).compareAndSet(null, lambda instanceof Serializable ? fromForm(lambda) : fromProxy(type));
        return Objects.requireNonNull(SHAPES.get(type).get());
    }

    private static LambdaShape fromForm(Object lambda) {
        Class<?> type = lambda.getClass();
        SerializedLambda form = crack(lambda);
        Type[] captures = new Type[form.getCapturedArgCount()];
        for (int k = 0; k < captures.length; k++) captures[k] = Type.getType(captureOf(type, k).type);
        int kind = form.getImplMethodKind();
        Handle implementation =
                new Handle(kind, form.getImplClass(), form.getImplMethodName(), form.getImplMethodSignature(), false);
        return new LambdaShape(
                List.of(type.getInterfaces()),
                form.getFunctionalInterfaceMethodName(),
                form.getFunctionalInterfaceMethodSignature(),
                Classes.load(form.getCapturingClass(), type),
                captures,
                implementation,
                form.getInstantiatedMethodType());
    }

    /** Without a serialized form, captures can be read only where the package is open. */
    private static LambdaShape fromProxy(Class<?> type) {
        LambdaProxy proxy = new MemberAccess(null).isOpen(type) ? LambdaProxy.read(type) : null;
        if (proxy == null) {
            throw new Refusal(
                    "a call of a lambda of " + Classes.nameOf(type.getInterfaces()[0])
                            + " that is not serializable, and whose code cannot be found otherwise",
                    Classes.isJdk(type)
                            ? "The JDK made it, as andThen and its kin do. Write one lambda that does the same."
                            : "Write it as a lambda inside Jit.wrap(...), or let its interface extend Serializable.");
        }
        Type[] captures = new Type[FieldInfo.layoutOf(type).size()];
        for (int k = 0; k < captures.length; k++) captures[k] = Type.getType(captureOf(type, k).type);
        return new LambdaShape(
                List.of(type.getInterfaces()),
                proxy.method(),
                proxy.descriptor(),
                proxy.home(),
                captures,
                proxy.implementation(),
                proxy.instantiated());
    }

    public static FieldInfo captureOf(Class<?> lambda, int index) {
        return FieldInfo.named(lambda, "arg$" + (index + 1));
    }

    private static SerializedLambda crack(Object lambda) {
        try {
            Method writeReplace = lambda.getClass().getDeclaredMethod("writeReplace");
            return (SerializedLambda) Objects.requireNonNull(
                    writeReplace.trySetAccessible()
                            ? writeReplace.invoke(lambda)
                            : Handles.call(writeReplaceOf(lambda.getClass()), lambda));
        } catch (ReflectiveOperationException unexpected) {
            throw new IllegalStateException(unexpected);
        }
    }

    public static MethodHandle writeReplaceOf(Class<?> lambda) {
        return MemberAccess.writeReplaceOf(lambda.asSubclass(Serializable.class));
    }

    /** Gives the shape of the lambda that an {@code invokedynamic} in the kernel makes. */
    public static LambdaShape shapeOf(Bytecode site, Class<?> home) {
        if (site.resolved instanceof LambdaShape known) return known;
        Object[] arguments = site.bootstrapArguments;
        List<Class<?>> interfaces = new ArrayList<>();
        interfaces.add(Classes.load(Type.getReturnType(site.descriptor), home));
        int flags = arguments.length > 3 ? (Integer) arguments[3] : 0;
        if ((flags & LambdaMetafactory.FLAG_SERIALIZABLE) != 0) interfaces.add(Serializable.class);
        int markers = (flags & LambdaMetafactory.FLAG_MARKERS) != 0 ? (Integer) arguments[4] : 0;
        for (int k = 0; k < markers; k++) interfaces.add(Classes.load((Type) arguments[5 + k], home));
        Type[] captures = Type.getArgumentTypes(site.descriptor);
        LambdaShape shape = new LambdaShape(
                interfaces,
                site.name,
                ((Type) arguments[0]).getDescriptor(),
                home,
                captures,
                (Handle) arguments[1],
                ((Type) arguments[2]).getDescriptor());
        shape.site = site;
        site.resolved = shape;
        return shape;
    }

    /** Gives a method that only calls {@code root}, so that a kernel starts as any call does. */
    public static MethodBody callerOf(Method root) {
        Class<?> owner = root.getDeclaringClass();
        boolean isStatic = Modifier.isStatic(root.getModifiers());
        int tag = isStatic
                ? Opcodes.H_INVOKESTATIC
                : owner.isInterface() ? Opcodes.H_INVOKEINTERFACE : Opcodes.H_INVOKEVIRTUAL;
        String descriptor = Type.getMethodDescriptor(root);
        Handle target = new Handle(tag, Type.getInternalName(owner), root.getName(), descriptor, owner.isInterface());
        Type[] receiver = isStatic ? new Type[0] : new Type[] {Type.getType(owner)};
        return new LambdaShape(List.of(), root.getName(), descriptor, owner, receiver, target, descriptor)
                .adapter(descriptor);
    }

    private static CodeReader writeAdapter(LambdaShape shape, String descriptor) {
        Handle target = shape.implementation;
        boolean constructs = target.getTag() == Opcodes.H_NEWINVOKESPECIAL;
        Type owner = Type.getObjectType(target.getOwner());
        List<Type> wanted = new ArrayList<>(List.of(Type.getArgumentTypes(target.getDesc())));
        if (!constructs && target.getTag() != Opcodes.H_INVOKESTATIC) wanted.addFirst(owner);

        CodeReader code = new CodeReader();
        if (constructs) {
            code.visitTypeInsn(Opcodes.NEW, target.getOwner());
            code.visitInsn(Opcodes.DUP);
        }
        Type[] given = Type.getArgumentTypes(descriptor);
        Type[] instantiated = Type.getArgumentTypes(shape.instantiated);
        int local = 0;
        for (int k = 0; k < given.length; k++) {
            code.visitVarInsn(given[k].getOpcode(Opcodes.ILOAD), local);
            local += given[k].getSize();
            if (k < shape.captures.length) continue;
            Type actual = instantiated[k - shape.captures.length];
            convert(code, given[k], actual);
            convert(code, actual, wanted.get(k));
        }
        code.visitMethodInsn(opcodeOf(target), target.getOwner(), target.getName(), target.getDesc(), false);
        Type result = Type.getReturnType(descriptor);
        if (result.getSort() != Type.VOID) {
            convert(code, constructs ? owner : Type.getReturnType(target.getDesc()), result);
        }
        code.visitInsn(result.getOpcode(Opcodes.IRETURN));
        code.visitMaxs(2 * given.length + 4, local);
        return code;
    }

    private static int opcodeOf(Handle target) {
        return switch (target.getTag()) {
            case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
            case Opcodes.H_INVOKEVIRTUAL -> Opcodes.INVOKEVIRTUAL;
            case Opcodes.H_INVOKEINTERFACE -> Opcodes.INVOKEINTERFACE;
            default -> Opcodes.INVOKESPECIAL;
        };
    }

    /** Casts, boxes, unboxes and widens as {@link LambdaMetafactory} specifies. */
    private static void convert(CodeReader code, Type from, Type to) {
        if (from.equals(to)) return;
        if (isPrimitive(from) && isPrimitive(to)) {
            widen(code, from, to);
        } else if (isPrimitive(from)) {
            Type content = contentOf(to, from);
            widen(code, from, content);
            Type box = boxOf(content);
            code.visitMethodInsn(
                    Opcodes.INVOKESTATIC,
                    box.getInternalName(),
                    "valueOf",
                    Type.getMethodDescriptor(box, content),
                    false);
        } else if (isPrimitive(to)) {
            Type content = contentOf(from, to);
            boolean isNumber = content.getSort() != Type.BOOLEAN && content.getSort() != Type.CHAR;
            String box = isNumber && !from.equals(boxOf(content))
                    ? "java/lang/Number"
                    : boxOf(content).getInternalName();
            code.visitTypeInsn(Opcodes.CHECKCAST, box);
            code.visitMethodInsn(
                    Opcodes.INVOKEVIRTUAL,
                    box,
                    content.getClassName() + "Value",
                    Type.getMethodDescriptor(content),
                    false);
            widen(code, content, to);
        } else if (!to.getInternalName().equals("java/lang/Object")) {
            code.visitTypeInsn(Opcodes.CHECKCAST, to.getInternalName());
        }
    }

    private static boolean isPrimitive(Type type) {
        return type.getSort() < Type.ARRAY;
    }

    private static Type boxOf(Type primitive) {
        return Type.getType(
                Primitives.boxed(Primitives.named(primitive.getDescriptor().charAt(0))));
    }

    private static Type contentOf(Type box, Type otherwise) {
        for (char letter : Primitives.DESCRIPTORS.toCharArray()) {
            Type primitive = Type.getType(String.valueOf(letter));
            if (boxOf(primitive).equals(box)) return primitive;
        }
        return otherwise;
    }

    /** Opcodes come in the order int, long, float, double, and each has three conversions. */
    private static void widen(CodeReader code, Type from, Type to) {
        int source = from.getOpcode(Opcodes.IADD) - Opcodes.IADD;
        int target = to.getOpcode(Opcodes.IADD) - Opcodes.IADD;
        if (target > source) code.visitInsn(Opcodes.I2L + 3 * source + target - 1);
    }
}
