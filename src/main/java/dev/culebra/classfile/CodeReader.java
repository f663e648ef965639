package dev.culebra.classfile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Collects a method's instructions from ASM. It drops JaCoCo's probes, which only record coverage. */
final class CodeReader extends MethodVisitor {
    @SuppressWarnings("ArrayRecordComponent")
    private record Jump(Bytecode from, Label[] to) {}

    private record Try(Label start, Label end, Label handler, String type) {}

    /** Where the next instruction lies in the method. */
    int offset;

    @Nullable
    SourceMap sourceMap;

    final List<Bytecode> code = new ArrayList<>();
    final List<MethodBody.Handler> handlers = new ArrayList<>();
    int maxLocals;
    int maxStack;

    private final Map<Label, Integer> places = new HashMap<>();
    private final List<Jump> jumps = new ArrayList<>();
    private final List<Try> tries = new ArrayList<>();
    private int line;
    /** The instructions that fetch JaCoCo's array are under way; they end by storing it. */
    private boolean expectsProbes;

    private int probesLocal = -1;

    CodeReader() {
        super(Opcodes.ASM9);
    }

    private Bytecode add(int opcode) {
        Bytecode instruction = new Bytecode(opcode, offset, line);
        code.add(instruction);
        return instruction;
    }

    @Override
    public void visitInsn(int opcode) {
        add(opcode).constant = constantOf(opcode);
        if (opcode == Opcodes.BASTORE && probesLocal >= 0) dropProbe(code.subList(code.size() - 4, code.size()));
    }

    private static @Nullable Object constantOf(int opcode) {
        if (opcode < Opcodes.ICONST_M1 || opcode > Opcodes.DCONST_1) return null;
        if (opcode >= Opcodes.DCONST_0) return (double) (opcode - Opcodes.DCONST_0);
        if (opcode >= Opcodes.FCONST_0) return (float) (opcode - Opcodes.FCONST_0);
        if (opcode >= Opcodes.LCONST_0) return (long) (opcode - Opcodes.LCONST_0);
        return opcode - Opcodes.ICONST_0;
    }

    private void dropProbe(List<Bytecode> store) {
        if (store.get(0).opcode != Opcodes.ALOAD || store.get(0).operand != probesLocal) return;
        store.clear();
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        if (opcode == Opcodes.NEWARRAY) add(opcode).operand = operand;
        else add(opcode).constant = operand;
    }

    @Override
    public void visitVarInsn(int opcode, int local) {
        if (expectsProbes) probesLocal = local;
        else add(opcode).operand = local;
        expectsProbes = false;
    }

    @Override
    public void visitIincInsn(int local, int increment) {
        Bytecode instruction = add(Opcodes.IINC);
        instruction.operand = local;
        instruction.constant = increment;
    }

    @Override
    public void visitLdcInsn(Object value) {
        if (value instanceof ConstantDynamic dynamic && dynamic.getName().equals("$jacocoData")) expectsProbes = true;
        else add(Opcodes.LDC).constant = value instanceof String text ? text.intern() : value;
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        if (!expectsProbes) add(opcode).owner = type;
    }

    @Override
    public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
        Bytecode instruction = add(Opcodes.MULTIANEWARRAY);
        instruction.owner = descriptor;
        instruction.operand = dimensions;
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        Bytecode instruction = add(opcode);
        instruction.owner = owner;
        instruction.name = name;
        instruction.descriptor = descriptor;
        instruction.result = Bytecode.letterAt(descriptor, 0);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
        if (name.equals("$jacocoInit")) {
            expectsProbes = true;
            return;
        }
        Bytecode instruction = add(opcode);
        instruction.owner = owner;
        instruction.calls(name, descriptor);
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        Bytecode instruction = add(Opcodes.INVOKEDYNAMIC);
        instruction.owner = bootstrap.getOwner();
        instruction.calls(name, descriptor);
        instruction.constant = bootstrap;
        instruction.bootstrapArguments = arguments;
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        jumps.add(new Jump(add(opcode), new Label[] {target}));
    }

    @Override
    public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... targets) {
        int[] keys = new int[targets.length];
        for (int k = 0; k < keys.length; k++) keys[k] = min + k;
        addSwitch(Opcodes.TABLESWITCH, keys, targets, otherwise);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] targets) {
        addSwitch(Opcodes.LOOKUPSWITCH, keys, targets, otherwise);
    }

    /** Leaves out the keys that only fill a table's gaps. */
    private void addSwitch(int opcode, int[] keys, Label[] targets, Label otherwise) {
        int[] keptKeys = new int[keys.length];
        Label[] kept = new Label[keys.length + 1];
        int count = 0;
        for (int k = 0; k < keys.length; k++) {
            if (targets[k] == otherwise) continue;
            keptKeys[count] = keys[k];
            kept[count++] = targets[k];
        }
        kept[count] = otherwise;
        Bytecode instruction = add(opcode);
        instruction.keys = Arrays.copyOf(keptKeys, count);
        jumps.add(new Jump(instruction, Arrays.copyOf(kept, count + 1)));
    }

    @Override
    public void visitLabel(Label label) {
        places.put(label, code.size());
    }

    @Override
    public void visitLineNumber(int number, Label start) {
        line = number;
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String type) {
        tries.add(new Try(start, end, handler, type == null ? "java/lang/Throwable" : type));
    }

    @Override
    public void visitMaxs(int stack, int locals) {
        maxStack = stack;
        maxLocals = locals;
        for (Jump jump : jumps) {
            jump.from.targets = new int[jump.to.length];
            for (int k = 0; k < jump.to.length; k++) jump.from.targets[k] = placeOf(jump.to[k]);
        }
        for (Try range : tries)
            handlers.add(new MethodBody.Handler(
                    placeOf(range.start), placeOf(range.end), placeOf(range.handler), range.type));
    }

    private int placeOf(Label label) {
        return Objects.requireNonNull(places.get(label));
    }
}
