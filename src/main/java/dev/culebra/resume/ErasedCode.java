package dev.culebra.resume;

import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ANEWARRAY;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ARRAYLENGTH;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.DUP_X1;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.IALOAD;
import static org.objectweb.asm.Opcodes.IASTORE;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IFNE;
import static org.objectweb.asm.Opcodes.IFNONNULL;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.IINC;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INSTANCEOF;
import static org.objectweb.asm.Opcodes.INVOKEDYNAMIC;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.LDC;
import static org.objectweb.asm.Opcodes.MULTIANEWARRAY;
import static org.objectweb.asm.Opcodes.NEW;
import static org.objectweb.asm.Opcodes.NEWARRAY;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static org.objectweb.asm.Opcodes.PUTSTATIC;
import static org.objectweb.asm.Opcodes.SALOAD;
import static org.objectweb.asm.Opcodes.SASTORE;
import static org.objectweb.asm.Opcodes.SWAP;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodFrames;
import dev.culebra.classfile.Primitives;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes the instructions of a copy with their types <em>erased</em>. Every reference is an {@code Object}, and whatever names
 * a class, a field or a method becomes an {@code invokedynamic} that {@link CopyLinker} links with the original's rights. So
 * the copy verifies without loading anything, and needs no access of its own.
 */
final class ErasedCode {
    /** The copy's static field that links its call sites, which are numbered. */
    static final String LINKS = "links";

    static final String OBJECT = "java/lang/Object";
    static final String THROWABLE = "java/lang/Throwable";

    private static final String LINK_TYPE = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;"
            + "Ljava/lang/invoke/MethodType;I)Ljava/lang/invoke/CallSite;";
    private static final String[] BOXES = {"java/lang/Integer", "java/lang/Long", "java/lang/Float", "java/lang/Double"
    };

    /** What each {@code invokedynamic} of the copy stands for. */
    final List<CopyLinker.LinkRequest> links = new ArrayList<>();

    private final MethodVisitor code;
    private final MethodBody method;
    private final String className;
    private final boolean isWhole;
    private final int scratch;

    /**
     * @param isWhole whether the copy starts where the method does
     * @param scratch the first of three locals that are free
     */
    ErasedCode(MethodVisitor code, MethodBody method, String className, boolean isWhole, int scratch) {
        this.code = code;
        this.method = method;
        this.className = className;
        this.isWhole = isWhole;
        this.scratch = scratch;
    }

    static MethodType erasedType(String parameters, char result) {
        Class<?>[] types = new Class<?>[parameters.length()];
        for (int k = 0; k < types.length; k++) types[k] = erased(parameters.charAt(k));
        return MethodType.methodType(erased(result), types);
    }

    private static Class<?> erased(char letter) {
        return letter == 'L' ? Object.class : Primitives.named(letter);
    }

    /** The kind that a value has in a frame, where those narrower than an int are ints. */
    static char kindOf(char letter) {
        return MethodFrames.KINDS.indexOf(letter) < 0 ? 'I' : letter;
    }

    void box(char kind) {
        if (kind == 'L') return;
        String box = BOXES[MethodFrames.KINDS.indexOf(kind)];
        code.visitMethodInsn(INVOKESTATIC, box, "valueOf", "(" + kind + ")L" + box + ";", false);
    }

    void unbox(char kind) {
        if (kind == 'L') return;
        String box = BOXES[MethodFrames.KINDS.indexOf(kind)];
        code.visitTypeInsn(CHECKCAST, box);
        code.visitMethodInsn(INVOKEVIRTUAL, box, Primitives.named(kind).getName() + "Value", "()" + kind, false);
    }

    /** Writes an instruction that neither jumps nor returns. */
    void write(int index) {
        Bytecode instruction = method.code[index];
        if (!writeLinked(index, instruction) && !writeArrayAccess(instruction.opcode)) writePlain(instruction);
    }

    /** Replaces the object on the stack with whether it is of a class. */
    void test(String type) {
        Bytecode test = new Bytecode(INSTANCEOF, 0, 0);
        test.owner = type;
        invoke(new CopyLinker.LinkRequest(CopyLinker.Meaning.TEST, test), "L", 'Z');
    }

    private void writePlain(Bytecode instruction) {
        int opcode = instruction.opcode;
        if (opcode == ATHROW) code.visitTypeInsn(CHECKCAST, THROWABLE);
        if (instruction.isLoad() || instruction.isStore()) code.visitVarInsn(opcode, instruction.operand);
        else if (opcode == IINC)
            code.visitIincInsn(instruction.operand, (int) Objects.requireNonNull(instruction.constant));
        else if (opcode == NEWARRAY) code.visitIntInsn(opcode, instruction.operand);
        else if (instruction.constant != null) code.visitLdcInsn(instruction.constant);
        else code.visitInsn(opcode);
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
            case INSTANCEOF -> invoke(new CopyLinker.LinkRequest(CopyLinker.Meaning.TEST, instruction), "L", 'Z');
            case CHECKCAST -> writeCast(instruction);
            case LDC -> {
                if (instruction.constant instanceof Number || instruction.constant instanceof String) return false;
                String descriptor =
                        instruction.constant instanceof ConstantDynamic dynamic ? dynamic.getDescriptor() : "L";
                invoke(instruction, "", Bytecode.letterAt(descriptor, 0));
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    void invokeCall(Bytecode call) {
        if (call.name.equals("<init>")) invoke(call, call.parameters.substring(1), 'L');
        else if (isOwnRecursion(call))
            code.visitMethodInsn(
                    INVOKESTATIC,
                    className,
                    method.name,
                    erasedType(method.parameters, method.result).descriptorString(),
                    false);
        else if (isArrayCopy(call)) code.visitMethodInsn(INVOKESTATIC, call.owner, call.name, call.descriptor, false);
        else invoke(call, call.parameters, call.result);
    }

    /** Once C1 has inlined it through a method handle, a copy that is out of bounds throws the wrong exception. */
    private static boolean isArrayCopy(Bytecode call) {
        return call.owner.equals("java/lang/System") && call.name.equals("arraycopy");
    }

    /** A linked call would take several frames for each level, and overflow the stack sooner than the original. */
    private boolean isOwnRecursion(Bytecode call) {
        return isWhole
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
        if (method.frames().keepsObject(index)) code.visitInsn(SWAP);
        code.visitInsn(POP);
    }

    private void writeCast(Bytecode cast) {
        Label passed = new Label();
        code.visitInsn(DUP);
        code.visitJumpInsn(IFNULL, passed);
        code.visitInsn(DUP);
        invoke(new CopyLinker.LinkRequest(CopyLinker.Meaning.TEST, cast), "L", 'Z');
        code.visitJumpInsn(IFNE, passed);
        invoke(new CopyLinker.LinkRequest(CopyLinker.Meaning.CAST_MESSAGE, cast), "L", 'L');
        code.visitTypeInsn(CHECKCAST, "java/lang/String");
        throwWithMessage("java/lang/ClassCastException");
        code.visitLabel(passed);
    }

    /** The message is on the stack. */
    void throwWithMessage(String exception) {
        code.visitTypeInsn(NEW, exception);
        code.visitInsn(DUP_X1);
        code.visitInsn(SWAP);
        code.visitMethodInsn(INVOKESPECIAL, exception, "<init>", "(Ljava/lang/String;)V", false);
        code.visitInsn(ATHROW);
    }

    private void invoke(Bytecode instruction, String parameters, char result) {
        invoke(new CopyLinker.LinkRequest(CopyLinker.Meaning.ITSELF, instruction), parameters, result);
    }

    private void invoke(CopyLinker.LinkRequest link, String parameters, char result) {
        Handle bootstrap = new Handle(H_INVOKESTATIC, className, "link", LINK_TYPE, false);
        code.visitInvokeDynamicInsn("_", erasedType(parameters, result).descriptorString(), bootstrap, links.size());
        links.add(link);
    }

    /** The array is cast to what the opcode needs, under the index and any value. */
    private boolean writeArrayAccess(int opcode) {
        if (opcode == ARRAYLENGTH) {
            writeLength();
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

    /** The length of null must throw in the program's own frame. */
    private void writeLength() {
        Label exists = new Label();
        code.visitInsn(DUP);
        code.visitJumpInsn(IFNONNULL, exists);
        code.visitInsn(ACONST_NULL);
        code.visitInsn(ARRAYLENGTH);
        code.visitInsn(POP);
        code.visitLabel(exists);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/reflect/Array", "getLength", "(Ljava/lang/Object;)I", false);
    }

    private void accessElement(String arrayType, int opcode, int kindStored) {
        code.visitTypeInsn(CHECKCAST, arrayType);
        code.visitVarInsn(ILOAD, scratch);
        if (kindStored >= 0) code.visitVarInsn(ILOAD + kindStored, scratch + 1);
        code.visitInsn(opcode);
    }

    /** Adds the method that links the call sites. */
    void writeBootstrap(ClassWriter writer) {
        String function = "java/util/function/BiFunction";
        writer.visitField(ACC_PUBLIC | ACC_STATIC, LINKS, "L" + function + ";", null, null);
        MethodVisitor link = writer.visitMethod(ACC_PRIVATE | ACC_STATIC, "link", LINK_TYPE, null, null);
        link.visitFieldInsn(GETSTATIC, className, LINKS, "L" + function + ";");
        link.visitVarInsn(ILOAD, 3);
        link.visitMethodInsn(INVOKESTATIC, BOXES[0], "valueOf", "(I)Ljava/lang/Integer;", false);
        link.visitVarInsn(ALOAD, 2);
        link.visitMethodInsn(
                INVOKEINTERFACE, function, "apply", "(L" + OBJECT + ";L" + OBJECT + ";)L" + OBJECT + ";", true);
        link.visitTypeInsn(CHECKCAST, "java/lang/invoke/CallSite");
        link.visitInsn(ARETURN);
        link.visitMaxs(0, 0);
    }
}
