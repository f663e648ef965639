package dev.culebra.translate.exit;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile.Member;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.translate.state.Library;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;

/**
 * Tells whether a record's constructor may run a second time. Java can make a record in no other way, and the kernel
 * has run the constructor already. Nobody can tell if it assigns its arguments, has no effect, and looks at nothing
 * that can change. It then takes the same path as before, so code that is sure to throw is not reached.
 */
final class RecordConstructors {
    private static final int MAX_CALL_DEPTH = 3;

    private RecordConstructors() {}

    /** The call of the canonical constructor. */
    static Bytecode callOf(Class<?> record) {
        StringBuilder descriptor = new StringBuilder("(");
        for (FieldInfo field : FieldInfo.layoutOf(record)) descriptor.append(field.type.descriptorString());
        Bytecode call = new Bytecode(Opcodes.INVOKESPECIAL, 0, 0);
        call.owner = record.getName().replace('.', '/');
        call.calls("<init>", descriptor.append(")V").toString());
        return call;
    }

    static boolean isRepeatable(Class<?> record, Library library) {
        Bytecode call = callOf(record);
        MethodBody constructor =
                MethodResolver.resolve(record, call.name, call.descriptor).body();
        return assignsArguments(constructor, FieldInfo.layoutOf(record))
                && isRepeatable(constructor, MAX_CALL_DEPTH, library);
    }

    /** Whether the only fields that it writes are the record's, each with its own argument. */
    private static boolean assignsArguments(MethodBody constructor, List<FieldInfo> layout) {
        Map<FieldInfo, Integer> parameters = new HashMap<>();
        int local = 1;
        for (FieldInfo field : layout) {
            parameters.put(field, local);
            local += field.type == long.class || field.type == double.class ? 2 : 1;
        }
        for (MethodBody.BasicBlock node : constructor.nodes) {
            for (int i = node.start; i < node.end && node.mayReturn; i++) {
                Bytecode instruction = constructor.code[i];
                boolean writesLocal = instruction.isStore() || instruction.opcode == Opcodes.IINC;
                if (writesLocal && instruction.operand < local) return false;
                if (instruction.opcode != Opcodes.PUTFIELD) continue;
                Bytecode source = constructor.code[i - 1];
                int own = parameters.getOrDefault(FieldInfo.resolve(instruction, constructor.owner), -1);
                if (!source.isLoad() || source.operand != own || instruction.isTarget) return false;
            }
        }
        return true;
    }

    private static boolean isRepeatable(MethodBody method, int depth, Library library) {
        for (MethodBody.BasicBlock node : method.nodes) {
            for (int i = node.start; i < node.end && node.mayReturn; i++) {
                if (!isRepeatable(method.code[i], method, depth, library)) return false;
            }
        }
        return true;
    }

    private static boolean isRepeatable(Bytecode instruction, MethodBody method, int depth, Library library) {
        int opcode = instruction.opcode;
        if (instruction.isCall()) return isRepeatableCall(instruction, method.owner, depth, library);
        return switch (opcode) {
            case Opcodes.GETSTATIC -> FieldInfo.resolve(instruction, method.owner).isFinal;
            case Opcodes.GETFIELD ->
                FieldInfo.resolve(instruction, method.owner).owner.isRecord();
            case Opcodes.PUTFIELD -> depth == MAX_CALL_DEPTH;
            case Opcodes.PUTSTATIC -> false;
            // The kernel concatenates only strings and numbers, which runs no code of the user's.
            case Opcodes.INVOKEDYNAMIC ->
                instruction.concatenates() || instruction.makesLambda() || instruction.switches();
            default ->
                !(opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD)
                        && !(opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE);
        };
    }

    private static boolean isRepeatableCall(Bytecode call, Class<?> from, int depth, Library library) {
        if (call.owner.startsWith("java/")) return library.isRepeatable(call);
        if (depth == 0 || call.name.equals("<init>")) return false;
        Member callee = MethodResolver.resolve(call, from);
        if (callee.owner() == Enum.class) return call.name.equals("ordinal");
        boolean isPlain = (callee.access & (Modifier.NATIVE | Modifier.SYNCHRONIZED)) == 0;
        return callee.isExact()
                && isPlain
                && !Classes.isJdk(callee.owner())
                && isRepeatable(callee.body(), depth - 1, library);
    }
}
