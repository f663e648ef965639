package dev.culebra.engine;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ARRAYLENGTH;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IFNE;
import static org.objectweb.asm.Opcodes.IFNONNULL;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.IF_ACMPEQ;
import static org.objectweb.asm.Opcodes.IF_ACMPNE;
import static org.objectweb.asm.Opcodes.IF_ICMPNE;
import static org.objectweb.asm.Opcodes.LCMP;
import static org.objectweb.asm.Opcodes.LSUB;

import dev.culebra.Isa;
import dev.culebra.bytecode.Assumption;
import dev.culebra.bytecode.Path;
import dev.culebra.bytecode.Translation;
import dev.culebra.engine.MethodWriter.Local;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Type;
import dev.culebra.runtime.Downcalls;
import dev.culebra.runtime.Safepoint;
import dev.culebra.runtime.Segments;
import dev.culebra.runtime.Stack;
import dev.culebra.runtime.Words;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
 */
final class FastBinder {
    /** Keeps the method below the 8,000 bytes at which HotSpot stops compiling. */
    private static final int MAX_STEPS = 200;

    private final Version version;
    private final MethodType type;
    private final HiddenClass owner = new HiddenClass(MethodHandles.lookup(), "Binder", Object.class);
    private final MethodWriter code;
    private final Label miss = new Label();
    private final List<Local> arguments;
    private final List<Local> paths = new ArrayList<>();

    private FastBinder(Version version) {
        this.version = version;
        this.type = version.site.root.type.insertParameterTypes(0, MethodHandle.class, MethodHandle.class);
        this.code = new MethodWriter(owner, ACC_STATIC, "call", type);
        this.arguments = code.parameters.subList(2, type.parameterCount());
    }

    static boolean canBind(Version version) {
        if (version.kernel.isCompiled() ? !(version.executable() instanceof NativeCode) : throwsAtEachCall(version)) {
            return false;
        }
        Translation translation = version.translation;
        if (translation == null) return true;
        int steps = translation.paths().size() + 2 * translation.slots().size() + translation.fields().size();
        for (Assumption assumption : translation.assumptions()) {
            int count = assumption.paths().length;
            steps += count * (count - 1) / 8;
        }
        return steps <= MAX_STEPS && !Versions.isGuest(version);
    }

    private static boolean throwsAtEachCall(Version refused) {
        Options options = refused.site.options;
        return options.strict() && options.ceiling() != Isa.JAVA;
    }

    /**
     * The handle takes two others before the root's arguments: where to pass a call that is not this version's, and
     * one that its {@link Trial} wants. The second is null in a call that the trial makes.
     */
    static MethodHandle of(Version version) {
        FastBinder binder = new FastBinder(version);
        binder.write();
        return binder.owner.defineAndFind("call", binder.type);
    }

    private void write() {
        code.callStatic(Observation.class, "isOn", boolean.class);
        code.jump(IFNE, miss);
        Translation translation = version.translation;
        if (translation != null) readAndCheck(translation);
        code.push(Version.class, version);
        code.callVirtual(Version.class, "touch", void.class);
        if (translation == null || !version.kernel.isCompiled()) {
            code.push(MethodHandle.class, version.site.root.java());
            passOn();
        } else {
            NativeCode target = (NativeCode) version.executable();
            if (target.leaf != null) callLeaf(translation, target, target.leaf);
            else callFramed(translation, target);
        }
        code.place(miss);
        code.load(code.parameters.get(0));
        passOn();
        code.end();
    }

    /** Returns what the handle on the stack makes of the arguments. */
    private void passOn() {
        for (Local argument : arguments) code.load(argument);
        code.invokeExact(version.site.root.type);
        code.returns(type.returnType());
    }

    private void readAndCheck(Translation translation) {
        List<Assumption> assumptions = translation.assumptions();
        int next = 0;
        for (Path path : translation.paths()) {
            paths.add(read(path));
            while (next < assumptions.size() && assumptions.get(next).after() == path.id) check(assumptions.get(next++));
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

    private void load(Path path) {
        code.load(paths.get(path.id));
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
                for (int i = 1; i < checked.length; i++) {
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

    private void callLeaf(Translation translation, NativeCode target, Leaf leaf) {
        MethodType shape = MethodType.methodType(classOf(leaf.result()));
        for (Type parameter : leaf.parameters()) shape = shape.appendParameterTypes(classOf(parameter));
        code.callStatic(Safepoint.class, "allowSometimes", void.class);
        code.push(MethodHandle.class, Downcalls.leaf(shape));
        code.push(MemorySegment.class, target.start);
        for (int input : leaf.inputs()) {
            if (input < 0) code.push(0);
            else load(translation.inputs().get(input));
        }
        code.invokeExact(shape.insertParameterTypes(0, MemorySegment.class));
        returnResult(translation.resultType());
    }

    private static Class<?> classOf(Type type) {
        return switch (type.kind) {
            case VOID -> void.class;
            case BOOL, I32 -> int.class;
            case I64 -> long.class;
            case F32 -> float.class;
            case F64 -> double.class;
        };
    }

    private void callFramed(Translation translation, NativeCode target) {
        if (Overhead.isWatchedUnder(version.site.options)) passOnIfDue();
        List<Local> segments = new ArrayList<>();
        for (Translation.Slot slot : translation.slots()) segments.add(segmentOf(slot));
        checkMappedFiles(translation.slots(), segments);
        code.callStatic(Safepoint.class, "allow", void.class);
        code.callStatic(Stack.class, "borrow", Stack.class);
        Local stack = code.store(Stack.class);
        code.load(stack);
        code.jump(IFNULL, miss);
        code.load(stack);
        code.callVirtual(Stack.class, "frameAddress", long.class);
        Local frame = code.store(long.class);
        fillFrame(translation, stack, frame, segments);

        Local status = downcall(target, stack, frame, segments);
        Label left = new Label();
        code.load(status);
        code.push(Frame.RETURNED);
        code.jump(IF_ICMPNE, left);
        for (int k = 0; k < translation.fields().size(); k++) writeBack(translation.fields().get(k), frame, k);
        if (translation.resultType() != void.class) {
            loadWord(frame, Frame.RESULT);
            code.fromBits(translation.resultType());
        }
        giveBack(stack);
        returnResult(translation.resultType());

        code.place(left);
        code.push(Version.class, version);
        code.load(stack);
        code.load(status);
        code.boxedArray(arguments);
        code.boxedArray(paths);
        code.callVirtual(Version.class, "takeOver", Object.class, Stack.class, int.class, Object[].class, Object[].class);
        code.unbox(type.returnType());
        code.returns(type.returnType());
    }

    private void passOnIfDue() {
        Label goOn = new Label();
        code.load(code.parameters.get(1));
        code.jump(IFNULL, goOn);
        code.push(Trial.class, version.trial);
        loadWork();
        code.callVirtual(Trial.class, "isDue", boolean.class, long.class);
        code.jump(IFEQ, goOn);
        code.load(code.parameters.get(1));
        passOn();
        code.place(goOn);
    }

    /** As {@link Root#work}. */
    private void loadWork() {
        if (version.site.root instanceof FunctionRoot) {
            code.push(1L);
            return;
        }
        for (int bound : new int[] {RangeRoot.TO, RangeRoot.FROM}) {
            code.load(arguments.get(bound));
            code.toBits(int.class);
        }
        code.instruction(LSUB);
    }

    private Local segmentOf(Translation.Slot slot) {
        Path path = slot.path();
        Class<?> kind = slot.type();
        if (path == null || !(kind == MemorySegment.class || kind.componentType().isPrimitive())) {
            code.push(MemorySegment.class, MemorySegment.NULL);
            return code.store(MemorySegment.class);
        }
        if (kind == boolean[].class) code.push(Version.class, version);
        load(path);
        code.cast(kind);
        if (kind == boolean[].class) {
            loadWork();
            code.callVirtual(Version.class, "copy", byte[].class, boolean[].class, long.class);
            kind = byte[].class;
        }
        if (kind != MemorySegment.class) code.callStatic(MemorySegment.class, "ofArray", MemorySegment.class, kind);
        return code.store(MemorySegment.class);
    }

    /** As {@link Call#isUnsafeWithMappedFiles}. */
    private void checkMappedFiles(List<Translation.Slot> slots, List<Local> segments) {
        boolean isTrusted = version.site.options.trustsMappedFiles();
        for (int k = 0; k < slots.size(); k++) {
            if (slots.get(k).type() != MemorySegment.class) continue;
            if (!isTrusted) {
                code.load(segments.get(k));
                code.callVirtual(MemorySegment.class, "isMapped", boolean.class);
                code.jump(IFNE, miss);
            }
            for (int j = 0; j < slots.size() && isTrusted && slots.get(k).isWritten(); j++) {
                if (j == k || slots.get(j).type() != MemorySegment.class) continue;
                code.load(segments.get(k));
                code.load(segments.get(j));
                code.callStatic(Segments.class, "aliasUnseen", boolean.class, MemorySegment.class, MemorySegment.class);
                code.jump(IFNE, miss);
            }
        }
    }

    /** As {@link Run} and {@link Slots} do. */
    private void fillFrame(Translation translation, Local stack, Local frame, List<Local> segments) {
        code.load(stack);
        code.callVirtual(Stack.class, "limit", long.class);
        storeWord(frame, Frame.STACK_LIMIT);
        for (int k = 0; k < translation.inputs().size(); k++) {
            Path input = translation.inputs().get(k);
            load(input);
            code.toBits(input.type);
            storeWord(frame, Frame.input(k));
        }
        for (int k = 0; k < segments.size(); k++) {
            Translation.Slot slot = translation.slots().get(k);
            Path path = slot.path();
            if (path == null || slot.type() == MemorySegment.class) {
                code.push(0L);
            } else {
                load(path);
                code.cast(slot.type().componentType().isPrimitive() ? slot.type() : Object[].class);
                code.instruction(ARRAYLENGTH);
                code.toBits(int.class);
            }
            storeWord(frame, Frame.length(k));
            if (path == null) {
                code.push(-1L);
            } else {
                code.load(segments.get(k));
                code.callVirtual(MemorySegment.class, "byteSize", long.class);
            }
            storeWord(frame, Frame.size(k));
        }
    }

    /** The call throws if another thread has just closed a segment. */
    private Local downcall(NativeCode target, Local stack, Local frame, List<Local> segments) {
        Label start = new Label();
        Label end = new Label();
        Label thrown = new Label();
        Label done = new Label();
        MethodHandle downcall = Downcalls.framed(segments.size());
        code.catchAll(start, end, thrown);
        code.place(start);
        code.push(MethodHandle.class, downcall);
        code.push(MemorySegment.class, target.start);
        code.load(frame);
        for (Local segment : segments) code.load(segment);
        code.invokeExact(downcall.type());
        code.place(end);
        code.fromBits(int.class);
        Local status = code.store(int.class);
        code.jump(GOTO, done);
        code.place(thrown);
        giveBack(stack);
        code.instruction(ATHROW);
        code.place(done);
        return status;
    }

    private void giveBack(Local stack) {
        code.load(stack);
        code.callVirtual(Stack.class, "giveBack", void.class);
    }

    private void loadWord(Local frame, int word) {
        code.load(frame);
        code.push(word);
        code.callStatic(Words.class, "get", long.class, long.class, int.class);
    }

    private void storeWord(Local frame, int word) {
        Local bits = code.store(long.class);
        code.load(frame);
        code.push(word);
        code.load(bits);
        code.callStatic(Words.class, "set", void.class, long.class, int.class, long.class);
    }

    /** A field that did not change is left alone, since another thread may own it. */
    private void writeBack(Translation.WrittenField field, Local frame, int number) {
        Class<?> kind = field.initial().type;
        loadWord(frame, Frame.output(number));
        code.fromBits(kind);
        Local value = code.store(kind);
        Label same = new Label();
        code.load(value);
        code.toBits(kind);
        load(field.initial());
        code.toBits(kind);
        code.instruction(LCMP);
        code.jump(IFEQ, same);
        code.push(MethodHandle.class, field.writer());
        if (field.owner() != null) load(field.owner());
        code.load(value);
        code.invokeExact(field.writer().type());
        code.place(same);
    }

    private void returnResult(Class<?> result) {
        if (type.returnType() == Object.class) code.box(result);
        code.returns(type.returnType());
    }
}
