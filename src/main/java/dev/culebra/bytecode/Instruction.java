package dev.culebra.bytecode;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** One bytecode instruction. Which fields count depends on the opcode. */
final class Instruction {
    private static final int[] NO_NUMBERS = {};
    private static final Object[] NO_OBJECTS = {};

    int opcode;
    final int offset;
    final int line;

    /** A local variable, the type of a new array, or a number of dimensions. */
    int operand;
    /** What is pushed or added; for {@code invokedynamic}, the bootstrap method. */
    @Nullable
    Object constant;

    Object[] bootstrapArguments = NO_OBJECTS;

    String owner = "";
    String name = "";
    String descriptor = "";
    /** A letter for each parameter as in a descriptor, with L for every reference and first for a receiver. */
    String parameters = "";

    char result;

    int[] keys = NO_NUMBERS;
    /** Instructions to jump to; a switch's default is last. */
    int[] targets = NO_NUMBERS;

    /** Whether some jump leads here. */
    boolean isTarget;

    /** What its names were found to mean. */
    volatile @Nullable Object resolved;

    Instruction(int opcode, int offset, int line) {
        this.opcode = opcode;
        this.offset = offset;
        this.line = line;
    }

    void calls(String methodName, String methodDescriptor) {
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

    static char letterAt(String descriptor, int at) {
        return descriptor.charAt(at) == '[' ? 'L' : descriptor.charAt(at);
    }

    boolean isLoad() {
        return opcode >= Opcodes.ILOAD && opcode <= Opcodes.ALOAD;
    }

    boolean isStore() {
        return opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE;
    }

    boolean isReturn() {
        return opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN;
    }

    boolean isCall() {
        return opcode >= Opcodes.INVOKEVIRTUAL && opcode <= Opcodes.INVOKEINTERFACE;
    }

    boolean isSwitch() {
        return opcode == Opcodes.TABLESWITCH || opcode == Opcodes.LOOKUPSWITCH;
    }

    boolean fallsThrough() {
        return !(isReturn() || isSwitch() || opcode == Opcodes.GOTO || opcode == Opcodes.ATHROW);
    }

    boolean endsBlock() {
        return targets.length > 0 || !fallsThrough();
    }
}
