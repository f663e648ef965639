package dev.culebra.classfile;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** One bytecode instruction. Which fields count depends on the opcode. */
public final class Bytecode {
    private static final int[] NO_NUMBERS = {};
    private static final Object[] NO_OBJECTS = {};

    public int opcode;
    final int offset;
    public final int line;

    /** A local variable, the type of a new array, or a number of dimensions. */
    public int operand;
    /** What is pushed or added; for {@code invokedynamic}, the bootstrap method. */
    public @Nullable Object constant;

    public Object[] bootstrapArguments = NO_OBJECTS;

    public String owner = "";
    public String name = "";
    public String descriptor = "";
    /** A letter for each parameter as in a descriptor, with L for every reference and first for a receiver. */
    public String parameters = "";

    public char result;

    public int[] keys = NO_NUMBERS;
    /** Instructions to jump to; a switch's default is last. */
    public int[] targets = NO_NUMBERS;

    /** This tells whether some jump leads here. */
    public boolean isTarget;

    /** This caches the class, field, method or lambda that the instruction was resolved to. */
    volatile @Nullable Object resolved;

    public Bytecode(int opcode, int offset, int line) {
        this.opcode = opcode;
        this.offset = offset;
        this.line = line;
    }

    public void calls(String methodName, String methodDescriptor) {
        name = methodName;
        descriptor = methodDescriptor;
        boolean hasReceiver = opcode != Opcodes.INVOKESTATIC && opcode != Opcodes.INVOKEDYNAMIC;
        parameters = hasReceiver ? "L" + parametersOf(descriptor) : parametersOf(descriptor);
        result = letterAt(descriptor, descriptor.indexOf(')') + 1);
    }

    static String parametersOf(String descriptor) {
        StringBuilder letters = new StringBuilder();
        for (int at = 1; descriptor.charAt(at) != ')'; at++) {
            letters.append(letterAt(descriptor, at));
            while (descriptor.charAt(at) == '[') at++;
            if (descriptor.charAt(at) == 'L') at = descriptor.indexOf(';', at);
        }
        return letters.toString();
    }

    public static char letterAt(String descriptor, int at) {
        return descriptor.charAt(at) == '[' ? 'L' : descriptor.charAt(at);
    }

    public boolean isLoad() {
        return opcode >= Opcodes.ILOAD && opcode <= Opcodes.ALOAD;
    }

    public boolean isStore() {
        return opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE;
    }

    public boolean isReturn() {
        return opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN;
    }

    public boolean isCall() {
        return opcode >= Opcodes.INVOKEVIRTUAL && opcode <= Opcodes.INVOKEINTERFACE;
    }

    public boolean isSwitch() {
        return opcode == Opcodes.TABLESWITCH || opcode == Opcodes.LOOKUPSWITCH;
    }

    public boolean fallsThrough() {
        return !(isReturn() || isSwitch() || opcode == Opcodes.GOTO || opcode == Opcodes.ATHROW);
    }

    public boolean endsBlock() {
        return targets.length > 0 || !fallsThrough();
    }

    public boolean makesLambda() {
        return owner.equals("java/lang/invoke/LambdaMetafactory");
    }

    /** Tells whether this is the {@code invokedynamic} of a switch on patterns. */
    public boolean switches() {
        return owner.equals("java/lang/runtime/SwitchBootstraps");
    }

    public boolean concatenates() {
        return owner.equals("java/lang/invoke/StringConcatFactory");
    }

    /** Tells whether this is a call of {@code Jit.constant}. */
    boolean isHint() {
        return isCall() && name.equals("constant") && owner.equals("dev/culebra/Jit");
    }

    /** Tells whether this is a call of an iterator's {@code hasNext} or {@code next}. */
    public boolean iterates() {
        return isCall() && owner.equals("java/util/Iterator") && (name.equals("hasNext") || name.equals("next"));
    }
}
