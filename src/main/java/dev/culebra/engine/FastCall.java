package dev.culebra.engine;

import static org.objectweb.asm.Opcodes.ARRAYLENGTH;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IFNE;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.IF_ICMPNE;
import static org.objectweb.asm.Opcodes.LCMP;
import static org.objectweb.asm.Opcodes.LSUB;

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
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Label;

/** Writes the second half of a {@link FastBinder}: the call of native code, once every path is in a variable. */
final class FastCall {
    private final FastBinder binder;
    private final Version version;
    private final Translation translation;
    private final MethodWriter code;
    private final Class<?> returnType;

    FastCall(FastBinder binder, Translation translation) {
        this.binder = binder;
        this.version = binder.version;
        this.translation = translation;
        this.code = binder.code;
        this.returnType = version.site.root.type.returnType();
    }

    void write() {
        NativeCode target = (NativeCode) version.executable();
        if (target.leaf != null) callLeaf(target, target.leaf);
        else callFramed(target);
    }

    private void callLeaf(NativeCode target, Leaf leaf) {
        MethodType shape = MethodType.methodType(classOf(leaf.result()));
        for (Type parameter : leaf.parameters()) shape = shape.appendParameterTypes(classOf(parameter));
        code.callStatic(Safepoint.class, "allowSometimes", void.class);
        code.push(MethodHandle.class, Downcalls.leaf(shape));
        code.push(MemorySegment.class, target.start);
        for (int input : leaf.inputs()) {
            if (input < 0) code.push(0);
            else binder.load(translation.inputs().get(input));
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

    private void callFramed(NativeCode target) {
        if (Overhead.isWatchedUnder(version.site.options)) passOnIfDue();
        List<Local> segments = new ArrayList<>();
        for (Translation.Slot slot : translation.slots()) segments.add(segmentOf(slot));
        checkMappedFiles(translation.slots(), segments);
        code.callStatic(Stack.class, "borrow", Stack.class);
        Local stack = code.store(Stack.class);
        code.load(stack);
        code.jump(IFNULL, binder.miss);
        code.load(stack);
        code.callVirtual(Stack.class, "frameAddress", long.class);
        Local frame = code.store(long.class);
        fillFrame(stack, frame, segments);

        Label start = new Label();
        Label end = new Label();
        Label thrown = new Label();
        Label left = new Label();
        code.catchAll(start, end, thrown);
        code.place(start);
        Local status = downcall(target, frame, segments);
        code.load(status);
        code.push(Frame.RETURNED);
        code.jump(IF_ICMPNE, left);
        for (int k = 0; k < translation.fields().size(); k++) {
            writeBack(translation.fields().get(k), frame, k);
        }
        code.place(end);
        if (translation.resultType() != void.class) {
            loadWord(frame, Frame.RESULT);
            code.fromBits(translation.resultType());
        }
        giveBack(stack);
        code.callStatic(Safepoint.class, "allow", void.class);
        returnResult(translation.resultType());

        // Another thread has just closed a segment, or moved a buffer's limit.
        code.place(thrown);
        giveBack(stack);
        code.instruction(ATHROW);

        code.place(left);
        code.push(Version.class, version);
        code.load(stack);
        code.load(status);
        code.boxedArray(binder.arguments);
        code.boxedArray(List.copyOf(binder.paths.values()));
        code.callVirtual(
                Version.class, "takeOver", Object.class, Stack.class, int.class, Object[].class, Object[].class);
        code.unbox(returnType);
        code.returns(returnType);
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
        binder.passOn();
        code.place(goOn);
    }

    /** As {@link Root#work}. */
    private void loadWork() {
        if (version.site.root instanceof FunctionRoot) {
            code.push(1L);
            return;
        }
        for (int bound : new int[] {RangeRoot.TO, RangeRoot.FROM}) {
            code.load(binder.arguments.get(bound));
            code.toBits(int.class);
        }
        code.instruction(LSUB);
    }

    private Local segmentOf(Translation.Slot slot) {
        Path path = slot.path();
        Class<?> kind = slot.type();
        if (path == null
                || !(kind == MemorySegment.class || kind.componentType().isPrimitive())) {
            code.push(MemorySegment.class, MemorySegment.NULL);
            return code.store(MemorySegment.class);
        }
        binder.load(path);
        code.cast(kind);
        if (kind == boolean[].class) {
            code.callStatic(Slots.class, "bytesOf", byte[].class, boolean[].class);
            kind = byte[].class;
        }
        if (kind != MemorySegment.class) code.callStatic(MemorySegment.class, "ofArray", MemorySegment.class, kind);
        Local segment = code.store(MemorySegment.class);
        if (slot.isCopy() || slot.type() == boolean[].class) {
            code.push(Overhead.class, version.overhead);
            code.load(segment);
            code.callVirtual(MemorySegment.class, "byteSize", long.class);
            loadWork();
            code.callVirtual(Overhead.class, "noteCopy", void.class, long.class, long.class);
        }
        return segment;
    }

    /** As {@link Call#isUnsafeWithMappedFiles}. */
    private void checkMappedFiles(List<Translation.Slot> slots, List<Local> segments) {
        boolean isTrusted = version.site.options.trustsMappedFiles();
        for (int k = 0; k < slots.size(); k++) {
            if (slots.get(k).type() != MemorySegment.class) continue;
            if (!isTrusted) {
                loadIsMapped(slots.get(k), segments.get(k));
                code.jump(IFNE, binder.miss);
            }
            for (int j = 0; j < slots.size() && isTrusted && slots.get(k).isWritten(); j++) {
                if (j == k || slots.get(j).type() != MemorySegment.class) continue;
                Label apart = new Label();
                for (int each : new int[] {k, j}) {
                    loadIsMapped(slots.get(each), segments.get(each));
                    code.jump(IFEQ, apart);
                }
                code.load(segments.get(k));
                code.load(segments.get(j));
                code.callStatic(Segments.class, "aliasUnseen", boolean.class, MemorySegment.class, MemorySegment.class);
                code.jump(IFNE, binder.miss);
                code.place(apart);
            }
        }
    }

    private void loadIsMapped(Translation.Slot slot, Local segment) {
        code.load(segment);
        binder.load(Slots.sourceOf(slot));
        code.callStatic(Segments.class, "isMapped", boolean.class, MemorySegment.class, Object.class);
    }

    /** As {@link Run} and {@link Slots} do. */
    private void fillFrame(Local stack, Local frame, List<Local> segments) {
        code.load(stack);
        code.callVirtual(Stack.class, "limit", long.class);
        storeWord(frame, Frame.STACK_LIMIT);
        for (int k = 0; k < translation.inputs().size(); k++) {
            Path input = translation.inputs().get(k);
            binder.load(input);
            code.toBits(input.type);
            storeWord(frame, Frame.input(k));
        }
        for (int k = 0; k < segments.size(); k++) {
            Translation.Slot slot = translation.slots().get(k);
            Path path = slot.path();
            if (path == null || slot.type() == MemorySegment.class) {
                code.push(0L);
            } else {
                binder.load(path);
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

    private Local downcall(NativeCode target, Local frame, List<Local> segments) {
        MethodHandle downcall = Downcalls.framed(segments.size());
        code.push(MethodHandle.class, downcall);
        code.push(MemorySegment.class, target.start);
        code.load(frame);
        for (Local segment : segments) code.load(segment);
        code.invokeExact(downcall.type());
        code.fromBits(int.class);
        return code.store(int.class);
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
        binder.load(field.initial());
        code.toBits(kind);
        code.instruction(LCMP);
        code.jump(IFEQ, same);
        code.push(MethodHandle.class, field.writer());
        if (field.owner() != null) binder.load(field.owner());
        code.load(value);
        code.invokeExact(field.writer().type());
        code.place(same);
    }

    private void returnResult(Class<?> result) {
        if (returnType == Object.class) code.box(result);
        code.returns(returnType);
    }
}
