package dev.culebra.engine;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IFNE;
import static org.objectweb.asm.Opcodes.IFNONNULL;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.IF_ACMPEQ;
import static org.objectweb.asm.Opcodes.IF_ACMPNE;
import static org.objectweb.asm.Opcodes.LCMP;

import dev.culebra.Isa;
import dev.culebra.bytecode.Assumption;
import dev.culebra.bytecode.Path;
import dev.culebra.bytecode.Translation;
import dev.culebra.engine.MethodWriter.Local;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;

/**
 * Writes what {@link Call} does for one version as a straight method, with no boxes, arrays or locks. For
 * {@code range(n).sumDouble(i -> x[i] * k)} it is:
 *
 * <pre>{@code
 * static double call(MethodHandle next, MethodHandle cold, int from, int to, double total, Object term) {
 *     if (Observation.isOn() || term.getClass() != LAMBDA) return next.invokeExact(from, to, total, term);
 *     Object x = CAPTURE_1.invokeExact(term);
 *     double k = CAPTURE_2.invokeExact(term);
 *     ...
 *     Stack stack = Stack.borrow();
 *     Words.set(stack.frameAddress(), Frame.input(3), Double.doubleToRawLongBits(k));
 *     ...
 *     long status = DOWNCALL.invokeExact(CODE, stack.frameAddress(), MemorySegment.ofArray((double[]) x));
 *     if (status != Frame.RETURNED) return VERSION.takeOver(stack, status, arguments, values);
 *     long result = Words.get(stack.frameAddress(), Frame.RESULT);
 *     stack.giveBack();
 *     return Double.longBitsToDouble(result);
 * }
 * }</pre>
 *
 * <p>This class writes the reads and the checks, and {@link FastCall} the rest.
 */
final class FastBinder {
    /** HotSpot compiles no larger method. */
    private static final int MAX_BYTES = 8000;

    final Version version;
    final MethodWriter code;
    /** Where a call goes that is not this version's. */
    final Label miss = new Label();

    final List<Local> arguments;
    final Map<Path, Local> paths = new LinkedHashMap<>();

    private final MethodType type;
    private final HiddenClass owner = new HiddenClass(MethodHandles.lookup(), "Binder", Object.class);

    private FastBinder(Version version) {
        this.version = version;
        this.type = version.site.root.type.insertParameterTypes(0, MethodHandle.class, MethodHandle.class);
        this.code = new MethodWriter(owner, ACC_STATIC, "call", type);
        this.arguments = code.parameters.subList(2, type.parameterCount());
    }

    /**
     * The handle takes two others before the root's arguments: where to pass a call that is not this version's, and
     * one that its {@link Trial} wants. The second is null in a call that the trial makes.
     *
     * @return null if the version must stay with {@link Call}
     */
    static @Nullable MethodHandle of(Version version) {
        // Asked once: another thread may be giving the kernel up.
        Translation compiled = version.kernel.isCompiled() ? version.translation : null;
        Options options = version.site.options;
        boolean isRefusedAloud = compiled == null && options.strict() && options.ceiling() != Isa.JAVA;
        boolean isInterpreted = compiled != null && !(version.executable() instanceof NativeCode);
        if (isRefusedAloud || isInterpreted || VersionList.isGuest(version)) return null;
        FastBinder binder = new FastBinder(version);
        binder.write(compiled);
        return binder.isTooLarge() ? null : binder.owner.defineAndFind("call", binder.type);
    }

    private boolean isTooLarge() {
        return code.size() > MAX_BYTES;
    }

    private void write(@Nullable Translation compiled) {
        code.callStatic(Observation.class, "isOn", boolean.class);
        code.jump(IFNE, miss);
        readAndCheck(compiled == null ? version.guards() : new Guards(compiled.paths(), compiled.assumptions()));
        if (isTooLarge()) return;
        code.push(Version.class, version);
        code.callVirtual(Version.class, "touch", void.class);
        if (compiled == null) {
            code.push(MethodHandle.class, version.site.root.java());
            passOn();
        } else {
            new FastCall(this, compiled).write();
        }
        code.place(miss);
        code.load(code.parameters.get(0));
        passOn();
        code.end();
    }

    /** Returns what the handle on the stack makes of the arguments. */
    void passOn() {
        for (Local argument : arguments) code.load(argument);
        code.invokeExact(version.site.root.type);
        code.returns(type.returnType());
    }

    private void readAndCheck(Guards reads) {
        List<Assumption> assumptions = reads.assumptions();
        int next = 0;
        for (Path path : reads.paths()) {
            paths.put(path, read(path));
            while (next < assumptions.size() && assumptions.get(next).after() == path.id)
                check(assumptions.get(next++));
        }
    }

    private Local read(Path path) {
        if (path.source == Path.Source.ARGUMENT) return arguments.get(path.argument);
        if (path.source == Path.Source.STEP) {
            code.push(MethodHandle.class, path.reader());
            for (Path operand : path.operands) load(operand);
            code.invokeExact(path.reader().type());
        } else if (path.type.isPrimitive()) {
            code.push(Translation.bitsOf(path.constant()));
            code.fromBits(path.type);
        } else {
            code.push(Path.class, path);
            code.callVirtual(Path.class, "constant", Object.class);
        }
        return code.store(path.type);
    }

    void load(Path path) {
        code.load(Objects.requireNonNull(paths.get(path)));
    }

    private void check(Assumption assumption) {
        Path[] checked = assumption.paths();
        switch (assumption.test()) {
            case NULL -> {
                load(checked[0]);
                code.jump(IFNONNULL, miss);
            }
            case CLASS -> {
                loadNonNull(checked[0]);
                code.callVirtual(Object.class, "getClass", Class.class);
                code.push(Object.class, Objects.requireNonNull(assumption.expected()));
                code.jump(IF_ACMPNE, miss);
            }
            case BITS -> {
                load(checked[0]);
                code.toBits(checked[0].type);
                code.push(Translation.bitsOf(assumption.expected()));
                code.instruction(LCMP);
                code.jump(IFNE, miss);
            }
            case SAME -> {
                loadNonNull(checked[0]);
                load(checked[1]);
                code.jump(IF_ACMPNE, miss);
            }
            case DISTINCT -> {
                for (int i = 1; i < checked.length && !isTooLarge(); i++) {
                    for (int j = 0; j < i; j++) {
                        load(checked[i]);
                        load(checked[j]);
                        code.jump(IF_ACMPEQ, miss);
                    }
                }
            }
            case CONTENTS -> {
                loadNonNull(checked[0]);
                code.push(Object.class, Objects.requireNonNull(assumption.expected()));
                code.callStatic(Assumption.class, "sameContents", boolean.class, Object.class, Object.class);
                code.jump(IFEQ, miss);
            }
        }
    }

    private void loadNonNull(Path path) {
        load(path);
        code.jump(IFNULL, miss);
        load(path);
    }
}
