package dev.culebra.resume;

import static org.objectweb.asm.Opcodes.AALOAD;
import static org.objectweb.asm.Opcodes.AASTORE;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ANEWARRAY;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ARRAYLENGTH;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.DUP2;
import static org.objectweb.asm.Opcodes.DUP_X1;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.IADD;
import static org.objectweb.asm.Opcodes.IALOAD;
import static org.objectweb.asm.Opcodes.IASTORE;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_1;
import static org.objectweb.asm.Opcodes.ICONST_M1;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IFLT;
import static org.objectweb.asm.Opcodes.IFNE;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.IINC;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INSTANCEOF;
import static org.objectweb.asm.Opcodes.INVOKEDYNAMIC;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.LDC;
import static org.objectweb.asm.Opcodes.MULTIANEWARRAY;
import static org.objectweb.asm.Opcodes.NEW;
import static org.objectweb.asm.Opcodes.NEWARRAY;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static org.objectweb.asm.Opcodes.PUTSTATIC;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.SALOAD;
import static org.objectweb.asm.Opcodes.SASTORE;
import static org.objectweb.asm.Opcodes.SWAP;
import static org.objectweb.asm.Opcodes.V22;

import dev.culebra.binding.ResumePoint;
import dev.culebra.classfile.BranchHistory;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodFrames;
import dev.culebra.classfile.Primitives;
import java.lang.invoke.MethodType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Writes a class with a copy of one method, which HotSpot runs and compiles like any other.
 *
 * <p>The copy is <em>erased</em>: every reference is an {@code Object}, and whatever names a class, a field or a method
 * becomes an {@code invokedynamic} that {@link CopyLinker} links with the original's rights. So it verifies without loading
 * anything, and needs no access of its own. It has the original's class name, method name, file and lines, so a stack
 * trace shows the program's own frames.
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
 * over. It always does so at a loop that it started inside of, which keeps its own loops reducible, and if it offers loops, at any other once
 * it has passed {@code budget} headers.
 */
final class CopyWriter {
    static final MethodType CONTINUATION = MethodType.methodType(int.class, Object[].class, Supplier.class, int.class);
    /** The copy's static field that links its call sites, which are numbered. */
    static final String LINKS = "links";
    /** The copy's static field with the counts of its branches. */
    static final String COUNTS = "counts";

    private static final String OBJECT = "java/lang/Object";
    private static final String THROWABLE = "java/lang/Throwable";
    private static final String LINK_TYPE = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;"
            + "Ljava/lang/invoke/MethodType;I)Ljava/lang/invoke/CallSite;";
    private static final String[] BOXES = {"java/lang/Integer", "java/lang/Long", "java/lang/Float", "java/lang/Double"};

    /** What each {@code invokedynamic} of the copy stands for. */
    final List<CopyLinker.Link> links = new ArrayList<>();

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
            return OBJECT;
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
        type = point != null ? CONTINUATION : erasedType(method.parameters, method.result);
        places = Math.max(method.maxLocals, CONTINUATION.parameterCount());
        budget = places + 1;
        scratch = places + 2;
        labels = new Label[method.code.length];
        for (int i = 0; i < labels.length; i++) labels[i] = new Label();
        writer.visit(V22, ACC_PUBLIC | ACC_FINAL | ACC_SYNTHETIC, className, null, OBJECT, null);
        writer.visitSource(method.file, null);
        code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, methodName, type.descriptorString(), null, null);
    }

    static MethodType erasedType(String parameters, char result) {
        Class<?>[] types = new Class<?>[parameters.length()];
        for (int k = 0; k < types.length; k++) types[k] = erased(parameters.charAt(k));
        return MethodType.methodType(erased(result), types);
    }

    private static Class<?> erased(char letter) {
        return letter == 'L' ? Object.class : Primitives.named(letter);
    }

    byte[] write() {
        if (point == null) reach(0);
        else writeEntry(point);
        for (int i = reached.nextSetBit(0); i >= 0; i = reached.nextSetBit(i + 1)) writeInstruction(i);
        for (int i = stops.nextSetBit(0); i >= 0; i = stops.nextSetBit(i + 1)) writeStop(i);
        for (var dispatcher : dispatchers.entrySet()) writeDispatcher(dispatcher.getKey(), dispatcher.getValue());
        code.visitMaxs(0, 0);
        writeBootstrap();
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
            unbox(kind);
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
        else unbox(kindOf(result));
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
        else invokeCall(method.code[entry.index()]);
        code.visitLdcInsn("another thread changed what the kernel was using");
        throwWithMessage("java/util/ConcurrentModificationException");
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
            box(kind);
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
        else box(MethodFrames.KINDS.charAt(opcode - IRETURN));
        code.visitVarInsn(ASTORE, scratch);
        code.visitVarInsn(ALOAD, places);
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ALOAD, scratch);
        code.visitInsn(AASTORE);
        code.visitInsn(ICONST_M1);
        code.visitInsn(IRETURN);
    }

    /** The kind that a value has in a frame, where those narrower than an int are ints. */
    private static char kindOf(char letter) {
        return MethodFrames.KINDS.indexOf(letter) < 0 ? 'I' : letter;
    }

    private void box(char kind) {
        if (kind == 'L') return;
        String box = BOXES[MethodFrames.KINDS.indexOf(kind)];
        code.visitMethodInsn(INVOKESTATIC, box, "valueOf", "(" + kind + ")L" + box + ";", false);
    }

    private void unbox(char kind) {
        if (kind == 'L') return;
        String box = BOXES[MethodFrames.KINDS.indexOf(kind)];
        code.visitTypeInsn(CHECKCAST, box);
        code.visitMethodInsn(INVOKEVIRTUAL, box, Primitives.named(kind).getName() + "Value", "()" + kind, false);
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
        else if (!writeLinked(index, instruction) && !writeArrayAccess(instruction.opcode)) writePlain(instruction);
        cover(index, start);
    }

    private void writePlain(Bytecode instruction) {
        int opcode = instruction.opcode;
        if (opcode == ATHROW) code.visitTypeInsn(CHECKCAST, THROWABLE);
        if (instruction.isLoad() || instruction.isStore()) code.visitVarInsn(opcode, instruction.operand);
        else if (opcode == IINC) code.visitIincInsn(instruction.operand, (int) Objects.requireNonNull(instruction.constant));
        else if (opcode == NEWARRAY) code.visitIntInsn(opcode, instruction.operand);
        else if (instruction.constant != null) code.visitLdcInsn(instruction.constant);
        else code.visitInsn(opcode);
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

    /** Writes an instruction that names something, and gives false for any other. */
    private boolean writeLinked(int index, Bytecode instruction) {
        String value = String.valueOf(instruction.result);
        switch (instruction.opcode) {
            case GETSTATIC -> invoke(instruction, "", instruction.result);
            case PUTSTATIC -> invoke(instruction, value, 'V');
            case GETFIELD -> invoke(instruction, "L", instruction.result);
            case PUTFIELD -> invoke(instruction, "L" + value, 'V');
            case INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE, INVOKEDYNAMIC -> writeCall(index);
            case NEW -> {
                // The class is initialised here, but the object is made by its constructor's handle.
                invoke(instruction, "", 'V');
                code.visitInsn(ACONST_NULL);
            }
            case ANEWARRAY -> invoke(instruction, "I", 'L');
            case MULTIANEWARRAY -> invoke(instruction, "I".repeat(instruction.operand), 'L');
            case INSTANCEOF -> invoke(new CopyLinker.Link(CopyLinker.Kind.TEST, instruction), "L", 'Z');
            case CHECKCAST -> writeCast(instruction);
            case LDC -> {
                if (instruction.constant instanceof Number || instruction.constant instanceof String) return false;
                String descriptor = instruction.constant instanceof ConstantDynamic dynamic ? dynamic.getDescriptor() : "L";
                invoke(instruction, "", Bytecode.letterAt(descriptor, 0));
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private void invokeCall(Bytecode call) {
        if (call.name.equals("<init>")) invoke(call, call.parameters.substring(1), 'L');
        else if (isOwnRecursion(call)) code.visitMethodInsn(INVOKESTATIC, className, methodName, type.descriptorString(), false);
        else if (isArrayCopy(call)) code.visitMethodInsn(INVOKESTATIC, call.owner, call.name, call.descriptor, false);
        else invoke(call, call.parameters, call.result);
    }

    /** Once C1 has inlined it through a method handle, a copy that is out of bounds throws the wrong exception. */
    private static boolean isArrayCopy(Bytecode call) {
        return call.owner.equals("java/lang/System") && call.name.equals("arraycopy");
    }

    /** A linked call would take several frames for each level, and overflow the stack sooner than the original. */
    private boolean isOwnRecursion(Bytecode call) {
        return point == null
                && call.opcode == INVOKESTATIC
                && call.owner.equals(className)
                && call.name.equals(method.name)
                && call.descriptor.equals(method.descriptor);
    }

    /** A new object takes the place of the nulls that stood for it. */
    private void writeCall(int index) {
        invokeCall(method.code[index]);
        if (!method.code[index].name.equals("<init>")) return;
        code.visitInsn(SWAP);
        code.visitInsn(POP);
        if (frames.keepsObject(index)) code.visitInsn(SWAP);
        code.visitInsn(POP);
    }

    private void writeCast(Bytecode cast) {
        Label passed = new Label();
        code.visitInsn(DUP);
        code.visitJumpInsn(IFNULL, passed);
        code.visitInsn(DUP);
        invoke(new CopyLinker.Link(CopyLinker.Kind.TEST, cast), "L", 'Z');
        code.visitJumpInsn(IFNE, passed);
        invoke(new CopyLinker.Link(CopyLinker.Kind.CAST_MESSAGE, cast), "L", 'L');
        code.visitTypeInsn(CHECKCAST, "java/lang/String");
        throwWithMessage("java/lang/ClassCastException");
        code.visitLabel(passed);
    }

    /** The message is on the stack. */
    private void throwWithMessage(String exception) {
        code.visitTypeInsn(NEW, exception);
        code.visitInsn(DUP_X1);
        code.visitInsn(SWAP);
        code.visitMethodInsn(INVOKESPECIAL, exception, "<init>", "(Ljava/lang/String;)V", false);
        code.visitInsn(ATHROW);
    }

    private void invoke(Bytecode instruction, String parameters, char result) {
        invoke(new CopyLinker.Link(CopyLinker.Kind.ITSELF, instruction), parameters, result);
    }

    private void invoke(CopyLinker.Link link, String parameters, char result) {
        Handle bootstrap = new Handle(H_INVOKESTATIC, className, "link", LINK_TYPE, false);
        code.visitInvokeDynamicInsn("_", erasedType(parameters, result).descriptorString(), bootstrap, links.size());
        links.add(link);
    }

    /** The array is cast to what the opcode needs, under the index and any value. */
    private boolean writeArrayAccess(int opcode) {
        if (opcode == ARRAYLENGTH) {
            code.visitMethodInsn(INVOKESTATIC, "java/lang/reflect/Array", "getLength", "(Ljava/lang/Object;)I", false);
            return true;
        }
        boolean isStore = opcode >= IASTORE && opcode <= SASTORE;
        if (!isStore && !(opcode >= IALOAD && opcode <= SALOAD)) return false;
        char element = "IJFDLBCS".charAt(opcode - (isStore ? IASTORE : IALOAD));
        int kind = MethodFrames.KINDS.indexOf(kindOf(element));
        if (isStore) code.visitVarInsn(ISTORE + kind, scratch + 1);
        code.visitVarInsn(ISTORE, scratch);
        Label done = new Label();
        if (element == 'B') {
            Label holdsBytes = new Label();
            code.visitInsn(DUP);
            code.visitTypeInsn(INSTANCEOF, "[Z");
            code.visitJumpInsn(IFEQ, holdsBytes);
            accessElement("[Z", opcode, isStore ? kind : -1);
            code.visitJumpInsn(GOTO, done);
            code.visitLabel(holdsBytes);
        }
        accessElement(element == 'L' ? "[Ljava/lang/Object;" : "[" + element, opcode, isStore ? kind : -1);
        code.visitLabel(done);
        return true;
    }

    private void accessElement(String arrayType, int opcode, int kindStored) {
        code.visitTypeInsn(CHECKCAST, arrayType);
        code.visitVarInsn(ILOAD, scratch);
        if (kindStored >= 0) code.visitVarInsn(ILOAD + kindStored, scratch + 1);
        code.visitInsn(opcode);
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
            if (handler.type().equals(THROWABLE)) {
                code.visitJumpInsn(GOTO, labels[handler.target()]);
                return;
            }
            Bytecode test = new Bytecode(INSTANCEOF, 0, 0);
            test.owner = handler.type();
            code.visitInsn(DUP);
            invoke(new CopyLinker.Link(CopyLinker.Kind.TEST, test), "L", 'Z');
            code.visitJumpInsn(IFNE, labels[handler.target()]);
        }
        code.visitInsn(ATHROW);
    }

    private void writeBootstrap() {
        String function = "java/util/function/BiFunction";
        writer.visitField(ACC_PUBLIC | ACC_STATIC, LINKS, "L" + function + ";", null, null);
        writer.visitField(ACC_PUBLIC | ACC_STATIC, COUNTS, "[I", null, null);
        MethodVisitor link = writer.visitMethod(ACC_PRIVATE | ACC_STATIC, "link", LINK_TYPE, null, null);
        link.visitFieldInsn(GETSTATIC, className, LINKS, "L" + function + ";");
        link.visitVarInsn(ILOAD, 3);
        link.visitMethodInsn(INVOKESTATIC, BOXES[0], "valueOf", "(I)Ljava/lang/Integer;", false);
        link.visitVarInsn(ALOAD, 2);
        link.visitMethodInsn(INVOKEINTERFACE, function, "apply", "(L" + OBJECT + ";L" + OBJECT + ";)L" + OBJECT + ";", true);
        link.visitTypeInsn(CHECKCAST, "java/lang/invoke/CallSite");
        link.visitInsn(ARETURN);
        link.visitMaxs(0, 0);
    }
}
