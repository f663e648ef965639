package dev.culebra.classfile;

import org.objectweb.asm.Opcodes;

/** Instructions as text. */
public final class BytecodePrinter {
    /**
     * These are the names by opcode. ASM hands over short forms such as {@code iload_0} as long ones, so those are
     * dashes.
     */
    private static final String[] NAMES = """
            nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 lconst_1 fconst_0
            fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc - - iload lload fload dload aload
            - - - - - - - - - - - - - - - - - - - -
            iaload laload faload daload aaload baload caload saload istore lstore fstore dstore astore
            - - - - - - - - - - - - - - - - - - - -
            iastore lastore fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1
            dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem
            drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr iand land ior lor ixor lxor iinc i2l i2f i2d l2i
            l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle
            if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch
            lookupswitch ireturn lreturn freturn dreturn areturn return getstatic putstatic getfield putfield
            invokevirtual invokespecial invokestatic invokeinterface invokedynamic new newarray anewarray arraylength
            athrow checkcast instanceof monitorenter monitorexit - multianewarray ifnull ifnonnull
            """.split("\\s+");

    private BytecodePrinter() {}

    public static String nameOf(int opcode) {
        return NAMES[opcode];
    }

    static String describe(Bytecode instruction, Bytecode[] code) {
        int opcode = instruction.opcode;
        StringBuilder text = new StringBuilder(String.format("%5d: %s", instruction.offset, NAMES[opcode]));
        if (instruction.isLoad() || instruction.isStore() || opcode == Opcodes.IINC) {
            text.append(' ').append(instruction.operand);
        }
        if (opcode >= Opcodes.BIPUSH && opcode <= Opcodes.IINC && instruction.constant != null) {
            text.append(' ').append(String.valueOf(instruction.constant).replace("\n", "\\n"));
        }
        if (opcode == Opcodes.NEWARRAY) text.append(' ').append(Primitives.ofNewArray(instruction.operand));
        if (!instruction.owner.isEmpty()) text.append(' ').append(instruction.owner);
        if (!instruction.name.isEmpty())
            text.append('.').append(instruction.name).append(' ').append(instruction.descriptor);
        for (int k = 0; k < instruction.targets.length; k++) {
            if (instruction.isSwitch())
                text.append(k < instruction.keys.length ? " " + instruction.keys[k] + ":" : " default:");
            text.append(' ').append(code[instruction.targets[k]].offset);
        }
        return text.toString();
    }
}
