package dev.culebra.resume;

import static org.objectweb.asm.Opcodes.AALOAD;
import static org.objectweb.asm.Opcodes.AASTORE;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.DUP2;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IADD;
import static org.objectweb.asm.Opcodes.IALOAD;
import static org.objectweb.asm.Opcodes.IASTORE;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_1;
import static org.objectweb.asm.Opcodes.ICONST_M1;
import static org.objectweb.asm.Opcodes.IFLT;
import static org.objectweb.asm.Opcodes.IFNE;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V22;

import dev.culebra.binding.ResumePoint;
import dev.culebra.classfile.BranchHistory;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodFrames;
import java.lang.invoke.MethodType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Writes a class with a copy of one method, which HotSpot runs and compiles like any other.
 *
 * <p>It has the original's class name, method name, file and lines, so a stack trace shows the program's own frames. This
 * class writes its control flow, and {@link ErasedCode} the rest.
 *
 * <p>A copy either starts where the method does and has its type, or is a <em>continuation</em>, which starts at a
 * {@link ResumePoint}:
 *
 * <pre>{@code
 * static int name(Object[] places, Supplier<Object> callee, int budget)
 * }</pre>
 *
 * <p>It takes its locals and stack from {@code places}. When it returns, the result is in {@code places[0]} and it gives
 * -1. At a loop's header it may instead put its locals back and give the header's index, so that native code can take
 * over. It always does so at a loop that it started inside of, which keeps its own loops reducible. If it offers loops, it
 * does so at any other once it has passed {@code budget} headers.
 */
final class CopyWriter {
    static final MethodType CONTINUATION = MethodType.methodType(int.class, Object[].class, Supplier.class, int.class);
    /** The copy's static field with the counts of its branches. */
    static final String COUNTS = "counts";

    final ErasedCode erased;
    final String className;
    final String methodName;
    final MethodType type;

    private final MethodBody method;
    private final MethodFrames frames;
    private final @Nullable ResumePoint point;
    private final boolean countsBranches;
    private final boolean offersLoops;
    private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
        @Override
        protected String getCommonSuperClass(String first, String second) {
            return ErasedCode.OBJECT;
        }
    };
    private final MethodVisitor code;
    private final Label[] labels;
    private final BitSet reached = new BitSet();
    /** The loop headers at which the copy may stop, and those of them at which it must. */
    private final BitSet stops = new BitSet();

    private final BitSet ends = new BitSet();
    private final Map<Integer, Label> stopLabels = new HashMap<>();
    /** The code that finds an exception's handler, for each list of handlers that cover some instruction. */
    private final Map<List<MethodBody.Handler>, Label> dispatchers = new LinkedHashMap<>();
    // The copy's own locals come after the original's, and after a continuation's parameters.
    private final int places;
    private final int budget;
    private final int scratch;

    /** With no point, it writes a copy of the whole method. */
    CopyWriter(MethodBody method, @Nullable ResumePoint point, boolean countsBranches, boolean offersLoops) {
        this.method = method;
        this.frames = method.frames();
        this.point = point;
        this.countsBranches = countsBranches;
        this.offersLoops = offersLoops;
        className = method.isHidden() ? "dev/culebra/resume/Copy" : Type.getInternalName(method.owner);
        methodName = method.name;
        type = point != null ? CONTINUATION : ErasedCode.erasedType(method.parameters, method.result);
        places = Math.max(method.maxLocals, CONTINUATION.parameterCount());
        budget = places + 1;
        scratch = places + 2;
        labels = new Label[method.code.length];
        for (int i = 0; i < labels.length; i++) labels[i] = new Label();
        writer.visit(V22, ACC_PUBLIC | ACC_FINAL | ACC_SYNTHETIC, className, null, ErasedCode.OBJECT, null);
        writer.visitSource(method.file, null);
        code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, methodName, type.descriptorString(), null, null);
        erased = new ErasedCode(code, method, className, point == null, scratch);
    }

    byte[] write() {
        if (point == null) reach(0);
        else writeEntry(point);
        for (int i = reached.nextSetBit(0); i >= 0; i = reached.nextSetBit(i + 1)) writeInstruction(i);
        for (int i = stops.nextSetBit(0); i >= 0; i = stops.nextSetBit(i + 1)) writeStop(i);
        for (var dispatcher : dispatchers.entrySet()) writeDispatcher(dispatcher.getKey(), dispatcher.getValue());
        code.visitMaxs(0, 0);
        writer.visitField(ACC_PUBLIC | ACC_STATIC, COUNTS, "[I", null, null);
        erased.writeBootstrap(writer);
        return writer.toByteArray();
    }

    // Where it starts and stops

    private void writeEntry(ResumePoint entry) {
        int index = entry.index();
        for (int header : method.resumableHeaders()) {
            boolean isAround = method.loopContains(header, index) && (header != index || entry.awaitsCallee());
            ends.set(header, isAround);
            stops.set(header, isAround || offersLoops);
        }
        code.visitVarInsn(ALOAD, 0);
        code.visitVarInsn(ASTORE, places);
        code.visitVarInsn(ILOAD, 2);
        code.visitVarInsn(ISTORE, budget);
        code.visitVarInsn(ALOAD, 1);
        code.visitVarInsn(ASTORE, scratch);
        for (int place = 0; place < entry.kinds().length(); place++) {
            char kind = entry.kinds().charAt(place);
            if (kind == MethodFrames.DEAD) continue;
            code.visitVarInsn(ALOAD, places);
            code.visitLdcInsn(place);
            code.visitInsn(AALOAD);
            erased.unbox(kind);
            if (place < method.maxLocals) code.visitVarInsn(ISTORE + MethodFrames.KINDS.indexOf(kind), place);
        }
        if (entry.mustThrow()) writeThrowingCall(entry);
        else if (entry.awaitsCallee()) writeCallOfCallee(index);
        else goTo(index);
    }

    private void writeCallOfCallee(int index) {
        Label start = begin(index);
        callCallee();
        cover(index, start);
        char result = method.code[index].result;
        if (result == 'V') code.visitInsn(POP);
        else erased.unbox(ErasedCode.kindOf(result));
        for (MethodBody.Handler handler : handlersAt(index)) reach(handler.target());
        goTo(index + 1);
    }

    private void callCallee() {
        code.visitVarInsn(ALOAD, scratch);
        code.visitMethodInsn(INVOKEINTERFACE, "java/util/function/Supplier", "get", "()Ljava/lang/Object;", true);
    }

    /** The rest of the frame was not handed out, since no handler covers the call and native code saw that it throws. */
    private void writeThrowingCall(ResumePoint entry) {
        begin(entry.index());
        if (entry.awaitsCallee()) callCallee();
        else erased.invokeCall(method.code[entry.index()]);
        code.visitLdcInsn("another thread changed what the kernel was using");
        erased.throwWithMessage("java/util/ConcurrentModificationException");
    }

    private void goTo(int index) {
        reach(index);
        code.visitJumpInsn(GOTO, labels[index]);
    }

    private void reach(int first) {
        ArrayDeque<Integer> work = new ArrayDeque<>(List.of(first));
        while (!work.isEmpty()) {
            int index = work.pop();
            if (reached.get(index)) continue;
            reached.set(index);
            if (!ends.get(index)) for (int next : frames.successorsOf(index)) work.push(next);
        }
    }

    private void writeStop(int header) {
        Label stop = stopLabels.get(header);
        if (stop == null) return;
        code.visitLabel(stop);
        for (int local = 0; local < method.maxLocals; local++) {
            char kind = frames.kindAt(header, local);
            if (kind == MethodFrames.DEAD) continue;
            code.visitVarInsn(ALOAD, places);
            code.visitLdcInsn(local);
            code.visitVarInsn(ILOAD + MethodFrames.KINDS.indexOf(kind), local);
            erased.box(kind);
            code.visitInsn(AASTORE);
        }
        code.visitLdcInsn(header);
        code.visitInsn(IRETURN);
    }

    private void writeReturn(int opcode) {
        if (point == null) {
            code.visitInsn(opcode);
            return;
        }
        if (opcode == RETURN) code.visitInsn(ACONST_NULL);
        else erased.box(MethodFrames.KINDS.charAt(opcode - IRETURN));
        code.visitVarInsn(ASTORE, scratch);
        code.visitVarInsn(ALOAD, places);
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ALOAD, scratch);
        code.visitInsn(AASTORE);
        code.visitInsn(ICONST_M1);
        code.visitInsn(IRETURN);
    }

    // Instructions

    private Label begin(int index) {
        Label start = new Label();
        code.visitLabel(start);
        if (method.code[index].line > 0) code.visitLineNumber(method.code[index].line, start);
        return start;
    }

    private void writeInstruction(int index) {
        code.visitLabel(labels[index]);
        if (stops.get(index)) {
            Label stop = new Label();
            stopLabels.put(index, stop);
            if (ends.get(index)) {
                code.visitJumpInsn(GOTO, stop);
                return;
            }
            code.visitIincInsn(budget, -1);
            code.visitVarInsn(ILOAD, budget);
            code.visitJumpInsn(IFLT, stop);
        }
        Label start = begin(index);
        Bytecode instruction = method.code[index];
        if (instruction.targets.length > 0) writeJump(index, instruction);
        else if (instruction.isReturn()) writeReturn(instruction.opcode);
        else erased.write(index);
        cover(index, start);
    }

    private void writeJump(int index, Bytecode jump) {
        boolean isCounted = countsBranches && BranchHistory.branches(jump);
        Label[] targets = new Label[jump.targets.length];
        for (int k = 0; k < targets.length; k++) targets[k] = isCounted ? new Label() : labels[jump.targets[k]];
        if (jump.isSwitch()) {
            code.visitLookupSwitchInsn(targets[jump.keys.length], jump.keys, Arrays.copyOf(targets, jump.keys.length));
        } else {
            code.visitJumpInsn(jump.opcode, targets[0]);
        }
        if (!isCounted) return;
        int counter = BranchHistory.counterOf(method, index);
        if (jump.fallsThrough()) countAndJump(counter++, index + 1);
        for (int k = 0; k < targets.length; k++) {
            code.visitLabel(targets[k]);
            countAndJump(counter++, jump.targets[k]);
        }
    }

    private void countAndJump(int counter, int target) {
        code.visitFieldInsn(GETSTATIC, className, COUNTS, "[I");
        code.visitLdcInsn(counter);
        code.visitInsn(DUP2);
        code.visitInsn(IALOAD);
        code.visitInsn(ICONST_1);
        code.visitInsn(IADD);
        code.visitInsn(IASTORE);
        code.visitJumpInsn(GOTO, labels[target]);
    }

    // Exceptions

    private List<MethodBody.Handler> handlersAt(int index) {
        List<MethodBody.Handler> covering = new ArrayList<>(0);
        for (MethodBody.Handler handler : method.handlers) if (handler.covers(index)) covering.add(handler);
        return covering;
    }

    /** Sends what the code since {@code start} throws to the handlers of an instruction. */
    private void cover(int index, Label start) {
        List<MethodBody.Handler> handlers = handlersAt(index);
        if (handlers.isEmpty()) return;
        dispatchers.putIfAbsent(handlers, new Label());
        Label end = new Label();
        code.visitLabel(end);
        code.visitTryCatchBlock(start, end, dispatchers.get(handlers), null);
    }

    private void writeDispatcher(List<MethodBody.Handler> handlers, Label dispatcher) {
        code.visitLabel(dispatcher);
        for (MethodBody.Handler handler : handlers) {
            if (handler.type().equals(ErasedCode.THROWABLE)) {
                code.visitJumpInsn(GOTO, labels[handler.target()]);
                return;
            }
            code.visitInsn(DUP);
            erased.test(handler.type());
            code.visitJumpInsn(IFNE, labels[handler.target()]);
        }
        code.visitInsn(ATHROW);
    }
}
