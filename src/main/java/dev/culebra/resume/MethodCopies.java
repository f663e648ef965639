package dev.culebra.resume;

import dev.culebra.binding.ResumePoint;
import dev.culebra.classfile.BranchHistory;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.CallTree;
import dev.culebra.classfile.ClassFile;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.classfile.Refusal;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * The copies of methods that one site's Java runs in: to go on from an exit, to use native code's {@code Math}, and to
 * count branches. Each is written when it is first needed. A copy calls the real method wherever that would do as well.
 */
public final class MethodCopies {
    /** What copies do besides the method's own work. */
    public enum Mode {
        /** They stay in Java. */
        WHOLE(false, false),
        /** They stay in Java, and count branches. */
        COUNTING(false, true),
        /** They go back to native code at loops. */
        RESUMING(true, false),
        /** They count branches until they go back to native code. */
        EXPLORING(true, true);

        final boolean reenters;
        final boolean counts;

        Mode(boolean reenters, boolean counts) {
            this.reenters = reenters;
            this.counts = counts;
        }
    }

    /** The site that the copies work for. */
    public interface Client {
        /** Whether a call of inexact Math could still get native code's bits. */
        boolean mayChoosePortableMath();

        /** Is asked when a call of inexact Math is first reached, and gives whether it gets native code's bits. */
        boolean choosePortableMath();

        /** Tells whether Java should finish the call that is under way, with no more native code. */
        boolean keepsCall();

        /** Is asked at a loop's header while branches are counted, and gives whether Java should go on counting. */
        boolean wantsHistory();

        Reentry entryOf(ResumePoint header);

        /** The lambda inside a wrapped function; null for any other object. */
        @Nullable
        Object unwrap(Object function);
    }

    /** The copies of one method, and the entries of its loops. */
    static final class OfMethod {
        final Map<String, MethodHandle> code = new ConcurrentHashMap<>();
        final Map<Integer, LoopHeader> loops = new ConcurrentHashMap<>();
    }

    /** A loop's header, with the way into native code there. */
    record LoopHeader(ResumePoint point, Reentry reentry) {}

    /** What a {@link ResumePoint} keeps. */
    record Continuation(MethodCopies copies, Mode mode, MethodHandle code, OfMethod method) {}

    /** Copies of a class whose loader may die before the site's hang from that class. */
    private static final ClassValue<Map<MethodCopies, Map<MethodBody, OfMethod>>> GUESTS = new ClassValue<>() {
        @Override
        protected Map<MethodCopies, Map<MethodBody, OfMethod>> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    final Client host;
    final MemberAccess access;

    private final Class<?> owner;
    private final BranchHistory history;
    private final Map<MethodBody, OfMethod> residents = new ConcurrentHashMap<>();

    /** The owner is the class that the site lives as long as. */
    public MethodCopies(Client host, Class<?> owner, MemberAccess access, BranchHistory history) {
        this.host = host;
        this.owner = owner;
        this.access = access;
        this.history = history;
    }

    /** Whether holding a class could keep its loader alive for longer than the site's. */
    boolean isGuest(Class<?> type) {
        return !Classes.outlives(type, owner);
    }

    private OfMethod of(MethodBody method) {
        Map<MethodBody, OfMethod> methods = residents;
        if (isGuest(method.owner)) {
            GUESTS.get(method.owner).putIfAbsent(this, new ConcurrentHashMap<>());
            methods = Objects.requireNonNull(GUESTS.get(method.owner).get(this));
        }
        OfMethod known = methods.get(method);
        if (known != null) return known;
        methods.putIfAbsent(method, new OfMethod());
        return Objects.requireNonNull(methods.get(method));
    }

    /** Whether a copy of a method would do something in this mode that the method itself would not. */
    public boolean isWorthCopying(MethodBody method, Mode mode) {
        if (!access.canCopy(method)) return false;
        CallTree tree = method.callTree();
        boolean mayUseMath = tree.mayUseInexactMath() || Classes.isStreamStandIn(method.owner);
        return (mayUseMath && host.mayChoosePortableMath())
                || (mode.reenters && tree.mayLoop())
                || (mode.counts && tree.isComputation());
    }

    /** A copy of a whole method. It has the method's type, with {@code Object} for every reference. */
    public MethodHandle copyOf(MethodBody method, Mode mode) {
        Map<String, MethodHandle> code = of(method).code;
        MethodHandle known = code.get(mode.name());
        if (known != null) return known;
        boolean reenters = mode.reenters
                && method.resumableHeaders().length > 0
                && method.callTree().mayLoop();
        code.putIfAbsent(mode.name(), reenters ? Resumption.entryOf(this, mode, method) : define(method, null, mode));
        return Objects.requireNonNull(code.get(mode.name()));
    }

    /** Gives a handle that runs a static method or an interface's in copies. It has the type of the real one's handle. */
    public MethodHandle entryTo(Method method, MethodHandle real, Mode mode) {
        Class<?> home = method.getDeclaringClass();
        boolean isStatic = Modifier.isStatic(method.getModifiers());
        Bytecode call = new Bytecode(isStatic ? Opcodes.INVOKESTATIC : Opcodes.INVOKEINTERFACE, 0, 0);
        call.calls(method.getName(), org.objectweb.asm.Type.getMethodDescriptor(method));
        try {
            ClassFile.Member resolved = MethodResolver.resolve(home, call.name, call.descriptor);
            if (!isStatic) return new InlineCache(this, mode, call, resolved, real).site.dynamicInvoker();
            MethodHandle copy = CopyLinker.copyOf(this, mode, resolved);
            return copy == null ? real : MethodHandles.foldArguments(copy, CopyLinker.initialiserOf(home));
        } catch (Refusal unreadable) {
            return real;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot copy " + method, e);
        }
    }

    Continuation continuationAt(ResumePoint point, Mode mode) {
        if (point.linked instanceof Continuation known && known.copies == this && known.mode == mode) return known;
        OfMethod method = of(point.method());
        String key = mode + " " + point.key();
        if (!method.code.containsKey(key)) method.code.putIfAbsent(key, define(point.method(), point, mode));
        Continuation found = new Continuation(this, mode, Objects.requireNonNull(method.code.get(key)), method);
        point.linked = found;
        return found;
    }

    LoopHeader loopAt(Continuation continuation, MethodBody method, int header) {
        Map<Integer, LoopHeader> loops = continuation.method.loops;
        LoopHeader known = loops.get(header);
        if (known != null) return known;
        ResumePoint point = ResumePoint.before(method, header);
        loops.putIfAbsent(header, new LoopHeader(point, host.entryOf(point)));
        return Objects.requireNonNull(loops.get(header));
    }

    private MethodHandle define(MethodBody method, @Nullable ResumePoint point, Mode mode) {
        boolean counts = mode.counts && !method.isHidden();
        CopyWriter writer = new CopyWriter(method, point, counts, mode.reenters);
        byte[] bytes = writer.write();
        try {
            // A stack trace leaves out the frames of a hidden class, as it does those of a lambda's own.
            Class<?> copy = method.isHidden()
                    ? MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass()
                    : new CopyLoader(method.owner.getClassLoader()).define(bytes);
            MethodCopies.class.getModule().addReads(copy.getModule());
            BiFunction<Integer, MethodType, CallSite> linker = new CopyLinker(this, mode, method, writer.erased.links);
            copy.getField(ErasedCode.LINKS).set(null, linker);
            if (counts) copy.getField(CopyWriter.COUNTS).set(null, history.countsOf(method));
            return MethodHandles.lookup().unreflect(copy.getMethod(writer.methodName, writer.type.parameterArray()));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot copy " + method.title(), e);
        }
    }

    /** Each copy has the name of its original's class, and so needs a loader to itself. Code that asks for its caller's loader finds the program's classes through this one. */
    private static final class CopyLoader extends ClassLoader {
        CopyLoader(@Nullable ClassLoader original) {
            super(original);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }
}
